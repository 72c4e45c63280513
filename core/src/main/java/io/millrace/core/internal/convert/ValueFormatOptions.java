package io.millrace.core.internal.convert;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The options that resolve ambiguous text representations of values. They apply to every format.
public final class ValueFormatOptions {
    public static final Option<Character> DECIMAL_SEPARATOR = Option.text("DECIMAL_SEPARATOR")
            .map(ValueFormatOptions::parseSeparator)
            .help("'.' or ','. The other character, a space or an apostrophe may then be the thousands separator.");

    public static final Option<DatePattern> DATE_FORMAT = Option.text("DATE_FORMAT")
            .map(DatePattern::of)
            .help("The date pattern, such as 'DD/MM/YYYY'. A time of day may follow the date.");
    public static final Option<DatePattern> TIMESTAMP_FORMAT = Option.text("TIMESTAMP_FORMAT")
            .map(DatePattern::of)
            .help("The timestamp pattern, such as 'MM/DD/YYYY HH24:MI' or 'epoch_millis'. Defaults to DATE_FORMAT.");

    public static final List<Option<?>> OPTIONS = List.of(DATE_FORMAT, TIMESTAMP_FORMAT, DECIMAL_SEPARATOR);

    final ZoneId zone;
    final @Nullable DatePattern datePattern;
    final @Nullable DatePattern timestampPattern;
    final @Nullable Character decimalSeparator;

    /// Reads the options from the settings of a `format`. A timestamp without an offset is in `zone`.
    public ValueFormatOptions(Settings format, ZoneId zone) {
        this.zone = zone.normalized();
        datePattern = format.find(DATE_FORMAT).orElse(null);
        timestampPattern = format.find(TIMESTAMP_FORMAT).orElse(datePattern);
        decimalSeparator = format.find(DECIMAL_SEPARATOR).orElse(null);
    }

    public ZoneId getZone() {
        return zone;
    }

    public char getDecimalSeparator() {
        return decimalSeparator == null ? '.' : decimalSeparator;
    }

    /// Parses `text[start, end)` with only the timestamp pattern, and returns an empty `Optional` if it does not match.
    public Optional<LocalDateTime> parseWithTimestampPattern(byte[] text, int start, int end) {
        try {
            return Optional.ofNullable(timestampPattern)
                    .map(pattern -> pattern.parse(text, start, end, "timestamp"))
                    .map(parsed -> parsed.local());
        } catch (InvalidValueException _) {
            return Optional.empty();
        }
    }

    /// Returns whether timestamps are Unix timestamps, which are instants.
    public boolean hasEpochTimestamps() {
        return timestampPattern instanceof DatePattern.Epoch;
    }

    private static char parseSeparator(String text) {
        if (!text.equals(".") && !text.equals(",")) {
            throw new IllegalArgumentException("expected '.' or ','");
        }
        return text.charAt(0);
    }
}
