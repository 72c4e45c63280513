package io.millrace.core.inference;

import io.millrace.api.data.Type;
import io.millrace.core.internal.convert.ValueFormatOptions;
import java.time.LocalDateTime;
import java.util.Optional;
import java.util.regex.Pattern;

/// Detects whether the numbers of one column are timestamps in the job's `TIMESTAMP_FORMAT`. Any count or id is a
/// valid Unix timestamp, so it also considers the years of the values and the name of the column.
final class NumericTimestampDetector {
    private static final int MIN_PLAUSIBLE_YEAR = 1990;
    private static final int MAX_PLAUSIBLE_YEAR = 2099;
    private static final Pattern ID_NAME = Pattern.compile("(?i)(.*_)?(id|key|code|number|no|phone)");
    private static final Pattern TIME_NAME =
            Pattern.compile("(?i)(.*_)?(ts|at|epoch|(time|timestamp|date|datetime))(_.*)?");

    private final ValueFormatOptions formatOptions;
    private final boolean hasTimeName;
    private boolean isExcluded;
    private boolean hasPlausibleValue;

    NumericTimestampDetector(String column, ValueFormatOptions formatOptions) {
        this.formatOptions = formatOptions;
        hasTimeName = TIME_NAME.matcher(column).matches();
        isExcluded = ID_NAME.matcher(column).matches();
    }

    /// Adds `text[start, end)`, unless it is empty.
    void addValue(byte[] text, int start, int end) {
        if (isExcluded || start == end) {
            return;
        }
        Optional<LocalDateTime> value = isNumber(text, start, end)
                ? formatOptions.parseWithTimestampPattern(text, start, end)
                : Optional.empty();
        boolean isPlausible = value.filter(
                        time -> time.getYear() >= MIN_PLAUSIBLE_YEAR && time.getYear() <= MAX_PLAUSIBLE_YEAR)
                .isPresent();
        hasPlausibleValue |= isPlausible;
        // A column such as deleted_at may also contain 0.
        isExcluded = value.isEmpty() || !(isPlausible || hasTimeName);
    }

    /// Returns the type of the column, if it contains timestamps.
    Optional<Type> findType() {
        return hasPlausibleValue && !isExcluded
                ? Optional.of(new Type.Timestamp(6, formatOptions.hasEpochTimestamps()))
                : Optional.empty();
    }

    private static boolean isNumber(byte[] text, int start, int end) {
        int pointCount = 0;
        for (int index = text[start] == '-' ? start + 1 : start; index < end; index++) {
            if (text[index] == '.' ? ++pointCount > 1 : text[index] < '0' || text[index] > '9') {
                return false;
            }
        }
        return true;
    }
}
