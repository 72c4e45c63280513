package io.millrace.core.internal.load;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Split;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/// Provides [#tryWrite] on a sink without row-level errors. After a rejected attempt it rolls back, begins again under
/// the same claim, and writes the accepted rows again.
final class RedoTransaction implements BatchTransaction {
    /// Each failed attempt writes the batch's accepted rows again, so an isolating batch has only a few hundred.
    static final long MAX_BATCH_BYTES = 128 << 10;

    private final Supplier<BatchTransaction> transactionFactory;
    private final long maxRedoBytes;

    /// The accepted attempts. It is discarded once `acceptedBytes` exceeds `maxRedoBytes`.
    private final List<MultiTableChunk> redoLog = new ArrayList<>();

    private BatchTransaction transaction;
    private boolean isOpen = true;
    private long acceptedBytes;

    private RedoTransaction(Supplier<BatchTransaction> transactionFactory, long maxRedoBytes) {
        this.transactionFactory = transactionFactory;
        this.maxRedoBytes = maxRedoBytes;
        transaction = transactionFactory.get();
    }

    /// Returns a factory of transactions that support [#tryWrite].
    static Supplier<BatchTransaction> wrapIfNeeded(LoadContext context, Supplier<BatchTransaction> factory) {
        return context.sink().supportsRowErrors()
                ? factory
                : () -> new RedoTransaction(factory, context.getIsolationBufferBytes());
    }

    @Override
    public boolean isMultiTable() {
        return transaction.isMultiTable();
    }

    @Override
    public void write(MultiTableChunk changes) {
        transaction.write(changes);
    }

    @Override
    public Optional<RowError> tryWrite(MultiTableChunk changes, int start, int end) {
        var copiedTables = new HashMap<TableName, TableChunk>();
        var attempt = new MultiTableChunk();
        attempt.addCopies(changes, start, end, copiedTables);
        try {
            transaction.write(attempt);
            var _ = transaction.flush();
        } catch (RowRejectedException e) {
            redoAcceptedRows(e);
            return Optional.of(new RowError(e.getReason()));
        }
        acceptedBytes += copiedTables.values().stream()
                .mapToLong(table -> table.getChunk().estimateSizeBytes())
                .sum();
        redoLog.add(attempt);
        if (acceptedBytes > maxRedoBytes) {
            redoLog.clear();
        }
        return Optional.empty();
    }

    private void redoAcceptedRows(RowRejectedException rejection) {
        if (acceptedBytes > maxRedoBytes) {
            throw new MillraceException(
                    "The target rejected a row of an atomic split or source transaction. It does not report row-level errors, and the preceding rows exceed the %,d bytes that can be written again to isolate the row. Correct the row or the table's constraint, and resume the job. The target reported: %s"
                            .formatted(maxRedoBytes, rejection.getReason()),
                    rejection);
        }
        close();
        transaction = transactionFactory.get();
        isOpen = true;
        try {
            for (MultiTableChunk attempt : redoLog) {
                transaction.write(attempt);
                var _ = transaction.flush();
            }
        } catch (RowRejectedException e) {
            throw new OutageException(
                    "The table changed concurrently, so that the target rejected a row that it had accepted: "
                            + e.getReason(),
                    e);
        }
    }

    @Override
    public long flush() {
        return transaction.flush();
    }

    @Override
    public Map<TableName, Long> getIgnoredCounts() {
        return transaction.getIgnoredCounts();
    }

    @Override
    public List<SplitProgress> lockAndReadProgress(Split lockSplit) {
        return transaction.lockAndReadProgress(lockSplit);
    }

    @Override
    public SplitClaim commit(List<SplitProgress> progress, List<Reject> replayedRejects, List<Reject> rejects) {
        return transaction.commit(progress, replayedRejects, rejects);
    }

    @Override
    public void close() {
        if (isOpen) {
            isOpen = false;
            transaction.close();
        }
    }
}
