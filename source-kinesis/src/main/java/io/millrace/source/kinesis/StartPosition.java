package io.millrace.source.kinesis;

import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;

/// One entry of `kinesis_shards_pos`.
sealed interface StartPosition {
    String SHARD_END = "SHARD_END";

    record Latest() implements StartPosition {}

    /// The end of a shard that is closed or has expired.
    record End() implements StartPosition {}

    /// A time in the job's time zone.
    record LocalTimestamp(LocalDateTime time) implements StartPosition {}

    record Explicit(ShardPosition position) implements StartPosition {}

    static StartPosition parse(String text) {
        try {
            return switch (text.toUpperCase(Locale.ROOT)) {
                case "LATEST" -> new Latest();
                case SHARD_END -> new End();
                case String time
                when time.matches("\\d{4}-[\\d-]+[ T]+[\\d:.]+") ->
                    new LocalTimestamp(LocalDateTime.parse(time.replaceFirst(" +", "T")));
                case String position -> new Explicit(ShardPosition.parse(position));
            };
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "expected TRIM_HORIZON, LATEST, SHARD_END, a sequence number, or a time such as 2024-01-05 10:00:00",
                    e);
        }
    }
}
