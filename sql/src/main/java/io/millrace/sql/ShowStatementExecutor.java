package io.millrace.sql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.sink.Sink;
import io.millrace.core.Millrace;
import io.millrace.core.expression.LikePattern;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.monitoring.JobReport;
import io.millrace.core.monitoring.RejectedRowDetail;
import io.millrace.core.runtime.Datasources;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// Executes the `SHOW` statements.
record ShowStatementExecutor(Millrace millrace) {
    StatementResult showCreate(String job) {
        return ShowResultSchemas.CREATE.toResult(List.of(millrace.getJobRecord(job)), List.of());
    }

    StatementResult showJobs(Statement.ShowJobs show) {
        var warnings = new ArrayList<String>();
        List<JobReport> reports;
        if (show.job() == null) {
            Predicate<String> pattern = LikePattern.of(requireNonNullElse(show.pattern(), "%"));
            reports = millrace.getReporter()
                    .listReports(
                            job -> (show.includesStopped() || isActive(job)) && pattern.test(job.name()),
                            warnings::add);
        } else if (show.includesStopped()) {
            String name = millrace.getJobRecord(show.job()).name();
            reports = millrace.getReporter().listReports(job -> job.name().equals(name), warnings::add);
        } else {
            JobReport report = millrace.report(show.job());
            reports = isActive(report.record()) ? List.of(report) : List.of();
            if (reports.isEmpty()) {
                warnings.add("The job is stopped. Use SHOW ALL ROUTINE LOAD to include stopped jobs.");
            }
        }
        List<String> tables = show.filter().listRequiredValues(ShowResultSchemas.TABLE_NAME);
        List<JobReport> matches = reports.stream()
                .filter(report -> hasSchema(report, show.schema()))
                .filter(report -> tables.stream().allMatch(table -> loadsTable(report, table)))
                .toList();
        return show.filter()
                .withoutEqualities(ShowResultSchemas.TABLE_NAME)
                .apply(ShowResultSchemas.JOBS.toResult(matches, warnings));
    }

    StatementResult showTables(String job, ShowFilter filter) {
        return filter.apply(
                ShowResultSchemas.TABLES.toResult(millrace.getReporter().listTableReports(job), List.of()));
    }

    StatementResult showPartitions(String job, ShowFilter filter) {
        JobReport report = millrace.report(job);
        return filter.apply(SplitColumns.PARTITIONS.toResult(
                report.splits(), report.lastError().isEmpty() ? List.of() : List.of(report.lastError())));
    }

    StatementResult showTasks(@Nullable String job) {
        var warnings = new ArrayList<String>();
        List<JobReport> reports = job == null
                ? millrace.getReporter().listReports(ShowStatementExecutor::isActive, warnings::add)
                : List.of(millrace.report(job));
        return ShowResultSchemas.TASKS.toResult(
                reports.stream()
                        .flatMap(report -> ShowResultSchemas.listTasks(report).stream())
                        .toList(),
                warnings);
    }

    StatementResult showErrors(Statement.ShowErrors show) {
        String job = show.job();
        int limit = show.limit();
        List<RejectedRowDetail> rejects = millrace.getReporter().describeRejects(job, show.table(), limit + 1);
        List<String> warnings = rejects.size() > limit
                ? List.of(
                        "There are more rejected rows. To show them, specify a LIMIT greater than %d.".formatted(limit))
                : List.of();
        BoundJob boundJob = BoundJob.of(millrace.getJobRecord(job));

        return ShowResultSchemas.createRejectsMapper(boundJob.job())
                .toResult(rejects.stream().limit(limit).toList(), warnings);
    }

    StatementResult showDatasources() {
        Datasources datasources = millrace.getDatasources();
        return new ResultMapper<String>()
                .withColumn("Name", name -> name)
                .withColumn("Url", datasources::describeDatasource)
                .withColumn(
                        "Properties",
                        name -> Maps.filterKeys(
                                ResultMapper.toJsonMembers(datasources.getRedactedSettings(name)),
                                key -> !Sink.URL.matchesKey(key)))
                .toResult(datasources.listNames(), List.of());
    }

    private static boolean hasSchema(JobReport report, @Nullable String schema) {
        String jobSchema = report.job() == null ? null : report.job().table().schema();
        return schema == null || jobSchema == null || jobSchema.equalsIgnoreCase(schema);
    }

    /// Returns whether `table` is the job's `TableName`, or one of the tables that it has counters for.
    private static boolean loadsTable(JobReport report, String table) {
        return (report.job() != null && table.equalsIgnoreCase(ShowResultSchemas.formatTableName(report.job())))
                || report.tables().stream().anyMatch(candidate -> table.equalsIgnoreCase(candidate.table()));
    }

    private static boolean isActive(JobRecord job) {
        return job.status().state() != JobRecord.State.STOPPED;
    }
}
