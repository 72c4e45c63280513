package io.millrace.core.internal.commit;

import io.millrace.api.Option;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.load.BatchSizer;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.LoadTarget;
import io.millrace.core.job.Home;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// How a job's rows and its progress are committed together. The runtime depends only on this interface.
public sealed interface CommitProtocol extends LoadTarget permits SingleTransactionProtocol, StagedCommitProtocol {

    /// Completes the pending commits of the splits of `claim`, and returns the claim for the next transaction.
    SplitClaim recover(SplitClaim claim, WritePlan plan);

    /// Completes all pending commits of `job`, and removes what its uncommitted batches have left behind.
    ///
    /// @param owner the required owner of the lease, or `null` if the job is not running
    void recoverAll(JobRecord job, @Nullable String owner, BoundJob definition);

    /// Creates the sizer for the batches of one worker.
    BatchSizer createBatchSizer(LoadContext context);

    /// Returns the job properties that have no effect under this protocol.
    List<Option<?>> listIgnoredOptions();

    /// Returns a warning if a crash of the ledger's database could cause a batch to be loaded twice.
    default Optional<String> findDurabilityWarning() {
        return Optional.empty();
    }

    /// Returns whether [Sink#findRows] reflects every committed batch.
    boolean hasReliableRowPresence();

    /// Throws [io.millrace.api.InvalidJobException] if a framework must not assign splits to workers by itself.
    default void checkExternalAssignment() {}

    /// Returns the provider of SQL sessions on the database that has the job's table, if it has one.
    Optional<SqlSessionProvider> findSqlSessionProvider();

    /// Called when a batch run starts, before its first batch.
    default void startRun() {}

    /// Called when a batch run has finished.
    default void finishRun() {}

    /// Deletes the files of the staged batches of the job `jobId`, whose ledger was in `ledgerSink`.
    static void deleteSpoolFiles(Home home, Sink ledgerSink, long jobId) {
        SpoolDirectory.of(home, ledgerSink.description(), jobId).deleteAllFiles();
    }

    /// Returns whether any split has a commit that [#recover] must complete.
    static boolean hasPendingCommit(List<SplitProgress> progress) {
        return progress.stream().anyMatch(PendingCommit::isStoredIn);
    }

    /// Returns `split` with a user's declaration of whether its unresolved batch is loaded. A split without such a
    /// batch is returned unchanged.
    static SplitProgress resolveInDoubtBatch(SplitProgress split, boolean isLoaded) {
        return PendingCommit.applyResolution(split, isLoaded);
    }
}
