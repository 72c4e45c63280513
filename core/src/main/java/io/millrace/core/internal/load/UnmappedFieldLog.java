package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.JobEvent;
import io.millrace.toolkit.FieldMatch;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Logs the first occurrence of each field that a job does not load, with the statements that would load it. The job's
/// workers share it.
public final class UnmappedFieldLog {
    /// Field names can be data, such as ids, so this limits the distinct names that are logged and counted for a split.
    private static final int MAX_FIELD_COUNT = 100;

    private static final int MAX_NAME_LENGTH = 200;

    /// The name under which the fields beyond the limits are counted.
    private static final String OTHER_FIELDS = "(other fields)";

    private final Job job;
    private final JobKind kind;
    private final Sink sink;
    private final Consumer<? super JobEvent.Warning> warningListener;
    private final Set<String> loggedNames = ConcurrentHashMap.newKeySet();

    /// Creates a log that omits the fields that `progress` has already counted.
    public UnmappedFieldLog(
            BoundJob boundJob,
            JobKind kind,
            Sink sink,
            List<SplitProgress> progress,
            Consumer<? super JobEvent.Warning> warningListener) {
        this.kind = kind;
        this.sink = sink;
        this.warningListener = warningListener;
        job = boundJob.job();
        loggedNames.addAll(SplitProgress.sumUnmappedFields(progress).keySet());
    }

    /// Returns the name under which `field` is counted, given the distinct `countedNames` so far.
    static String getCounterName(String field, Set<String> countedNames) {
        boolean isWithinLimits = countedNames.size() < MAX_FIELD_COUNT && field.length() <= MAX_NAME_LENGTH;
        return isWithinLimits || countedNames.contains(field) ? field : OTHER_FIELDS;
    }

    /// Returns the name of `field` in counters and logs, which includes the table if the job has several.
    String qualifyField(String field, BoundTable table) {
        return job.isMultiTable() ? table.getName() + "." + field : field;
    }

    void reportField(String field, @Nullable Type type, BoundTable boundTable) {
        String name = qualifyField(field, boundTable);
        if (loggedNames.contains(name) || !loggedNames.add(getCounterName(name, loggedNames))) {
            return;
        }
        Table table = boundTable.plan().table();
        TableBinding binding = boundTable.binding();
        List<String> matches = FieldMatch.find(field, table.getColumnNames()).columns();
        String prefix =
                "The field %s is not loaded, and is counted under UnmappedFields".formatted(Wording.quote(name));
        if (!Collections.disjoint(matches, binding.loaded())) {
            warningListener.accept(new JobEvent.Warning(
                    job.name(),
                    "%s: another field matches the column %s more closely."
                            .formatted(prefix, Wording.quote(matches.getFirst()))));
            return;
        }
        String column = matches.isEmpty() ? FieldMatch.toColumnName(field) : matches.getFirst();
        List<ColumnDefinition> missingColumns = matches.isEmpty()
                ? List.of(ColumnDefinition.of(column, requireNonNullElse(type, Type.Text.UNLIMITED)))
                : List.of();
        var advice = new AddColumnRemediationFactory(job, sink, table.name());
        // Each run of `load` defines its job again, so that job needs no ALTER.
        Remediation remediation = kind == JobKind.FILE_LOAD
                ? advice.createRemediation("To load it in later runs", missingColumns, List.of())
                : job.isMultiTable()
                                && !(job.columns().isEmpty()
                                        && job.computedColumns().isEmpty())
                        // All tables share COLUMNS, so it cannot list a column of only one of them.
                        ? Remediation.setOption("To load it", JobOptions.SCHEMA_EVOLUTION.name(), "'add_columns'")
                        : advice.createRemediation("To load it", missingColumns, generateAlterJob(column));
        String reason =
                prefix + (matches.isEmpty() ? ": the table has no column %s.".formatted(Wording.quote(column)) : ".");
        for (String loadedColumn : FieldMatch.findShadowedColumns(column, binding.loaded())) {
            reason += " If %s is loaded from a camel-case field, loading %s would take over that field."
                    .formatted(Wording.quote(loadedColumn), Wording.quote(column));
        }
        warningListener.accept(new JobEvent.Warning(
                job.name(), reason, remediation.argument().isEmpty() ? List.of() : List.of(remediation)));
    }

    private List<String> generateAlterJob(String newColumn) {
        String target = " ROUTINE LOAD FOR " + Job.quoteName(job.name());
        String clause = job.isMultiTable() ? " COLUMNS (*)" : " ADD COLUMN " + Job.quoteName(newColumn);
        return List.of("PAUSE" + target, "ALTER" + target + clause, "RESUME" + target);
    }
}
