package io.millrace.core.internal.load;

import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/// Generates unique ids for the rejects of one transaction. They sort by time, then by sequence number.
final class RejectedRowIdGenerator {
    private final Instant time;
    private final String prefix;
    private int sequenceNumber;

    RejectedRowIdGenerator(Instant time, RandomGenerator random) {
        this.time = time;
        // The microseconds order transactions within a millisecond, and the random digits separate processes.
        prefix = "%013d%03d%s"
                .formatted(
                        time.toEpochMilli(),
                        time.get(ChronoField.MICRO_OF_SECOND) % 1000,
                        HexFormat.of().toHexDigits(random.nextLong(), 9));
    }

    Instant getTime() {
        return time;
    }

    String nextId() {
        return prefix + HexFormat.of().toHexDigits(sequenceNumber++);
    }
}
