package io.millrace.core.internal.load;

import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.source.Split;
import java.util.List;

/// The transaction of one batch under a claim, on one thread. After any exception, only [#close] is called.
public interface BatchTransaction extends MultiTableSinkWriter, AutoCloseable {
    /// Returns whether the sink receives the changes as they are, as opposed to the rows of one table.
    boolean isMultiTable();

    /// Locks the progress of `lockSplit`, which is never claimed, until this transaction ends, and then returns the
    /// committed progress of all splits of the job. It is called after [#flush]. Processes that share a job use it
    /// to apply their error limits to exact counts.
    List<SplitProgress> lockAndReadProgress(Split lockSplit);

    /// Commits the rows together with the rejects and the progress of each claimed split, after [#flush].
    ///
    /// @param replayedRejects the rejects to delete
    /// @return the claim for the next transaction
    /// @throws io.millrace.api.ledger.WriterFencedException if the claim is stale, or a replayed reject no longer
    ///     exists
    /// @throws io.millrace.api.OutageException if the outcome is unknown
    SplitClaim commit(List<SplitProgress> progress, List<Reject> replayedRejects, List<Reject> rejects);

    /// Rolls back uncommitted changes. It never throws.
    @Override
    void close();
}
