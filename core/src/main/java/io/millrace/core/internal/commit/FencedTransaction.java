package io.millrace.core.internal.commit;

import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.TransactionScope.Purpose;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.MultiTableTransaction;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Split;
import io.millrace.core.internal.ledger.FencingProtocol;
import io.millrace.core.internal.load.BatchTransaction;
import io.millrace.core.internal.load.SingleTableWriter;
import io.millrace.core.internal.load.WriterTransaction;
import java.util.List;
import java.util.function.Supplier;

/// One transaction of a sink, which renews the claim first, then writes the rows, and saves the progress last.
final class FencedTransaction extends WriterTransaction {
    private final Transaction transaction;
    private final SplitClaim claim;

    private FencedTransaction(Transaction transaction, SplitClaim claim, MultiTableSinkWriter writer) {
        super(writer);
        this.transaction = transaction;
        this.claim = claim;
    }

    static BatchTransaction beginBatch(Sink sink, WritePlan plan, SplitClaim claim) {
        Transaction transaction = sink.begin(
                new TransactionScope(Purpose.BATCH, claim.jobId(), plan.table().name()));
        return renewClaim(transaction, claim, () -> new SingleTableWriter(transaction.openWriter(plan), plan));
    }

    static BatchTransaction beginMultiTableBatch(MultiTableSink sink, SplitClaim claim) {
        MultiTableTransaction transaction = sink.beginMultiTable(new TransactionScope(Purpose.BATCH, claim.jobId()));
        return renewClaim(transaction, claim, transaction::openMultiTableWriter);
    }

    /// The anchor is locked before any table, as in every other transaction of the job.
    private static BatchTransaction renewClaim(
            Transaction transaction, SplitClaim claim, Supplier<MultiTableSinkWriter> writerFactory) {
        try {
            SplitClaim renewed = new FencingProtocol(transaction, claim.jobId()).renewClaim(claim);
            return new FencedTransaction(transaction, renewed, writerFactory.get());
        } catch (RuntimeException | Error e) {
            transaction.close();
            throw e;
        }
    }

    @Override
    public List<SplitProgress> lockAndReadProgress(Split lockSplit) {
        return new FencingProtocol(transaction, claim.jobId()).lockAndReadProgress(lockSplit);
    }

    @Override
    public SplitClaim commit(List<SplitProgress> progress, List<Reject> replayedRejects, List<Reject> rejects) {
        SplitClaim nextClaim =
                new FencingProtocol(transaction, claim.jobId()).saveBatch(claim, progress, replayedRejects, rejects);
        transaction.commit();
        return nextClaim;
    }

    @Override
    public void close() {
        transaction.close();
    }
}
