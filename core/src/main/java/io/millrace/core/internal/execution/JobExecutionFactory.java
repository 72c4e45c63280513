package io.millrace.core.internal.execution;

import io.millrace.api.format.Format;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.runtime.Scheduler;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/// Creates [JobExecution]s, and provides the services that the control loop shares.
record JobExecutionFactory(
        JobPluginFactory pluginFactory,
        DatasourceRegistry datasources,
        JobCatalog catalog,
        JobFailureHandler failureHandler,
        Scheduler scheduler,
        EventDispatcher events) {
    /// Creates an execution of `job`, which opens its source and its workers in its first poll.
    JobExecution createExecution(
            StoredJob job,
            String owner,
            ExecutionMode mode,
            TransientErrorTracker errorTracker,
            Function<JobExecutionContext, JobExecution.WorkerDriver> driverFactory) {
        BackoffRetrier retrier = mode.createRetrier(scheduler, errorTracker.createReporter());
        BiFunction<Source, Format, JobExecutionContext> contextFactory =
                (source, format) -> createContext(job, owner, mode, source, format);
        return new JobExecution(
                job, pluginFactory, failureHandler, events, retrier, contextFactory.andThen(driverFactory));
    }

    private JobExecutionContext createContext(
            StoredJob job, String owner, ExecutionMode mode, Source source, Format format) {
        BoundJob definition = job.getDefinition();
        pluginFactory
                .getFunctions()
                .checkStoredCalls(job.getQuotedName(), definition.job().streamExpressions());
        JobKind kind = job.record().kind();
        List<SplitProgress> progress = job.readProgress();
        CommitProtocol commitProtocol = datasources.getCommitProtocol(definition.job(), kind);
        LoadContext loadContext = LoadContext.create(
                pluginFactory, format, scheduler, definition, kind, commitProtocol, progress, events);
        Map<Split, Position> positions = Collections.synchronizedMap(
                new LinkedHashMap<>(InternalSplits.filterSourceSplits(source, SplitProgress.toPositions(progress))));
        return new JobExecutionContext(job, owner, mode, source, commitProtocol, loadContext, positions, events);
    }
}
