package io.millrace.source.jdbc;

import io.millrace.jdbc.IdentifierQuoter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Expands a list such as `a, t_[00-11]` into table names.
final class TableRangeExpander {
    private static final int MAX_TABLE_COUNT = 10_000;
    private static final Pattern RANGE = Pattern.compile("\\[(\\d{1,9})-(\\d{1,9})]");

    private TableRangeExpander() {}

    /// Throws [IllegalArgumentException] with the expected syntax if `tableList` is invalid.
    static List<String> expand(String tableList) {
        return IdentifierQuoter.splitOutsideQuotes(tableList, ',').stream()
                .map(String::strip)
                .flatMap(TableRangeExpander::expandRange)
                .toList();
    }

    private static Stream<String> expandRange(String name) {
        Matcher range = RANGE.matcher(name);
        if (name.isEmpty()) {
            throw new IllegalArgumentException("expected a table name");
        } else if (!range.find()) {
            return Stream.of(name);
        }
        List<String> bounds = Stream.of(range.group(1), range.group(2))
                .sorted(Comparator.comparingInt(Integer::parseInt))
                .toList();
        int first = Integer.parseInt(bounds.getFirst());
        int last = Integer.parseInt(bounds.getLast());
        if (last - first >= MAX_TABLE_COUNT) {
            throw new IllegalArgumentException("expected a range of at most %d tables".formatted(MAX_TABLE_COUNT));
        }
        String numberFormat =
                bounds.getFirst().startsWith("0") ? "%0" + bounds.getFirst().length() + "d" : "%d";
        return IntStream.rangeClosed(first, last)
                .mapToObj(n -> name.substring(0, range.start())
                        + String.format(Locale.ROOT, numberFormat, n)
                        + name.substring(range.end()));
    }
}
