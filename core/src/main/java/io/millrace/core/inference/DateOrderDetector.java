package io.millrace.core.inference;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Detects the order of day and month from the dates of one column that end with a four-digit year.
final class DateOrderDetector {
    private static final int YEAR_LENGTH = 4;
    private static final int MAX_MONTH = 12;

    /// An unambiguous date and its `DATE_FORMAT`.
    record Example(String value, String format) {}

    private @Nullable Example dayFirstExample;
    private @Nullable Example monthFirstExample;
    private boolean hasAmbiguousDate;
    private boolean hasValue;
    private boolean hasText;

    void addValue(byte[] text, int start, int end) {
        hasValue = true;
        int trimmedStart = start;
        while (trimmedStart < end && text[trimmedStart] == ' ') {
            trimmedStart++;
        }
        int firstEnd = skipDigits(text, trimmedStart, end);
        hasText |= firstEnd == trimmedStart;
        if (!isDayOrMonth(trimmedStart, firstEnd) || firstEnd == end || "/.-".indexOf(text[firstEnd]) < 0) {
            return;
        }
        char separator = (char) text[firstEnd];
        int secondEnd = skipDigits(text, firstEnd + 1, end);
        if (!isDayOrMonth(firstEnd + 1, secondEnd)
                || skipDigits(text, secondEnd + 1, end) != secondEnd + 1 + YEAR_LENGTH
                || text[secondEnd] != separator) {
            return;
        }
        boolean isFirstDay = parseDigits(text, trimmedStart, firstEnd) > MAX_MONTH;
        boolean isSecondDay = parseDigits(text, firstEnd + 1, secondEnd) > MAX_MONTH;
        if (isFirstDay == isSecondDay) {
            hasAmbiguousDate = true;
        } else if (isFirstDay && dayFirstExample == null) {
            dayFirstExample =
                    new Example(new String(text, start, end - start, UTF_8), "DD/MM/YYYY".replace('/', separator));
        } else if (isSecondDay && monthFirstExample == null) {
            monthFirstExample =
                    new Example(new String(text, start, end - start, UTF_8), "MM/DD/YYYY".replace('/', separator));
        }
    }

    Optional<Example> getDayFirstExample() {
        return Optional.ofNullable(dayFirstExample);
    }

    Optional<Example> getMonthFirstExample() {
        return Optional.ofNullable(monthFirstExample);
    }

    /// Returns whether the column has ambiguous dates and no unambiguous one.
    boolean isUndecided() {
        return hasAmbiguousDate && dayFirstExample == null && monthFirstExample == null;
    }

    boolean hasValue() {
        return hasValue;
    }

    /// Returns whether any value starts with a character other than a digit.
    boolean hasText() {
        return hasText;
    }

    private static boolean isDayOrMonth(int start, int end) {
        return end - start == 1 || end - start == 2;
    }

    private static int skipDigits(byte[] text, int start, int end) {
        int index = start;
        while (index < end && text[index] >= '0' && text[index] <= '9') {
            index++;
        }
        return index;
    }

    private static int parseDigits(byte[] text, int start, int end) {
        return (end - start == 2 ? 10 * (text[start] - '0') : 0) + text[end - 1] - '0';
    }
}
