package io.millrace.source.kinesis;

import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/// A record as Kinesis stores it, or a sub-record of an aggregated record.
record KinesisRecord(
        String sequenceNumber,
        Instant arrivalTime,
        @Nullable String partitionKey,
        ByteBuffer data) {}
