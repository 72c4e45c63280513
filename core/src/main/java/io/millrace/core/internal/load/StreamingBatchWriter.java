package io.millrace.core.internal.load;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.source.Message;
import io.millrace.api.source.Split;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;

/// The fast path: streams rows to the target chunk by chunk, and does not track which message a row came from.
final class StreamingBatchWriter extends BatchWriter {
    /// Small enough to stay in the CPU cache between decoding and encoding.
    private static final long MAX_CHUNK_BYTES = 1 << 18;

    private final RowCollector collector;
    private final MultiTableChunk rows;
    private final long maxTableBytes;
    private final long maxChunkBytes;
    private long unsentBytes;

    StreamingBatchWriter(
            LoadContext context,
            SplitClaim claim,
            MessageDecoder decoder,
            Supplier<BatchTransaction> transactionFactory) {
        super(context, claim, decoder, transactionFactory);
        collector = decoder.getCollector();
        rows = collector.getRows();
        maxTableBytes = Math.min(MAX_CHUNK_BYTES, context.getWorkerBufferBytes() / 8);
        maxChunkBytes = context.getIsolationBufferBytes();
    }

    @Override
    boolean tryAddMessage(Split split, Message message) {
        int initialRowCount = rows.size();
        ByteBuffer value = message.value();
        decoder.decodeMessage(split, message, null);
        if (!collector.getInvalidRows().isEmpty()) {
            collector.truncateRows(initialRowCount);
            return false;
        }
        int sizeBytes = value == null ? 0 : value.remaining();
        progress.addCounts(
                split,
                new LoadCounters(
                        rows.size() - initialRowCount,
                        collector.getFilteredCount(),
                        collector.getIgnoredCount(),
                        0,
                        collector.getNulledCount(),
                        sizeBytes,
                        0,
                        0));
        progress.addUnmappedFields(split, collector.getUnmappedFields());
        progress.addTableCounts(split, collector.getTableCounts());
        unsentBytes += sizeBytes + collector.getValueCount() * Long.BYTES;
        // Each table of a chunk takes at least one statement, so a chunk of many tables must be larger.
        if (unsentBytes >= Math.min(maxTableBytes * Math.max(1, decoder.getTableCount()), maxChunkBytes)) {
            writeChunk();
        }
        return true;
    }

    @Override
    boolean isFull() {
        return false;
    }

    @Override
    CommitResult commit() {
        writeChunk();
        progress.addValidRows(context.errorBudget());
        List<SplitProgress> nextProgress = flushProgress();
        return new CommitResult(getTransaction().commit(nextProgress, List.of(), List.of()), List.of(), null);
    }

    private void writeChunk() {
        if (rows.size() > 0) {
            getTransaction().write(rows);
        }
        decoder.clearRows();
        unsentBytes = 0;
    }
}
