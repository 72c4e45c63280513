package io.millrace.source.kinesis;

import java.math.BigInteger;
import java.time.Instant;

/// The position of the first unread message in a shard.
sealed interface ShardPosition {
    /// The oldest retained record.
    record TrimHorizon() implements ShardPosition {}

    /// The first record that arrived at or after `time`.
    record AtTimestamp(Instant time) implements ShardPosition {}

    /// A position relative to the record with a sequence number.
    sealed interface SequenceBased extends ShardPosition {
        String sequenceNumber();
    }

    record AfterRecord(String sequenceNumber) implements SequenceBased {}

    /// The position after the first `readCount` sub-records of an aggregated record.
    record WithinAggregate(String sequenceNumber, int readCount) implements SequenceBased {}

    /// Parses the result of [#toOptionValue].
    ///
    /// @throws java.time.format.DateTimeParseException if `text` is not a valid position
    static ShardPosition parse(String text) {
        if (text.equals("TRIM_HORIZON")) {
            return new TrimHorizon();
        } else if (!text.matches("(0|[1-9]\\d{0,128})(:\\d{1,9})?")) {
            return new AtTimestamp(Instant.parse(text));
        }
        int colonIndex = text.indexOf(':');
        return colonIndex < 0
                ? new AfterRecord(text)
                : new WithinAggregate(text.substring(0, colonIndex), Integer.parseInt(text.substring(colonIndex + 1)));
    }

    /// This position in the syntax of `kinesis_shards_pos`, which is also used in stored checkpoints.
    default String toOptionValue() {
        return switch (this) {
            case TrimHorizon _ -> "TRIM_HORIZON";
            case AtTimestamp(Instant time) -> time.toString();
            case AfterRecord(String sequenceNumber) -> sequenceNumber;
            case WithinAggregate(String sequenceNumber, int readCount) -> sequenceNumber + ":" + readCount;
        };
    }

    /// Whether this position is after all of `record`.
    default boolean isAfter(KinesisRecord record) {
        return switch (this) {
            case TrimHorizon _ -> false;
            case AtTimestamp(Instant time) -> record.arrivalTime().isBefore(time);
            case AfterRecord(String sequenceNumber) ->
                new BigInteger(record.sequenceNumber()).compareTo(new BigInteger(sequenceNumber)) <= 0;
            case WithinAggregate(String sequenceNumber, int _) ->
                new BigInteger(record.sequenceNumber()).compareTo(new BigInteger(sequenceNumber)) < 0;
        };
    }
}
