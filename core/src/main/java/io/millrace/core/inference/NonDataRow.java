package io.millrace.core.inference;

import com.google.common.base.CharMatcher;
import io.millrace.api.Wording;
import io.millrace.toolkit.Identifiers;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// A row that may not be data: a total, a row of units or a repeated header. It must not change a column's type to
/// text.
///
/// @param fields the values without surrounding spaces; an empty string for NULL
record NonDataRow(Kind kind, long lineNumber, List<String> fields) {
    enum Kind {
        UNITS("a units row"),
        TOTAL("a total row"),
        HEADER("a second header");

        private final String description;

        Kind(String description) {
            this.description = description;
        }
    }

    private static final Pattern TOTAL_LABEL = Pattern.compile(
            "(?iuU)(((grand|sub)[ -]?)?total(s|e|es|t)?|totaal|sum(me|ma|a)?|gesamt(summe)?|average|итого|всего|合计|总计|小计|合計|합계)\\b.{0,30}");
    private static final CharMatcher UNDERSCORE = CharMatcher.is('_');
    private static final String LABEL_INITIALS = "agstAGST";
    private static final Pattern PLACEHOLDER =
            Pattern.compile("(?i)\\\\N|n/?a|nan|null|nil|none|unknown|missing|\\?+|#.+");
    private static final Pattern UNIT = Pattern.compile(
            "(?iuU)[(\\[][^\\d\\p{Sc}].*[)\\]]|[%\\p{Sc}]\\D{0,3}|(°|deg) ?\\p{L}*|(1|\\p{L}{1,4})/\\p{L}{1,4}[23²³]?"
                    + "|[kmcµn]?(m[23²³]?|g|s|l|w|wh|v|hz|pa)|[kmg]b|h|min|hpa|bar|ppm|rpm|lbs?|ft|pcs|usd|eur|gbp");
    private static final Pattern NO_UNIT = Pattern.compile("-*|[(\\[].*[)\\]]|(?i)units?");

    /// Classifies `row` by its fields alone. For a typical data row, it returns an empty `Optional` without allocating.
    static Optional<NonDataRow> classifyRow(RowBuffer row, long lineNumber, boolean isFirstRow) {
        int fieldIndex = 0;
        while (fieldIndex < row.getFieldCount() - 1 && row.getStart(fieldIndex) == row.getEnd(fieldIndex)) {
            fieldIndex++;
        }
        int initial =
                row.getStart(fieldIndex) < row.getEnd(fieldIndex) ? row.getBytes()[row.getStart(fieldIndex)] : '0';
        if ((initial < 0 || LABEL_INITIALS.indexOf(initial) >= 0)
                && TOTAL_LABEL.matcher(row.getText(fieldIndex)).matches()) {
            return Optional.of(new NonDataRow(Kind.TOTAL, lineNumber, row.getStrippedTexts()));
        }
        String firstName = row.names().getFirst();
        int length = row.getEnd(0) - row.getStart(0);
        boolean mayBeHeader = Character.toLowerCase(initial) == firstName.charAt(0)
                && (length == firstName.length() || length == firstName.length() - UNDERSCORE.countIn(firstName))
                && Identifiers.toSnakeCaseNames(List.of(row.getText(0))).contains(firstName);
        if (!isFirstRow && !mayBeHeader) {
            return Optional.empty();
        }
        List<String> fields = row.getStrippedTexts();
        return fields.stream().allMatch(field -> field.isEmpty() || isLabel(field))
                ? Optional.of(new NonDataRow(mayBeHeader ? Kind.HEADER : Kind.UNITS, lineNumber, fields))
                : Optional.empty();
    }

    /// Returns whether this row has a label in a column in which all other rows have typed values, and so is not data.
    ///
    /// @param isTyped tests whether the column at a field index has a type other than text
    boolean conflictsWithTypes(IntPredicate isTyped) {
        long conflictCount = IntStream.range(0, fields.size())
                .filter(fieldIndex -> isTyped.test(fieldIndex) && isLabel(fields.get(fieldIndex)))
                .count();
        if (conflictCount != 1 || kind != Kind.UNITS) {
            return conflictCount > 0;
        }
        // An unknown word among numbers is more often a status than a unit, unless the rest of the row is blank.
        return IntStream.range(0, fields.size()).filter(isTyped).anyMatch(fieldIndex -> isUnit(fields.get(fieldIndex)))
                || (fields.size() > 1
                        && IntStream.range(0, fields.size())
                                .filter(isTyped.negate())
                                .allMatch(fieldIndex ->
                                        NO_UNIT.matcher(fields.get(fieldIndex)).matches()));
    }

    String formatDescription() {
        return "Line %d (%s) looks like %s"
                .formatted(lineNumber, Wording.quote(String.join(", ", fields)), kind.description);
    }

    private static boolean isUnit(String field) {
        return UNIT.matcher(field).matches() && !PLACEHOLDER.matcher(field).matches();
    }

    private static boolean isLabel(String field) {
        return !field.isEmpty()
                && !field.matches(
                        "(?is)(?!1/\\p{Alpha}+$)[-+.]?\\d.*|true|false|\\{.*|\\[[\\]\\[{\"\\d].*|[a-z]+ \\d+,? \\d{4}.*")
                && !PLACEHOLDER.matcher(field).matches();
    }
}
