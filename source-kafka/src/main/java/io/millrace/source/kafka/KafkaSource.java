package io.millrace.source.kafka;

import io.millrace.api.Context;
import io.millrace.api.OutageException;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.source.kafka.TopicAdminClient.Offsets;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/// Discovers the partitions of a job's topics, opens their readers, and measures the job's lag.
final class KafkaSource implements Source, Gauge {
    private static final Duration LAG_TIMEOUT = Duration.ofSeconds(3);

    private final Context context;
    private final TopicSubscription subscription;
    private final ClientSettings clientSettings;
    private final TopicAdminClient adminClient;
    private final LoginRetryPolicy loginPolicy;
    private final EndOffsetResolver endResolver;

    /// The splits that the job has progress for, or `null` unless a statement is being validated.
    private volatile @Nullable Set<Split> restoredSplits;

    KafkaSource(Context context, LoginRetryPolicy loginPolicy) {
        this.context = context;
        this.loginPolicy = loginPolicy;
        subscription = TopicSubscription.of(context.settings());
        clientSettings = new ClientSettings(context.settings());
        adminClient = new TopicAdminClient(new KafkaExceptionTranslator(clientSettings, subscription, loginPolicy));
        endResolver = new EndOffsetResolver(context, subscription, adminClient);
    }

    @Override
    public boolean isBounded() {
        return endResolver.hasEndOffsets();
    }

    @Override
    public BiFunction<Split, Position, Position> resolveEndPositions(
            Map<Split, Position> positions, Map<Split, Position> previous) {
        return endResolver.resolveEndPositions(positions, previous);
    }

    @Override
    public void restorePositions(Map<Split, Position> committed) {
        restoredSplits = Set.copyOf(committed.keySet());
    }

    @Override
    public Map<Split, Position> start(Set<Split> knownSplits) {
        return resolveStartPositions(knownSplits, 0);
    }

    @Override
    public Map<Split, Position> preview(int messageCount) {
        Map<Split, Position> positions = resolveStartPositions(Set.of(), messageCount);
        positions.replaceAll(resolveEndPositions(positions, Map.of()));
        return positions;
    }

    @Override
    public Map<Split, Position> findTailPositions(int messageCount) {
        return createResolver(probeAndDescribeTopics(), subscription::isSelected)
                .resolvePositions(_ -> new StartOffset.End(), Math.max(1, messageCount));
    }

    @Override
    public boolean covers(Split split) {
        return subscription
                .findPartition(split)
                .filter(subscription::isSelected)
                .isPresent();
    }

    @Override
    public Set<Split> findDeletedSplits(Set<Split> knownSplits) {
        TopicDescriptions topics = describeTopics();
        return knownSplits.stream()
                .filter(split -> subscription
                        .findPartition(split)
                        .filter(partition ->
                                subscription.findStartOffset(partition).isPresent()
                                        && partition.partition() >= topics.countPartitions(partition.topic()))
                        .isPresent())
                .collect(Collectors.toSet());
    }

    @Override
    public Map<Split, Position> discover(Map<Split, Position> committed) {
        if (subscription.hasFixedPartitions() || isBounded()) {
            return Map.of();
        } else if (restoredSplits == null) {
            loginPolicy.recordEarlierLogin();
        }
        TopicDescriptions topics = describeTopics();
        // An external consumer stops reading a deleted topic silently. Describing that topic reports the deletion.
        List<String> missingTopics = committed.keySet().stream()
                .flatMap(split -> subscription.findPartition(split).stream())
                .map(TopicPartition::topic)
                .filter(topic -> topics.countPartitions(topic) == 0)
                .distinct()
                .toList();
        if (!missingTopics.isEmpty()) {
            var _ = adminClient.describeTopics(missingTopics);
        }
        return createResolver(
                        topics,
                        partition -> subscription.isSelected(partition)
                                && !committed.containsKey(TopicSubscription.toSplit(partition)))
                .resolvePositions(_ -> new StartOffset.Beginning(), 0);
    }

    @Override
    public Optional<String> findTopic(Split split) {
        return subscription.findPartition(split).map(TopicPartition::topic);
    }

    @Override
    public boolean canPauseSplits() {
        return true;
    }

    @Override
    public SplitReader open(Map<Split, Position> startPositions, long bufferBytes) {
        // Retention may have deleted the position of a partition that is finished.
        List<PartitionCursor> cursors = createCursors(startPositions).stream()
                .filter(cursor -> !cursor.getPosition().isAtEndOffset())
                .toList();
        if (cursors.isEmpty()) {
            // A consumer cannot poll without partitions.
            return (_, timeout) -> {
                LockSupport.parkNanos(timeout.toNanos());
                return true;
            };
        }
        loginPolicy.recordEarlierLogin();
        var reader = new KafkaReader(clientSettings, bufferBytes, createDataLossDetector(cursors));
        return cursors.getFirst().getPosition().end() == null ? reader : new BoundedReader(reader, cursors);
    }

    ExternalConsumerAdapter createAdapter(Map<Split, Position> startPositions) {
        return new ExternalConsumerAdapter(this, createDataLossDetector(createCursors(startPositions)));
    }

    @Override
    public Mark mark(Split split, Position next) {
        long offset = KafkaPosition.decode(next).offset();
        return new Mark(
                subscription.formatPartition(subscription.getPartition(split)),
                String.valueOf(offset - 1),
                String.valueOf(offset));
    }

    @Override
    public Unit unit() {
        return Unit.MESSAGES;
    }

    @Override
    public Optional<Duration> age(Map<Split, Position> positions) {
        return new MessageAgeEstimator(adminClient, toOffsets(positions), Instant.now()).estimateAge();
    }

    @Override
    public Map<Split, Long> lag(Map<Split, Position> positions) {
        Offsets stableOffsets =
                adminClient.fetchLastStableOffsets(toOffsets(positions).keySet(), LAG_TIMEOUT);
        var lags = new LinkedHashMap<Split, Long>();
        positions.forEach((split, position) -> lags.put(
                split,
                KafkaPosition.decode(position).computeLag(stableOffsets.getOffset(subscription.getPartition(split)))));
        return lags;
    }

    @Override
    public void close() {
        adminClient.close();
    }

    private Map<TopicPartition, Long> toOffsets(Map<Split, Position> positions) {
        var offsets = new LinkedHashMap<TopicPartition, Long>();
        positions.forEach((split, next) -> offsets.put(
                subscription.getPartition(split), KafkaPosition.decode(next).offset()));
        return offsets;
    }

    private Map<Split, Position> resolveStartPositions(Set<Split> knownSplits, int tailMessageCount) {
        TopicDescriptions topics = probeAndDescribeTopics();
        new TopicValidator(subscription, clientSettings, adminClient, context.warningListener())
                .validateTopics(topics, Objects.requireNonNullElse(restoredSplits, Set.of()));
        return createResolver(
                        topics,
                        partition -> subscription.findStartOffset(partition).isPresent()
                                && !knownSplits.contains(TopicSubscription.toSplit(partition)))
                .resolvePositions(
                        partition -> subscription.findStartOffset(partition).orElseThrow(), tailMessageCount);
    }

    private StartPositionResolver createResolver(TopicDescriptions topics, Predicate<TopicPartition> filter) {
        return new StartPositionResolver(
                context,
                adminClient,
                topics,
                topics.streamPartitions().filter(filter).toList());
    }

    private List<PartitionCursor> createCursors(Map<Split, Position> startPositions) {
        return startPositions.entrySet().stream()
                .map(start -> new PartitionCursor(
                        start.getKey(),
                        subscription.getPartition(start.getKey()),
                        KafkaPosition.decode(start.getValue())))
                .toList();
    }

    private DataLossDetector createDataLossDetector(List<PartitionCursor> cursors) {
        return new DataLossDetector(context.job(), subscription, adminClient, cursors);
    }

    private TopicDescriptions describeTopics() {
        TopicFilter filter = subscription.topics();
        return filter.hasPattern()
                ? adminClient.describeExistingTopics(adminClient.listTopics().stream()
                        .filter(filter::matchesTopic)
                        .toList())
                : adminClient.describeTopics(filter.names());
    }

    /// Describes the topics, and diagnoses the cause if a request times out.
    private TopicDescriptions probeAndDescribeTopics() {
        var probe = new BrokerProbe(clientSettings);
        probe.checkBeforeConnecting();
        try {
            return describeTopics();
        } catch (OutageException e) {
            throw KafkaExceptionTranslator.isTimeout(e) ? probe.diagnoseTimeout(e) : e;
        }
    }
}
