package io.millrace.source.kafka;

import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;

/// One entry of `kafka_offsets` or `kafka_end_offsets`.
sealed interface StartOffset {
    record Beginning() implements StartOffset {}

    record End() implements StartOffset {}

    record Absolute(long offset) implements StartOffset {}

    /// The first message whose timestamp is at or after `time`, in the job's time zone.
    record Timestamp(LocalDateTime time) implements StartOffset {}

    static StartOffset parse(String text) {
        return switch (text.toUpperCase(Locale.ROOT)) {
            case "OFFSET_BEGINNING" -> new Beginning();
            case "OFFSET_END" -> new End();
            case String digits when digits.matches("\\d{1,18}") -> new Absolute(Long.parseLong(digits));
            case String time -> {
                try {
                    yield new Timestamp(LocalDateTime.parse(time.replaceFirst(" +", "T")));
                } catch (DateTimeParseException e) {
                    throw new IllegalArgumentException(
                            "expected OFFSET_BEGINNING, OFFSET_END or a non-negative integer,"
                                    + " or a time such as 2024-01-05 10:00:00, or a comma-separated list of them",
                            e);
                }
            }
        };
    }
}
