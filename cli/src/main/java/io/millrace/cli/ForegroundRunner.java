package io.millrace.cli;

import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/// Runs jobs until they end or the process receives SIGINT or SIGTERM. It handles these signals until it is closed.
///
/// On the first signal, the jobs commit what they have read and end. On the second, the process exits immediately,
/// which loses no rows either.
final class ForegroundRunner implements AutoCloseable {
    private static final Duration TICK_INTERVAL = Duration.ofMillis(250);
    /// The shell's convention: 128 plus the signal number.
    private static final Map<String, Integer> EXIT_CODES_BY_SIGNAL = Map.of("INT", 130, "TERM", 143);

    private final ConsoleOutput output;
    private final Map<String, @Nullable Object> previousHandlers = new HashMap<>();
    private final CompletableFuture<Run> startedRun = new CompletableFuture<>();
    private final AtomicInteger signalExitCode = new AtomicInteger();

    ForegroundRunner(ConsoleOutput output) {
        this.output = output;
        EXIT_CODES_BY_SIGNAL.forEach((signal, exitCode) ->
                previousHandlers.put(signal, Signals.register(signal, () -> handleSignal(exitCode))));
    }

    /// Starts a run with `starter`, calls `onTick` periodically until it ends, and returns the final state of each job.
    List<JobEvent.StateChanged> runJobs(Supplier<Run> starter, Runnable onTick) {
        try (Run run = starter.get()) {
            startedRun.complete(run);
            while (!run.await(TICK_INTERVAL)) {
                onTick.run();
            }
            return run.await();
        } finally {
            output.setStatusLine("");
        }
    }

    boolean wasSignalled() {
        return signalExitCode.get() != 0;
    }

    /// Returns the exit code of a process that the first signal had terminated, or 0 if there was no signal.
    int getSignalExitCode() {
        return signalExitCode.get();
    }

    @Override
    public void close() {
        previousHandlers.forEach(Signals::unregister);
    }

    private void handleSignal(int exitCode) {
        if (!signalExitCode.compareAndSet(0, exitCode)) {
            System.exit(EXIT_CODES_BY_SIGNAL.getOrDefault("INT", exitCode));
        }
        output.printMessage("Committing the rows that have been read, then exiting.");
        var _ = startedRun.thenAccept(Run::close);
    }
}
