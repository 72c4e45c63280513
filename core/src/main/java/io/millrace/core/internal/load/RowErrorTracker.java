package io.millrace.core.internal.load;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.source.Message;
import io.millrace.api.source.Split;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Buffers the messages of a chunk, so that each invalid row can be traced to its message, whether the decoder or the
/// target detects it.
final class RowErrorTracker {
    /// The estimated memory for each message and row, in addition to its values and its raw bytes.
    private static final int ROW_OVERHEAD_BYTES = 320;

    /// The outcome of a message's rows.
    ///
    /// @param sentCount the number of rows that are passed to the target and not rejected by it
    record MessageResult(
            BufferedMessage message,
            int sentCount,
            int filteredCount,
            int ignoredCount,
            int nulledCount,
            List<String> unmappedFields,
            List<TableCounts> tableCounts,
            List<InvalidRow> invalidRows) {
        int getRowCount() {
            return sentCount + filteredCount + ignoredCount + invalidRows.size();
        }

        LoadCounters getCounters(int sizeBytes) {
            return new LoadCounters(
                    sentCount, filteredCount, ignoredCount, invalidRows.size(), nulledCount, sizeBytes, 0, 0);
        }
    }

    private final MessageDecoder decoder;
    private final RowCollector collector;
    /// The result of decoding each message, which does not include the target's errors.
    private final List<MessageResult> decodedMessages = new ArrayList<>();
    /// The origin of each row of the chunk.
    private final List<RawRowSnapshot> rawRows = new ArrayList<>();
    private long bufferedBytes;

    RowErrorTracker(MessageDecoder decoder) {
        this.decoder = decoder;
        collector = decoder.getCollector();
    }

    void addMessage(Split split, Message message) {
        int firstRow = rawRows.size();
        decoder.decodeMessage(split, message, rawRows);
        int rowCount = rawRows.size() - firstRow;
        BufferedMessage buffered = BufferedMessage.of(split, message);
        decodedMessages.add(new MessageResult(
                buffered,
                rowCount,
                collector.getFilteredCount(),
                collector.getIgnoredCount(),
                collector.getNulledCount(),
                List.copyOf(collector.getUnmappedFields()),
                List.copyOf(collector.getTableCounts()),
                List.copyOf(collector.getInvalidRows())));
        bufferedBytes +=
                buffered.sizeBytes() + buffered.getMetadataBytes() + (long) Math.max(1, rowCount) * ROW_OVERHEAD_BYTES;
        for (RawRowSnapshot rawRow : rawRows.subList(firstRow, rawRows.size())) {
            bufferedBytes += rawRow.raw().capacity();
        }
        bufferedBytes += collector.getValueCount() * Long.BYTES;
        for (InvalidRow row : collector.getInvalidRows()) {
            bufferedBytes += row.rawRow().raw().capacity() + row.cause().length() + ROW_OVERHEAD_BYTES;
        }
    }

    /// Returns the estimated memory of the messages that were added since [#clear].
    long getBufferedBytes() {
        return bufferedBytes;
    }

    /// Keeps the first `messageCount` messages, and returns the others.
    List<BufferedMessage> truncate(int messageCount) {
        List<MessageResult> removed = decodedMessages.subList(messageCount, decodedMessages.size());
        List<BufferedMessage> messages =
                removed.stream().map(MessageResult::message).toList();
        int rowCount = rawRows.size()
                - removed.stream().mapToInt(MessageResult::sentCount).sum();
        removed.clear();
        rawRows.subList(rowCount, rawRows.size()).clear();
        collector.truncateRows(rowCount);
        return messages;
    }

    void clear() {
        decodedMessages.clear();
        rawRows.clear();
        decoder.clearRows();
        bufferedBytes = 0;
    }

    /// Returns the result of each message in order. Rows are written as the iterator advances, possibly ahead of
    /// it.
    Iterator<MessageResult> writeMessages(BatchTransaction transaction) {
        var writer = new BisectingWriter(transaction, collector.getRows(), transaction.isMultiTable());
        return new Iterator<>() {
            private int messageIndex;
            private int endRow;
            private BisectingWriter.@Nullable FailedRow failedRow = writer.writeUntilFailure();

            @Override
            public boolean hasNext() {
                return messageIndex < decodedMessages.size();
            }

            @Override
            public MessageResult next() {
                MessageResult decoded = decodedMessages.get(messageIndex++);
                int sentCount = decoded.sentCount();
                endRow += sentCount;
                if (decoded.invalidRows().isEmpty() && (failedRow == null || failedRow.rowIndex() >= endRow)) {
                    return decoded;
                }
                var invalidRows = new ArrayList<>(decoded.invalidRows());
                var tableCounts = new ArrayList<>(decoded.tableCounts());
                for (; failedRow != null && failedRow.rowIndex() < endRow; failedRow = writer.writeUntilFailure()) {
                    RawRowSnapshot rawRow = rawRows.get(failedRow.rowIndex());
                    String rowText = decoder.renderRow(rawRow, decoded.message().metadata());
                    String table =
                            collector.findCountedTable(collector.getRows().getTable(failedRow.rowIndex()));
                    invalidRows.add(InvalidRow.of(rawRow, table, rowText, failedRow.error()));
                    if (table != null) {
                        tableCounts.add(new TableCounts(table, LoadCounters.ZERO.rejectLoadedRows(1)));
                    }
                    sentCount--;
                }
                invalidRows.sort(Comparator.comparingInt(row -> row.rawRow().line()));
                return new MessageResult(
                        decoded.message(),
                        sentCount,
                        decoded.filteredCount(),
                        decoded.ignoredCount(),
                        decoded.nulledCount(),
                        decoded.unmappedFields(),
                        tableCounts,
                        invalidRows);
            }
        };
    }
}
