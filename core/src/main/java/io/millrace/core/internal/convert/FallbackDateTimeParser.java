package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.NumberParser.normalizeText;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import io.millrace.api.Remediation;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Parses the unambiguous date and time formats that the fast path of [DateTimeParser] does not handle.
final class FallbackDateTimeParser {
    private static final String TIME =
            "(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,30}))?)?(?: ?(?<meridiem>[ap]m))?";
    static final String OFFSET = "z|utc|gmt|[+-]\\d\\d(?::\\d\\d:\\d\\d|:?\\d\\d)?";
    /// The time and offset that may follow a date.
    static final String OPTIONAL_TIME = "(?:(?:t|,? {1,3})" + TIME + " ?(?<offset>" + OFFSET + ")?)?";
    private static final Pattern TIME_ONLY = Pattern.compile(TIME);
    private static final List<Pattern> DATE_TIME_PATTERNS = Stream.of(
                    "(?<year>\\d{4})(?<separator>[-/.])(?<month>\\d{1,2})\\k<separator>(?<day>\\d{1,2})",
                    "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)",
                    "(?<day>\\d{1,2})[- ](?<month>[a-z]{3,9})[- ](?<year>\\d{4})",
                    "(?<month>[a-z]{3,9}) (?<day>\\d{1,2}),? (?<year>\\d{4})",
                    "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)t?(?<hour>\\d\\d)(?<minute>\\d\\d)(?<second>\\d\\d)(?<offset>z)?")
            .map(date -> Pattern.compile(date.contains("<hour>") ? date : date + OPTIONAL_TIME))
            .toList();
    private static final Pattern YEAR_LAST = Pattern.compile("\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}\\b.*");
    private static final Pattern UNAMBIGUOUS_YEAR_LAST =
            Pattern.compile("(?:(?<day>%1$s)[-/.]%2$s|%2$s[-/.](?:%1$s))[-/.]\\d{4}\\b.*"
                    .formatted("1[3-9]|2\\d|3[01]", "(?:0?[1-9]|1[0-2])"));

    private FallbackDateTimeParser() {}

    record ParsedDateTime(LocalDateTime local, @Nullable ZoneOffset offset) {}

    /// @param typeName `date` or `timestamp`, for error messages
    /// @param hasFormat whether the job specifies a format for the type, which `text` did not match
    static ParsedDateTime parseDateTime(byte[] text, int start, int end, String typeName, boolean hasFormat) {
        for (Pattern pattern : DATE_TIME_PATTERNS) {
            ParsedDateTime parsed = parseDateTime(pattern, text, start, end, typeName);
            if (parsed != null) {
                return parsed;
            }
        }
        throw createMismatchException(text, start, end, typeName, hasFormat);
    }

    private static InvalidValueException createMismatchException(
            byte[] text, int start, int end, String typeName, boolean hasFormat) {
        String value = normalizeText(text, start, end);
        String option = typeName.toUpperCase(Locale.ROOT) + "_FORMAT";
        if (hasFormat) {
            return InvalidValueException.of(
                    text,
                    start,
                    end,
                    "does not match the job's %s format".formatted(typeName),
                    Remediation.setOption("To use another format", option, ""));
        }
        if (YEAR_LAST.matcher(value).matches()) {
            String separator = value.replaceAll("\\d", "").substring(0, 1);
            var dayFirst =
                    Remediation.setOption("To parse the day first", option, "'DD/MM/YYYY'".replace("/", separator));
            var monthFirst =
                    Remediation.setOption("To parse the month first", option, "'MM/DD/YYYY'".replace("/", separator));
            Matcher unambiguous = UNAMBIGUOUS_YEAR_LAST.matcher(value);
            return unambiguous.matches()
                    ? InvalidValueException.ofLossyConversion(
                            text,
                            start,
                            end,
                            "has the year last",
                            unambiguous.group("day") == null ? monthFirst : dayFirst)
                    : InvalidValueException.ofLossyConversion(
                            text,
                            start,
                            end,
                            "is ambiguous: either the day or the month may be first",
                            dayFirst,
                            monthFirst);
        }
        Remediation remediation =
                Remediation.setOption("If it is a %s in another format".formatted(typeName), option, "");
        if (value.matches("\\d{9,}(\\.\\d+)?")) {
            int digitCount = value.replaceFirst("\\..*", "").length();
            String unit = digitCount < 12 ? "seconds" : digitCount < 15 ? "millis" : "micros";
            remediation = Remediation.setOption("If it is a Unix timestamp", option, "'epoch_%s'".formatted(unit));
        }
        // Text with a digit may be a date in another format, so it must not become NULL.
        return CharMatcher.inRange('0', '9').matchesAnyOf(value)
                ? InvalidValueException.ofLossyConversion(text, start, end, "is not a " + typeName, remediation)
                : InvalidValueException.of(text, start, end, "is not a " + typeName, remediation);
    }

    /// Returns the value of the named groups of `pattern`, or `null` if `text` does not match it.
    static @Nullable ParsedDateTime parseDateTime(Pattern pattern, byte[] text, int start, int end, String typeName) {
        Matcher matcher = pattern.matcher(normalizeText(text, start, end));
        try {
            return matcher.matches()
                    ? new ParsedDateTime(
                            toLocalDate(matcher).atTime(parseTime(matcher)), parseOffset(getGroup(matcher, "offset")))
                    : null;
        } catch (DateTimeException _) {
            throw InvalidValueException.of(text, start, end, "is not a valid %s".formatted(typeName));
        }
    }

    static LocalTime parseTime(byte[] text, int start, int end) {
        Matcher matcher = TIME_ONLY.matcher(normalizeText(text, start, end));
        try {
            if (matcher.matches()) {
                return parseTime(matcher);
            }
        } catch (DateTimeException _) {
            throw InvalidValueException.of(text, start, end, "is not a valid time of day");
        }
        throw InvalidValueException.of(text, start, end, "is not a time of day");
    }

    private static LocalDate toLocalDate(Matcher matcher) {
        int year = getIntGroup(matcher, "year");
        if (matcher.group("year").length() == 2) {
            year = DatePatternDialect.FORMAT_OPTION.expandYear(year);
        }
        String month = matcher.group("month");
        if (year == 0) {
            throw new DateTimeException("There is no year 0");
        }
        return LocalDate.of(
                year,
                month.length() > 2 ? DateField.parseMonthName(month) : getIntGroup(matcher, "month"),
                getIntGroup(matcher, "day"));
    }

    private static LocalTime parseTime(Matcher matcher) {
        int hour = getIntGroup(matcher, "hour");
        String meridiem = getGroup(matcher, "meridiem");
        if (meridiem != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12 + (meridiem.equals("pm") ? 12 : 0);
        }
        String fraction = requireNonNullElse(getGroup(matcher, "fraction"), "") + "000000000";
        return LocalTime.of(
                hour,
                getIntGroup(matcher, "minute"),
                getIntGroup(matcher, "second"),
                Integer.parseInt(fraction, 0, 9, 10));
    }

    private static @Nullable ZoneOffset parseOffset(@Nullable String text) {
        if (text == null) {
            return null;
        }
        return Character.isLetter(text.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(text);
    }

    private static int getIntGroup(Matcher matcher, String group) {
        return Integer.parseInt(requireNonNullElse(getGroup(matcher, group), "0"));
    }

    private static @Nullable String getGroup(Matcher matcher, String name) {
        return matcher.namedGroups().containsKey(name) ? matcher.group(name) : null;
    }
}
