package io.millrace.core.internal.execution;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toMap;

import io.millrace.api.ledger.JobKind;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.tables.SchemaEvolver;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.Intake;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.core.runtime.Scheduler;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/// Starts the runs and intakes of this process. Thread-safe.
public final class ExecutionManager implements AutoCloseable {
    private final JobConfigResolver configResolver;
    private final DatasourceRegistry datasources;
    private final JobCatalog catalog;
    private final ErrorTranslator errorTranslator;
    private final Scheduler scheduler;
    private final EventDispatcher events;
    private final JobExecutionFactory executionFactory;
    private final List<JobRunner> runners = new CopyOnWriteArrayList<>();

    public ExecutionManager(
            JobPluginFactory pluginFactory,
            DatasourceRegistry datasources,
            JobCatalog catalog,
            ErrorTranslator errorTranslator,
            Scheduler scheduler,
            EventDispatcher events) {
        this.datasources = datasources;
        this.catalog = catalog;
        this.errorTranslator = errorTranslator;
        this.scheduler = scheduler;
        this.events = events;
        configResolver = pluginFactory.configResolver();
        var schemaEvolver = new SchemaEvolver(datasources, catalog, events);
        var failureHandler = new JobFailureHandler(schemaEvolver, errorTranslator, scheduler);
        executionFactory =
                new JobExecutionFactory(pluginFactory, datasources, catalog, failureHandler, scheduler, events);
    }

    /// Runs every current and future routine load.
    public Run startAllJobs() {
        return startRun(Map.of(), ExecutionMode.CONTINUOUS);
    }

    /// Runs the jobs named `jobNames`, of which there must be at least one.
    public Run startJobs(Collection<String> jobNames, ExecutionMode mode) {
        checkArgument(!jobNames.isEmpty(), "jobs is empty");
        Map<String, Datasource> datasourcesByJob = jobNames.stream()
                .map(catalog::getJob)
                .map(job -> mode == ExecutionMode.UNTIL_CAUGHT_UP ? job : job.requireKind(JobKind.ROUTINE_LOAD))
                .collect(toMap(StoredJob::getName, StoredJob::datasource, (first, _) -> first));
        return startRun(datasourcesByJob, mode);
    }

    private Run startRun(Map<String, Datasource> datasourcesByJob, ExecutionMode mode) {
        RandomGenerator random = scheduler.getRandom();
        String owner = ProcessHandle.current().pid() + "-" + new UUID(random.nextLong(), random.nextLong());
        JobRunner runner = new JobRunner(
                executionFactory, errorTranslator, new RunConfig(owner, mode, datasourcesByJob, () -> {}, events));
        runners.removeIf(Run::isDone);
        runners.add(runner);
        return runner;
    }

    /// Creates `userJob` in the background, and then holds its lease for the intakes of `owner`.
    ///
    /// @param jobCreator stores the normalized job, and returns messages for the user
    /// @param failureListener receives the reason if the job cannot be created, or its lease cannot be held
    public Run startHosted(
            Job userJob, String owner, Function<Job, List<String>> jobCreator, Consumer<String> failureListener) {
        Runnable initializer = () -> {
            Job job = configResolver.normalize(userJob);
            datasources.getCommitProtocol(job, JobKind.ROUTINE_LOAD).checkExternalAssignment();
            List<String> messages = errorTranslator.callPlugins(job, () -> jobCreator.apply(job));
            messages.forEach(events.createWarningListener(job.name()));
        };
        Consumer<JobEvent> listener = events.andThen(event -> {
            if (event instanceof JobEvent.StateChanged change && change.state() == ExecutionState.RETRIES_EXHAUSTED) {
                failureListener.accept(change.formatMessage());
            }
        });
        Map<String, Datasource> datasourcesByJob = Map.of(userJob.name(), datasources.getLedgerDatasource(userJob));
        return new JobRunner(
                executionFactory,
                errorTranslator,
                new RunConfig(owner, ExecutionMode.HOSTED, datasourcesByJob, initializer, listener));
    }

    public Intake createIntake(Job userJob, String owner, Intake.ReaderProvider readerProvider) {
        return new HostedIntake(executionFactory, configResolver.normalize(userJob), owner, readerProvider);
    }

    /// Returns `job` with what the runs know about it and the ledger may not have yet.
    public StoredJob applyLocalState(StoredJob job) {
        StoredJob result = job;
        for (JobRunner runner : runners) {
            result = runner.applyLocalState(result);
        }
        return result;
    }

    /// Closes the runs of [#startJobs]. A framework closes its hosted runs itself.
    @Override
    public void close() {
        runners.forEach(Run::close);
    }
}
