package io.millrace.source.kinesis;

import io.millrace.api.OutageException;
import io.millrace.api.source.Feed;
import io.millrace.api.source.SplitReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.model.InvalidArgumentException;
import software.amazon.awssdk.services.kinesis.model.ResourceNotFoundException;

/// Reads a worker's shards concurrently. Each request runs on its own virtual thread, so a slow shard blocks no other.
final class KinesisReader implements SplitReader {
    /// The maximum number of fetches that are in flight or waiting to be emitted.
    private static final int MAX_PENDING_FETCHES = 16;

    private static final Duration SNAPSHOT_REFRESH_INTERVAL = Duration.ofSeconds(10);

    private final KinesisStreamClient client;
    private final DataLossDetector dataLossDetector;
    private final Map<String, ShardCheckpoint> checkpoints;
    private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
    private final CompletionService<CompletedFetch> fetches = new ExecutorCompletionService<>(executor);
    private final Queue<ShardReader> scheduledReaders =
            new PriorityQueue<>((a, b) -> Long.signum(a.getNextFetchNanos() - b.getNextFetchNanos()));

    /// The shards whose end has not been reached in the current round. A round ends when the reader has caught up.
    private final Set<String> laggingShardIds = new HashSet<>();

    private final Set<String> unverifiedShardIds = new HashSet<>();
    private final Set<String> expiredShardIds = new HashSet<>();
    private StreamSnapshot snapshot;

    private int round;
    private int pendingFetchCount;

    private record CompletedFetch(int round, FetchResult result) {}

    KinesisReader(
            KinesisStreamClient client,
            DataLossDetector dataLossDetector,
            Map<String, ShardCheckpoint> startCheckpoints,
            Duration pollInterval,
            long bufferBytes) {
        this.client = client;
        this.dataLossDetector = dataLossDetector;
        checkpoints = new HashMap<>(startCheckpoints);
        snapshot = validateSnapshot(client.describeStream(SNAPSHOT_REFRESH_INTERVAL));
        unverifiedShardIds.addAll(listUnfinishedShards());
        long pageBytes = bufferBytes / Math.clamp(unverifiedShardIds.size(), 1, MAX_PENDING_FETCHES);
        startCheckpoints.forEach((shardId, checkpoint) -> {
            if (!checkpoint.isFinished()) {
                scheduledReaders.add(
                        new ShardReader(client, shardId, checkpoint, new FetchRateController(pollInterval, pageBytes)));
            }
        });
    }

    @Override
    public boolean poll(Feed feed, Duration timeout) {
        StreamSnapshot sharedSnapshot = client.describeStream(SNAPSHOT_REFRESH_INTERVAL);
        if (!sharedSnapshot.equals(snapshot)) {
            snapshot = validateSnapshot(sharedSnapshot);
        }
        if (laggingShardIds.isEmpty()) {
            round++;
            laggingShardIds.addAll(listUnfinishedShards());
        }
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        boolean hasMessages = false;
        do {
            CompletedFetch completedFetch = awaitFetch(Math.min(submitDueFetches(), deadlineNanos - System.nanoTime()));
            if (completedFetch != null) {
                processFetch(completedFetch, feed);
                hasMessages = !completedFetch.result().records().isEmpty();
            }
        } while (!hasMessages && !laggingShardIds.isEmpty() && deadlineNanos - System.nanoTime() > 0);
        return laggingShardIds.isEmpty();
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }

    /// Submits the fetches that are due, and returns the nanoseconds until the next one is due.
    private long submitDueFetches() {
        while (pendingFetchCount < MAX_PENDING_FETCHES && !scheduledReaders.isEmpty()) {
            long delayNanos = scheduledReaders.element().getNextFetchNanos() - System.nanoTime();
            if (delayNanos > 0) {
                return delayNanos;
            }
            ShardReader shardReader = scheduledReaders.remove();
            StreamSnapshot currentSnapshot = snapshot;
            int currentRound = round;
            var _ = fetches.submit(() -> new CompletedFetch(currentRound, shardReader.fetchPage(currentSnapshot)));
            pendingFetchCount++;
        }
        return Long.MAX_VALUE;
    }

    private @Nullable CompletedFetch awaitFetch(long timeoutNanos) {
        try {
            Future<CompletedFetch> future = fetches.poll(timeoutNanos, TimeUnit.NANOSECONDS);
            return future == null ? null : future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("Reading from Kinesis was interrupted.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof ResourceNotFoundException || e.getCause() instanceof InvalidArgumentException) {
                // A deleted or recreated stream is reported with a more specific error than the SDK's.
                dataLossDetector.checkShardsExist(client.describeStream(), checkpoints);
            }
            throw client.getExceptionTranslator().translateException(e);
        }
    }

    private void processFetch(CompletedFetch completedFetch, Feed feed) {
        pendingFetchCount--;
        FetchResult result = completedFetch.result();
        String shardId = result.shardReader().getShardId();
        if (result.state() != FetchResult.State.UNVERIFIED) {
            unverifiedShardIds.remove(shardId);
        }
        if (result.state() == FetchResult.State.EXPIRED) {
            expiredShardIds.add(shardId);
            laggingShardIds.add(shardId);
        } else {
            if (!result.nextCheckpoint().equals(checkpoints.put(shardId, result.nextCheckpoint()))) {
                result.emitRecords(
                        client.getStreamName(),
                        dataLossDetector.subscription().toSplit(shardId),
                        snapshot.getHashRange(shardId),
                        feed);
            }
            if (result.nextCheckpoint().isFinished()
                    || (result.state() == FetchResult.State.AT_END && completedFetch.round() == round)) {
                laggingShardIds.remove(shardId);
            }
            if (!result.nextCheckpoint().isFinished()) {
                scheduledReaders.add(result.shardReader());
            }
        }
        // Shards tend to expire together, and one remediation should advance all of them.
        if (!expiredShardIds.isEmpty() && unverifiedShardIds.isEmpty()) {
            throw dataLossDetector.createExpiredError(expiredShardIds);
        }
    }

    /// The shared snapshot may be older than a checkpoint, so only a new one can prove that data is lost.
    private StreamSnapshot validateSnapshot(StreamSnapshot sharedSnapshot) {
        if (DataLossDetector.isSameStream(sharedSnapshot, checkpoints)
                && sharedSnapshot.shards().keySet().containsAll(listUnfinishedShards())) {
            return sharedSnapshot;
        }
        StreamSnapshot newSnapshot = client.describeStream();
        dataLossDetector.checkShardsExist(newSnapshot, checkpoints);
        return newSnapshot;
    }

    private List<String> listUnfinishedShards() {
        return checkpoints.entrySet().stream()
                .filter(entry -> !entry.getValue().isFinished())
                .map(Map.Entry::getKey)
                .toList();
    }
}
