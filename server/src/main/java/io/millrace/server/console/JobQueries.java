package io.millrace.server.console;

import io.millrace.api.ErrorCode;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.monitoring.JobInspector;
import io.millrace.core.monitoring.JobReport;
import io.millrace.sql.StatementFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/// Reads the list of jobs, and the details of one. The console polls both, so they contain only what it shows.
record JobQueries(Millrace millrace) {
    private static final int MAX_SPLIT_COUNT = 100;

    record Request(String job) {}

    /// The response with all jobs.
    ///
    /// @param warnings a message for each datasource that does not respond
    record JobList(List<JobSummary> jobs, List<String> warnings) {}

    /// One row of the list.
    ///
    /// @param table the table's name, or `null` if the job loads many tables
    /// @param brokers the Kafka bootstrap servers, or an empty string
    record JobSummary(
            long id,
            String name,
            long revision,
            JobRecord.State state,
            ErrorCode errorCode,
            Message status,
            boolean isUnassigned,
            boolean isLedgerReadOnly,
            String lastError,
            String source,
            String brokers,
            @Nullable String table,
            long tableCount,
            String database,
            Counters counters,
            @Nullable Long lag) {}

    record Counters(long read, long loaded, long filtered, long ignored, long rejected) {
        Counters(LoadCounters counters) {
            this(counters.read(), counters.loaded(), counters.filtered(), counters.ignored(), counters.rejected());
        }
    }

    record TableView(@Nullable String name, Counters counters) {}

    record SplitView(
            String name, String last, String next, @Nullable Long lag) {}

    /// The response for a job's page.
    ///
    /// @param splits all splits, or the [#MAX_SPLIT_COUNT] with the greatest lag
    /// @param rejectCount the number of stored rejects, which `PURGE` reduces without changing a counter
    record JobDetails(
            List<SplitView> splits,
            int splitCount,
            List<TableView> tables,
            long rejectCount,
            String userDefinition,
            String fullDefinition) {}

    /// Lists the job that a statement would select for each name. Finished file loads and batch runs are omitted.
    JobList listJobs() {
        var warnings = new ArrayList<String>();
        Comparator<JobReport> precedence = Comparator.comparing(
                        (JobReport report) -> report.getState() != JobRecord.State.STOPPED)
                .thenComparing(report -> report.record().created());
        var reportsByName = new TreeMap<String, JobReport>();
        millrace.getReporter()
                .listReports(JobQueries::isListed, warnings::add)
                .forEach(report -> reportsByName.merge(report.getName(), report, BinaryOperator.maxBy(precedence)));
        return new JobList(
                reportsByName.values().stream().map(JobQueries::createSummary).toList(), warnings);
    }

    private static boolean isListed(JobRecord job) {
        JobRecord.State state = job.status().state();
        // A file load that has finished is paused.
        boolean isFinished = state == JobRecord.State.STOPPED
                || (job.kind() == JobKind.FILE_LOAD && state == JobRecord.State.PAUSED);
        return job.kind() == JobKind.ROUTINE_LOAD || !isFinished;
    }

    JobDetails getDetails(Request request) {
        JobReport report = millrace.report(request.job());
        JobInspector inspector = millrace.getReporter().inspectJob(request.job());
        boolean isCorrupt = report.job() == null;
        return new JobDetails(
                listSplits(report.splits()),
                report.splits().size(),
                report.tables().stream()
                        .map(table -> new TableView(table.table(), new Counters(table.counters())))
                        .toList(),
                inspector.countRejects(),
                isCorrupt ? "" : StatementFormatter.formatCreate(inspector.getUserDefinition()),
                isCorrupt ? "" : StatementFormatter.formatCreate(inspector.getDefinition()));
    }

    private static JobSummary createSummary(JobReport report) {
        JobRecord.Status status = report.record().status();
        Job job = report.job();
        return new JobSummary(
                report.record().id(),
                report.getName(),
                report.record().revision(),
                status.state(),
                status.errorCode(),
                Message.of(status.reason(), status.remediations()),
                report.isUnassigned(),
                report.isLedgerReadOnly(),
                report.lastError(),
                job == null ? "" : job.source().type(),
                job == null ? "" : String.join(",", job.source().settings().getValues("bootstrap.servers")),
                job == null ? "" : job.isMultiTable() ? null : job.table().toString(),
                report.tables().stream().filter(table -> table.table() != null).count(),
                report.database(),
                new Counters(report.counters()),
                toNullable(report.totalLag()));
    }

    private static List<SplitView> listSplits(List<JobReport.SplitReport> splits) {
        return splits.stream()
                .sorted(Comparator.comparingLong(
                        split -> splits.size() > MAX_SPLIT_COUNT ? -split.lag().orElse(0) : 0))
                .limit(MAX_SPLIT_COUNT)
                .map(split -> new SplitView(
                        split.displayPosition().split(),
                        split.displayPosition().last(),
                        split.displayPosition().next(),
                        toNullable(split.lag())))
                .toList();
    }

    private static @Nullable Long toNullable(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }
}
