package io.millrace.testkit;

import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// A table of a [MemorySink]. A row is a list with the [text][io.millrace.api.data.ValueText] of each column's value,
/// or `null` for NULL. Thread-safe; define the primary key and the defaults before a job writes to the table.
public final class MemoryTable {
    /// The data of a table. A transaction modifies a copy, which its commit publishes.
    ///
    /// @param rows the rows by primary key, or by a unique object if the table has none
    /// @param deletionVersions the greatest [io.millrace.api.sink.WritePlan#sequenceColumn] value with which each
    ///     key was deleted
    record Snapshot(Map<Object, List<@Nullable String>> rows, Map<Object, String> deletionVersions) {
        Snapshot copy() {
            return new Snapshot(new LinkedHashMap<>(rows), new HashMap<>(deletionVersions));
        }
    }

    private final TableName name;
    private final String id;
    private final List<Column> columns;
    private final Map<String, String> defaults = new ConcurrentHashMap<>();
    private final List<Function<List<@Nullable String>, Optional<RowError>>> constraints = new CopyOnWriteArrayList<>();
    private volatile List<String> primaryKey = List.of();
    private volatile Snapshot snapshot = new Snapshot(Map.of(), Map.of());

    MemoryTable(TableName name, String id, List<Column> columns) {
        this.name = name;
        this.id = id;
        this.columns = new CopyOnWriteArrayList<>(columns);
    }

    /// Returns a nullable column of 64-bit integers.
    public static Column integerColumn(String name) {
        return new Column(name, Type.Int.ofBits(64), "BIGINT", true, Column.Fill.NULL);
    }

    /// Returns a nullable column of text with no maximum length.
    public static Column textColumn(String name) {
        return new Column(name, Type.Text.UNLIMITED, "TEXT", true, Column.Fill.NULL);
    }

    /// Sets the primary key, and returns this table.
    public MemoryTable setPrimaryKey(String... columnNames) {
        primaryKey = List.of(columnNames);
        return this;
    }

    /// Sets the default value of a column, and returns this table.
    public MemoryTable setDefault(String columnName, String value) {
        defaults.put(columnName, value);
        columns.replaceAll(column -> column.name().equals(columnName)
                ? new Column(columnName, column.type(), column.typeName(), column.nullable(), Column.Fill.DEFAULT)
                : column);
        return this;
    }

    /// Rejects each written row for which `isValid` is false with `error`, and returns this table.
    public MemoryTable addConstraint(Predicate<List<@Nullable String>> isValid, RowError error) {
        constraints.add(row -> isValid.test(row) ? Optional.empty() : Optional.of(error));
        return this;
    }

    /// Returns the committed rows in insertion order.
    public List<List<@Nullable String>> getRows() {
        return List.copyOf(snapshot.rows().values());
    }

    /// Returns the committed rows in insertion order, each as its values joined by commas, with `NULL` for NULL.
    public List<String> formatRows() {
        return getRows().stream()
                .map(row -> row.stream()
                        .map(value -> Objects.toString(value, "NULL"))
                        .collect(joining(",")))
                .toList();
    }

    Table describeTable() {
        return new Table(
                name, id, columns, primaryKey.isEmpty() ? List.of() : List.of(new Table.Key(primaryKey, true)));
    }

    List<String> getPrimaryKey() {
        return primaryKey;
    }

    @Nullable
    String getDefault(String columnName) {
        return defaults.get(columnName);
    }

    Optional<RowError> checkConstraints(List<@Nullable String> row) {
        for (int index = 0; index < row.size(); index++) {
            Column column = columns.get(index);
            if (row.get(index) == null && (!column.nullable() || primaryKey.contains(column.name()))) {
                return Optional.of(new RowError("The value must not be NULL.", OptionalInt.empty(), column.name()));
            }
        }
        return constraints.stream()
                .flatMap(constraint -> constraint.apply(row).stream())
                .findFirst();
    }

    Snapshot getSnapshot() {
        return snapshot;
    }

    void publishSnapshot(Snapshot committed) {
        snapshot = committed;
    }
}
