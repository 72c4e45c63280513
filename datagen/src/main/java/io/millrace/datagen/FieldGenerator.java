package io.millrace.datagen;

import io.millrace.api.data.ValueText;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Generates the values of one field.
interface FieldGenerator {
    String ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    int MAX_STRING_LENGTH = 1 << 20;

    String generateValue(RandomGenerator random);

    /// Parses `value:text`, or a type and two bounds as in `long:1,9`.
    ///
    /// @throws IllegalArgumentException with the expected syntax if `spec` is invalid
    static FieldGenerator parse(String spec) {
        if (spec.startsWith("value:")) {
            String value = spec.substring("value:".length());
            return _ -> value;
        }
        Matcher matcher = Pattern.compile("(long|double|string|bool|date):\\s*([^,]+?)\\s*,\\s*([^,]+?)\\s*")
                .matcher(spec);
        if (!matcher.matches()) {
            throw new IllegalArgumentException(
                    "expected value:text, or long, double, string, bool or date with two bounds, as in long:1,9");
        }
        boolean isDate = matcher.group(1).equals("date");
        long low = parseBound(matcher.group(2), isDate);
        long high = parseBound(matcher.group(3), isDate);
        if (matcher.group(1).equals("bool") ? low < 0 || high < 0 || low + high == 0 : low > high) {
            throw new IllegalArgumentException("expected the lower bound first");
        } else if (matcher.group(1).equals("string") && (low < 0 || high > MAX_STRING_LENGTH)) {
            throw new IllegalArgumentException("expected lengths from 0 to " + MAX_STRING_LENGTH);
        }
        return switch (matcher.group(1)) {
            case "long" -> random -> Long.toString(random.nextLong(low, high + 1));
            case "double" ->
                random -> BigDecimal.valueOf(low + random.nextDouble() * (high - low))
                        .toPlainString();
            case "string" -> random -> generateString(random, (int) random.nextLong(low, high + 1));
            // The bounds are the relative weights of false and true.
            case "bool" -> random -> String.valueOf(random.nextLong(low + high) >= low);
            default -> random -> ValueText.formatTimestamp(random.nextLong(low, high + 1) * 1_000_000, false);
        };
    }

    private static long parseBound(String text, boolean isDate) {
        if (!text.matches(isDate ? "\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?" : "-?\\d{1,18}")) {
            throw new IllegalArgumentException(
                    isDate ? "expected bounds such as 2024-01-05 10:00:00" : "expected integers as bounds");
        }
        try {
            return isDate
                    ? LocalDateTime.parse((text + " 00:00:00").substring(0, 19).replace(' ', 'T'))
                            .toEpochSecond(ZoneOffset.UTC)
                    : Long.parseLong(text);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("expected valid dates as bounds", e);
        }
    }

    private static String generateString(RandomGenerator random, int length) {
        var text = new StringBuilder(length);
        while (text.length() < length) {
            text.append(ALPHANUMERIC.charAt(random.nextInt(ALPHANUMERIC.length())));
        }
        return text.toString();
    }
}
