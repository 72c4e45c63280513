package io.millrace.core;

import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.core.inference.SchemaInferrer;
import io.millrace.core.internal.batch.BatchRunCoordinator;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.JobChangeTracker;
import io.millrace.core.internal.catalog.JobDeleter;
import io.millrace.core.internal.catalog.JobLog;
import io.millrace.core.internal.command.AlterJobCommand;
import io.millrace.core.internal.command.CreateJobCommand;
import io.millrace.core.internal.command.DropJobCommand;
import io.millrace.core.internal.command.FileRootPolicy;
import io.millrace.core.internal.command.JobLifecycleManager;
import io.millrace.core.internal.command.JobValidator;
import io.millrace.core.internal.command.ReplayCommand;
import io.millrace.core.internal.command.StatementRetrier;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.execution.ErrorTranslator;
import io.millrace.core.internal.execution.EventDispatcher;
import io.millrace.core.internal.execution.ExecutionManager;
import io.millrace.core.internal.execution.ExecutionMode;
import io.millrace.core.internal.tables.SchemaEvolver;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.monitoring.JobReport;
import io.millrace.core.monitoring.JobReporter;
import io.millrace.core.runtime.BatchJobExecution;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.Datasources;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.Intake;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.JobLifecycle;
import io.millrace.core.runtime.PluginCatalog;
import io.millrace.core.runtime.Run;
import io.millrace.core.runtime.Scheduler;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Creates, runs and inspects the jobs of one target. Thread-safe.
///
/// Jobs are stored in the target's ledger, so every process that opens the same target sees the same jobs. Failures
/// are reported as [io.millrace.api.MillraceException]s.
public final class Millrace implements AutoCloseable {
    private final JobConfigResolver configResolver;
    private final DatasourceRegistry datasources;
    private final Scheduler scheduler;
    private final EventDispatcher events;
    private final JobCatalog catalog;
    private final JobPluginFactory pluginFactory;
    private final ErrorTranslator errorTranslator;
    private final ExecutionManager executions;
    private final StatementRetrier statementRetrier;
    private final CreateJobCommand createCommand;
    private final AlterJobCommand alterCommand;
    private final JobLifecycle lifecycle;
    private final JobReporter reporter;

    Millrace(
            JobConfigResolver configResolver,
            DatasourceRegistry datasources,
            Scheduler scheduler,
            EventDispatcher events,
            JobLog log) {
        this.configResolver = configResolver;
        this.datasources = datasources;
        this.scheduler = scheduler;
        this.events = events;
        catalog = new JobCatalog(datasources, scheduler, new JobChangeTracker(log, configResolver::redactSecrets));
        pluginFactory = new JobPluginFactory(configResolver, datasources::getSettings);
        errorTranslator = new ErrorTranslator(configResolver.plugins().getFailures(), pluginFactory, datasources);
        executions = new ExecutionManager(pluginFactory, datasources, catalog, errorTranslator, scheduler, events);
        statementRetrier = new StatementRetrier(scheduler, events);
        createCommand = new CreateJobCommand(configResolver, pluginFactory, catalog, datasources, scheduler);
        alterCommand =
                new AlterJobCommand(configResolver, pluginFactory, datasources, catalog, errorTranslator, scheduler);
        var schemaEvolver = new SchemaEvolver(datasources, catalog, events);
        var replayCommand = new ReplayCommand(
                catalog, datasources, pluginFactory, schemaEvolver, errorTranslator, scheduler, events);
        var dropCommand = new DropJobCommand(catalog, new JobDeleter(catalog, datasources, configResolver.secrets()));
        lifecycle = new JobLifecycleManager(catalog, datasources, schemaEvolver, replayCommand, dropCommand, scheduler);
        reporter = new JobReporter(catalog, pluginFactory, executions::applyLocalState, scheduler);
    }

    /// Opens the target with a URL such as `jdbc:sqlite:shop.db`. It connects on first use.
    public static Millrace open(String targetUrl) {
        return builder(targetUrl).open();
    }

    public static MillraceBuilder builder(String targetUrl) {
        return new MillraceBuilder(null).targetOption(Sink.URL.name(), targetUrl);
    }

    /// Returns a builder for an existing sink, such as one on the application's connection pool. Millrace closes it.
    public static MillraceBuilder builder(Sink target) {
        return new MillraceBuilder(target);
    }

    /// Validates and stores a job, and returns a message followed by any warnings. If the ledger already has the job,
    /// it keeps its progress and the changes of every `ALTER`.
    public List<String> create(Job job) {
        return create(job, CreateMode.FAIL, false);
    }

    /// Like [#create(Job)]. `mode` applies if a job with the same name and another definition exists.
    ///
    /// @param forceRecreate whether a stopped or corrupt job is replaced even if `job` is the definition that
    ///     created it
    public List<String> create(Job job, CreateMode mode, boolean forceRecreate) {
        return create(job, JobKind.ROUTINE_LOAD, mode, forceRecreate);
    }

    /// Like [#create(Job, CreateMode, boolean)], for the command that owns the jobs of `kind`.
    public List<String> create(Job job, JobKind kind, CreateMode mode, boolean forceRecreate) {
        return executeStatement(
                job, normalizedJob -> createCommand.createJob(normalizedJob, kind, mode, forceRecreate));
    }

    /// Returns an inferrer that derives jobs and their table from sample data.
    public SchemaInferrer inference() {
        return new SchemaInferrer(pluginFactory, datasources.getTargetSink(), scheduler);
    }

    /// Puts up to `maxMessages` messages through `job` without writing, and keeps up to `maxRows` rows of each outcome.
    public DryRunResult check(Job job, int maxMessages, int maxRows) {
        return check(job, null, maxMessages, maxRows);
    }

    /// Like [#check(Job, int, int)]. Unless `newTable` is `null`, it replaces the job's table, which need not exist.
    public DryRunResult check(Job job, @Nullable Table newTable, int maxMessages, int maxRows) {
        Consumer<String> warningListener = events.createWarningListener(job.name());
        return validateJob(
                job, warningListener, validator -> validator.executeDryRun(scheduler, newTable, maxMessages, maxRows));
    }

    /// Returns the number of fields in the rows of the job's source, if the source is bounded and knows it.
    public OptionalInt findFieldCount(Job job) {
        return validateJob(job, _ -> {}, JobValidator::findFieldCount);
    }

    /// Prepares one run of a bounded job, with statements to execute on its target before and after the load.
    public BatchJobExecution batch(BatchJobExecution.Plan plan) {
        return new BatchRunCoordinator(createCommand, lifecycle, statementRetrier, errorTranslator, plan);
    }

    /// Changes a paused job, and returns a message followed by any warnings.
    public List<String> alter(String job, JobUpdate update) {
        return retryWhileLocked(() -> alterCommand.alterJob(
                job, update, (storedJob, changes) -> FileRootPolicy.exemptChanges(configResolver, storedJob, changes)));
    }

    /// Like [#alter(String, JobUpdate)], for a client of a server.
    public List<String> alter(String job, JobUpdate update, ClientPolicy policy) {
        return retryWhileLocked(() -> alterCommand.alterJob(job, update, policy::restrictChanges));
    }

    /// Returns the restrictions for the clients of a server, who may access only the files below `fileRoot`.
    public ClientPolicy createClientPolicy(Optional<Path> fileRoot) {
        return new FileRootPolicy(configResolver, fileRoot);
    }

    /// Runs `operation`, such as [Sink#describe], and repeats it for up to a minute while its table is locked.
    public <T> T retryWhileLocked(Supplier<T> operation) {
        return statementRetrier.retryWhileLocked(operation);
    }

    public JobLifecycle lifecycle() {
        return lifecycle;
    }

    /// Runs `jobs` in the background, until each is stopped or has failed.
    public Run start(Collection<String> jobs) {
        return executions.startJobs(jobs, ExecutionMode.CONTINUOUS);
    }

    /// Runs `jobs` in the background until the run is closed, so that a failed job continues when it is resumed.
    public Run startUntilClosed(Collection<String> jobs) {
        return executions.startJobs(jobs, ExecutionMode.UNTIL_CLOSED);
    }

    /// Runs `jobs` in the background, until each has loaded all available messages.
    public Run startUntilCaughtUp(Collection<String> jobs) {
        return executions.startJobs(jobs, ExecutionMode.UNTIL_CAUGHT_UP);
    }

    /// Runs every current and future routine load of all ledgers, until the run is closed.
    public Run startAll() {
        return executions.startAllJobs();
    }

    /// Creates `job` in the background, and holds its lease for a framework that assigns the splits and reads the
    /// messages itself. Closing the result releases the lease.
    ///
    /// @param owner the framework's name in the lease, which is the same in all its processes
    /// @param failureListener receives the reason if the job cannot be created, or its lease cannot be held
    public Run hold(Job job, CreateMode mode, String owner, Consumer<String> failureListener) {
        return executions.startHosted(
                job,
                owner,
                normalized -> createCommand.createJob(normalized, JobKind.ROUTINE_LOAD, mode, false),
                failureListener);
    }

    /// Returns the intake for one thread of a framework for which the job is [held][#hold].
    public Intake intake(Job job, String owner, Intake.ReaderProvider readerProvider) {
        return executions.createIntake(job, owner, readerProvider);
    }

    /// Loads all available messages of `job`, and returns its counters since it was created.
    ///
    /// @throws io.millrace.api.MillraceException with the error code and remediations, if the job is paused or
    ///     exhausts its retries
    public LoadCounters catchUp(String job) {
        JobEvent.StateChanged finalState =
                startUntilCaughtUp(List.of(job)).await().getFirst();
        if (finalState.state().isFailure()) {
            throw finalState.toException();
        }
        return getCounters(job);
    }

    /// Returns the row counts of `job` since it was created.
    public LoadCounters getCounters(String job) {
        return LoadCounters.total(catalog.getJob(job).readProgress());
    }

    /// Returns the report on the live job named `job`, or else on the most recent stopped one.
    public JobReport report(String job) {
        return reporter.getReport(job);
    }

    public JobReporter getReporter() {
        return reporter;
    }

    /// Returns the ledger's record of the live job named `job`, or else of the most recent stopped one.
    public JobRecord getJobRecord(String job) {
        return catalog.getJob(job).record();
    }

    /// Returns the first `limit` rejected rows of `job`.
    public List<Reject> rejects(String job, int limit) {
        return catalog.getJob(job).listRejects(limit);
    }

    public Datasources getDatasources() {
        return datasources;
    }

    public Scheduler getScheduler() {
        return scheduler;
    }

    public PluginCatalog getPlugins() {
        return configResolver.plugins();
    }

    /// Makes the running jobs commit what they have read, waits for their threads and closes all connections. Within a
    /// listener, it does this asynchronously.
    @Override
    public void close() {
        if (EventDispatcher.isInsideListener()) {
            var _ = scheduler.startThread("millrace-closing", this::close);
            return;
        }
        executions.close();
        datasources.close();
    }

    private <T> T executeStatement(Job job, Function<Job, T> statement) {
        Job normalizedJob = configResolver.normalize(job);
        return errorTranslator.callPlugins(normalizedJob, () -> retryWhileLocked(() -> statement.apply(normalizedJob)));
    }

    private <T> T validateJob(Job job, Consumer<String> warningListener, Function<JobValidator, T> validation) {
        return executeStatement(job, normalizedJob -> {
            try (JobValidator validator = createCommand.openValidator(normalizedJob, warningListener)) {
                return validation.apply(validator);
            }
        });
    }
}
