package io.millrace.source.kinesis;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Shares a stream's description among a job's workers, because an account may request only 20 per second. Concurrent
/// callers wait for the same request. Thread-safe.
final class SnapshotCache {
    private final Supplier<StreamSnapshot> loader;
    private final InstantSource clock;
    private @Nullable FutureTask<StreamSnapshot> latestRequest;
    private Instant requestTime = Instant.EPOCH;

    SnapshotCache(Supplier<StreamSnapshot> loader, InstantSource clock) {
        this.loader = loader;
        this.clock = clock;
    }

    /// Returns a snapshot that was requested less than `maxAge` ago, or else a new one.
    StreamSnapshot getSnapshot(Duration maxAge) throws ExecutionException, InterruptedException {
        FutureTask<StreamSnapshot> request = selectRequest(maxAge);
        // It runs only in the first thread that calls this.
        request.run();
        return request.get();
    }

    private synchronized FutureTask<StreamSnapshot> selectRequest(Duration maxAge) {
        Instant now = clock.instant();
        if (latestRequest == null
                || latestRequest.state() == Future.State.FAILED
                || Duration.between(requestTime, now).abs().compareTo(maxAge) >= 0) {
            latestRequest = new FutureTask<>(loader::get);
            requestTime = now;
        }
        return latestRequest;
    }
}
