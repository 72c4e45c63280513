package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNull;

import io.millrace.api.data.Chunk;
import io.millrace.api.format.Origin;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.internal.envelope.ChangeEvent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Collects the rows of a worker's messages in order, and the outcomes of the last message. Its lists are reused. Not
/// thread-safe.
final class RowCollector {
    /// Limits memory: each invalid row of a message is retained, and is much larger than its raw bytes.
    static final int MAX_INVALID_ROWS = 50_000;

    private final boolean countsByTable;
    private final MultiTableChunk rows = new MultiTableChunk();
    private final List<InvalidRow> invalidRows = new ArrayList<>();
    private final List<String> unmappedFields = new ArrayList<>();
    private final List<TableCounts> tableCounts = new ArrayList<>();
    private @Nullable Message message;
    private @Nullable MessageMetadata metadata;
    private @Nullable ChangeEvent event;
    private @Nullable TableChunk table;
    private @Nullable List<RawRowSnapshot> rawRows;
    private @Nullable List<RawRowSnapshot> filteredRawRows;
    private @Nullable List<SchemaChangeException> schemaChanges;
    private int lineOffset;
    private int messageStartIndex;
    private int filteredCount;
    private int ignoredCount;
    private int nulledCount;
    private long valueCount;

    RowCollector(boolean countsByTable) {
        this.countsByTable = countsByTable;
    }

    /// Adds a snapshot of each subsequently filtered row to `collector`.
    void collectFilteredRows(List<RawRowSnapshot> collector) {
        filteredRawRows = collector;
    }

    /// Adds each schema change to `collector` instead of throwing it. Its message is decoded for the current columns.
    void collectSchemaChanges(List<SchemaChangeException> collector) {
        schemaChanges = collector;
    }

    /// @param rawRowCollector receives a snapshot of each added row, or is `null` to avoid that cost
    void beginMessage(Message nextMessage, @Nullable List<RawRowSnapshot> rawRowCollector) {
        message = nextMessage;
        metadata = null;
        rawRows = rawRowCollector;
        messageStartIndex = rows.size();
        resetOutcomes();
    }

    /// Sets the change event of the current message.
    void setEvent(@Nullable ChangeEvent messageEvent) {
        event = messageEvent;
    }

    @Nullable
    ChangeEvent findEvent() {
        return event;
    }

    /// Attributes the next rows to `nextTable`, and adds `nextLineOffset` to their line numbers.
    void selectTable(@Nullable TableChunk nextTable, int nextLineOffset) {
        table = nextTable;
        lineOffset = nextLineOffset;
    }

    /// Adds the last row of the selected table's chunk, in which `nulledValueCount` values were coerced to NULL.
    void addRow(Origin origin, int nulledValueCount) {
        rows.addRow(requireNonNull(table), table.getChunk().size() - 1);
        recordValues(origin, nulledValueCount);
    }

    /// Like [#addRow], for a row that follows its previous key in the chunk.
    void addKeyChange(Origin origin, int nulledValueCount) {
        rows.addKeyChange(requireNonNull(table), table.getChunk().size() - 1);
        recordValues(origin, nulledValueCount);
    }

    void addTruncation(Origin origin) {
        rows.addTruncation(requireNonNull(table));
        recordAddedRow(origin);
    }

    void onRowFiltered(Origin origin) {
        if (filteredRawRows != null) {
            filteredRawRows.add(RawRowSnapshot.of(origin).shiftLine(lineOffset));
        }
        filteredCount++;
        countRow(0, 1, 0);
    }

    void addIgnoredRow() {
        ignoredCount++;
    }

    void onRowInvalid(InvalidRow row) {
        if (invalidRows.size() <= MAX_INVALID_ROWS) {
            invalidRows.add(row.withLocation(findCountedTable(table), lineOffset));
            countRow(0, 0, 1);
        }
    }

    void addUnmappedField(String name) {
        unmappedFields.add(name);
    }

    /// Throws `change`, unless schema changes are [collected][#collectSchemaChanges].
    void reportSchemaChange(SchemaChangeException change) {
        if (schemaChanges == null) {
            throw change;
        }
        schemaChanges.add(change);
    }

    /// Replaces the snapshot of the last added row.
    void replaceRawRow(Origin origin) {
        if (rawRows != null) {
            rawRows.set(rawRows.size() - 1, RawRowSnapshot.of(origin));
        }
    }

    /// Replaces the message's rows with one invalid row, whose cause is `reason` followed by the first error.
    void rejectMessage(Origin origin, String reason) {
        InvalidRow firstError = invalidRows.isEmpty() ? null : invalidRows.getFirst();
        discardMessage();
        RawRowSnapshot rawRow = RawRowSnapshot.of(origin);
        onRowInvalid(
                firstError == null
                        ? new InvalidRow(rawRow, null, reason, List.of())
                        : new InvalidRow(
                                rawRow, null, reason + " " + firstError.formatReason(), firstError.remediations()));
    }

    /// Discards all rows of the current message.
    void discardMessage() {
        if (rawRows != null) {
            rawRows.subList(rawRows.size() - (rows.size() - messageStartIndex), rawRows.size())
                    .clear();
        }
        truncateRows(messageStartIndex);
        resetOutcomes();
    }

    /// Keeps the first `rowCount` of [#getRows], and removes the others from their chunks.
    void truncateRows(int rowCount) {
        for (int index = rowCount; index < rows.size(); index++) {
            Chunk chunk = rows.getTable(index).getChunk();
            if (chunk.size() >= rows.getRow(index) + 1) {
                chunk.truncate(rows.getFirstRow(index));
            }
        }
        rows.truncate(rowCount);
    }

    MessageMetadata getMetadata() {
        if (metadata == null) {
            metadata = requireNonNull(message).envelope();
        }
        return metadata;
    }

    MultiTableChunk getRows() {
        return rows;
    }

    /// Returns the number of the message's rows, including filtered, ignored and invalid ones.
    int getMessageRowCount() {
        return rows.size() - messageStartIndex + filteredCount + ignoredCount + invalidRows.size();
    }

    List<InvalidRow> getInvalidRows() {
        return invalidRows;
    }

    int getFilteredCount() {
        return filteredCount;
    }

    int getIgnoredCount() {
        return ignoredCount;
    }

    /// Returns the number of values that were coerced to NULL.
    int getNulledCount() {
        return nulledCount;
    }

    /// Returns the number of values in the added rows.
    long getValueCount() {
        return valueCount;
    }

    /// Returns the names of the fields that have no column, once for each occurrence.
    List<String> getUnmappedFields() {
        return unmappedFields;
    }

    List<TableCounts> getTableCounts() {
        return tableCounts;
    }

    /// Returns the name under which the rows of `rowTable` are counted, or `null` if the job has only one table.
    @Nullable
    String findCountedTable(@Nullable TableChunk rowTable) {
        return countsByTable && rowTable != null
                ? rowTable.getPlan().table().name().name()
                : null;
    }

    private void recordValues(Origin origin, int nulledValueCount) {
        valueCount += requireNonNull(table).getChunk().width();
        nulledCount += nulledValueCount;
        recordAddedRow(origin);
    }

    private void recordAddedRow(Origin origin) {
        if (rawRows != null) {
            rawRows.add(RawRowSnapshot.of(origin).shiftLine(lineOffset));
        }
        countRow(1, 0, 0);
    }

    private void countRow(int sent, int filtered, int rejected) {
        String name = findCountedTable(table);
        if (name != null) {
            LoadCounters counters = LoadCounters.ofRows(sent, filtered, 0, rejected);
            if (!tableCounts.isEmpty() && tableCounts.getLast().table().equals(name)) {
                counters = counters.plus(tableCounts.removeLast().counters());
            }
            tableCounts.add(new TableCounts(name, counters));
        }
    }

    private void resetOutcomes() {
        invalidRows.clear();
        unmappedFields.clear();
        tableCounts.clear();
        filteredCount = 0;
        ignoredCount = 0;
        nulledCount = 0;
        valueCount = 0;
    }
}
