package io.millrace.source.kafka;

import io.millrace.api.OutageException;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/// Reads the assigned partitions with one consumer.
///
/// A consumer knows a partition's end offset only as of its last fetch, and cannot distinguish an unreachable broker
/// from an idle one. So when it has no backlog, the reader requests the end offsets. That determines whether it has
/// caught up, and fails if no broker responds. While the topics are idle, it repeats the request periodically.
///
/// A resumed partition cannot be fetched until its broker has answered the pending fetch, which takes seconds if the
/// other partitions are idle. So while the caller pauses partitions, the reader uses a consumer with a short wait.
final class KafkaReader implements SplitReader {
    /// How long a poll continues reading towards the end offsets that it has just requested.
    private static final Duration CATCH_UP_TIMEOUT = Duration.ofMillis(100);
    /// A fetch transfers far more bytes than a metadata request, so its timeout is this multiple of the API timeout.
    private static final int FETCH_TIMEOUT_MULTIPLIER = 3;

    /// An empty poll with at least this timeout indicates idle topics or an unreachable broker.
    private static final Duration MIN_IDLE_POLL_TIMEOUT = Duration.ofMillis(500);
    /// How long the topics are assumed to be idle before the end offsets are requested again.
    private static final Duration IDLE_CHECK_INTERVAL = Duration.ofSeconds(5);
    /// How long after the last pause the consumer with the short wait is kept.
    private static final Duration PAUSING_IDLE_TIMEOUT = Duration.ofSeconds(30);

    private final ClientSettings clientSettings;
    private final long bufferBytes;
    private final DataLossDetector dataLossDetector;
    private final CursorSet cursors;
    private final EndOffsetTracker endOffsets;
    private final @Nullable GroupOffsetCommitter groupCommitter;
    private @Nullable PartitionFetcher fetcher;
    private Duration idleTime = Duration.ZERO;
    private long lastPausedNanos;
    private boolean hasPauseChanges;
    private boolean hasBacklog;
    private boolean isCaughtUp;

    KafkaReader(ClientSettings clientSettings, long bufferBytes, DataLossDetector dataLossDetector) {
        this.clientSettings = clientSettings;
        this.bufferBytes = bufferBytes;
        this.dataLossDetector = dataLossDetector;
        cursors = new CursorSet(dataLossDetector.cursors());
        endOffsets = new EndOffsetTracker(dataLossDetector);
        groupCommitter = clientSettings
                .getGroupId()
                .map(name -> new GroupOffsetCommitter(dataLossDetector.adminClient(), name))
                .orElse(null);
    }

    @Override
    public boolean poll(Feed feed, Duration timeout) {
        endOffsets.beginPoll();
        Set<TopicPartition> fetchedPartitions = fetchAndEmit(feed, timeout);
        boolean isIdle = fetchedPartitions.isEmpty()
                && timeout.compareTo(MIN_IDLE_POLL_TIMEOUT) >= 0
                && idleTime.compareTo(IDLE_CHECK_INTERVAL) < 0;
        hasBacklog = fetchedPartitions.stream().anyMatch(Objects.requireNonNull(fetcher)::hasBacklog);
        if (!(isCaughtUp && isIdle)) {
            isCaughtUp = !hasBacklog && endOffsets.tryRefresh() && readToEndOffsets(feed);
        }
        return isCaughtUp;
    }

    /// An idle poll assumes that the partitions are at their ends, so its result is not sufficient.
    @Override
    public boolean isAtEnd(Split split, boolean areAllAtEnd) {
        return endOffsets.isAtEnd(cursors.getCursor(split), hasBacklog);
    }

    @Override
    public void setPausedSplits(Set<Split> splits) {
        cursors.setPausedSplits(splits);
        hasPauseChanges = true;
        isCaughtUp = false;
    }

    @Override
    public void committed(Map<Split, Position> positions) {
        if (groupCommitter != null) {
            var offsets = new HashMap<TopicPartition, KafkaPosition>();
            positions.forEach(
                    (split, next) -> offsets.put(cursors.getCursor(split).getPartition(), KafkaPosition.decode(next)));
            groupCommitter.commitAsync(offsets);
        }
    }

    @Override
    public void close() {
        if (groupCommitter != null) {
            groupCommitter.close();
        }
        closeFetcher();
    }

    /// Under steady traffic the end offsets have always advanced since the last fetch, so the reader must read up to
    /// them, or it would never count as caught up.
    private boolean readToEndOffsets(Feed feed) {
        long deadlineNanos = System.nanoTime() + CATCH_UP_TIMEOUT.toNanos();
        while (cursors.streamActiveCursors().anyMatch(endOffsets::hasBacklog)) {
            long remainingNanos = deadlineNanos - System.nanoTime();
            if (remainingNanos <= 0) {
                checkNotStalled();
                return false;
            }
            var _ = fetchAndEmit(feed, Duration.ofNanos(remainingNanos));
        }
        idleTime = Duration.ZERO;
        return true;
    }

    private Set<TopicPartition> fetchAndEmit(Feed feed, Duration timeout) {
        PartitionFetcher currentFetcher = prepareFetcher();
        long startNanos = System.nanoTime();
        Set<TopicPartition> fetchedPartitions = currentFetcher.fetchAndEmit(feed, timeout);
        idleTime = fetchedPartitions.isEmpty() ? idleTime.plusNanos(System.nanoTime() - startNanos) : Duration.ZERO;
        return fetchedPartitions;
    }

    /// Applies the paused splits here, because the feed may set them while the consumer's records are being emitted.
    private PartitionFetcher prepareFetcher() {
        boolean isPausing = cursors.hasPausedSplits();
        if (isPausing) {
            lastPausedNanos = System.nanoTime();
        } else if (fetcher != null && fetcher.isTunedForPausing()) {
            isPausing = System.nanoTime() - lastPausedNanos < PAUSING_IDLE_TIMEOUT.toNanos();
        }
        if (fetcher == null || fetcher.isTunedForPausing() != isPausing) {
            closeFetcher();
            fetcher = new PartitionFetcher(clientSettings, bufferBytes, dataLossDetector, cursors, isPausing);
        }
        if (hasPauseChanges) {
            fetcher.applyPausedSplits();
            hasPauseChanges = false;
        }
        return fetcher;
    }

    private void closeFetcher() {
        if (fetcher != null) {
            fetcher.close();
            fetcher = null;
        }
    }

    private void checkNotStalled() {
        if (idleTime.compareTo(clientSettings.getApiTimeout().multipliedBy(FETCH_TIMEOUT_MULTIPLIER)) > 0) {
            throw new OutageException("%s has unread messages, but has sent none for %s s."
                    .formatted(clientSettings, idleTime.toSeconds()));
        }
    }
}
