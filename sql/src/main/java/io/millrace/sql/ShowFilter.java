package io.millrace.sql;

import static java.util.Objects.requireNonNullElse;

import io.millrace.toolkit.Identifiers;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The `WHERE`, `ORDER BY` and `LIMIT` clauses of a `SHOW` statement.
///
/// @param equalities pairs of a column name and a value, compared case-insensitively
public record ShowFilter(List<Map.Entry<String, String>> equalities, List<SortKey> sortKeys, int limit, int offset) {
    public static final ShowFilter ALL = new ShowFilter(List.of(), List.of(), Integer.MAX_VALUE, 0);
    private static final Pattern COUNT = Pattern.compile("\\d{1,19}");

    public record SortKey(String column, boolean isDescending) {}

    /// Returns the values that the equalities require of `column`.
    List<String> listRequiredValues(String column) {
        return equalities.stream()
                .filter(equality -> equality.getKey().equalsIgnoreCase(column))
                .map(Map.Entry::getValue)
                .toList();
    }

    /// Returns a copy without the equalities on `column`.
    ShowFilter withoutEqualities(String column) {
        return new ShowFilter(
                equalities.stream()
                        .filter(equality -> !equality.getKey().equalsIgnoreCase(column))
                        .toList(),
                sortKeys,
                limit,
                offset);
    }

    StatementResult apply(StatementResult result) {
        Stream<List<@Nullable String>> rows = result.rows().stream();
        for (Map.Entry<String, String> equality : equalities) {
            int column = getColumnIndex(result, equality.getKey());
            rows = rows.filter(row -> equality.getValue().equalsIgnoreCase(row.get(column)));
        }
        // The sort is stable, so the least significant key is sorted first.
        for (SortKey key : sortKeys.reversed()) {
            int column = getColumnIndex(result, key.column());
            Comparator<List<@Nullable String>> ascending = Comparator.comparing(row -> toSortKey(row.get(column)));
            rows = rows.sorted(key.isDescending() ? ascending.reversed() : ascending);
        }
        return new StatementResult(
                result.columns(), rows.skip(offset).limit(limit).toList(), result.notices(), result.metadata());
    }

    private static int getColumnIndex(StatementResult result, String column) {
        return result.columns()
                .indexOf(Identifiers.resolveName(column, result.columns(), "column", "SHOW ROUTINE LOAD"));
    }

    private static String toSortKey(@Nullable String value) {
        String text = requireNonNullElse(value, "");
        return COUNT.matcher(text).matches() ? "0".repeat(19 - text.length()) + text : text;
    }
}
