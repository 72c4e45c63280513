package io.millrace.sink.jdbc.multitable;

import static java.util.Objects.requireNonNull;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.Operation;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Splits a range of changes into [segments][Segment], key changes and groups of truncations, and writes them in order.
/// It does not handle errors.
final class SegmentWriter {
    /// The limit for the buffers of all open writers, however many tables there are.
    private static final long MAX_RETAINED_BYTES = 16 << 20;

    private final JdbcSession session;
    private final RowWriterFactory factory;
    private final TransactionControl transaction;
    private final TableTruncator truncator;
    private final Map<TableName, TargetTable> tables;
    private final Map<TableName, TableWriter> writers = new HashMap<>();
    private @Nullable TableWriter lastWriter;
    private long retainedBytes;
    private int maxSegmentSize = Integer.MAX_VALUE;

    /// @param tables a live view that has every table of the changes
    SegmentWriter(
            JdbcSession session,
            RowWriterFactory factory,
            TransactionControl transaction,
            TableTruncator truncator,
            Map<TableName, TargetTable> tables) {
        this.session = session;
        this.factory = factory;
        this.transaction = transaction;
        this.truncator = truncator;
        this.tables = tables;
    }

    void setMaxSegmentSize(int changeCount) {
        maxSegmentSize = changeCount;
    }

    TargetTable getTable(MultiTableChunk changes, int index) {
        return requireNonNull(
                tables.get(changes.getTable(index).getPlan().table().name()));
    }

    /// Writes the changes `[start, end)`, and returns by table the number of rows that the database dropped.
    Map<TableName, Long> writeRange(MultiTableChunk changes, int start, int end) throws SQLException {
        var droppedCounts = new HashMap<TableName, Long>();
        for (int index = start; index < end; ) {
            index = switch (changes.getOperation(index)) {
                case WRITE, DELETE ->
                    writeSegment(changes, index, index + Math.min(end - index, maxSegmentSize), droppedCounts);
                case CHANGE_KEY -> {
                    TargetTable table = getTable(changes, index);
                    droppedCounts.merge(
                            table.getName(),
                            openWriter(table).changeKey(changes.getTable(index).getChunk(), changes.getRow(index)),
                            Long::sum);
                    yield index + 1;
                }
                case TRUNCATE -> {
                    int groupEnd = extendOverTruncations(changes, index + 1, end);
                    lastWriter = null;
                    truncator.truncateTables(IntStream.range(index, groupEnd)
                            .mapToObj(member -> getTable(changes, member))
                            .toList());
                    yield groupEnd;
                }
            };
        }
        droppedCounts.values().removeIf(count -> count == 0);
        return droppedCounts;
    }

    /// Returns the first index in `[index, end]` that is not between two truncations, which may be one source
    /// statement.
    static int extendOverTruncations(MultiTableChunk changes, int index, int end) {
        int result = index;
        while (result < end
                && changes.getOperation(result - 1) == Operation.TRUNCATE
                && changes.getOperation(result) == Operation.TRUNCATE) {
            result++;
        }
        return result;
    }

    /// Writes the longest segment that begins at `start`, and returns its end.
    private int writeSegment(MultiTableChunk changes, int start, int end, Map<TableName, Long> droppedCounts)
            throws SQLException {
        var segment = new Segment();
        int index = start;
        while (index < end
                && (changes.getOperation(index) == Operation.WRITE || changes.getOperation(index) == Operation.DELETE)
                && segment.tryAddChange(getTable(changes, index), changes, index)) {
            index++;
        }
        for (Segment.Batch batch : segment.listBatches()) {
            TableWriter writer = openWriter(batch.table());
            long previousBytes = writer.estimateRetainedBytes();
            droppedCounts.merge(batch.table().getName(), writer.writeChanges(batch.changes()), Long::sum);
            retainedBytes += writer.estimateRetainedBytes() - previousBytes;
        }
        return index;
    }

    private TableWriter openWriter(TargetTable table) throws SQLException {
        if (retainedBytes > MAX_RETAINED_BYTES) {
            closeWriters();
        }
        session.setActiveTable(table.getName());
        TableWriter writer = writers.get(table.getName());
        if (writer == null) {
            writer = new TableWriter(session, factory, transaction, table.getPlan());
            writers.put(table.getName(), writer);
            retainedBytes += writer.estimateRetainedBytes();
        }
        lastWriter = writer;
        return writer;
    }

    /// Must precede the rollback after an error.
    void discardPendingRows() throws SQLException {
        if (lastWriter != null) {
            lastWriter.discardPendingRows();
        }
    }

    /// Returns the writer of the last statement, or `null` if that was a truncation.
    @Nullable
    TableWriter getLastWriter() {
        return lastWriter;
    }

    /// Closes the writers, which are created again on demand.
    void closeWriters() throws SQLException {
        List<TableWriter> closedWriters = List.copyOf(writers.values());
        writers.clear();
        lastWriter = null;
        retainedBytes = 0;
        for (TableWriter writer : closedWriters) {
            writer.close();
        }
    }
}
