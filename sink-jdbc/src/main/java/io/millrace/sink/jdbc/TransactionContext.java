package io.millrace.sink.jdbc;

import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.multitable.DefinitionCache;
import io.millrace.sink.jdbc.multitable.ForeignKeyCache;
import io.millrace.sink.jdbc.store.LedgerTables;

/// The state that all transactions of a sink share.
record TransactionContext(
        JdbcDialect dialect,
        SessionManager sessions,
        LedgerTables ledgerTables,
        DefinitionCache definitions,
        ForeignKeyCache foreignKeys) {
    TransactionContext(JdbcDialect dialect, SessionManager sessions, LedgerTables ledgerTables) {
        this(dialect, sessions, ledgerTables, new DefinitionCache(), new ForeignKeyCache());
    }
}
