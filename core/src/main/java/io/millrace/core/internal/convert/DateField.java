package io.millrace.core.internal.convert;

import java.time.DateTimeException;
import java.time.Month;

/// What a token of a date pattern denotes, independently of the pattern's [dialect][DatePatternDialect].
public enum DateField {
    LITERAL("", "", ""),
    YEAR("year", "%Y", "uuuu"),
    TWO_DIGIT_YEAR("year", "%y", "uu"),
    ISO_WEEK_YEAR("week", "%x", ""),
    ISO_WEEK("week", "%v", ""),
    MONTH("month", "%m", "MM"),
    UNPADDED_MONTH("month", "%c", "M"),
    MONTH_NAME("month", "%M", "MMMM"),
    SHORT_MONTH_NAME("month", "%b", "MMM"),
    DAY("day", "%d", "dd"),
    UNPADDED_DAY("day", "%e", "d"),
    DAY_OF_YEAR("dayOfYear", "%j", "DDD"),
    WEEKDAY("weekday", "%W", "EEEE"),
    SHORT_WEEKDAY("weekday", "%a", "EEE"),
    HOUR("hour", "%H", "HH"),
    UNPADDED_HOUR("hour", "%k", "H"),
    CLOCK_HOUR("hour", "%h", "hh"),
    UNPADDED_CLOCK_HOUR("hour", "%l", "h"),
    MINUTE("minute", "%i", "mm"),
    SECOND("second", "%s", "ss"),
    FRACTION("fraction", "%f", "SSSSSS"),
    MERIDIEM("meridiem", "%p", "a"),
    OFFSET("offset", "", "");

    private final String component;
    private final String mySqlSpecifier;
    private final String javaPattern;

    DateField(String component, String mySqlSpecifier, String javaPattern) {
        this.component = component;
        this.mySqlSpecifier = mySqlSpecifier;
        this.javaPattern = javaPattern;
    }

    /// Returns the number of the month whose English name starts with `prefix`, which has at least three letters.
    ///
    /// @throws DateTimeException if there is no such month
    public static int parseMonthName(String prefix) {
        for (Month month : Month.values()) {
            if (prefix.length() > 2 && month.name().regionMatches(true, 0, prefix, 0, prefix.length())) {
                return month.getValue();
            }
        }
        throw new DateTimeException("Unknown month name");
    }

    /// Returns the part of a timestamp that this field specifies, such as `month` for a month's number or name.
    public String getComponent() {
        return component;
    }

    /// Returns the specifier of MySQL's `DATE_FORMAT`, or an empty string if there is none.
    public String getMySqlSpecifier() {
        return mySqlSpecifier;
    }

    /// Returns the pattern of [java.time.format.DateTimeFormatter], or an empty string if this field is not
    /// formatted by one.
    public String getJavaPattern() {
        return javaPattern;
    }

    /// Returns whether this field belongs to the time of day and not to the date.
    public boolean isTimeField() {
        return compareTo(HOUR) >= 0;
    }
}
