package io.millrace.core.internal.envelope;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/// The value of an option for all columns, and for single ones, as in `microseconds, orders.placed = milliseconds`.
///
/// @param valuesByName by `table.column` or `column` in lower case, and by an empty string for all other columns
record ColumnOverrides<T>(Map<String, T> valuesByName) {
    /// @throws IllegalArgumentException if `parser` rejects a value, or two values have the same name
    static <T> ColumnOverrides<T> parse(List<String> texts, Function<String, T> parser) {
        var values = new HashMap<String, T>();
        String text = String.join(",", texts).toLowerCase(Locale.ROOT);
        for (String item : Splitter.on(',').trimResults().omitEmptyStrings().split(text)) {
            int separatorIndex = item.lastIndexOf('=');
            String name = item.substring(0, Math.max(0, separatorIndex)).strip();
            if (values.put(name, parser.apply(item.substring(separatorIndex + 1).strip())) != null) {
                throw new IllegalArgumentException(
                        "expected at most one value for all columns, and one for each column");
            }
        }
        return new ColumnOverrides<>(Map.copyOf(values));
    }

    /// Returns the value that names the column, or else the value for all columns.
    Optional<T> findValue(String table, String column) {
        return findOverride(table, column).or(() -> Optional.ofNullable(valuesByName.get("")));
    }

    /// Returns the value that names the column.
    Optional<T> findOverride(String table, String column) {
        return Optional.ofNullable(valuesByName.get((table + "." + column).toLowerCase(Locale.ROOT)))
                .or(() -> Optional.ofNullable(valuesByName.get(column.toLowerCase(Locale.ROOT))));
    }
}
