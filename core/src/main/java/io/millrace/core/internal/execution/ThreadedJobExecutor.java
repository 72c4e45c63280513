package io.millrace.core.internal.execution;

import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.concurrent.ManagedThread;
import io.millrace.core.internal.concurrent.OneShotLatch;
import io.millrace.core.runtime.JobLogContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Polls each execution of a job on a thread of its own. In hosted mode it starts none, because intakes load the job.
final class ThreadedJobExecutor implements JobReconciler.JobExecutor {
    private record RunningExecution(
            JobExecution execution,
            TransientErrorTracker errorTracker,
            OneShotLatch stopSignal,
            ManagedThread thread) {}

    private final JobExecutionFactory executionFactory;
    private final RunConfig config;
    private final Runnable exitListener;
    private volatile @Nullable RunningExecution running;

    /// Creates an executor that calls `exitListener` whenever the thread of an execution has ended.
    ThreadedJobExecutor(JobExecutionFactory executionFactory, RunConfig config, Runnable exitListener) {
        this.executionFactory = executionFactory;
        this.config = config;
        this.exitListener = exitListener;
    }

    @Override
    public boolean tryStart(StoredJob job) {
        if (config.mode() != ExecutionMode.HOSTED) {
            running = JobLogContext.callForJob(job.getName(), () -> startExecution(job));
        }
        return true;
    }

    private RunningExecution startExecution(StoredJob job) {
        var stopSignal = new OneShotLatch(executionFactory.scheduler());
        var errorTracker = new TransientErrorTracker(job.getName(), executionFactory.events());
        JobExecution execution = executionFactory.createExecution(
                job,
                config.owner(),
                config.mode(),
                errorTracker,
                context -> new ThreadedWorkerDriver(context, stopSignal, errorTracker));
        var thread = new ManagedThread(executionFactory.scheduler(), "millrace-" + job.getName(), () -> {
            try (execution) {
                while (!execution.isDone() && !stopSignal.isSignaled()) {
                    var _ = stopSignal.await(execution.poll());
                }
            }
        });
        thread.addExitListener(exitListener);
        return new RunningExecution(execution, errorTracker, stopSignal, thread);
    }

    @Override
    public boolean requestStop() {
        findRunning().ifPresent(current -> current.stopSignal().signal());
        return running == null;
    }

    @Override
    public String getLastError() {
        return findRunning()
                .map(current -> current.errorTracker().getLastError())
                .orElse("");
    }

    @Override
    public Optional<JobExecution> removeEndedExecution() {
        Optional<RunningExecution> ended =
                findRunning().filter(current -> current.thread().isDone());
        if (ended.isPresent()) {
            running = null;
        }
        return ended.map(RunningExecution::execution);
    }

    @Override
    public void join() {
        findRunning().ifPresent(current -> current.thread().join());
    }

    private Optional<RunningExecution> findRunning() {
        return Optional.ofNullable(running);
    }
}
