package io.millrace.core.internal.convert;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.millrace.api.Remediation;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Normalizes numbers that have a decimal comma or thousands separators.
public final class LocalizedNumberParser {
    private static final String SPACES = " '\u00A0\u2019\u202F";
    private static final Pattern WITH_POINT = compilePattern("\\.", ",");
    private static final Pattern WITH_COMMA = compilePattern(",", ".");
    private static final Pattern DIGITS_AND_SEPARATORS =
            Pattern.compile("[+-]?[\\d.,%s]++([eE][+-]?\\d++)?".formatted(SPACES));

    private LocalizedNumberParser() {}

    /// Returns whether `text` is a number with the decimal separator `separator`.
    public static boolean isNumber(String text, char separator) {
        return (separator == '.' ? WITH_POINT : WITH_COMMA)
                .matcher(text.strip())
                .matches();
    }

    /// Returns the number with a decimal point and without thousands separators, or `null` if it needs no change.
    static byte @Nullable [] normalizeNumber(byte[] text, int start, int end, char separator) {
        int commaIndex = -1;
        for (int i = start; i < end; i++) {
            if (text[i] == ',' && separator == ',' && commaIndex < 0) {
                commaIndex = i;
            } else if ((text[i] < '0' || text[i] > '9') && text[i] != '-' && (text[i] != '.' || separator != '.')) {
                return removeGrouping(text, start, end, separator);
            }
        }
        if (commaIndex < 0) {
            return null;
        }
        byte[] normalized = Arrays.copyOfRange(text, start, end);
        normalized[commaIndex - start] = '.';
        return normalized;
    }

    private static byte @Nullable [] removeGrouping(byte[] text, int start, int end, char separator) {
        String number = new String(text, start, end - start, UTF_8).strip();
        char otherSeparator = separator == '.' ? ',' : '.';
        if (isNumber(number, separator)) {
            return CharMatcher.anyOf(SPACES + otherSeparator)
                    .removeFrom(number)
                    .replace(',', '.')
                    .getBytes(US_ASCII);
        }
        // Text such as `(40.00)` is not a number with either separator. The caller reports it.
        if (CharMatcher.anyOf(".,").matchesAnyOf(number)
                && DIGITS_AND_SEPARATORS.matcher(number).matches()) {
            throw InvalidValueException.of(
                    text,
                    start,
                    end,
                    "is not a number with the decimal separator '%s'".formatted(separator),
                    createRemediation(otherSeparator));
        }
        return null;
    }

    /// Returns the remediation that sets `DECIMAL_SEPARATOR` to `separator`.
    static Remediation createRemediation(char separator) {
        return Remediation.setOption(
                separator == ',' ? "For decimal commas" : "For decimal points and grouped thousands",
                ValueFormatOptions.DECIMAL_SEPARATOR.name(),
                "'%s'".formatted(separator));
    }

    /// Groups before the last one may have two digits, as in the Indian numbering system.
    private static Pattern compilePattern(String separator, String groupSeparator) {
        String grouped = "[1-9]\\d{0,2}(?<separator>[%s%s])(?:\\d{2,3}\\k<separator>){0,20}\\d{3}"
                .formatted(groupSeparator, SPACES);
        return Pattern.compile(
                "[+-]?(?=%2$s?\\d)(?:%s|\\d*+)(?:%s\\d*+)?(?:[eE][+-]?\\d++)?".formatted(grouped, separator));
    }
}
