package io.millrace.source.kafka;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;

/// The metadata of some topics, at one time.
record TopicDescriptions(SortedMap<String, TopicDescription> byName) {
    /// Returns all partitions, ordered by topic and number.
    Stream<TopicPartition> streamPartitions() {
        return byName.values().stream()
                .flatMap(topic -> IntStream.range(0, topic.partitions().size())
                        .mapToObj(partition -> new TopicPartition(topic.name(), partition)));
    }

    /// Returns 0 for a topic that does not exist.
    int countPartitions(String topic) {
        TopicDescription description = byName.get(topic);
        return description == null ? 0 : description.partitions().size();
    }

    Uuid getTopicId(TopicPartition partition) {
        return requireNonNull(byName.get(partition.topic())).topicId();
    }

    /// Returns the number of brokers that lead `partitions`; at least 1.
    int countLeaders(Set<TopicPartition> partitions) {
        long leaderCount = byName.values().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .filter(info -> partitions.contains(new TopicPartition(topic.name(), info.partition()))))
                .map(org.apache.kafka.common.TopicPartitionInfo::leader)
                .distinct()
                .count();
        return (int) Math.max(1, leaderCount);
    }

    List<String> listUnreadableTopics() {
        return byName.values().stream()
                .filter(topic -> {
                    // Some Kafka-compatible services do not report the authorized operations.
                    Set<AclOperation> operations = topic.authorizedOperations();
                    return operations != null && !operations.isEmpty() && !operations.contains(AclOperation.READ);
                })
                .map(TopicDescription::name)
                .toList();
    }
}
