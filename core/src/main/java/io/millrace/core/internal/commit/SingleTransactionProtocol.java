package io.millrace.core.internal.commit;

import io.millrace.api.Option;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.load.BatchSizer;
import io.millrace.core.internal.load.BatchTransaction;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.toolkit.SinkOptions;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Commits rows and progress in one transaction of `sink`, so that there is never anything to recover.
public record SingleTransactionProtocol(Sink sink) implements CommitProtocol {
    @Override
    public Sink getSink() {
        return sink;
    }

    @Override
    public BatchTransaction beginBatch(WritePlan plan, SplitClaim claim) {
        return FencedTransaction.beginBatch(sink, plan, claim);
    }

    @Override
    public BatchTransaction beginMultiTableBatch(SplitClaim claim) {
        return FencedTransaction.beginMultiTableBatch((MultiTableSink) sink, claim);
    }

    @Override
    public SplitClaim recover(SplitClaim claim, WritePlan plan) {
        return claim;
    }

    @Override
    public void recoverAll(JobRecord job, @Nullable String owner, BoundJob definition) {}

    @Override
    public BatchSizer createBatchSizer(LoadContext context) {
        return BatchSizer.of(context);
    }

    @Override
    public List<Option<?>> listIgnoredOptions() {
        return SinkOptions.OUTLET_OPTIONS;
    }

    @Override
    public boolean hasReliableRowPresence() {
        return true;
    }

    @Override
    public Optional<SqlSessionProvider> findSqlSessionProvider() {
        return sink instanceof SqlSessionProvider provider ? Optional.of(provider) : Optional.empty();
    }
}
