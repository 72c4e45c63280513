package io.millrace.source.kafka;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.source.Split;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/// Checks that the topics and partitions that a statement names exist and are readable.
record TopicValidator(
        TopicSubscription subscription,
        ClientSettings clientSettings,
        TopicAdminClient adminClient,
        Consumer<String> warningListener) {
    /// @param knownSplits the splits that the job has progress for
    void validateTopics(TopicDescriptions topics, Set<Split> knownSplits) {
        List<String> unreadableTopics = topics.listUnreadableTopics();
        if (!unreadableTopics.isEmpty()) {
            throw adminClient.getExceptionTranslator().createAuthorizationError(unreadableTopics);
        }
        subscription.listedOffsets().keySet().forEach(selector -> validateSelector(selector, topics, knownSplits));
        if (topics.byName().isEmpty()) {
            warningListener.accept(
                    "No topic matches kafka_topic_pattern yet. The pattern must match a whole name, and later topics are read from their beginning.");
        }
    }

    private void validateSelector(PartitionSelector selector, TopicDescriptions topics, Set<Split> knownSplits) {
        int partitionCount = topics.countPartitions(selector.topic());
        if (partitionCount == 0) {
            // An ALTER names a deleted topic to remove its progress.
            if (knownSplits.stream()
                    .flatMap(split -> subscription.findPartition(split).stream())
                    .noneMatch(partition -> partition.topic().equals(selector.topic()))) {
                throw new InvalidJobException("%s has no topic %s. Change kafka_partitions."
                        .formatted(clientSettings, Wording.quote(selector.topic())));
            }
        } else if (selector.partition() >= partitionCount) {
            throw new InvalidJobException(
                    "Topic %s has no partition %s; its last partition is %s. Change kafka_partitions."
                            .formatted(Wording.quote(selector.topic()), selector.partition(), partitionCount - 1));
        }
    }
}
