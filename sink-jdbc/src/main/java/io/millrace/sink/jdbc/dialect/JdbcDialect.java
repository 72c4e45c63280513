package io.millrace.sink.jdbc.dialect;

import io.millrace.jdbc.JdbcConnector;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionControl;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.store.LedgerSql;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import java.sql.SQLException;

/// Everything that differs between databases, for the database at one URL.
///
/// To add a database:
///
/// 1. Create a package for it, with a class whose static `create` method assembles these parts. `SqliteDialect` is a
///    small example. The parts have defaults, so most implement only a few methods.
/// 2. Select it by its URL prefix in `JdbcPlugin.createDialect`.
/// 3. Test it with a subclass of `JdbcSinkContract`.
///
/// @param connector opens connections and classifies errors
/// @param sessionControl configures connections, and begins and ends transactions
/// @param catalogFactory creates the reader of table metadata for a session
/// @param ddlSyntax generates the DDL for target tables
/// @param ledgerSql supplies the SQL for the ledger's tables
/// @param writerFactory creates the writers of rows
public record JdbcDialect(
        JdbcConnector connector,
        SessionControl sessionControl,
        SessionManager.SessionCallback<TableCatalog> catalogFactory,
        DdlSyntax ddlSyntax,
        LedgerSql ledgerSql,
        RowWriterFactory writerFactory) {
    public TableCatalog openCatalog(JdbcSession session) throws SQLException {
        return catalogFactory.apply(session);
    }
}
