package io.millrace.testkit;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.OutageException;
import io.millrace.api.sink.Sink;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// Wraps a sink, and makes selected commits fail as if the connection were lost. Thread-safe.
public final class FaultySink {
    /// The point at which a commit fails.
    public enum Fault {
        /// The target does not receive the commit.
        BEFORE_COMMIT,
        /// The target commits, and its reply is lost.
        LOST_REPLY
    }

    private static final String SCHEME = "faulty";

    private final Factory<Sink> delegate;
    private final Deque<Fault> faults = new ConcurrentLinkedDeque<>();

    public FaultySink(Factory<Sink> delegate) {
        this.delegate = delegate;
    }

    /// Returns the URL with which [#factory] opens the wrapped sink at `url`.
    public static String url(String url) {
        return SCHEME + ":" + url;
    }

    /// Returns the factory for the URL scheme `faulty`.
    public Factory<Sink> factory() {
        return new Factory<>(Sink.class, SCHEME, delegate.options(), context -> {
            String url = context.settings().get(Sink.URL).substring(SCHEME.length() + 1);
            Sink sink = delegate.create(new Context(
                    context.job(), context.settings().with(Sink.URL.name(), url), context.warningListener()));
            return (Sink) interceptCalls(sink);
        });
    }

    /// Makes the next commits fail, one for each element of `nextFaults`.
    public void failCommits(Fault... nextFaults) {
        faults.addAll(List.of(nextFaults));
    }

    /// Returns whether no fault is pending.
    public boolean hasInjectedAllFaults() {
        return faults.isEmpty();
    }

    private Object interceptCommit(Supplier<Object> commit) {
        Fault fault = faults.poll();
        if (fault == null) {
            return commit.get();
        }
        if (fault == Fault.LOST_REPLY) {
            var _ = commit.get();
        }
        throw new OutageException("The connection was lost during the commit.");
    }

    /// Returns a proxy with all public interfaces of `target`, a sink or a transaction, whose commits may fail.
    private Object interceptCalls(Object target) {
        Class<?>[] interfaces = Stream.<Class<?>>iterate(target.getClass(), Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Stream.of(type.getInterfaces()))
                .filter(type -> Modifier.isPublic(type.getModifiers()))
                .distinct()
                .toArray(Class<?>[]::new);
        return Proxy.newProxyInstance(target.getClass().getClassLoader(), interfaces, (_, method, arguments) -> {
            Supplier<Object> call = () -> {
                try {
                    return method.invoke(target, arguments);
                } catch (ReflectiveOperationException e) {
                    throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
                }
            };
            return switch (method.getName()) {
                case "begin", "beginMultiTable" -> interceptCalls(call.get());
                case "commit" -> interceptCommit(call);
                default -> call.get();
            };
        });
    }
}
