package io.millrace.sink.jdbc.multitable;

import io.millrace.api.sink.MultiTableChunk.Operation;
import java.util.List;
import java.util.stream.Stream;

/// A change of a test table. Values are SQL text without quotes, [#NULL] or [#UNCHANGED].
///
/// @param previousKey for a deletion or a key change, the key of the stored row
/// @param values for a write or a key change, the values of all columns
record Change(Operation operation, String table, List<String> previousKey, List<String> values) {
    static final String NULL = "NULL";
    static final String UNCHANGED = "~";

    /// Parses `table 1,a` as a write, `table 1>` as a deletion, `table 1>2,a` as a key change and `table` as a
    /// truncation.
    static Change parseChange(String text) {
        String[] parts = text.split("[ >]", -1);
        if (parts.length == 1) {
            return new Change(Operation.TRUNCATE, text, List.of(), List.of());
        }
        List<String> values = List.of(parts[parts.length - 1].split(","));
        return parts.length == 2
                ? new Change(Operation.WRITE, parts[0], List.of(), values)
                : new Change(
                        parts[2].isEmpty() ? Operation.DELETE : Operation.CHANGE_KEY,
                        parts[0],
                        List.of(parts[1].split(",")),
                        values);
    }

    /// Returns the text that [#parseChange] parses.
    @Override
    public String toString() {
        return (table + " " + (previousKey.isEmpty() ? "" : String.join(",", previousKey) + ">")
                        + String.join(",", values))
                .strip();
    }

    static List<Change> parseChanges(String... texts) {
        return Stream.of(texts).map(Change::parseChange).toList();
    }
}
