package io.millrace.core.internal.execution;

import com.google.common.base.Suppliers;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.internal.load.BatchLoader;
import io.millrace.core.internal.load.BatchRestartException;
import io.millrace.core.internal.load.BatchSizer;
import io.millrace.core.internal.load.ErrorLimitExceededException;
import io.millrace.core.internal.load.HeapReservation;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.MissingPartitionRetrier;
import io.millrace.core.internal.load.SchemaChangeException;
import io.millrace.core.internal.load.WriteModeSelector;
import io.millrace.core.internal.order.MergeContext;
import io.millrace.core.internal.order.MergingReader;
import io.millrace.core.internal.order.TableReferences;
import io.millrace.core.internal.tables.StoredTableResolver;
import io.millrace.core.runtime.JobEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Loads a subset of a job's splits, one poll at a time, on the caller's thread. After a transient failure it backs
/// off, claims the splits again and resumes at their committed positions. Not thread-safe.
final class Worker implements AutoCloseable {
    private static final Duration IDLE_POLL_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration BUSY_POLL_TIMEOUT = Duration.ofMillis(25);

    /// The resources that are valid under one claim on the splits.
    private record ClaimSession(
            StoredTableResolver tables, int initialBindCount, BatchLoader loader, SplitReader reader) {}

    private final JobExecutionContext context;
    private final LoadContext loadContext;
    private final Set<Split> splits;
    private final Function<Map<Split, Position>, SplitReader> readerFactory;
    private final BackoffRetrier retrier;
    private final MissingPartitionRetrier partitionRetrier;
    private final Consumer<String> waitListener;
    private final Supplier<TableReferences> references;
    private final BatchSizer batchSizer;
    private final HeapReservation heap;
    private final WriteModeSelector modeSelector = new WriteModeSelector();
    private @Nullable ClaimSession session;
    /// The result of the last commit, until the reader has been notified of it.
    private @Nullable SplitClaim unreportedCommit;
    /// The tables of the last session, if it ended in order to bind one. The next session must not bind it again.
    private @Nullable StoredTableResolver retainedTables;
    private boolean isFinished;

    /// Creates a worker, which claims `splits` in its first poll.
    ///
    /// @param loadContext the job's load context, with this worker's share of the memory
    /// @param errorTracker receives the worker's transient errors, and the reasons why its merge waits
    Worker(
            JobExecutionContext context,
            LoadContext loadContext,
            Set<Split> splits,
            Function<Map<Split, Position>, SplitReader> readerFactory,
            TransientErrorTracker errorTracker) {
        this.context = context;
        this.loadContext = loadContext;
        this.splits = splits;
        this.readerFactory = readerFactory;
        retrier = context.mode().createRetrier(loadContext.scheduler(), errorTracker.createReporter());
        TransientErrorTracker.Reporter partitionReporter = errorTracker.createReporter();
        partitionRetrier = new MissingPartitionRetrier(loadContext, partitionReporter, warning -> {
            partitionReporter.discardError();
            context.createWarningListener().accept(warning);
        });
        waitListener = errorTracker.createReporter();
        references = Suppliers.memoize(() -> TableReferences.read(
                loadContext.sink(), loadContext.job().table().schema()));
        batchSizer = context.commitProtocol().createBatchSizer(loadContext);
        heap = new HeapReservation(loadContext);
    }

    /// Polls the reader once, and commits if a commit is due. It throws only failures that it cannot retry.
    ///
    /// @return the delay before the next poll. In hosted mode it is an upper bound, because the reader does not
    ///     block
    Duration poll() {
        return pollWithRetries(() -> {
            boolean isCaughtUp = pollReader();
            MergingReader merge = findMerge();
            // A worker that finishes makes its driver assign the new splits.
            if (merge == null ? isCaughtUp && context.isBounded() : merge.hasNewSplits() || merge.isDrained()) {
                isFinished = tryCommit();
            }
            return context.mode() == ExecutionMode.HOSTED ? getPollTimeout() : Duration.ZERO;
        });
    }

    /// Commits the open batch. After a transient failure, its messages are read again.
    void commit() {
        var _ = pollWithRetries(() -> {
            var _ = tryCommit();
            return Duration.ZERO;
        });
    }

    /// Returns whether a bounded execution has committed all available messages, or the merge needs further splits.
    boolean isFinished() {
        return isFinished;
    }

    boolean hasOpenBatch() {
        return session != null && session.loader().isPending();
    }

    /// Rolls back the open batch and closes the reader. The next poll claims the splits again.
    @Override
    public void close() {
        ClaimSession closedSession = session;
        session = null;
        unreportedCommit = null;
        if (closedSession != null) {
            try (BatchLoader _ = closedSession.loader()) {
                closedSession.reader().close();
            } finally {
                heap.release();
            }
        }
    }

    private Duration pollWithRetries(Supplier<Duration> attempt) {
        return partitionRetrier.poll(() -> retrier.poll(attempt));
    }

    /// Returns whether all available messages have been read.
    private boolean pollReader() {
        if (session == null) {
            if (!heap.tryAcquire()) {
                return false;
            }
            try {
                session = openSession();
            } catch (RuntimeException | Error e) {
                heap.release();
                throw e;
            }
        }
        boolean isCaughtUp = runInSession(session, (loader, reader) -> {
            boolean isAtEnd = reader.poll(loader, getPollTimeout());
            loader.commitIfDue(isAtEnd);
            if (isAtEnd && !loader.isPending()) {
                retrier.recordSuccess();
            }
            return isAtEnd;
        });
        if (heap.shouldYield(isCaughtUp) && tryCommit() && !hasOpenBatch()) {
            close();
        }
        return isCaughtUp;
    }

    /// Returns `false` if there is no session, or if the batch must be read again.
    private boolean tryCommit() {
        return session != null
                && runInSession(session, (loader, _) -> {
                    loader.commit();
                    return true;
                });
    }

    private Duration getPollTimeout() {
        MergingReader merge = findMerge();
        boolean isMerging = merge != null && merge.hasWaitingMessages();
        return hasOpenBatch() || isMerging || context.isBounded() ? BUSY_POLL_TIMEOUT : IDLE_POLL_TIMEOUT;
    }

    private @Nullable MergingReader findMerge() {
        return session != null && session.reader() instanceof MergingReader merge ? merge : null;
    }

    private ClaimSession openSession() {
        StoredJob job = context.job();
        SplitClaim initialClaim = job.getLedger().claimSplits(job.record(), context.owner(), splits);
        StoredTableResolver tables = retainedTables == null
                ? new StoredTableResolver(job, loadContext, context.createWarningListener())
                : retainedTables;
        retainedTables = null;
        tables.storeTableIds();
        SplitClaim claim = tables.findDeclaredTable()
                .map(table -> context.commitProtocol().recover(initialClaim, table.plan()))
                .orElse(initialClaim);
        Map<Split, Position> positions = SplitProgress.toPositions(claim.progress());
        context.committedPositions().putAll(positions);
        var loader = new BatchLoader(
                loadContext, tables, claim, modeSelector, batchSizer, heap, partitionRetrier, this::onCommit);
        try {
            return new ClaimSession(tables, tables.getBindCount(), loader, openReader(claim, loader));
        } catch (RuntimeException | Error e) {
            try (loader) {
                throw e;
            }
        }
    }

    private SplitReader openReader(SplitClaim claim, BatchLoader loader) {
        if (!MergingReader.isUsedBy(loadContext.job(), context.source())) {
            return readerFactory.apply(SplitProgress.toPositions(claim.progress()));
        }
        var mergeContext = new MergeContext(
                loadContext.job(),
                context.source(),
                Objects.requireNonNull(loadContext.envelope()),
                references.get(),
                loadContext.scheduler(),
                loadContext.getWorkerBufferBytes(),
                context.isBounded(),
                waitListener,
                context.createWarningListener());
        return new MergingReader(mergeContext, claim.progress(), readerFactory, loader);
    }

    /// Returns the result of `operation`, or `false` if the batch must be read again. Any failure closes the session.
    private boolean runInSession(ClaimSession current, BiPredicate<BatchLoader, SplitReader> operation) {
        try {
            boolean result = operation.test(current.loader(), current.reader());
            // A commit can happen inside the reader's poll, where the reader must not be called.
            if (unreportedCommit != null) {
                current.reader().committed(SplitProgress.toPositions(unreportedCommit.progress()));
                unreportedCommit = null;
            }
            return result;
        } catch (RuntimeException | Error e) {
            close();
            if (e instanceof BatchRestartException && current.tables().getBindCount() > current.initialBindCount()) {
                retainedTables = current.tables();
            }
            if (requiresRestart(e, current.tables())) {
                return false;
            }
            throw e;
        }
    }

    private static boolean requiresRestart(Throwable failure, StoredTableResolver tables) {
        return switch (failure) {
            case BatchRestartException _ -> true;
            case OutageException _, ErrorLimitExceededException _, WriterFencedException _, SchemaChangeException _ ->
                false;
            // If the table was altered during the batch, planning again either succeeds or throws the actual cause.
            case MillraceException _ -> tables.isAnyTableAltered();
            default -> false;
        };
    }

    private void onCommit(SplitClaim claim, LoadCounters batch, List<Reject> rejects) {
        unreportedCommit = claim;
        if (session != null) {
            session.tables().clearFailures();
        }
        context.committedPositions().putAll(SplitProgress.toPositions(claim.progress()));
        retrier.recordSuccess();
        String jobName = context.job().getName();
        context.events().accept(new JobEvent.Committed(jobName, batch));
        rejects.forEach(reject -> context.events().accept(new JobEvent.Rejected(jobName, reject)));
    }
}
