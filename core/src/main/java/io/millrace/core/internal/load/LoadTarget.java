package io.millrace.core.internal.load;

import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.WritePlan;

/// Where a job's batches are committed. Thread-safe.
public interface LoadTarget {
    /// Returns the sink that describes and alters the job's tables.
    Sink getSink();

    /// Begins a batch of the table of `plan`.
    ///
    /// @throws io.millrace.api.ledger.WriterFencedException if `claim` is stale
    BatchTransaction beginBatch(WritePlan plan, SplitClaim claim);

    /// Begins a batch that may write to any table. The sink must be a [io.millrace.api.sink.MultiTableSink].
    BatchTransaction beginMultiTableBatch(SplitClaim claim);
}
