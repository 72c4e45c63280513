package io.millrace.api.sink;

import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Specifies how a job's chunks are written to a table.
///
/// @param columns the loaded columns, in the order of a chunk's vectors
/// @param key for [WriteMode#REPLACE], the loaded columns that identify a row
/// @param resetColumns for [WriteMode#REPLACE], the columns that are reset to their defaults when a row is replaced
/// @param sequenceColumn for [WriteMode#REPLACE], a loaded numeric or temporal column. A row changes the stored row
///     only if its value is not less than the stored value, or that is NULL. A deletion without a value always applies.
/// @param hasDeletions for [WriteMode#REPLACE], whether chunks may contain [deletions][Chunk#isDeletion]. They apply in
///     row order, and only their key and sequence columns are read.
/// @param partitions the table partitions that may receive rows; empty for all
/// @param zone the time zone for the local times that the target parses itself
/// @param properties the job's properties, including those that the target declares
public record WritePlan(
        Table table,
        List<Column> columns,
        WriteMode mode,
        List<String> key,
        List<String> resetColumns,
        @Nullable String sequenceColumn,
        boolean hasDeletions,
        List<String> partitions,
        ZoneId zone,
        Settings properties) {
    public WritePlan {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
        resetColumns = List.copyOf(resetColumns);
        partitions = List.copyOf(partitions);
    }

    /// Returns a plan that inserts `columns` into any partition of `table`.
    public static WritePlan forInsert(Table table, List<Column> columns, ZoneId zone, Settings properties) {
        return new WritePlan(
                table, columns, WriteMode.INSERT, List.of(), List.of(), null, false, List.of(), zone, properties);
    }

    /// Returns the names of the loaded columns.
    public List<String> getColumnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /// Returns the indexes in a chunk of the loaded columns with `names`.
    public List<Integer> getColumnIndexes(List<String> names) {
        return names.stream().map(getColumnNames()::indexOf).toList();
    }

    /// For [WriteMode#REPLACE], returns the columns that are not loaded, not nullable and have no default. If there are
    /// any, rows can only update stored rows, and the target rejects a row with a new key.
    public List<String> getMissingRequiredColumns() {
        return table.columns().stream()
                .filter(_ -> mode == WriteMode.REPLACE)
                .filter(column -> column.fill() == Column.Fill.NULL && !column.nullable() && !columns.contains(column))
                .map(Column::name)
                .toList();
    }

    /// Returns a copy without the loaded columns at `columnIndexes`, which then get their defaults.
    public WritePlan withDefaultsFor(List<Integer> columnIndexes) {
        List<Column> omitted = columnIndexes.stream().map(columns::get).toList();
        return new WritePlan(
                table,
                columns.stream().filter(column -> !omitted.contains(column)).toList(),
                mode,
                key,
                mode == WriteMode.REPLACE
                        ? Stream.concat(resetColumns.stream(), omitted.stream().map(Column::name))
                                .toList()
                        : resetColumns,
                sequenceColumn,
                hasDeletions,
                partitions,
                zone,
                properties);
    }

    /// Returns a copy in which the loaded `column` has `type`, for a dry run. The table is unchanged.
    public WritePlan withColumnType(Column column, Type type) {
        var changed = new Column(
                column.name(), type, column.typeName(), column.nullable(), column.fill(), column.invisible());
        return new WritePlan(
                table,
                columns.stream()
                        .map(other -> other.equals(column) ? changed : other)
                        .toList(),
                mode,
                key,
                resetColumns,
                sequenceColumn,
                hasDeletions,
                partitions,
                zone,
                properties);
    }

    /// Returns the plan for rows whose keys are known to be new.
    public WritePlan toInsertPlan() {
        return new WritePlan(
                table, columns, WriteMode.INSERT, List.of(), List.of(), null, false, partitions, zone, properties);
    }

    /// Returns whether any of the rows `[start, end)` of `chunk` has an absent value in a column with a default.
    public boolean needsDefaults(Chunk chunk, int start, int end) {
        return IntStream.range(0, chunk.width())
                .anyMatch(column -> columns.get(column).fill() != Column.Fill.NULL
                        && chunk.vector(column).countAbsent(start, end) > 0);
    }

    /// Creates an empty chunk for the loaded columns.
    public Chunk createChunk() {
        return new Chunk(columns.stream().map(Column::type).toList());
    }
}
