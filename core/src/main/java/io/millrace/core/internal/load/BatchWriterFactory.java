package io.millrace.core.internal.load;

import com.google.common.primitives.Ints;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.core.internal.load.IsolatingBatchWriter.ErrorLimitPolicy;

/// Creates the writers of one [BatchLoader], and adapts their mode and size to commits and failures. Not thread-safe.
final class BatchWriterFactory {
    private final LoadContext context;
    private final TableResolver tables;
    private final MessageDecoder decoder;
    private final WriteModeSelector modeSelector;
    private final BatchSizer sizer;
    private final MissingPartitionRetrier partitionRetrier;
    private boolean isIsolating;
    private long transactionStartNanos;

    BatchWriterFactory(
            LoadContext context,
            TableResolver tables,
            MessageDecoder decoder,
            WriteModeSelector modeSelector,
            BatchSizer sizer,
            MissingPartitionRetrier partitionRetrier) {
        this.context = context;
        this.tables = tables;
        this.decoder = decoder;
        this.modeSelector = modeSelector;
        this.sizer = sizer;
        this.partitionRetrier = partitionRetrier;
    }

    BatchWriter createWriter(SplitClaim claim, ErrorLimitPolicy policy) {
        isIsolating = modeSelector.requiresIsolation(claim);
        return isIsolating
                ? new IsolatingBatchWriter(
                        context, claim, decoder, () -> beginTransaction(claim), policy, partitionRetrier)
                : new StreamingBatchWriter(context, claim, decoder, () -> beginTransaction(claim));
    }

    long getRowLimit() {
        return sizer.getRowLimit();
    }

    void recordCommit(long batchMessageCount, boolean hasRejects) {
        sizer.recordCommit(decoder.getRowCount(), getTransactionNanos());
        modeSelector.recordCommit(batchMessageCount, hasRejects);
    }

    void recordInvalidRow(long batchMessageCount) {
        modeSelector.recordInvalidRow(batchMessageCount);
    }

    /// Adapts the write mode or the batch size of the next loader to `failure`, and returns the exception to throw.
    RuntimeException handleFailure(MillraceException failure, long batchMessageCount) {
        return switch (failure) {
            case RowRejectedException _
            when isIsolating ->
                new MillraceException(
                        "The database rejected a batch, but accepted each of its rows individually: "
                                + failure.getReason(),
                        failure);
            case RowRejectedException _ -> {
                modeSelector.recordInvalidRow(batchMessageCount);
                yield new BatchRestartException("The database rejected a row of a streamed batch.");
            }
            case OutageException timeout
            when timeout.getKind() == OutageException.Kind.STATEMENT_TIMEOUT -> reduceBatchSize(timeout);
            default -> failure;
        };
    }

    private OutageException reduceBatchSize(OutageException timeout) {
        if (!sizer.recordTimeout(decoder.getRowCount(), getTransactionNanos())) {
            return new OutageException(
                    timeout.getReason()
                            + " The statement cannot be made smaller. Raise the statement timeout of the job's database user.",
                    timeout.getCause());
        }
        return new OutageException(
                timeout.getKind(),
                "%s The next statements have at most %s."
                        .formatted(timeout.getReason(), Wording.formatCount(sizer.getRowLimit(), "row")),
                timeout.getCause());
    }

    private BatchTransaction beginTransaction(SplitClaim claim) {
        transactionStartNanos = context.scheduler().getNanoTime();
        BatchTransaction transaction = BatchWriter.beginTransaction(context, tables, claim);
        // The wait for a connection does not count toward the target's write time.
        transactionStartNanos = context.scheduler().getNanoTime();
        if (sizer.isRecovering()) {
            // A message with many rows, or an atomic group, cannot be divided among batches.
            transaction.limitStatementRows(Ints.saturatedCast(sizer.getRowLimit()));
        }
        return transaction;
    }

    private long getTransactionNanos() {
        return context.scheduler().getNanoTime() - transactionStartNanos;
    }
}
