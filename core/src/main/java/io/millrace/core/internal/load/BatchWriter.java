package io.millrace.core.internal.load;

import io.millrace.api.MillraceException;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.source.Message;
import io.millrace.api.source.Split;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Writes the messages of one batch, and commits them with their progress. An instance is used for one commit.
abstract sealed class BatchWriter implements AutoCloseable permits StreamingBatchWriter, IsolatingBatchWriter {
    /// The result of a commit.
    ///
    /// @param claim the claim for the next batch
    /// @param truncationCause the error that ended the batch early, if only a prefix of it was committed
    record CommitResult(
            SplitClaim claim,
            List<Reject> rejects,
            @Nullable MillraceException truncationCause) {}

    final LoadContext context;
    final SplitClaim claim;
    final MessageDecoder decoder;
    final ProgressAccumulator progress;
    private final Supplier<BatchTransaction> transactionFactory;
    private @Nullable BatchTransaction transaction;

    BatchWriter(
            LoadContext context,
            SplitClaim claim,
            MessageDecoder decoder,
            Supplier<BatchTransaction> transactionFactory) {
        this.context = context;
        this.claim = claim;
        this.decoder = decoder;
        this.transactionFactory = transactionFactory;
        progress = new ProgressAccumulator(claim.progress(), context.scheduler()::getNanoTime);
        decoder.reset();
    }

    /// Begins a transaction of the kind that the job needs, and that its sink supports.
    static BatchTransaction beginTransaction(LoadContext context, TableResolver tables, SplitClaim claim) {
        if ((context.needsMultiTableWrites() || tables.findDeclaredTable().isEmpty())
                && context.sink() instanceof MultiTableSink) {
            return context.target().beginMultiTableBatch(claim);
        }
        return context.target()
                .beginBatch(tables.findDeclaredTable().orElseThrow().plan(), claim);
    }

    /// Adds `message`, or returns `false` without adding it if it has an invalid row that this writer cannot
    /// isolate.
    abstract boolean tryAddMessage(Split split, Message message);

    /// Deletes all rows of `tables`, before the first message of the batch.
    final void truncateTables(List<BoundTable> tables) {
        var truncations = new MultiTableChunk();
        tables.forEach(table -> truncations.addTruncation(
                new MultiTableChunk.TableChunk(table.plan(), table.plan().createChunk())));
        if (truncations.size() > 0) {
            writeTruncations(truncations);
        }
    }

    void writeTruncations(MultiTableChunk truncations) {
        getTransaction().write(truncations);
    }

    /// Marks the start or the end of an atomic group, whose messages must not be divided by a commit of a prefix.
    void setInAtomicGroup(boolean isInGroup) {}

    /// Returns whether the batch must be committed before another message is added.
    abstract boolean isFull();

    /// Writes the remaining rows and commits.
    abstract CommitResult commit();

    /// Rolls back the transaction unless it is committed.
    @Override
    public final void close() {
        if (transaction != null) {
            transaction.close();
            transaction = null;
        }
    }

    final boolean hasTransaction() {
        return transaction != null;
    }

    /// Waits for all writes, and returns the progress to commit.
    final List<SplitProgress> flushProgress() {
        long ignoredCount = getTransaction().flush();
        progress.addIgnoredRows(ignoredCount, getTransaction().getIgnoredCounts());
        ErrorBudget budget = context.errorBudget();
        if (budget.requiresLedgerCheck(claim.progress())) {
            budget.checkAgainstLedger(
                    getTransaction().lockAndReadProgress(InternalSplits.ERROR_LIMIT_LOCK), claim.progress());
        }
        return progress.buildProgress(budget);
    }

    /// Begins the transaction on first use, so that a job that waits for messages holds no connection and no lock.
    final BatchTransaction getTransaction() {
        if (transaction == null) {
            transaction = transactionFactory.get();
        }
        return transaction;
    }
}
