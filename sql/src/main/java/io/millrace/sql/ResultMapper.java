package io.millrace.sql;

import io.millrace.api.Settings;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.sql.JDBCType;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/// Maps objects to the rows of a `SHOW` result, with an extractor function for each column.
final class ResultMapper<T> {
    private static final DateTimeFormatter TIME_FORMAT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private final Map<String, Function<T, @Nullable Object>> columns = new LinkedHashMap<>();
    private final List<JDBCType> columnTypes = new ArrayList<>();

    /// Adds a text column. A map or a list is shown as JSON.
    ResultMapper<T> withColumn(String name, Function<T, @Nullable Object> value) {
        return addColumn(name, JDBCType.VARCHAR, value);
    }

    ResultMapper<T> withIntegerColumn(String name, Function<T, @Nullable Object> value) {
        return addColumn(name, JDBCType.BIGINT, value);
    }

    /// Adds a column whose values come from [#formatTime].
    ResultMapper<T> withTimeColumn(String name, Function<T, @Nullable Object> value) {
        return addColumn(name, JDBCType.TIMESTAMP, value);
    }

    StatementResult toResult(List<T> items, List<String> warnings) {
        var rows = new ArrayList<List<@Nullable String>>();
        for (T item : items) {
            var row = new ArrayList<@Nullable String>();
            columns.values().forEach(column -> row.add(formatValue(column.apply(item))));
            rows.add(row);
        }
        return StatementResult.ofRows(List.copyOf(columns.keySet()), List.copyOf(columnTypes), rows, warnings);
    }

    /// Formats `time` in the time zone of `job`, or in UTC if `job` is null.
    static String formatTime(Instant time, @Nullable Job job) {
        return TIME_FORMAT.format(
                time.atZone(job == null ? ZoneOffset.UTC : job.properties().get(JobOptions.TIMEZONE)));
    }

    /// Returns `settings` as the members of a JSON object.
    static Map<String, Object> toJsonMembers(Settings settings) {
        var members = new LinkedHashMap<String, Object>();
        settings.values().forEach((key, values) -> members.put(key, values.size() == 1 ? values.getFirst() : values));
        return members;
    }

    private ResultMapper<T> addColumn(String name, JDBCType type, Function<T, @Nullable Object> value) {
        columns.put(name, value);
        columnTypes.add(type);
        return this;
    }

    private static @Nullable String formatValue(@Nullable Object value) {
        return switch (value) {
            case null -> null;
            case Map<?, ?> _, List<?> _ -> JsonMapper.shared().writeValueAsString(value);
            default -> value.toString();
        };
    }
}
