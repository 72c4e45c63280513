package io.millrace.spring;

import io.millrace.core.Millrace;
import io.millrace.core.runtime.Run;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/// Runs the application's jobs. Spring starts it after all beans are initialized, and stops it before any is destroyed,
/// so the last batches are committed while the pool is open. Thread-safe.
public final class MillraceJobRunner implements SmartLifecycle {
    private final Millrace millrace;
    private final MillraceProperties properties;
    private final JobInstaller installer;
    private @Nullable Set<String> jobNames;
    private @Nullable Run run;
    private volatile boolean isRunning;

    MillraceJobRunner(Millrace millrace, MillraceProperties properties, JobInstaller installer) {
        this.millrace = millrace;
        this.properties = properties;
        this.installer = installer;
    }

    /// Starts the jobs in the background. The first call executes the scripts and creates the jobs.
    @Override
    public synchronized void start() {
        if (isRunning) {
            return;
        }
        if (jobNames == null) {
            jobNames = installer.installJobs();
        }
        if (properties.runAllJobs()) {
            run = millrace.startAll();
        } else if (!jobNames.isEmpty()) {
            run = millrace.startUntilClosed(jobNames);
        }
        isRunning = true;
    }

    /// Makes the jobs commit what they have read, and waits for their threads.
    @Override
    public void stop() {
        // It waits without the lock, because a listener on a job's thread may call this method too.
        findRun().ifPresent(Run::close);
        isRunning = false;
    }

    @Override
    public boolean isRunning() {
        return isRunning;
    }

    @Override
    public boolean isAutoStartup() {
        return properties.autoStartup();
    }

    private synchronized Optional<Run> findRun() {
        return Optional.ofNullable(run);
    }
}
