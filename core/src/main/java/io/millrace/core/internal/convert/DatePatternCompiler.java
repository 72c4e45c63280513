package io.millrace.core.internal.convert;

import io.millrace.core.internal.convert.DatePatternDialect.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/// Compiles the value of `DATE_FORMAT` or `TIMESTAMP_FORMAT` to a regular expression with the named groups that
/// [FallbackDateTimeParser] reads.
final class DatePatternCompiler {
    private static final int MAX_FORMAT_LENGTH = 200;

    /// Numeric fields without a separator between them, which therefore need a fixed width.
    private static final Pattern ADJACENT_NUMBERS =
            Pattern.compile("(?i)(yy|%y)(mm|dd|%[md])|(mm|%m)(dd|yy|%[dy])|(dd|%d)(mm|%m)|hh(24)?m|%h%");

    private DatePatternCompiler() {}

    /// @throws IllegalArgumentException with the expected syntax if `format` is invalid
    static Pattern compile(String format) {
        if (format.length() > MAX_FORMAT_LENGTH) {
            throw new IllegalArgumentException("expected at most %d characters".formatted(MAX_FORMAT_LENGTH));
        }
        var regex = new StringBuilder();
        var groups = new ArrayList<String>();
        boolean isFixedWidth = ADJACENT_NUMBERS.matcher(format).find();
        boolean hasTime = false;
        for (Token token : DatePatternDialect.FORMAT_OPTION.tokenize(format)) {
            // `mm` and `%M` denote the month in one syntax and the minute in another.
            boolean isAmbiguous =
                    token.field() == DateField.MONTH || token.equals(new Token(DateField.MONTH_NAME, "%M"));
            DateField field =
                    isAmbiguous && !groups.isEmpty() && groups.getLast().equals("hour")
                            ? DateField.MINUTE
                            : token.field();
            if (field == DateField.LITERAL) {
                // The atomic group prevents exponential backtracking over consecutive spaces.
                regex.append(
                        token.text().matches(" +")
                                ? "(?> +|(?<= ))"
                                : Pattern.quote(token.text().toLowerCase(Locale.ROOT)));
            } else if (groups.contains(field.getComponent())) {
                throw new IllegalArgumentException("the format specifies the %s twice".formatted(field.getComponent()));
            } else {
                groups.add(field.getComponent());
                hasTime |= field.isTimeField();
                regex.append("(?<%s>%s)".formatted(field.getComponent(), getFieldRegex(field, isFixedWidth)));
            }
        }
        if (!groups.containsAll(List.of("year", "month", "day"))) {
            throw new IllegalArgumentException(
                    "expected a format with a year, a month and a day, such as 'DD/MM/YYYY'");
        }
        return Pattern.compile(regex + (hasTime ? "" : FallbackDateTimeParser.OPTIONAL_TIME));
    }

    private static String getFieldRegex(DateField field, boolean isFixedWidth) {
        return switch (field) {
            case YEAR -> "\\d{4}";
            case TWO_DIGIT_YEAR -> "\\d\\d";
            case WEEKDAY, MONTH_NAME -> "[a-z]{3,9}";
            case FRACTION -> "\\d{1,30}";
            case MERIDIEM -> "[ap]m";
            case OFFSET -> FallbackDateTimeParser.OFFSET;
            default -> isFixedWidth ? "\\d\\d" : "\\d{1,2}";
        };
    }
}
