package io.millrace.source.kafka;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/// One entry of `kafka_partitions`: `3`, `orders-3` or `orders-*`.
///
/// @param topic empty for the job's only topic
/// @param partition a partition's number, or [#ALL_PARTITIONS]
record PartitionSelector(String topic, int partition) {
    static final int ALL_PARTITIONS = -1;

    private static final Pattern SYNTAX =
            Pattern.compile("(?:(?<topic>%s)-)?(?<partition>\\d{1,9}|(?<=-)\\*)".formatted(TopicFilter.NAME_SYNTAX));

    static PartitionSelector parse(String text) {
        Matcher matcher = SYNTAX.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException(
                    "expected a comma-separated list of non-negative integers, or of partitions such as orders-3 or orders-*");
        }
        String partition = matcher.group("partition");
        return new PartitionSelector(
                Objects.requireNonNullElse(matcher.group("topic"), ""),
                partition.equals("*") ? ALL_PARTITIONS : Integer.parseInt(partition));
    }

    static PartitionSelector of(TopicPartition partition) {
        return new PartitionSelector(partition.topic(), partition.partition());
    }

    static PartitionSelector ofTopic(String topic) {
        return new PartitionSelector(topic, ALL_PARTITIONS);
    }

    boolean isWildcard() {
        return partition == ALL_PARTITIONS;
    }

    @Override
    public String toString() {
        return topic + "-" + (isWildcard() ? "*" : partition);
    }
}
