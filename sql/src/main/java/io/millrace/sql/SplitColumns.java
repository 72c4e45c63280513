package io.millrace.sql;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Settings;
import io.millrace.core.job.Job;
import io.millrace.core.monitoring.JobReport;
import io.millrace.core.monitoring.JobReport.SplitReport;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The values of the `SHOW` columns that describe a job's source and its splits.
final class SplitColumns {
    private static final String TOPIC = "kafka_topic";
    private static final String TOPIC_PATTERN = "kafka_topic_pattern";
    private static final String BROKERS = "bootstrap.servers";
    private static final String STREAM = "kinesis_stream";
    private static final String REGION = "aws.region";

    /// The maximum number of splits in a cell, for a job that can have thousands.
    private static final int MAX_LISTED_SPLITS = 100;

    /// The settings that `DataSourceProperties` shows.
    static final Set<String> ADDRESS_KEYS = Set.of(TOPIC, TOPIC_PATTERN, BROKERS, STREAM, REGION);

    static final ResultMapper<SplitReport> PARTITIONS = new ResultMapper<SplitReport>()
            .withColumn("Partition", split -> split.displayPosition().split())
            .withColumn("Progress", split -> split.displayPosition().last())
            .withColumn("NextOffset", split -> split.displayPosition().next())
            .withIntegerColumn("Lag", split -> toNullable(split.lag()));

    private SplitColumns() {}

    static @Nullable Long toNullable(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }

    /// Maps the name of each [listed][#selectListedSplits] split to its `value`, unless that is null.
    static Map<String, Object> mapBySplit(
            JobReport report, List<SplitReport> splits, Function<SplitReport, @Nullable Object> value) {
        var values = new LinkedHashMap<String, Object>();
        for (SplitReport split : selectListedSplits(report, splits)) {
            Object splitValue = value.apply(split);
            if (splitValue != null) {
                values.put(split.displayPosition().split(), splitValue);
            }
        }
        return values;
    }

    static Map<String, Object> getSourceProperties(JobReport report) {
        Map<String, Object> settings = report.job() == null
                ? Map.of()
                : ResultMapper.toJsonMembers(report.job().source().settings());
        List<SplitReport> listedSplits = selectListedSplits(report, report.splits());
        String splitNames = listedSplits.stream()
                .map(split -> split.displayPosition().split())
                .collect(joining(","));
        var source = new LinkedHashMap<String, Object>();
        if (settings.containsKey(TOPIC) || settings.containsKey(TOPIC_PATTERN)) {
            source.put("topic", settings.getOrDefault(TOPIC, ""));
            if (settings.containsKey(TOPIC_PATTERN)) {
                source.put("topicPattern", settings.get(TOPIC_PATTERN));
            }
            source.put("currentKafkaPartitions", splitNames);
            source.put("brokerList", settings.getOrDefault(BROKERS, ""));
        } else if (settings.containsKey(STREAM)) {
            source.put("stream", settings.get(STREAM));
            source.put("currentKinesisShards", splitNames);
            source.put("region", settings.getOrDefault(REGION, ""));
        } else {
            source.put("splits", report.splits().size());
        }
        if (listedSplits.size() < report.splits().size()) {
            source.put("omittedPartitions", report.splits().size() - listedSplits.size());
            source.put("allPartitions", "SHOW ROUTINE LOAD PARTITIONS FOR " + Job.quoteName(report.getName()));
        }
        return source;
    }

    /// Returns `splits`, or those with the greatest lag if the job has too many. A job with one table and one topic
    /// lists all, as in Doris.
    private static List<SplitReport> selectListedSplits(JobReport report, List<SplitReport> splits) {
        if (splits.size() <= MAX_LISTED_SPLITS || report.job() == null || !hasManyTablesOrTopics(report.job())) {
            return splits;
        }
        return splits.stream()
                .sorted(Comparator.comparingLong(split -> -split.lag().orElse(0)))
                .limit(MAX_LISTED_SPLITS)
                .toList();
    }

    private static boolean hasManyTablesOrTopics(Job job) {
        Settings source = job.source().settings();
        return job.isMultiTable()
                || String.join(",", source.getValues(TOPIC)).contains(",")
                || !String.join("", source.getValues(TOPIC_PATTERN)).isEmpty();
    }
}
