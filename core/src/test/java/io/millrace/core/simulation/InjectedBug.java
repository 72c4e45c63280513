package io.millrace.core.simulation;

import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// Violations of exactly-once delivery that the simulation must detect.
enum InjectedBug implements UnaryOperator<Sink> {
    /// The rows are committed first, and their progress in a separate transaction.
    NON_ATOMIC_PROGRESS {
        @Override
        Transaction wrapTransaction(Sink sink, Transaction transaction) {
            var deferredWrites = new ArrayList<LedgerWrite>();
            return SimulatedServer.createProxy(Transaction.class, (method, arguments) -> {
                if (method.getName().equals("writeLedger")
                        && !(castWrites(arguments[0]).getFirst() instanceof LedgerWrite.SetToken)) {
                    return deferredWrites.addAll(castWrites(arguments[0]));
                }
                Object result = SimulatedServer.invokeMethod(transaction, method, arguments);
                if (method.getName().equals("commit")) {
                    var scope = new TransactionScope(TransactionScope.Purpose.STAGED_BATCH, 0);
                    var _ = sink.getLedgerStore().runTransaction(scope, access -> access.writeLedger(deferredWrites));
                }
                return result;
            });
        }
    },

    /// The conditions on tokens are not evaluated, so a stale writer can commit.
    NO_FENCING {
        @Override
        Transaction wrapTransaction(Sink sink, Transaction transaction) {
            return SimulatedServer.createProxy(
                    Transaction.class,
                    (method, arguments) -> method.getName().equals("writeLedger")
                            ? transaction.writeLedger(castWrites(arguments[0]).stream()
                                    .flatMap(InjectedBug::satisfyCondition)
                                    .toList())
                            : SimulatedServer.invokeMethod(transaction, method, arguments));
        }
    };

    abstract Transaction wrapTransaction(Sink sink, Transaction transaction);

    @Override
    public Sink apply(Sink sink) {
        return SimulatedServer.createProxy(Sink.class, (method, arguments) -> {
            Object result = SimulatedServer.invokeMethod(sink, method, arguments);
            return result instanceof Transaction transaction ? wrapTransaction(sink, transaction) : result;
        });
    }

    private static Stream<LedgerWrite> satisfyCondition(LedgerWrite write) {
        String expectedToken = write.expectedVersion();
        return expectedToken == null
                ? Stream.of(write)
                : Stream.of(new LedgerWrite.SetToken(write.key(), null, expectedToken), write);
    }

    private static List<LedgerWrite> castWrites(Object writes) {
        return ((List<?>) writes).stream().map(LedgerWrite.class::cast).toList();
    }
}
