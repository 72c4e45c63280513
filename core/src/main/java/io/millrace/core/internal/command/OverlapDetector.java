package io.millrace.core.internal.command;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.ResolvedJob;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/// Finds the other routine loads that load a job's partitions into its table.
record OverlapDetector(JobPluginFactory pluginFactory, JobCatalog catalog) {
    private static final int MAX_WARNING_COUNT = 3;

    /// Returns a warning for each of the first such jobs.
    ///
    /// @param record the job that is about to be stored in `datasource`
    /// @param splits the splits for which it has progress, of which `source` may select only some
    List<String> listWarnings(Datasource datasource, JobRecord record, Source source, Set<Split> splits) {
        Set<Split> partitions = splits.stream()
                .filter(split -> !InternalSplits.isInternal(split)
                        && source.covers(split)
                        && source.findTopic(split).isPresent())
                .collect(toSet());
        if (record.kind() != JobKind.ROUTINE_LOAD || partitions.isEmpty()) {
            return List.of();
        }
        BoundJob definition = BoundJob.of(record);
        return catalog.listJobs(datasource).stream()
                .filter(other -> other.isLive() && !other.getName().equals(record.name()))
                .flatMap(other -> BoundJob.find(other.record()).stream())
                .filter(other -> other.job()
                                .source()
                                .type()
                                .equals(definition.job().source().type())
                        && sharesTable(definition, other))
                .flatMap(other -> findSelectedSplits(pluginFactory, other.job(), partitions).orElse(Set.of()).stream()
                        .flatMap(split -> source.findTopic(split).stream())
                        .sorted()
                        .limit(1)
                        .map(topic -> formatWarning(definition, other, topic)))
                .limit(MAX_WARNING_COUNT)
                .toList();
    }

    /// Returns those of `splits` that `job` reads, unless its source cannot be created. It contacts no server.
    static Optional<Set<Split>> findSelectedSplits(JobPluginFactory pluginFactory, Job job, Set<Split> splits) {
        try (ResolvedJob resolvedJob = pluginFactory.resolveJob(job, _ -> {})) {
            return Optional.of(splits.stream()
                    .filter(split -> !InternalSplits.isInternal(split)
                            && resolvedJob.source().covers(split))
                    .collect(toSet()));
        } catch (MillraceException _) {
            return Optional.empty();
        }
    }

    private static boolean sharesTable(BoundJob first, BoundJob second) {
        TableName firstTable = first.binding().table();
        TableName secondTable = second.binding().table();
        return getDatasourceName(first).equalsIgnoreCase(getDatasourceName(second))
                && ((first.job().isMultiTable() || second.job().isMultiTable())
                        ? Objects.equals(firstTable.schema(), secondTable.schema())
                        : firstTable.equals(secondTable));
    }

    private static String getDatasourceName(BoundJob definition) {
        return definition.job().properties().find(JobOptions.DATASOURCE).orElse("");
    }

    private static String formatWarning(BoundJob definition, BoundJob other, String topic) {
        return "The job %s also loads the topic %s into %s. Unless their offsets or filters are disjoint, each row is loaded twice."
                .formatted(
                        other.job().name(),
                        Wording.quote(topic),
                        definition.job().isMultiTable() || other.job().isMultiTable()
                                ? "the same schema"
                                : other.binding().table());
    }
}
