package io.millrace.source.kafka;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.source.Split;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/// The topics and partitions that a job reads, and their start offsets.
///
/// @param listedOffsets the start offset of each entry of `kafka_partitions`; empty if the job reads all current and
///     future partitions
/// @param defaultOffset the start offset of all partitions, if none is listed
/// @param isDiscoveryEnabled whether the partitions that are not listed are read too
record TopicSubscription(
        TopicFilter topics,
        Map<PartitionSelector, StartOffset> listedOffsets,
        StartOffset defaultOffset,
        boolean isDiscoveryEnabled) {
    private static final Pattern SPLIT_ID = Pattern.compile("(.+)-(0|[1-9]\\d{0,8})");

    static final Option<List<PartitionSelector>> PARTITIONS = Option.text("kafka_partitions")
            .map(text -> text.isEmpty() ? List.<PartitionSelector>of() : parseList(text, PartitionSelector::parse))
            .alterEffect(Option.AlterEffect.SPLIT_FILTER)
            .help("The partitions to read, such as '0,1,2', or 'orders-0,items-*' with several topics."
                    + " By default, all partitions are read, including those added later.");
    static final Option<List<StartOffset>> OFFSETS = Option.text("kafka_offsets")
            .map(text -> parseList(text, StartOffset::parse))
            .orElse("OFFSET_END")
            .alterEffect(Option.AlterEffect.START_POSITION)
            .help("Where to start: a number, a time, OFFSET_BEGINNING or OFFSET_END for each listed partition,"
                    + " or one for all.");

    private static final Option<Boolean> DISCOVERY = Option.flag("kafka_partition_discovery")
            .help("Also reads the partitions that kafka_partitions omits, from their beginning.");

    static final List<Option<?>> OPTIONS = List.of(
            TopicFilter.TOPIC, TopicFilter.PATTERN, PARTITIONS, OFFSETS, EndOffsetResolver.END_OFFSETS, DISCOVERY);

    static TopicSubscription of(Settings settings) {
        TopicFilter topics = TopicFilter.of(settings);
        List<PartitionSelector> selectors = settings.find(PARTITIONS).orElse(List.of());
        List<StartOffset> offsets = settings.get(OFFSETS);
        checkEntries(OFFSETS.name(), offsets, selectors.size(), topics);
        var listedOffsets = new LinkedHashMap<PartitionSelector, StartOffset>();
        for (int i = 0; i < selectors.size(); i++) {
            PartitionSelector selector = qualifySelector(selectors.get(i), topics);
            if (listedOffsets.put(selector, offsets.get(offsets.size() == 1 ? 0 : i)) != null) {
                throw new InvalidJobException(
                        "Invalid value for kafka_partitions: expected each partition once, but %s is repeated."
                                .formatted(selector));
            }
        }
        return new TopicSubscription(
                topics,
                listedOffsets,
                offsets.getFirst(),
                settings.find(DISCOVERY).orElse(false));
    }

    /// Checks that the `entries` of the option `optionName` can be paired with the partitions.
    void checkEntries(String optionName, List<StartOffset> entries) {
        checkEntries(optionName, entries, listedOffsets.size(), topics);
    }

    private static void checkEntries(
            String optionName, List<StartOffset> entries, int selectorCount, TopicFilter topics) {
        if (entries.size() > 1 && entries.size() != selectorCount) {
            throw new InvalidJobException(
                    "%s has %s values, but kafka_partitions %s. List a partition for each offset, or specify one offset for all."
                            .formatted(
                                    optionName,
                                    entries.size(),
                                    selectorCount == 0 ? "is not specified" : "has " + selectorCount));
        }
        if (selectorCount == 0
                && entries.getFirst() instanceof StartOffset.Absolute(long offset)
                && topics.findSingleTopic().isEmpty()) {
            throw new InvalidJobException(
                    "%s has the number %d, which is ambiguous with several topics. List its partitions in kafka_partitions, as in 'orders-0'."
                            .formatted(optionName, offset));
        }
    }

    /// Returns the one of `entries` that is paired with `partition`, which is selected.
    StartOffset selectEntry(List<StartOffset> entries, TopicPartition partition) {
        if (entries.size() == 1) {
            return entries.getFirst();
        }
        List<PartitionSelector> selectors = List.copyOf(listedOffsets.keySet());
        int index = selectors.indexOf(PartitionSelector.of(partition));
        return entries.get(index < 0 ? selectors.indexOf(PartitionSelector.ofTopic(partition.topic())) : index);
    }

    /// Whether all partitions start at `OFFSET_END`.
    boolean startsAtEnd() {
        return Stream.concat(Stream.of(defaultOffset), listedOffsets.values().stream())
                .allMatch(StartOffset.End.class::isInstance);
    }

    static Split toSplit(TopicPartition partition) {
        return new Split(partition.toString());
    }

    /// Whether the job can never have further partitions.
    boolean hasFixedPartitions() {
        return isRestricted() && listedOffsets.keySet().stream().noneMatch(PartitionSelector::isWildcard);
    }

    /// Returns the entry of `kafka_offsets` that applies to `partition`. Any other partition is added by discovery.
    Optional<StartOffset> findStartOffset(TopicPartition partition) {
        return listedOffsets.isEmpty()
                ? Optional.of(defaultOffset)
                : Optional.ofNullable(listedOffsets.get(PartitionSelector.of(partition)))
                        .or(() -> Optional.ofNullable(listedOffsets.get(PartitionSelector.ofTopic(partition.topic()))));
    }

    /// Whether the job reads `partition`, which belongs to one of its topics.
    boolean isSelected(TopicPartition partition) {
        return !isRestricted() || findStartOffset(partition).isPresent();
    }

    /// Returns the partition of `split`, if it belongs to one of the topics.
    Optional<TopicPartition> findPartition(Split split) {
        Matcher matcher = SPLIT_ID.matcher(split.id());
        return matcher.matches() && topics.matchesTopic(matcher.group(1))
                ? Optional.of(new TopicPartition(matcher.group(1), Integer.parseInt(matcher.group(2))))
                : Optional.empty();
    }

    TopicPartition getPartition(Split split) {
        return findPartition(split)
                .orElseThrow(() -> new MillraceException("The job has progress for %s, which is not a partition of %s."
                        .formatted(Wording.quote(split.id()), topics)));
    }

    /// Returns the shortest entry of `kafka_partitions` that selects `partition`.
    String formatPartition(TopicPartition partition) {
        return topics.findSingleTopic().isPresent() ? String.valueOf(partition.partition()) : partition.toString();
    }

    /// Returns the options of an `ALTER` that moves exactly the job's partitions of `topicNames` to their beginnings.
    String formatRewindOptions(Collection<String> topicNames) {
        String offsetOption = "'kafka_offsets' = 'OFFSET_BEGINNING'";
        if (topics.findSingleTopic().isPresent()) {
            return offsetOption;
        }
        Stream<PartitionSelector> selectors = isRestricted()
                ? listedOffsets.keySet().stream().filter(selector -> topicNames.contains(selector.topic()))
                : topicNames.stream().sorted().map(PartitionSelector::ofTopic);
        return "'kafka_partitions' = '%s', %s"
                .formatted(selectors.map(PartitionSelector::toString).collect(Collectors.joining(",")), offsetOption);
    }

    private boolean isRestricted() {
        return !listedOffsets.isEmpty() && !isDiscoveryEnabled;
    }

    private static PartitionSelector qualifySelector(PartitionSelector selector, TopicFilter topics) {
        if (selector.topic().isEmpty()) {
            String topic = topics.findSingleTopic()
                    .orElseThrow(() -> new InvalidJobException(
                            "kafka_partitions has the number %d, which is ambiguous with several topics. Add its topic, as in 'orders-%<d'."
                                    .formatted(selector.partition())));
            return new PartitionSelector(topic, selector.partition());
        } else if (!topics.matchesTopic(selector.topic())) {
            throw new InvalidJobException("kafka_partitions has %s, but the job reads only %s."
                    .formatted(Wording.quote(selector.toString()), topics));
        }
        return selector;
    }

    static <T> List<T> parseList(String text, Function<String, T> parser) {
        return Arrays.stream(text.split(",", -1)).map(String::strip).map(parser).toList();
    }
}
