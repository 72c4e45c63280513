package io.millrace.source.kinesis;

import io.millrace.api.OutageException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/// Measures lag as the age of a shard's first unread record, which requires fetching that record.
record LagProbe(KinesisStreamClient client) {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_CONCURRENCY = 16;
    private static final long PAGE_BYTES = 256 << 10;

    /// Returns the lag in milliseconds of each shard that responds within [#TIMEOUT] and whose checkpoint has not
    /// expired.
    Map<String, Long> measureLags(Map<String, ShardCheckpoint> checkpoints) {
        long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos();
        ExecutorService executor =
                Executors.newFixedThreadPool(MAX_CONCURRENCY, Thread.ofVirtual().factory());
        try {
            StreamSnapshot snapshot =
                    executor.submit(() -> client.describeStream()).get(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
            if (!DataLossDetector.isSameStream(snapshot, checkpoints)) {
                return Map.of();
            }
            var probes = new HashMap<String, Future<Optional<Long>>>();
            checkpoints.forEach((shardId, checkpoint) ->
                    probes.put(shardId, executor.submit(() -> measureShardLag(shardId, checkpoint, snapshot))));
            executor.shutdown();
            var _ = executor.awaitTermination(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            var lags = new HashMap<String, Long>();
            for (var probe : probes.entrySet()) {
                if (probe.getValue().isDone()) {
                    probe.getValue().get().ifPresent(lag -> lags.put(probe.getKey(), lag));
                }
            }
            return Map.copyOf(lags);
        } catch (ExecutionException e) {
            throw client.getExceptionTranslator().translateException(e);
        } catch (TimeoutException e) {
            throw new OutageException(
                    "Kinesis %s did not respond in time, so the lag is unknown."
                            .formatted(
                                    client.getExceptionTranslator().awsConfig().formatLocation()),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("Measuring the lag was interrupted.", e);
        } finally {
            executor.shutdownNow();
        }
    }

    private Optional<Long> measureShardLag(String shardId, ShardCheckpoint checkpoint, StreamSnapshot snapshot)
            throws InterruptedException {
        if (checkpoint.isFinished()) {
            return Optional.of(0L);
        } else if (!snapshot.shards().containsKey(shardId)) {
            return Optional.empty();
        }
        var shardReader =
                new ShardReader(client, shardId, checkpoint, new FetchRateController(Duration.ZERO, PAGE_BYTES));
        while (true) {
            FetchResult result = shardReader.fetchPage(snapshot);
            if (!result.records().isEmpty()) {
                Duration age = Duration.between(result.records().getFirst().arrivalTime(), client.getCurrentTime());
                return Optional.of(Math.max(1, age.toMillis()));
            } else if (result.state() == FetchResult.State.EXPIRED) {
                return Optional.empty();
            } else if (result.state() == FetchResult.State.AT_END
                    || result.nextCheckpoint().isFinished()) {
                return Optional.of(0L);
            } else if (result.millisBehind() > 0 && !(checkpoint.position() instanceof ShardPosition.AtTimestamp)) {
                // Many empty pages may precede the first record.
                return Optional.of(result.millisBehind());
            }
            TimeUnit.NANOSECONDS.sleep(shardReader.getNextFetchNanos() - System.nanoTime());
        }
    }
}
