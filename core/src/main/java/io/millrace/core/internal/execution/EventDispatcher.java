package io.millrace.core.internal.execution;

import io.millrace.core.runtime.JobEvent;
import java.util.List;
import java.util.function.Consumer;

/// Delivers events to the application's listeners, and logs their exceptions so that they cannot fail a job.
public record EventDispatcher(List<Consumer<JobEvent>> listeners) implements Consumer<JobEvent> {
    private static final ScopedValue<Boolean> DISPATCHING = ScopedValue.newInstance();

    public EventDispatcher {
        listeners = List.copyOf(listeners);
    }

    /// Returns whether the calling thread is inside a listener, where waiting for jobs to end would deadlock.
    public static boolean isInsideListener() {
        return DISPATCHING.isBound();
    }

    /// Returns a consumer that dispatches each text as a [JobEvent.Warning].
    public Consumer<String> createWarningListener(String jobName) {
        return text -> accept(new JobEvent.Warning(jobName, text));
    }

    @Override
    public void accept(JobEvent event) {
        for (Consumer<JobEvent> listener : listeners) {
            try {
                ScopedValue.where(DISPATCHING, true).run(() -> listener.accept(event));
            } catch (RuntimeException | AssertionError | LinkageError e) {
                System.getLogger(EventDispatcher.class.getName())
                        .log(System.Logger.Level.WARNING, "A listener failed on an event of job " + event.job(), e);
            }
        }
    }
}
