package io.millrace.core.internal.commit;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.internal.commit.PendingCommit.Resolution;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.load.ErrorBudget;
import io.millrace.core.runtime.Scheduler;
import io.millrace.toolkit.SinkOptions;
import java.nio.file.Files;
import java.util.List;

/// Sends staged batches to an outlet exactly once. The ledger records each pending commit before any of it is sent. A
/// batch is always sent with the same bytes and label, and is not sent again while its state is unknown. It is
/// discarded only if it is known not to be loaded.
///
/// @param jobName the job's name as a SQL identifier
/// @param failsAfterRetries whether the job fails once a batch has exhausted `max_retries`
record StagedBatchCommitter(
        Outlet outlet,
        WritePlan plan,
        Ledger ledger,
        SpoolDirectory spool,
        Scheduler scheduler,
        String jobName,
        boolean failsAfterRetries) {
    private static final long DEFAULT_MAX_RETRIES = 3;

    SplitClaim commit(
            SplitClaim claim, PendingCommit pendingCommit, List<Reject> replayedRejects, List<Reject> rejects) {
        var store = new PendingCommitStore(ledger, spool, claim, pendingCommit);
        store.insert(replayedRejects, rejects);
        return loadRemainingBatches(store);
    }

    /// Completes the pending commits of the claim's splits.
    SplitClaim recover(SplitClaim initialClaim) {
        SplitClaim claim = initialClaim;
        for (SplitProgress split : initialClaim.progress()) {
            if (PendingCommit.isStoredIn(split)) {
                var store = new PendingCommitStore(ledger, spool, claim, PendingCommit.decode(split.pendingCommit()));
                loadFirstBatch(store, !store.getCommit().resolution().isAbsent());
                claim = loadRemainingBatches(store);
            }
        }
        return claim;
    }

    private SplitClaim loadRemainingBatches(PendingCommitStore store) {
        while (store.hasBatches()) {
            loadFirstBatch(store, false);
        }
        return store.getClaim();
    }

    /// @param mayBeInFlight whether an earlier request for the batch may be without a response
    private void loadFirstBatch(PendingCommitStore store, boolean mayBeInFlight) {
        Resolution resolution = store.getCommit().resolution();
        if (resolution == Resolution.LOADED || (mayBeInFlight && isLoaded(store))) {
            store.completeFirstBatch(store.getCommit().invalidRowCount());
        } else if (Files.exists(store.getFirstFile())) {
            if (resolution != Resolution.NONE) {
                // A resolution no longer applies once the batch is sent again.
                store.update(store.getCommit().withResolution(Resolution.NONE));
            }
            sendFirstBatch(store, resolution, mayBeInFlight);
        } else if (resolution == Resolution.NOT_LOADED) {
            store.discard();
        } else {
            throw markInDoubt(
                    store,
                    "is not loaded, but its file is not in this home, and a request for it may still be in flight. If there is no such request, its messages can be read again%s."
                            .formatted(
                                    store.getCommit().isDiscardable()
                                            ? ""
                                            : ", which duplicates the other loaded and rejected rows of their commit"));
        }
    }

    private void sendFirstBatch(PendingCommitStore store, Resolution previousResolution, boolean mayBeInFlight) {
        var retrier = new BackoffRetrier(scheduler, BackoffRetrier.Policy.STAGED_BATCH, _ -> {});
        int failureCount = 0;
        while (true) {
            long invalidRowCount = store.getCommit().invalidRowCount();
            try {
                invalidRowCount = outlet.send(
                        plan,
                        store.getFirstBatch(),
                        store.getFirstFile(),
                        outlet.countsInvalidRows() ? invalidRowCount : getInvalidRowAllowance(store));
            } catch (RowRejectedException | InvalidJobException e) {
                if (tryAllowInvalidRows(store, e)) {
                    continue;
                }
                handleRejection(store, e, previousResolution, mayBeInFlight || failureCount > 0);
                return;
            } catch (OutageException e) {
                checkRetryLimit(++failureCount, e);
                scheduler.sleep(retrier.recordFailure(e));
                if (!isLoaded(store)) {
                    continue;
                }
            }
            store.completeFirstBatch(invalidRowCount);
            return;
        }
    }

    private void checkRetryLimit(int failureCount, OutageException failure) {
        if (failureCount > plan.properties().find(SinkOptions.MAX_RETRIES).orElse(DEFAULT_MAX_RETRIES)) {
            throw failsAfterRetries
                    ? new MillraceException(
                            "The batch failed %s. %s"
                                    .formatted(Wording.formatCount(failureCount, "time"), failure.getReason()),
                            failure)
                    : failure;
        }
    }

    /// Stores the number of invalid rows that `rejection` reports, if the error limits allow that many.
    private boolean tryAllowInvalidRows(PendingCommitStore store, MillraceException rejection) {
        long count = rejection instanceof RowRejectedException dataError ? dataError.getInvalidRowCount() : 0;
        boolean isAllowed = count > store.getCommit().invalidRowCount() && count <= getInvalidRowAllowance(store);
        if (isAllowed) {
            store.update(store.getCommit().withInvalidRowCount(count));
        }
        return isAllowed;
    }

    /// Completes, keeps or discards a rejected batch, depending on the state of its label.
    private void handleRejection(
            PendingCommitStore store,
            MillraceException rejection,
            Resolution previousResolution,
            boolean mayBeInFlight) {
        Outlet.Fate loadStatus = outlet.fate(plan, store.getFirstBatch());
        String advice = rejection instanceof RowRejectedException
                ? "Fix the cause or raise the error limits."
                : "Change the table or alter the job.";
        if (loadStatus == Outlet.Fate.LOADED) {
            store.completeFirstBatch(store.getCommit().invalidRowCount());
        } else if (loadStatus == Outlet.Fate.FORGOTTEN
                && (mayBeInFlight || previousResolution != Resolution.NOT_LOADED)) {
            throw markInDoubt(
                    store,
                    "was rejected, but %s cannot confirm that it is not loaded. %s"
                            .formatted(
                                    outlet.description(),
                                    Wording.joinSentences(rejection.getReason(), "Check the table")));
        } else if (mayBeInFlight || !store.getCommit().isDiscardable()) {
            // A delayed request succeeds once the cause is fixed, and only the same label then prevents duplicates.
            store.update(store.getCommit().withResolution(Resolution.REFUSED));
            throw new UnresolvedBatchException(
                    "%s Batch %s is kept and will be sent again unchanged. %s"
                            .formatted(
                                    rejection.getReason(), store.getFirstBatch().label(), advice),
                    List.of(),
                    store.getCommit().getOwningSplit(),
                    rejection);
        } else {
            store.discard();
            // A batch that was kept is older than the user's fix, so its messages are read again without an error.
            if (!previousResolution.isAbsent()) {
                throw new MillraceException(
                        rejection.getErrorCode(),
                        "%s No row of the batch was loaded. %s".formatted(rejection.getReason(), advice),
                        rejection.getRemediations(),
                        rejection);
            }
        }
    }

    private boolean isLoaded(PendingCommitStore store) {
        Outlet.Fate loadStatus = outlet.fate(plan, store.getFirstBatch());
        if (loadStatus == Outlet.Fate.FORGOTTEN) {
            throw markInDoubt(
                    store,
                    "may or may not be loaded, and %s no longer knows its label. Check the table."
                            .formatted(outlet.description()));
        }
        return loadStatus == Outlet.Fate.LOADED;
    }

    /// Records that a user must resolve the first batch, and returns the exception that pauses the job.
    private UnresolvedBatchException markInDoubt(PendingCommitStore store, String problem) {
        store.update(store.getCommit().withResolution(Resolution.ASKED));
        Outlet.Parcel batch = store.getFirstBatch();
        return new UnresolvedBatchException(
                "Batch %s, with %s of %s, %s"
                        .formatted(
                                batch.label(), Wording.formatCount(batch.rows(), "row"), store.formatRanges(), problem),
                List.of(Remediation.of(Remediation.Action.RESOLVE_BATCH, "To declare the outcome", jobName)),
                store.getCommit().getOwningSplit(),
                null);
    }

    /// Returns how many rows of the first batch the error limits allow the target to discard, counting all workers.
    private long getInvalidRowAllowance(PendingCommitStore store) {
        return new ErrorBudget(plan.properties(), store.readProgressAfterCommit(), scheduler)
                .getRemainingErrors(store.getFirstBatch().rows());
    }
}
