package io.millrace.source.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toMap;

import io.millrace.api.OutageException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/// Requests the metadata and offsets of topics, in batches. A source and all its readers share this admin client,
/// because a consumer does not expose the topic id, and its requests queue behind its fetches.
final class TopicAdminClient implements AutoCloseable {

    private static final Duration METADATA_PROPAGATION_DELAY = Duration.ofMillis(200);

    private final ClientSettings clientSettings;
    private final KafkaExceptionTranslator exceptionTranslator;
    private final AtomicBoolean hasLoggedIn = new AtomicBoolean();
    private @Nullable Admin admin;

    /// One offset for each requested partition.
    record Offsets(Map<TopicPartition, ListOffsetsResultInfo> results) {
        long getOffset(TopicPartition partition) {
            return requireNonNull(results.get(partition)).offset();
        }

        Optional<Integer> getLeaderEpoch(TopicPartition partition) {
            return requireNonNull(results.get(partition)).leaderEpoch();
        }
    }

    TopicAdminClient(KafkaExceptionTranslator exceptionTranslator) {
        this.exceptionTranslator = exceptionTranslator;
        clientSettings = exceptionTranslator.clientSettings();
    }

    KafkaExceptionTranslator getExceptionTranslator() {
        return exceptionTranslator;
    }

    /// Lists the topics that the user may describe, except Kafka's internal ones.
    Set<String> listTopics() {
        return awaitResult(getAdmin().listTopics().names(), List.of(), clientSettings.getApiTimeout());
    }

    TopicDescriptions describeTopics(Collection<String> topics) {
        return new TopicDescriptions(new TreeMap<>(
                awaitResult(requestDescriptions(topics).allTopicNames(), topics, clientSettings.getApiTimeout())));
    }

    /// Like [#describeTopics], but omits the topics that do not exist.
    TopicDescriptions describeExistingTopics(Collection<String> topics) {
        var descriptions = new TreeMap<String, TopicDescription>();
        requestDescriptions(topics).topicNameValues().forEach((topic, future) -> {
            try {
                descriptions.put(topic, awaitResult(future, List.of(), clientSettings.getApiTimeout()));
            } catch (OutageException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException)
                        || listTopics().contains(topic)) {
                    throw e;
                }
            }
        });
        return new TopicDescriptions(descriptions);
    }

    /// The earliest retained offsets.
    Offsets fetchLowWatermarks(Collection<TopicPartition> partitions) {
        return listOffsets(
                partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED, clientSettings.getApiTimeout());
    }

    /// The offsets that the next messages will get.
    Offsets fetchHighWatermarks(Collection<TopicPartition> partitions) {
        return listOffsets(
                partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED, clientSettings.getApiTimeout());
    }

    /// The offsets up to which a reader can read: the high watermark, or the start of the first open transaction.
    Offsets fetchLastStableOffsets(Collection<TopicPartition> partitions) {
        return fetchLastStableOffsets(partitions, clientSettings.getApiTimeout());
    }

    Offsets fetchLastStableOffsets(Collection<TopicPartition> partitions, Duration timeout) {
        return listOffsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED, timeout);
    }

    /// The first offsets whose timestamp is at or after `time`, or -1 where there is none.
    Offsets fetchOffsetsForTime(Collection<TopicPartition> partitions, Instant time) {
        // In the protocol, negative timestamps select other lookups, such as earliest and latest.
        OffsetSpec spec = OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli()));
        return listOffsets(partitions, spec, IsolationLevel.READ_COMMITTED, clientSettings.getApiTimeout());
    }

    /// Commits `offsets` to a consumer group asynchronously.
    CompletionStage<Void> commitGroupOffsets(String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
        return getAdmin().alterConsumerGroupOffsets(group, offsets).all().toCompletionStage();
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    private Offsets listOffsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation, Duration timeout) {
        if (partitions.isEmpty()) {
            return new Offsets(Map.of());
        }
        Map<TopicPartition, OffsetSpec> request = partitions.stream().collect(toMap(partition -> partition, _ -> spec));
        return new Offsets(awaitResult(
                getAdmin()
                        .listOffsets(request, new ListOffsetsOptions(isolation))
                        .all(),
                partitions.stream().map(TopicPartition::topic).toList(),
                timeout));
    }

    private org.apache.kafka.clients.admin.DescribeTopicsResult requestDescriptions(Collection<String> topics) {
        return getAdmin().describeTopics(topics, new DescribeTopicsOptions().includeAuthorizedOperations(true));
    }

    /// Creates the client lazily, because constructing a source must perform no I/O.
    private synchronized Admin getAdmin() {
        if (admin == null) {
            admin = exceptionTranslator.createClient(() -> Admin.create(clientSettings.createAdminConfig()));
        }
        return admin;
    }

    /// @param requiredTopics the topics whose absence is a permanent failure
    private <T> T awaitResult(KafkaFuture<T> future, Collection<String> requiredTopics, Duration timeout) {
        try {
            T result = future.get(timeout.toNanos(), NANOSECONDS);
            // Later responses arrive on open connections, and do not prove that a new login would succeed.
            if (!hasLoggedIn.getAndSet(true)) {
                exceptionTranslator.loginPolicy().recordLogin();
            }
            return result;
        } catch (TimeoutException e) {
            throw exceptionTranslator.createTimeoutError(timeout, e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException && !requiredTopics.isEmpty()) {
                // One broker's metadata may lag behind another's, and a pattern finds a topic as soon as one has it.
                LockSupport.parkNanos(METADATA_PROPAGATION_DELAY.toNanos());
                var missingTopics = new TreeSet<>(requiredTopics);
                Set<String> existingTopics = awaitResult(getAdmin().listTopics().names(), List.of(), timeout);
                missingTopics.removeAll(existingTopics);
                if (!missingTopics.isEmpty()) {
                    throw exceptionTranslator.createTopicNotFoundError(missingTopics, existingTopics);
                }
            }
            throw exceptionTranslator.translateException(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw exceptionTranslator.translateException(e);
        }
    }
}
