package io.millrace.toolkit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The columns whose names are closest to a field's name.
///
/// @param columns empty if none matches, and more than one if the field is ambiguous
/// @param distance 0 for the same name, 1 if only the letter case differs, 2 for the field's [lowercase
///     name][#toLowercaseName], 3 for its [column name][#toColumnName]
public record FieldMatch(List<String> columns, int distance) {
    private static final Pattern UNDERSCORED_IDENTIFIER = Pattern.compile("(?=.{1,58}$)(_\\w*|\\w*_|\\w*__\\w*)");

    private static final Pattern WORD_SEPARATOR = Pattern.compile("(?<=[^_])_(?=\\p{L})");

    public FieldMatch {
        columns = List.copyOf(columns);
    }

    /// Matches `field` to the closest of `columnNames`.
    public static FieldMatch find(String field, Collection<String> columnNames) {
        if (columnNames.contains(field)) {
            return new FieldMatch(List.of(field), 0);
        }
        FieldMatch match = matchIgnoringCase(field, columnNames, 1);
        if (match.columns.isEmpty()) {
            match = matchIgnoringCase(toLowercaseName(field), columnNames, 2);
        }
        return match.columns.isEmpty() ? matchIgnoringCase(toColumnName(field), columnNames, 3) : match;
    }

    /// Returns the name of a new column for `field`, such as `unit_price` for `Unit Price` and for `unitPrice`.
    public static String toColumnName(String field) {
        return toLowercaseName(Identifiers.separateWords(field));
    }

    /// Returns the distinct names of new columns for `fields`, without a name that no field would match.
    public static List<String> toColumnNames(List<String> fields) {
        Set<String> names = fields.stream().map(FieldMatch::toColumnName).collect(toSet());
        return fields.stream()
                .map(field -> names.contains(toLowercaseName(field)) ? toLowercaseName(field) : toColumnName(field))
                .distinct()
                .toList();
    }

    /// Returns those of `fields` that would match the new column of another one.
    public static Set<String> findCollisions(List<String> fields) {
        return Stream.<UnaryOperator<String>>of(FieldMatch::toLowercaseName, FieldMatch::toColumnName)
                .flatMap(naming -> fields.stream().collect(groupingBy(naming)).values().stream())
                .filter(group -> group.size() > 1)
                .flatMap(List::stream)
                .collect(toSet());
    }

    /// Returns those of `columnNames` that would lose a camel-case field to `newColumn`: `eventId` matches `eventid`
    /// more closely than `event_id`.
    public static List<String> findShadowedColumns(String newColumn, Collection<String> columnNames) {
        String joinedWords = joinWords(newColumn);
        return columnNames.stream()
                .filter(column -> column.length() > newColumn.length()
                        && joinWords(column).equalsIgnoreCase(joinedWords))
                .toList();
    }

    /// Like [#toColumnName], but a camel-case name remains one word. Underscores are preserved, because `_id` and
    /// `id` are different fields.
    public static String toLowercaseName(String field) {
        return UNDERSCORED_IDENTIFIER.matcher(field).matches()
                ? field.toLowerCase(Locale.ROOT)
                : Identifiers.toColumnNames(List.of(field)).getFirst();
    }

    private static String joinWords(String name) {
        return WORD_SEPARATOR.matcher(name).replaceAll("");
    }

    private static FieldMatch matchIgnoringCase(String name, Collection<String> columnNames, int distance) {
        return new FieldMatch(
                columnNames.stream().filter(name::equalsIgnoreCase).toList(), distance);
    }
}
