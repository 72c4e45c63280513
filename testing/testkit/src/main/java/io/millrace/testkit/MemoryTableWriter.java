package io.millrace.testkit;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.testkit.MemoryTable.Snapshot;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Applies changes to a private copy of the data of a [MemoryTable], one at a time.
final class MemoryTableWriter {
    private final MemoryTable table;
    private final WritePlan plan;
    private final List<String> tableColumns;
    private final List<String> loadedColumns;
    private final Snapshot initial;
    private final Snapshot data;
    private long ignoredCount;

    MemoryTableWriter(MemoryTable table, WritePlan plan) {
        this(table, plan, table.getSnapshot(), table.getSnapshot(), 0);
    }

    private MemoryTableWriter(MemoryTable table, WritePlan plan, Snapshot initial, Snapshot data, long ignoredCount) {
        this.table = table;
        this.plan = plan;
        this.initial = initial;
        this.data = data.copy();
        this.ignoredCount = ignoredCount;
        tableColumns = table.describeTable().getColumnNames();
        loadedColumns = plan.getColumnNames();
    }

    /// Returns a writer with the same state, whose changes do not affect this one.
    MemoryTableWriter copy() {
        return new MemoryTableWriter(table, plan, initial, data, ignoredCount);
    }

    long getIgnoredCount() {
        return ignoredCount;
    }

    /// Returns whether another transaction has changed the table since the data was copied.
    boolean isStale() {
        return !table.getSnapshot().equals(initial);
    }

    void publishData() {
        table.publishSnapshot(data);
    }

    /// Applies the change `index`. After an error, this writer must be discarded.
    Optional<RowError> applyChange(MultiTableChunk changes, int index) {
        Chunk chunk = changes.getTable(index).getChunk();
        int row = changes.getRow(index);
        return switch (changes.getOperation(index)) {
            case WRITE -> writeRow(chunk, row, null);
            case CHANGE_KEY -> writeRow(chunk, row, data.rows().remove(createKey(buildRow(chunk, row - 1, null))));
            case DELETE -> {
                List<@Nullable String> deletion = buildRow(chunk, row, null);
                deleteRow(createKey(deletion), getVersion(deletion));
                yield Optional.empty();
            }
            case TRUNCATE -> {
                data.rows().clear();
                yield Optional.empty();
            }
        };
    }

    /// @param moved for a key change, the row that was stored with the previous key
    private Optional<RowError> writeRow(Chunk chunk, int index, @Nullable List<@Nullable String> moved) {
        Object key = createKey(buildRow(chunk, index, moved));
        boolean isDuplicate = data.rows().containsKey(key);
        List<@Nullable String> stored = moved != null ? moved : data.rows().get(key);
        List<@Nullable String> row = buildRow(chunk, index, plan.mode() == WriteMode.REPLACE ? stored : null);
        Optional<RowError> error = table.checkConstraints(row);
        if (error.isPresent()) {
            return error;
        } else if (stored == null && chunk.isUpdateOnly(index)) {
            return Optional.of(new RowError("No row with key %s exists to update.".formatted(key)));
        } else if (isDuplicate && (moved != null || plan.mode() == WriteMode.INSERT)) {
            return Optional.of(new RowError("Duplicate primary key %s.".formatted(key)));
        } else if (isDuplicate && plan.mode() == WriteMode.IGNORE) {
            ignoredCount++;
        } else if (moved != null || isLatestVersion(key, getVersion(row))) {
            data.rows().put(key, row);
        }
        return Optional.empty();
    }

    private void deleteRow(Object key, @Nullable String version) {
        if (version == null || isLatestVersion(key, version)) {
            data.rows().remove(key);
        }
        if (version != null && isAtLeast(version, data.deletionVersions().get(key))) {
            data.deletionVersions().put(key, version);
        }
    }

    /// Returns the table row that results from row `index` of `chunk`, if it replaces `stored`.
    private List<@Nullable String> buildRow(Chunk chunk, int index, @Nullable List<@Nullable String> stored) {
        var row = new ArrayList<@Nullable String>();
        for (String column : tableColumns) {
            int vectorIndex = loadedColumns.indexOf(column);
            ColumnVector vector = vectorIndex < 0 ? null : chunk.vector(vectorIndex);
            if (stored != null
                    && (vector == null ? !plan.resetColumns().contains(column) : vector.isUnchanged(index))) {
                row.add(stored.get(row.size()));
            } else if (vector == null || vector.isAbsent(index)) {
                row.add(table.getDefault(column));
            } else {
                row.add(vector.isNull(index) ? null : ValueText.of(vector, index));
            }
        }
        return Collections.unmodifiableList(row);
    }

    private Object createKey(List<@Nullable String> row) {
        return table.getPrimaryKey().isEmpty()
                ? new Object()
                : table.getPrimaryKey().stream()
                        .map(column -> String.valueOf(row.get(tableColumns.indexOf(column))))
                        .toList();
    }

    private @Nullable String getVersion(@Nullable List<@Nullable String> row) {
        return row == null || plan.sequenceColumn() == null
                ? null
                : row.get(tableColumns.indexOf(plan.sequenceColumn()));
    }

    private boolean isLatestVersion(Object key, @Nullable String version) {
        return plan.sequenceColumn() == null
                || (isAtLeast(version, getVersion(data.rows().get(key)))
                        && isAtLeast(version, data.deletionVersions().get(key)));
    }

    /// Compares numbers by value, and dates and times by their ISO 8601 text. NULL is the least version.
    private boolean isAtLeast(@Nullable String version, @Nullable String storedVersion) {
        if (version == null || storedVersion == null) {
            return storedVersion == null;
        }
        return plan.columns()
                        .get(loadedColumns.indexOf(plan.sequenceColumn()))
                        .type()
                        .isNumber()
                ? new BigDecimal(version).compareTo(new BigDecimal(storedVersion)) >= 0
                : version.compareTo(storedVersion) >= 0;
    }
}
