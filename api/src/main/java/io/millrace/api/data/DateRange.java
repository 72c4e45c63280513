package io.millrace.api.data;

import java.time.LocalDateTime;

/// The range of a date or timestamp column. Values outside [#STANDARD] have a [literal][ColumnVector#getLiteral].
///
/// @param min the minimum, in UTC for a column with a time zone
/// @param max the maximum
/// @param hasInfinity whether the range includes `infinity` and `-infinity`
/// @param hasZeroDates whether the range includes dates whose year, month or day is 0, such as `0000-00-00`
public record DateRange(LocalDateTime min, LocalDateTime max, boolean hasInfinity, boolean hasZeroDates) {
    /// The years 1 to 9999.
    public static final DateRange STANDARD = new DateRange(
            LocalDateTime.of(1, 1, 1, 0, 0), LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_999), false, false);

    /// Returns the range between two ISO 8601 timestamps, with both infinities.
    public static DateRange withInfinity(String min, String max) {
        return new DateRange(LocalDateTime.parse(min), LocalDateTime.parse(max), true, false);
    }

    /// Returns whether `value` is between `min` and `max`, inclusive.
    public boolean contains(LocalDateTime value) {
        return !value.isBefore(min) && !value.isAfter(max);
    }
}
