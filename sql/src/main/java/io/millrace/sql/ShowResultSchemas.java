package io.millrace.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.JobRecord.State;
import io.millrace.api.ledger.Lease;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.expression.Expression;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.monitoring.JobReport;
import io.millrace.core.monitoring.JobReport.SplitReport;
import io.millrace.core.monitoring.RejectedRowDetail;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The result columns of the `SHOW` statements for jobs, which are compatible with those of Doris.
final class ShowResultSchemas {
    static final String TABLE_NAME = "TableName";

    static final ResultMapper<JobReport> JOBS = new ResultMapper<JobReport>()
            .withIntegerColumn("Id", report -> report.record().id())
            .withColumn("Name", JobReport::getName)
            .withTimeColumn(
                    "CreateTime",
                    report -> ResultMapper.formatTime(report.record().created(), report.job()))
            .withTimeColumn("PauseTime", report -> formatStateTime(report, Set.of(State.PAUSED, State.HALTED)))
            .withTimeColumn("EndTime", report -> formatStateTime(report, Set.of(State.STOPPED)))
            .withColumn("DbName", JobReport::database)
            .withColumn(TABLE_NAME, fromJob(ShowResultSchemas::formatTableName))
            .withColumn(
                    "IsMultiTable",
                    report -> report.job() != null && report.job().isMultiTable())
            .withColumn("State", report -> report.getState() == State.HALTED ? State.PAUSED : report.getState())
            .withColumn("DataSourceType", fromJob(job -> job.source().type().toUpperCase(Locale.ROOT)))
            .withIntegerColumn("CurrentTaskNum", report -> listTasks(report).size())
            .withColumn("JobProperties", fromJob(ShowResultSchemas::getJobProperties))
            .withColumn("DataSourceProperties", SplitColumns::getSourceProperties)
            .withColumn(
                    "CustomProperties",
                    fromJob(job -> Maps.filterKeys(
                            ResultMapper.toJsonMembers(job.source().settings()),
                            key -> !SplitColumns.ADDRESS_KEYS.contains(key))))
            .withColumn("Statistic", ShowResultSchemas::getStatistics)
            .withColumn(
                    "Progress",
                    report -> SplitColumns.mapBySplit(
                            report,
                            report.splits(),
                            split -> split.displayPosition().last()))
            .withColumn(
                    "NextOffsets",
                    report -> SplitColumns.mapBySplit(
                            report,
                            report.splits(),
                            split -> split.displayPosition().next()))
            .withColumn(
                    "Lag",
                    report -> SplitColumns.mapBySplit(
                            report, report.splits(), split -> SplitColumns.toNullable(split.lag())))
            .withColumn("ReasonOfStateChanged", JobReport::formatStatusMessage)
            .withColumn(
                    "ErrorLogUrls",
                    report -> report.counters().rejected() > 0
                            ? "SHOW ROUTINE LOAD ERRORS FOR " + Job.quoteName(report.getName())
                            : "")
            .withColumn("OtherMsg", ShowResultSchemas::getOtherMessage)
            .withColumn("User", _ -> null)
            .withColumn("Comment", fromJob(Job::comment))
            .withColumn("UnmappedFields", JobReport::unmappedFields)
            .withColumn("ErrorCode", report -> report.record().status().errorCode())
            .withColumn("Remediations", report -> report.record().status().remediations())
            .withColumn("IsUnassigned", JobReport::isUnassigned)
            .withIntegerColumn(
                    "TableNum",
                    report -> report.tables().stream()
                            .filter(table -> table.table() != null)
                            .count())
            .withIntegerColumn("PartitionNum", report -> report.splits().size())
            .withIntegerColumn("TotalLag", report -> SplitColumns.toNullable(report.totalLag()));

    static final ResultMapper<JobReport.TableReport> TABLES = new ResultMapper<JobReport.TableReport>()
            .withColumn(TABLE_NAME, JobReport.TableReport::table)
            .withIntegerColumn("TotalRows", table -> table.counters().read())
            .withIntegerColumn("LoadedRows", table -> table.counters().loaded())
            .withIntegerColumn("UnselectedRows", table -> table.counters().filtered())
            .withIntegerColumn("IgnoredRows", table -> table.counters().ignored())
            .withIntegerColumn("ErrorRows", table -> table.counters().rejected());

    /// One worker of a running job.
    record Task(JobReport report, Job job, Lease lease, int index, List<SplitReport> splits) {}

    static final ResultMapper<Task> TASKS = new ResultMapper<Task>()
            .withColumn("TaskId", task -> task.report().record().id() + "-" + task.index())
            .withColumn("TxnId", _ -> null)
            .withColumn("TxnStatus", _ -> null)
            .withIntegerColumn("JobId", task -> task.report().record().id())
            .withTimeColumn(
                    "CreateTime",
                    task -> ResultMapper.formatTime(
                            task.report().record().status().since(), task.job()))
            .withTimeColumn("ExecuteStartTime", _ -> null)
            .withIntegerColumn(
                    "Timeout",
                    task -> task.job()
                            .properties()
                            .get(JobOptions.MAX_BATCH_INTERVAL)
                            .toSeconds())
            .withColumn("BeId", task -> task.lease().owner())
            .withColumn(
                    "DataSourceProperties",
                    task -> SplitColumns.mapBySplit(
                            task.report(),
                            task.splits(),
                            split -> split.displayPosition().next()));

    static final ResultMapper<JobRecord> CREATE = new ResultMapper<JobRecord>()
            .withIntegerColumn("JobId", JobRecord::id)
            .withColumn("JobName", JobRecord::name)
            .withColumn(
                    "CreateStmt",
                    record ->
                            StatementFormatter.formatCreate(BoundJob.of(record).job()));

    private ShowResultSchemas() {}

    static ResultMapper<RejectedRowDetail> createRejectsMapper(Job job) {
        return new ResultMapper<RejectedRowDetail>()
                .withTimeColumn(
                        "Time",
                        detail -> ResultMapper.formatTime(detail.reject().time(), job))
                .withColumn("Split", detail -> detail.reject().split().id())
                .withColumn("Location", detail -> detail.reject().location())
                .withIntegerColumn("Line", detail -> detail.reject().line())
                .withColumn("Reason", detail -> detail.reject().reason())
                .withColumn("Row", RejectedRowDetail::row)
                .withIntegerColumn(
                        "FieldStart",
                        detail -> detail.invalidField() == null
                                ? null
                                : detail.invalidField().start() + 1)
                .withIntegerColumn(
                        "FieldLength",
                        detail -> detail.invalidField() == null
                                ? null
                                : detail.invalidField().length())
                .withColumn(TABLE_NAME, RejectedRowDetail::table);
    }

    /// Returns an empty string for a job that loads many tables, as Doris does.
    static String formatTableName(Job job) {
        return job.isMultiTable() ? "" : job.table().toString();
    }

    static List<Task> listTasks(JobReport report) {
        Job job = report.job();
        Lease lease = report.record().lease();
        if (job == null || lease == null || !report.hasActiveLease()) {
            return List.of();
        }
        List<List<SplitReport>> assignments = job.assignSplits(report.splits());
        return IntStream.range(0, assignments.size())
                .mapToObj(i -> new Task(report, job, lease, i, assignments.get(i)))
                .toList();
    }

    private static Function<JobReport, @Nullable Object> fromJob(Function<Job, Object> value) {
        return report -> report.job() == null ? null : value.apply(report.job());
    }

    private static @Nullable String formatStateTime(JobReport report, Set<State> states) {
        return states.contains(report.getState())
                ? ResultMapper.formatTime(report.record().status().since(), report.job())
                : null;
    }

    private static Map<String, Object> getJobProperties(Job job) {
        Map<String, Object> properties = ResultMapper.toJsonMembers(job.properties());
        properties.put("partitions", job.partitions().isEmpty() ? "*" : String.join(",", job.partitions()));
        String columns = StatementFormatter.formatColumns(job, name -> name).collect(joining(","));
        properties.put("columnToColumnExpr", columns.isEmpty() ? "*" : columns);
        properties.put("precedingFilter", formatCondition(job.precedingFilter()));
        properties.put("whereExpr", formatCondition(job.where()));
        properties.put("deleteCondition", formatCondition(job.deleteOn()));
        if (job.routeBy() != null) {
            properties.put("routeBy", StatementFormatter.formatExpression(job.routeBy()));
        }
        properties.put("write_mode", job.mode().name());
        properties.put("format", job.format().type());
        properties.putAll(ResultMapper.toJsonMembers(job.format().settings()));
        return properties;
    }

    private static String formatCondition(@Nullable Expression condition) {
        return condition == null ? "*" : StatementFormatter.formatExpression(condition);
    }

    private static Map<String, Object> getStatistics(JobReport report) {
        LoadCounters counters = report.counters();
        long millis = Math.max(1, counters.millis());
        var statistic = new LinkedHashMap<String, Object>();
        statistic.put("totalRows", counters.read());
        statistic.put("loadedRows", counters.loaded());
        statistic.put("unselectedRows", counters.filtered());
        statistic.put("ignoredRows", counters.ignored());
        statistic.put("errorRows", counters.rejected());
        statistic.put("errorRowsAfterResumed", report.windowErrorCount());
        statistic.put("nulledValues", counters.nulled());
        statistic.put("receivedBytes", counters.bytes());
        statistic.put("committedTaskNum", counters.batches());
        statistic.put("taskExecuteTimeMs", counters.millis());
        statistic.put("loadRowsRate", counters.loaded() * 1000 / millis);
        statistic.put("receivedBytesRate", counters.bytes() * 1000 / millis);
        return statistic;
    }

    private static String getOtherMessage(JobReport report) {
        if (report.isLedgerReadOnly()) {
            return Wording.joinSentences(
                    "The database is read-only, so no process can load this job or renew its lease.",
                    report.lastError());
        }
        return Wording.joinSentences(
                report.isUnassigned()
                        ? "No process is running this job. Start millrace serve, or millrace run with its script."
                        : "",
                report.lastError());
    }
}
