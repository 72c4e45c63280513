package io.millrace.core.simulation;

import com.google.common.base.Throwables;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.Transaction;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/// Connects the processes to the database. Each request and each reply is a step, and writers queue for one lock.
final class SimulatedServer {
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration MAX_COMMIT_DELAY = Duration.ofSeconds(3);
    private final SimulationState state;
    private final boolean supportsRowErrors;
    private Session lockHolder;

    SimulatedServer(SimulationState state) {
        this.state = state;
        supportsRowErrors = !state.scheduler.isOneIn(4);
    }

    boolean supportsRowErrors() {
        return supportsRowErrors;
    }

    Sink connect(SimulatedProcess process) {
        LedgerStore ledger = createProxy(
                LedgerStore.class,
                (method, arguments) -> method.getName().equals("runTransaction")
                        ? runLedgerTransaction(process, method, arguments)
                        : handleRead(
                                process,
                                method,
                                arguments,
                                state.store.getReadSink().getLedgerStore()));
        return createProxy(Sink.class, (method, arguments) -> switch (method.getName()) {
            case "getLedgerStore" -> ledger;
            case "getCommitInterval" -> state.store.getWriteSink().getCommitInterval();
            case "supportsRowErrors" -> supportsRowErrors;
            case "description" -> "the database";
            case "abortPendingCalls" -> null;
            case "begin" -> beginTransaction(process, (TransactionScope) arguments[0]);
            case "describe" -> handleRead(process, method, arguments, state.store.getReadSink());
            default ->
                handleWrite(
                        process, method.getName(), () -> invokeMethod(state.store.getWriteSink(), method, arguments));
        });
    }

    private static Object handleRead(SimulatedProcess process, Method method, Object[] arguments, Object target) {
        process.executeStep(method.getName());
        Object result = invokeMethod(target, method, arguments);
        process.executeStep(method.getName() + "'s reply");
        return result;
    }

    private Object handleWrite(SimulatedProcess process, String step, Supplier<Object> write) {
        process.executeStep(step);
        awaitLock(process);
        Object result = write.get();
        process.executeStep(step + "'s reply");
        return result;
    }

    private Object runLedgerTransaction(SimulatedProcess process, Method method, Object[] arguments) {
        TransactionScope.Purpose purpose = ((TransactionScope) arguments[0]).purpose();
        boolean isBatch = purpose == TransactionScope.Purpose.STAGED_BATCH;
        return handleWrite(process, isBatch ? "commit" : purpose.name(), () -> {
            Object result = invokeMethod(state.store.getWriteSink().getLedgerStore(), method, arguments);
            if (isBatch) {
                state.compareWithModel();
            }
            return result;
        });
    }

    private Transaction beginTransaction(SimulatedProcess process, TransactionScope scope) {
        process.executeStep("begin");
        awaitLock(process);
        var session = new Session(process, state.store.getWriteSink().begin(scope));
        lockHolder = session;
        return createProxy(
                Transaction.class,
                (method, arguments) -> session.handleRequest(session.transaction, method, arguments));
    }

    /// Waits for the lock, and terminates a holder whose process is dead or that exceeds `LOCK_TIMEOUT`.
    private void awaitLock(SimulatedProcess process) {
        while (lockHolder != null) {
            Session blocker = lockHolder;
            if (!process.await(() -> !blocker.equals(lockHolder) || blocker.isOrphan(), LOCK_TIMEOUT)) {
                state.recordFault(Fault.TERMINATED_TRANSACTION, "");
            }
            blocker.closeSession();
        }
    }

    void close() {
        if (lockHolder != null) {
            lockHolder.closeSession();
        }
    }

    /// The server side of a transaction.
    private final class Session {
        private final SimulatedProcess client;
        private final Transaction transaction;
        private boolean isCommittingLate;

        Session(SimulatedProcess client, Transaction transaction) {
            this.client = client;
            this.transaction = transaction;
        }

        /// Calls `method` of `target`, which is the transaction or its writer.
        Object handleRequest(Object target, Method method, Object[] arguments) {
            String name = method.getName();
            if (name.equals("close")) {
                if (!isCommittingLate) {
                    closeSession();
                }
                return null;
            }
            client.executeStep(name);
            if (name.equals("commit") && state.isFaultDue(name)) {
                commitLate(method, arguments);
            }
            Object result = executeRequest(target, method, arguments);
            client.executeStep(name + "'s reply");
            return name.equals("openWriter")
                    ? createProxy(
                            SinkWriter.class,
                            (writerMethod, writerArguments) -> handleRequest(result, writerMethod, writerArguments))
                    : result;
        }

        private void commitLate(Method commit, Object[] arguments) {
            isCommittingLate = true;
            state.delayCommit(MAX_COMMIT_DELAY, () -> {
                try {
                    executeRequest(transaction, commit, arguments);
                } catch (MillraceException _) {
                    closeSession();
                }
            });
        }

        private Object executeRequest(Object target, Method method, Object[] arguments) {
            if (!equals(lockHolder)) {
                throw new OutageException("The server terminated the transaction.");
            }
            Object result = invokeMethod(target, method, arguments);
            if (method.getName().equals("commit")) {
                closeSession();
                state.compareWithModel();
            } else if (result instanceof Optional<?> rowError && rowError.isPresent()) {
                state.recordFault(Fault.REJECTED_ROW, "");
            } else if (result instanceof Boolean isWritten && !isWritten) {
                state.recordFault(Fault.STALE_WRITER, "");
            }
            return result;
        }

        boolean isOrphan() {
            return client.isDead() && !isCommittingLate;
        }

        void closeSession() {
            if (equals(lockHolder)) {
                transaction.close();
                lockHolder = null;
            }
        }
    }

    static <T> T createProxy(Class<T> type, BiFunction<Method, Object[], Object> handler) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? invokeMethod(handler, method, arguments)
                        : handler.apply(method, arguments)));
    }

    static Object invokeMethod(Object target, Method method, Object[] arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            Throwables.throwIfUnchecked(e.getCause());
            throw new IllegalStateException(e);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
