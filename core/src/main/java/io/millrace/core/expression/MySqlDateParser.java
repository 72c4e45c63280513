package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Wording;
import io.millrace.core.internal.convert.DateField;
import io.millrace.core.internal.convert.DatePatternDialect;
import io.millrace.core.internal.convert.DatePatternDialect.Token;
import io.millrace.core.internal.convert.InvalidValueException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/// Parses a timestamp as MySQL's `STR_TO_DATE` does: whitespace and trailing text are ignored, and fields that are
/// missing at the end of the text are zero. Not thread-safe.
final class MySqlDateParser {
    private static final int FRACTION_DIGITS = 6;
    private static final Pattern PM_SUFFIX = Pattern.compile("(?i)[\\d:.\\s]*+PM\\b");

    private final List<Token> tokens;
    private final boolean endsWithTwoDigitYear;
    private final boolean hasHourWithoutMeridiem;
    private String text = "";
    private int index;

    /// @throws IllegalArgumentException with the expected syntax if `format` cannot be used for parsing
    MySqlDateParser(MySqlDateFormat format) {
        tokens = format.tokens();
        List<DateField> fields = tokens.stream()
                .map(Token::field)
                .filter(field -> field != DateField.LITERAL)
                .toList();
        List<String> components = fields.stream().map(DateField::getComponent).toList();
        if (components.contains("week") || fields.contains(DateField.DAY_OF_YEAR)) {
            throw new IllegalArgumentException("expected no %j, %v or %x, which are not supported for parsing");
        } else if (!components.containsAll(List.of("year", "month", "day"))) {
            throw new IllegalArgumentException("expected a format with a year, a month and a day");
        }
        endsWithTwoDigitYear = fields.getLast() == DateField.TWO_DIGIT_YEAR;
        hasHourWithoutMeridiem = components.contains("hour") && !fields.contains(DateField.MERIDIEM);
    }

    LocalDateTime parse(byte[] bytes) {
        text = new String(bytes, UTF_8).strip();
        index = 0;
        try {
            return readFields();
        } catch (DateTimeException | NumberFormatException _) {
            throw InvalidValueException.of(bytes, 0, bytes.length, "does not match the format");
        }
    }

    private LocalDateTime readFields() {
        int year = 0;
        int month = 0;
        int day = 0;
        int hour = 0;
        int minute = 0;
        int second = 0;
        int micros = 0;
        int meridiemHours = 0;
        for (Token token : tokens) {
            if (token.field() == DateField.LITERAL) {
                skipLiteral(token.text());
            } else if (skipWhitespace()) {
                int start = index;
                switch (token.field()) {
                    case YEAR, TWO_DIGIT_YEAR -> {
                        year = readNumber(token.field() == DateField.YEAR ? 4 : 2);
                        year = index - start > 2 ? year : DatePatternDialect.MYSQL.expandYear(year);
                    }
                    case MONTH, UNPADDED_MONTH -> month = readNumber(2);
                    case MONTH_NAME, SHORT_MONTH_NAME -> month = DateField.parseMonthName(readWord());
                    case DAY, UNPADDED_DAY -> day = readNumber(2);
                    case HOUR, UNPADDED_HOUR -> hour = readNumber(2);
                    case CLOCK_HOUR, UNPADDED_CLOCK_HOUR ->
                        hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(readNumber(2)) % 12;
                    case MINUTE -> minute = readNumber(2);
                    case SECOND -> second = readNumber(2);
                    case FRACTION ->
                        micros = readNumber(FRACTION_DIGITS) * Math.powExact(10, FRACTION_DIGITS - (index - start));
                    case MERIDIEM ->
                        meridiemHours = 12
                                * ChronoField.AMPM_OF_DAY.checkValidIntValue(
                                        List.of("AM", "PM").indexOf(readWord()));
                    default -> readWord();
                }
            }
        }
        checkTrailingText();
        int validYear = ChronoField.YEAR_OF_ERA.checkValidIntValue(year);
        return LocalDateTime.of(validYear, month, day, hour + meridiemHours, minute, second)
                .plus(micros, ChronoUnit.MICROS);
    }

    /// Rejects trailing text that MySQL would ignore although it changes the timestamp. This is not a failed cast,
    /// because NULL would lose the value.
    private void checkTrailingText() {
        boolean splitsYear = endsWithTwoDigitYear
                && index > 0
                && index < text.length()
                && Character.isDigit(text.charAt(index - 1))
                && Character.isDigit(text.charAt(index));
        if (splitsYear
                || (hasHourWithoutMeridiem
                        && PM_SUFFIX.matcher(text).region(index, text.length()).lookingAt())) {
            throw new InvalidValueException(
                    "%s continues with %s, which changes its meaning. Extend the format to match it."
                            .formatted(
                                    Wording.quote(text),
                                    Wording.quote(text.substring(index).strip())));
        }
    }

    /// Returns whether any text follows the skipped whitespace.
    private boolean skipWhitespace() {
        while (index < text.length() && Character.isWhitespace(text.charAt(index))) {
            index++;
        }
        return index < text.length();
    }

    private void skipLiteral(String literal) {
        for (int i = 0; i < literal.length(); i++) {
            if (!Character.isWhitespace(literal.charAt(i))
                    && skipWhitespace()
                    && text.charAt(index++) != literal.charAt(i)) {
                throw new DateTimeException("The text does not match a literal of the format");
            }
        }
    }

    private int readNumber(int maxDigitCount) {
        int start = index;
        while (index < Math.min(text.length(), start + maxDigitCount) && Character.isDigit(text.charAt(index))) {
            index++;
        }
        return Integer.parseInt(text, start, index, 10);
    }

    private String readWord() {
        int start = index;
        while (index < text.length() && Character.isLetter(text.charAt(index))) {
            index++;
        }
        return text.substring(start, index).toUpperCase(Locale.ROOT);
    }
}
