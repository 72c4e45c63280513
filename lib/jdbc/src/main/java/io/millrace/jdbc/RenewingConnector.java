package io.millrace.jdbc;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/// Resolves the URL and the credentials again for each connection, so that a rotated password needs no restart.
public final class RenewingConnector implements JdbcConnector {
    private final JdbcConnector initial;
    private final Supplier<? extends JdbcConnector> factory;

    /// Connects with the connector that `factory` returns, provided that it has the same address as `initial`.
    public RenewingConnector(JdbcConnector initial, Supplier<? extends JdbcConnector> factory) {
        this.initial = initial;
        this.factory = factory;
    }

    @Override
    public String getDescription() {
        return initial.getDescription();
    }

    @Override
    public Connection connect() throws SQLException {
        JdbcConnector current;
        try {
            current = factory.get();
        } catch (InvalidJobException _) {
            // A secret's file may be missing briefly while it is replaced.
            throw new SQLException(
                    "A ${file:PATH} reference in the credentials cannot be read, or its content is invalid.", "08001");
        }
        // Another address has another ledger, to which a running job must not switch.
        return (current.getDescription().equals(initial.getDescription()) ? current : initial).connect();
    }

    @Override
    public void checkCharacterSet(Connection connection) throws SQLException {
        initial.checkCharacterSet(connection);
    }

    @Override
    public SqlErrorCategory classifyError(SQLException e) {
        return initial.classifyError(e);
    }

    @Override
    public String formatError(SQLException e) {
        return initial.formatError(e);
    }

    @Override
    public List<Remediation> findRemediations(SQLException e) {
        return initial.findRemediations(e);
    }
}
