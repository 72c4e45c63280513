package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.TimeZones.MICROS_PER_DAY;
import static io.millrace.core.internal.convert.TimeZones.MICROS_PER_SECOND;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.DateRange;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Converts the values that only some column types support: infinities, `NaN`, years outside 1 to 9999, zero dates and
/// times outside a day. It is called only after the standard conversion has failed, so it does not slow down other
/// values.
record ExtendedValues(Type type, ZoneId zone) {
    private static final String TIME = "(?<hour>\\d{2,3}):(?<minute>[0-5]\\d):(?<second>[0-5]\\d(?:\\.\\d{1,9})?)";
    private static final Pattern SIGNED_TIME = Pattern.compile("(?<minus>-)?" + TIME);

    /// The era is written as in PostgreSQL (`BC` last), in DuckDB (`(BC)` after the date) or in ISO 8601 (a sign).
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(?<date>(?<year>[+-]?\\d{4,7})-(?<month>\\d\\d)-(?<day>\\d\\d))(?<era> \\(bc\\))?(?:[ t]%s(?<offset>%s)?)?(?<suffix> bc)?"
                    .formatted(TIME, "z|[+-]\\d\\d(?::\\d\\d){0,2}"));

    private static final Pattern INFINITY = Pattern.compile("[+-]?infinity");
    private static final Pattern NUMERIC_INFINITY = Pattern.compile("[+-]?inf(inity)?");

    /// The limits of PostgreSQL's `numeric`.
    private static final Pattern LONG_NUMERIC = Pattern.compile("-?(0|[1-9]\\d{0,131071})(\\.\\d{1,16383})?");

    /// Sets `row` of `out` if `text[start, end)` is an extended value that the type supports, and returns whether it
    /// did.
    ///
    /// @param allowsZeroDates false for text such as CSV, where `0000-00-00` is a placeholder for a missing value
    boolean convert(byte[] text, int start, int end, ColumnVector out, int row, boolean allowsZeroDates) {
        String value = new String(text, start, end - start, US_ASCII).strip().toLowerCase(Locale.ROOT);
        try {
            return switch (type) {
                case Type.Decimal decimal -> decimal.hasSpecialValues() && convertDecimal(value, decimal, out, row);
                case Type.Time time -> convertTime(value, time, out, row);
                case Type.Date date -> convertTimestamp(value, date.range(), 9, out, row, allowsZeroDates);
                case Type.Timestamp timestamp ->
                    convertTimestamp(value, timestamp.range(), timestamp.digits(), out, row, allowsZeroDates);
                default -> false;
            };
        } catch (DateTimeException _) {
            return false;
        }
    }

    private static boolean convertDecimal(String value, Type.Decimal type, ColumnVector out, int row) {
        String literal;
        if (value.equals("nan")) {
            literal = "NaN";
        } else if (type.precision() == 0 && NUMERIC_INFINITY.matcher(value).matches()) {
            literal = value.startsWith("-") ? "-Infinity" : "Infinity";
        } else if (type.precision() == 0 && LONG_NUMERIC.matcher(value).matches()) {
            out.setBytes(row, value.getBytes(US_ASCII), 0, value.length());
            return true;
        } else {
            return false;
        }
        if (type.isCompact()) {
            out.setLong(row, Long.MAX_VALUE);
        } else {
            out.setBytes(row, literal.getBytes(US_ASCII), 0, literal.length());
        }
        out.setLiteral(row, literal);
        return true;
    }

    private static boolean convertTime(String value, Type.Time type, ColumnVector out, int row) {
        Matcher matcher = SIGNED_TIME.matcher(value);
        if (!matcher.matches()) {
            return false;
        }
        long magnitude = parseMicros(matcher, type.digits());
        long micros = matcher.group("minus") == null ? magnitude : -magnitude;
        if (micros < type.min() || micros > type.max()) {
            return false;
        }
        out.setLong(row, micros);
        out.setLiteral(row, ValueText.formatTime(micros));
        return true;
    }

    private boolean convertTimestamp(
            String value, DateRange range, int digits, ColumnVector out, int row, boolean allowsZeroDates) {
        if (range.hasInfinity() && INFINITY.matcher(value).matches()) {
            out.setLong(row, value.startsWith("-") ? -Long.MAX_VALUE : Long.MAX_VALUE);
            out.setLiteral(row, value.replace("+", ""));
            return true;
        }
        Matcher matcher = TIMESTAMP.matcher(value);
        if (!matcher.matches()) {
            return false;
        }
        int year = Integer.parseInt(matcher.group("year"));
        int month = Integer.parseInt(matcher.group("month"));
        int day = Integer.parseInt(matcher.group("day"));
        long micros = matcher.group("hour") == null ? 0 : parseMicros(matcher, digits);
        boolean isDate = type instanceof Type.Date;
        boolean isBc = matcher.group("era") != null || matcher.group("suffix") != null;
        if ((isDate && micros != 0) || micros >= MICROS_PER_DAY || (isBc && year <= 0)) {
            return false;
        } else if (year == 0 || month == 0 || day == 0) {
            if (!allowsZeroDates || !range.hasZeroDates() || isBc || matcher.group("offset") != null) {
                return false;
            }
            out.setLong(row, -Long.MAX_VALUE);
            out.setLiteral(row, matcher.group("date") + (isDate ? "" : " " + ValueText.formatTime(micros)));
            return true;
        }
        LocalDateTime parsed =
                LocalDateTime.of(isBc ? 1 - year : year, month, day, 0, 0).plusNanos(micros * 1000);
        LocalDateTime stored = isDate ? parsed : shiftZone(parsed, matcher.group("offset"));
        if (range.contains(stored)) {
            setTimestamp(stored, out, row);
        }
        return range.contains(stored);
    }

    private LocalDateTime shiftZone(LocalDateTime parsed, @Nullable String offset) {
        ZoneId source = offset == null ? zone : ZoneOffset.of(offset.toUpperCase(Locale.ROOT));
        return offset == null && !isZoned()
                ? parsed
                : parsed.atZone(source)
                        .withZoneSameInstant(isZoned() ? ZoneOffset.UTC : zone)
                        .toLocalDateTime();
    }

    private void setTimestamp(LocalDateTime value, ColumnVector out, int row) {
        int year = value.getYear();
        String date = String.format(
                Locale.ROOT,
                "%04d-%02d-%02d%s",
                year > 0 ? year : 1 - year,
                value.getMonthValue(),
                value.getDayOfMonth(),
                year > 0 ? "" : " (BC)");
        long day = value.toLocalDate().toEpochDay();
        long micros = value.toLocalTime().toNanoOfDay() / 1000;
        if (type instanceof Type.Date) {
            out.setLong(row, day);
            out.setLiteral(row, date);
        } else {
            // The last 30 years of PostgreSQL's range overflow a long. They still sort before infinity.
            out.setLong(
                    row,
                    day > (Long.MAX_VALUE - 1 - micros) / MICROS_PER_DAY
                            ? Long.MAX_VALUE - 1
                            : day * MICROS_PER_DAY + micros);
            out.setLiteral(row, date + " " + ValueText.formatTime(micros) + (isZoned() ? "+00:00" : ""));
        }
    }

    private boolean isZoned() {
        return type instanceof Type.Timestamp timestamp && timestamp.zoned();
    }

    private static long parseMicros(Matcher matcher, int digits) {
        long minutes = Long.parseLong(matcher.group("hour")) * 60 + Long.parseLong(matcher.group("minute"));
        return minutes * 60 * MICROS_PER_SECOND
                + new BigDecimal(matcher.group("second"))
                        .setScale(digits, RoundingMode.HALF_UP)
                        .movePointRight(6)
                        .setScale(0, RoundingMode.UP)
                        .longValue();
    }
}
