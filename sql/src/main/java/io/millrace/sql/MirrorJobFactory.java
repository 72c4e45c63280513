package io.millrace.sql;

import io.millrace.api.Settings;
import io.millrace.core.inference.InferredJob;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Extends a job that `infer` has found change events for, from the sampled table to all tables of the source.
final class MirrorJobFactory {
    private static final String TOPIC = "kafka_topic";
    /// Debezium names a topic `prefix.schema.table`.
    private static final Pattern DEBEZIUM_TOPIC = Pattern.compile("(?<prefix>.+)\\.[^.]+\\.(?<table>[^.]+)");

    private MirrorJobFactory() {}

    /// Returns the job without `ON`. If it reads the topic of one table, the result reads all topics of its connector.
    static Job createMultiTableJob(InferredJob inferred, String inputName) {
        Job job = inferred.job();
        Settings source = job.source().settings();
        Matcher topic = DEBEZIUM_TOPIC.matcher(String.join(",", source.getValues(TOPIC)));
        boolean isTableTopic = topic.matches()
                && !topic.group().contains(",")
                && inferred.sourceTables().equals(Set.of(topic.group("table")))
                && source.getValues("kafka_partitions").isEmpty();
        String sourceName = inputName;
        if (isTableTopic) {
            sourceName = topic.group("prefix");
            source = source.filterKeys(key -> !key.equals(TOPIC))
                    .with("kafka_topic_pattern", sourceName.replace(".", "[.]") + "[.].*");
        }
        return Job.multiTableBuilder(
                        InferredScript.formatJobName("mirror_", InferredScript.deriveTableName(sourceName)))
                .properties(job.properties())
                .source(new PluginConfig(job.source().type(), source))
                .format(job.format())
                .build();
    }
}
