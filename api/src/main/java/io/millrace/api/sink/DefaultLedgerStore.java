package io.millrace.api.sink;

import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.TransactionScope;
import java.util.List;
import java.util.function.Function;

/// Accesses the ledger with one transaction of `sink` for each call.
record DefaultLedgerStore(Sink sink) implements LedgerStore {
    @Override
    public List<LedgerRecord> readLedger(LedgerQuery query) {
        try (Transaction transaction = sink.begin(new TransactionScope(TransactionScope.Purpose.READ, 0))) {
            return transaction.readLedger(query);
        }
    }

    @Override
    public <T> T runTransaction(TransactionScope scope, Function<LedgerAccess, T> action) {
        try (Transaction transaction = sink.begin(scope)) {
            T result = action.apply(transaction);
            transaction.commit();
            return result;
        }
    }
}
