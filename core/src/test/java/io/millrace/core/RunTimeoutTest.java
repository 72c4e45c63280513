package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.api.ErrorCode;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/// A run must end even if its target does not respond.
final class RunTimeoutTest extends RuntimeTestBase {
    private static final Duration ACCELERATED_TIMEOUT = Duration.ofMinutes(30);

    @Test
    void blockedCallIsAbortedAlthoughNoThreadWaitsInClose() {
        var abortSignal = new CountDownLatch(1);
        var run = new CompletableFuture<Run>();
        source.append("s", "1");
        try (Millrace millrace = Millrace.builder(interceptSink("abortPendingCalls", abortSignal::countDown))
                .plugin(() -> List.of(source.factory()))
                .scheduler(new AcceleratedScheduler())
                .onCommit(_ -> {
                    run.join().close();
                    Uninterruptibles.awaitUninterruptibly(abortSignal);
                })
                .open()) {
            millrace.create(createJobBuilder().build());
            run.complete(millrace.start(List.of("j")));

            assertThat(run.join().await(ACCELERATED_TIMEOUT)).isTrue();
        }
    }

    @Test
    void recoveryOfAPendingCommitTimesOutInABoundedRun() {
        var isUnavailable = new AtomicBoolean();
        var outlet = new FakeOutlet(interceptSink("describe", () -> {
            if (isUnavailable.get()) {
                throw new OutageException("The outlet is unavailable.");
            }
        }));
        outlet.responseFaults.add(() -> {
            isUnavailable.set(true);
            throw new WriterFencedException();
        });
        Millrace millrace = openMillrace(new AcceleratedScheduler(), outlet.createFactory());
        millrace.create(FakeOutlet.attachTo(millrace).build());
        source.append("s", "1");

        Run run = millrace.startUntilCaughtUp(List.of("j"));

        assertThat(run.await(ACCELERATED_TIMEOUT)).isTrue();
        assertThat(run.await())
                .containsExactly(new JobEvent.StateChanged(
                        "j",
                        ExecutionState.RETRIES_EXHAUSTED,
                        ErrorCode.TRANSIENT_FAILURE,
                        "The outlet is unavailable.",
                        List.of()));
    }

    /// Returns `sink`, with `interceptor` running before each call of the method `methodName`.
    private Sink interceptSink(String methodName, Runnable interceptor) {
        return Reflection.newProxy(Sink.class, new AbstractInvocationHandler() {
            @Override
            protected Object handleInvocation(Object proxy, Method method, Object[] arguments)
                    throws ReflectiveOperationException {
                if (method.getName().equals(methodName)) {
                    interceptor.run();
                }
                return method.invoke(sink, arguments);
            }
        });
    }
}
