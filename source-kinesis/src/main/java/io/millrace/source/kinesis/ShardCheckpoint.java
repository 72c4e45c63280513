package io.millrace.source.kinesis;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.source.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/// A position in a shard, with the data needed to detect later whether unread records have expired. Sequence numbers
/// have gaps, so they cannot reveal that.
///
/// @param streamCreationTime distinguishes a recreated stream, which has the same name and shard ids
/// @param unreadSince a lower bound on the arrival time of the unread records
/// @param retention the stream's retention period at that time; increasing it later restores no records
/// @param isFinished whether the shard is closed and read to its end
record ShardCheckpoint(
        Instant streamCreationTime,
        Instant unreadSince,
        Duration retention,
        boolean isFinished,
        ShardPosition position) {
    /// Allows for clock skew, out-of-order arrival times, and request latency.
    static final Duration TIME_MARGIN = Duration.ofMinutes(1);

    static ShardCheckpoint decode(Position encoded) {
        String[] parts = encoded.token().split("/", -1);
        if (parts.length != 5) {
            throw new MillraceException("The stored position %s is not a valid Kinesis position."
                    .formatted(Wording.quote(encoded.token())));
        }
        return new ShardCheckpoint(
                Instant.ofEpochMilli(Long.parseLong(parts[0])),
                Instant.ofEpochMilli(Long.parseLong(parts[1])),
                Duration.ofHours(Long.parseLong(parts[2])),
                parts[3].equals("finished"),
                ShardPosition.parse(parts[4]));
    }

    Position encode() {
        return new Position(streamCreationTime.toEpochMilli() + "/" + unreadSince.toEpochMilli() + "/"
                + retention.toHours() + (isFinished ? "/finished/" : "/open/") + position.toOptionValue());
    }

    ShardCheckpoint toFinished() {
        return new ShardCheckpoint(streamCreationTime, unreadSince, retention, true, position);
    }

    boolean mayHaveExpired(Instant now, Duration currentRetention) {
        Duration minRetention = Collections.min(List.of(retention, currentRetention));
        return unreadSince.plus(minRetention).isBefore(now.plus(TIME_MARGIN));
    }
}
