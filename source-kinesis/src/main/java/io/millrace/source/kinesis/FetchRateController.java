package io.millrace.source.kinesis;

import io.millrace.api.Option;
import java.time.Duration;
import java.util.List;

/// Determines the time and the record limit of a shard's next `GetRecords` request. All readers of a shard share its
/// quota of five requests and 2 MiB per second. Times are values of [System#nanoTime].
final class FetchRateController {
    static final Option<Duration> POLL_INTERVAL = Option.integer("kinesis_poll_interval_ms", 200, 300_000)
            .map(Duration::ofMillis)
            .orElse("500")
            .help("The interval in milliseconds at which a shard without unread records is polled.");

    /// The first record of a page may have been read already.
    static final int MIN_RECORD_LIMIT = 2;

    private static final long MIN_REQUEST_INTERVAL_NANOS = 200_000_000;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long BYTES_PER_SECOND = 2 << 20;
    private static final int MAX_BACKOFF_SECONDS = 5;
    private static final int MAX_RECORD_LIMIT = 10_000;

    /// A larger page would be delayed by the quota, and the SDK keeps several copies of it in memory.
    private static final long MAX_PAGE_BYTES = 6 << 20;

    /// The memory that a record needs in addition to its data.
    private static final int RECORD_OVERHEAD_BYTES = 400;

    private final Duration pollInterval;
    private final long pageBytes;
    private long averageRecordBytes = 1 << 20;
    private long nextFetchNanos = System.nanoTime();
    private int backoffSeconds;

    /// The first fetch is due immediately.
    ///
    /// @param pageBytes the approximate memory limit for the records of one request
    FetchRateController(Duration pollInterval, long pageBytes) {
        this.pollInterval = pollInterval;
        this.pageBytes = Math.min(pageBytes, MAX_PAGE_BYTES);
    }

    long getNextFetchNanos() {
        return nextFetchNanos;
    }

    /// The API limits a page only by record count, so the limit is estimated from the size of the previous records.
    int getRecordLimit() {
        return Math.clamp(pageBytes / averageRecordBytes, MIN_RECORD_LIMIT, MAX_RECORD_LIMIT);
    }

    void onResponse(long requestNanos, List<KinesisRecord> records, boolean isAtEnd) {
        long totalBytes =
                records.stream().mapToLong(record -> record.data().remaining()).sum();
        if (!records.isEmpty()) {
            averageRecordBytes = totalBytes / records.size() + RECORD_OVERHEAD_BYTES;
        }
        backoffSeconds = 0;
        nextFetchNanos = requestNanos
                + Math.max(
                        isAtEnd ? pollInterval.toNanos() : MIN_REQUEST_INTERVAL_NANOS,
                        totalBytes * NANOS_PER_SECOND / BYTES_PER_SECOND);
    }

    void onIteratorRejected(long nowNanos) {
        nextFetchNanos = nowNanos + MIN_REQUEST_INTERVAL_NANOS;
    }

    void onThrottled(long nowNanos) {
        backoffSeconds = Math.min(backoffSeconds + 1, MAX_BACKOFF_SECONDS);
        nextFetchNanos = nowNanos + backoffSeconds * NANOS_PER_SECOND;
    }
}
