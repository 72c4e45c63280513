package io.millrace.source.kafka;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Copies a reader's committed offsets to a consumer group, for tools that monitor lag. They are never read back, so a
/// failure is only logged.
///
/// At most one request is in flight, so that an older offset cannot overwrite a newer one.
final class GroupOffsetCommitter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupOffsetCommitter.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);
    /// A broker expires offsets that are not committed for days, so unchanged ones are sent again at this interval.
    private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(10);

    private final TopicAdminClient adminClient;
    private final String groupId;
    private final Map<TopicPartition, KafkaPosition> latestPositions = new HashMap<>();
    private final Set<TopicPartition> unsentPartitions = new HashSet<>();
    private long lastRefreshNanos = System.nanoTime();
    private boolean isRequestInFlight;
    private boolean isFailing;

    GroupOffsetCommitter(TopicAdminClient adminClient, String groupId) {
        this.adminClient = adminClient;
        this.groupId = groupId;
    }

    /// Sends those of `positions` that have changed.
    synchronized void commitAsync(Map<TopicPartition, KafkaPosition> positions) {
        positions.forEach((partition, position) -> {
            if (!position.equals(latestPositions.put(partition, position))) {
                unsentPartitions.add(partition);
            }
        });
        if (!isRequestInFlight && !unsentPartitions.isEmpty()) {
            sendRequest();
        }
    }

    /// Waits up to [#CLOSE_TIMEOUT] for the last commit, and retries it once if it has failed.
    @Override
    public synchronized void close() {
        if (isFailing && !isRequestInFlight) {
            sendRequest();
        }
        long deadlineNanos = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
        try {
            while (isRequestInFlight && deadlineNanos - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void sendRequest() {
        if (isFailing || System.nanoTime() - lastRefreshNanos > REFRESH_INTERVAL.toNanos()) {
            unsentPartitions.addAll(latestPositions.keySet());
            lastRefreshNanos = System.nanoTime();
        }
        var sentOffsets = new HashMap<TopicPartition, OffsetAndMetadata>();
        unsentPartitions.forEach(partition -> sentOffsets.put(
                partition,
                Objects.requireNonNull(latestPositions.get(partition)).toOffsetAndMetadata()));
        unsentPartitions.clear();
        isRequestInFlight = true;
        try {
            var _ = adminClient
                    .commitGroupOffsets(groupId, sentOffsets)
                    .whenComplete((_, failure) -> handleResponse(failure));
        } catch (MillraceException e) {
            handleResponse(e);
        }
    }

    private synchronized void handleResponse(@Nullable Throwable failure) {
        if (failure != null && !isFailing) {
            LOG.warn(
                    "Cannot commit offsets to consumer group {} ({}). Loading continues, but monitoring tools see stale offsets.",
                    Wording.quote(groupId),
                    KafkaExceptionTranslator.formatReason(failure));
        }
        isFailing = failure != null;
        isRequestInFlight = false;
        if (!unsentPartitions.isEmpty()) {
            sendRequest();
        }
        notifyAll();
    }
}
