package io.millrace.sql;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.JobLifecycle;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Executes statements on one thread. It does not start jobs: it updates the ledger, which running processes poll.
public final class SqlSession implements AutoCloseable {
    /// The origin of the statements.
    public enum Caller {
        /// A script that may run at every startup. Its `CREATE` does not recreate a job that has been stopped.
        SCRIPT,
        /// An interactive user, whose `CREATE` replaces a stopped job with a new one.
        SHELL
    }

    private final Millrace millrace;
    private final Caller caller;
    private final @Nullable ClientPolicy policy;
    private final ShowStatementExecutor showExecutor;
    private final TargetSession targetSession;

    public SqlSession(Millrace millrace, Caller caller) {
        this(millrace, caller, null);
    }

    /// Creates a session that enforces `policy` on a remote client's statements, or no restrictions if it is null.
    public SqlSession(Millrace millrace, Caller caller, @Nullable ClientPolicy policy) {
        this.policy = policy;
        this.millrace = millrace;
        this.caller = caller;
        showExecutor = new ShowStatementExecutor(millrace);
        targetSession = new TargetSession(millrace, policy);
    }

    /// Executes the statements of `script` in order, and stops at the first failure.
    ///
    /// @throws MillraceException with the code and remediations of the failure; if `script` has several statements,
    ///     the reason starts with the line number
    public void execute(Script script, BiConsumer<Script.Entry, StatementResult> results) {
        for (Script.Entry entry : script.entries()) {
            StatementResult result;
            try {
                result = execute(entry.statement());
            } catch (MillraceException e) {
                throw script.entries().size() == 1 ? e : addLineNumber(e, entry.line());
            }
            results.accept(entry, result);
        }
    }

    /// Executes the statements in `sql`, and returns the result of the last one.
    public StatementResult execute(String sql) {
        var results = new ArrayList<>(List.of(StatementResult.of(List.of())));
        execute(Script.parse(sql), (_, result) -> results.add(result));
        return results.getLast();
    }

    /// Cancels the running pass-through statement, if any. Any thread may call it.
    public void cancel() {
        targetSession.cancel();
    }

    public TargetSession getTargetSession() {
        return targetSession;
    }

    @Override
    public void close() {
        targetSession.close();
    }

    private static MillraceException addLineNumber(MillraceException error, int lineNumber) {
        String reason = "Line %d: %s".formatted(lineNumber, error.getReason());
        return switch (error) {
            case InvalidJobException _ -> {
                var invalidJob = new InvalidJobException(
                        error.getErrorCode(), reason, error.getRemediations().toArray(Remediation[]::new));
                // The constructor that accepts an error code does not accept a cause.
                invalidJob.addSuppressed(error);
                yield invalidJob;
            }
            case OutageException outage -> new OutageException(outage.getKind(), reason, error);
            default -> new MillraceException(error.getErrorCode(), reason, error.getRemediations(), error);
        };
    }

    /// Executes one parsed statement.
    public StatementResult execute(Statement statement) {
        JobLifecycle lifecycle = millrace.lifecycle();
        return switch (statement) {
            case Statement.Create(Job job, CreateMode ifExists, List<String> warnings) ->
                executeCreate(targetSession.applySchema(job), ifExists, warnings);
            case Statement.Alter alter -> executeAlter(alter);
            case Statement.Pause(String job) ->
                job == null
                        ? applyToAllJobs(lifecycle::pauseAll, "No job is running.")
                        : StatementResult.of(lifecycle.pause(job).formatMessage());
            case Statement.Resume(String job, boolean skipError) ->
                job == null
                        ? applyToAllJobs(lifecycle::resumeAll, "No job is paused.")
                        : StatementResult.of(lifecycle.resume(job, skipError).formatMessage());
            case Statement.ResolveInDoubtBatch(String job, boolean isLoaded) ->
                StatementResult.of(lifecycle
                        .resolveInDoubtBatch(job, JobKind.ROUTINE_LOAD, isLoaded)
                        .formatMessage());
            case Statement.Stop(String job) ->
                StatementResult.of(lifecycle.stop(job).formatMessage());
            case Statement.Drop drop -> dropJob(drop);
            case Statement.Replay(String job, boolean force) -> toReplayResult(lifecycle.replayRejects(job, force));
            case Statement.Purge(String job) ->
                StatementResult.of(
                        "Deleted %s.".formatted(Wording.formatCount(lifecycle.purgeRejects(job), "rejected row")));
            case Statement.ShowJobs show -> showExecutor.showJobs(show);
            case Statement.ShowTasks(String job) -> showExecutor.showTasks(job);
            case Statement.ShowCreate(String job) -> showExecutor.showCreate(job);
            case Statement.ShowTables(String job, ShowFilter filter) -> showExecutor.showTables(job, filter);
            case Statement.ShowPartitions(String job, ShowFilter filter) -> showExecutor.showPartitions(job, filter);
            case Statement.ShowErrors show -> showExecutor.showErrors(show);
            case Statement.CreateDatasource(String name, Settings settings, CreateMode ifExists) -> {
                if (policy != null) {
                    policy.checkDatasource(settings);
                }
                yield StatementResult.of(millrace.getDatasources().createDatasource(name, settings, ifExists));
            }
            case Statement.DropDatasource(String name, boolean ifExists) -> dropDatasource(name, ifExists);
            case Statement.ShowDatasources _ -> showExecutor.showDatasources();
            case Statement.PassThrough(String sql) -> targetSession.execute(sql);
        };
    }

    private StatementResult executeCreate(Job job, CreateMode ifExists, List<String> parserWarnings) {
        List<String> notices =
                millrace.create(policy == null ? job : policy.restrictJob(job), ifExists, caller == Caller.SHELL);
        return StatementResult.ofMessageAndWarnings(
                Stream.concat(notices.stream(), parserWarnings.stream()).toList());
    }

    private StatementResult executeAlter(Statement.Alter alter) {
        var warnings = new ArrayList<>(alter.warnings());
        String format =
                BoundJob.of(millrace.getJobRecord(alter.job())).job().format().type();
        JobUpdate update = alter.format().applyToAlter(alter.update(), format, warnings::add);
        warnings.addAll(
                0, policy == null ? millrace.alter(alter.job(), update) : millrace.alter(alter.job(), update, policy));
        return StatementResult.ofMessageAndWarnings(warnings);
    }

    private static StatementResult applyToAllJobs(
            Function<Consumer<String>, List<JobLifecycle.Result>> operation, String noJobsMessage) {
        var messages = new ArrayList<String>();
        operation.apply(messages::add).forEach(result -> messages.add(result.formatMessage()));
        return StatementResult.of(messages.isEmpty() ? List.of(noJobsMessage) : messages);
    }

    private static StatementResult toReplayResult(LoadCounters counters) {
        return new ResultMapper<LoadCounters>()
                .withIntegerColumn("Loaded", LoadCounters::loaded)
                .withIntegerColumn("Filtered", LoadCounters::filtered)
                .withIntegerColumn("Ignored", LoadCounters::ignored)
                .withIntegerColumn("StillRejected", LoadCounters::rejected)
                .toResult(List.of(counters), List.of());
    }

    private StatementResult dropJob(Statement.Drop drop) {
        try {
            return StatementResult.of(
                    millrace.lifecycle().drop(drop.job(), drop.force()).formatMessage());
        } catch (InvalidJobException e) {
            if (!drop.ifExists() || e.getErrorCode() != ErrorCode.JOB_NOT_FOUND) {
                throw e;
            }
            return StatementResult.of("Job %s does not exist.".formatted(Wording.quote(drop.job())));
        }
    }

    private StatementResult dropDatasource(String name, boolean ifExists) {
        if (ifExists
                && Identifiers.findMatch(name, millrace.getDatasources().listNames())
                        .isEmpty()) {
            return StatementResult.of("Datasource %s does not exist.".formatted(Wording.quote(name)));
        }
        millrace.getDatasources().dropDatasource(name);
        return StatementResult.of("Dropped the datasource %s.".formatted(name));
    }
}
