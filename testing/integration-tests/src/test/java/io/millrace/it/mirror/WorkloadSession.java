package io.millrace.it.mirror;

import static java.util.Objects.requireNonNullElse;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/// A connection to the source on which one thread runs transactions.
final class WorkloadSession implements AutoCloseable {
    /// The SQLSTATE of a serialization failure. Its class also has the deadlocks.
    private static final String CONFLICT_STATE = "40001";

    private final Connection connection;
    private final Random random;

    /// The statements of a transaction.
    interface Operation {
        void executeStatements() throws SQLException;
    }

    WorkloadSession(ShopDatabase source, Random random) throws SQLException {
        this.random = random;
        connection = source.openConnection();
        connection.setAutoCommit(false);
    }

    /// Commits `operation`, or rolls it back if it conflicts with another session or lacks a row to change.
    void runTransaction(Operation operation) throws SQLException {
        try {
            operation.executeStatements();
            connection.commit();
        } catch (SQLException e) {
            if (!requireNonNullElse(e.getSQLState(), "").startsWith("40")) {
                throw e;
            }
            connection.rollback();
        }
    }

    int executeUpdate(String sql, @Nullable Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                Object value = parameters[index];
                statement.setObject(index + 1, (value == null || value instanceof byte[]) ? value : value.toString());
            }
            return statement.executeUpdate();
        }
    }

    /// Inserts `lines` with `COPY`, whose rows share one position in the log, if the source is PostgreSQL.
    void copyLines(String table, String lines) throws SQLException {
        if (connection instanceof PGConnection postgres) {
            byte[] bytes = lines.getBytes(StandardCharsets.UTF_8);
            CopyIn copy = postgres.getCopyAPI().copyIn("COPY %s FROM STDIN".formatted(table));
            copy.writeToCopy(bytes, 0, bytes.length);
            copy.endCopy();
        }
    }

    /// Executes `sql`, and aborts the transaction unless it changes one row.
    void updateOneRow(String sql, @Nullable Object... parameters) throws SQLException {
        if (executeUpdate(sql, parameters) != 1) {
            throw new SQLException("No row matches " + sql, CONFLICT_STATE);
        }
    }

    /// Returns the id of a random row of `tableExpression`.
    long selectRandomId(String tableExpression) throws SQLException {
        return selectRandomValue("id", tableExpression);
    }

    /// Returns `column` of a random row of `tableExpression`, and aborts the transaction if it has none.
    long selectRandomValue(String column, String tableExpression) throws SQLException {
        List<Long> values =
                ShopDatabase.queryLongs(connection, "SELECT %s FROM %s ORDER BY 1".formatted(column, tableExpression));
        if (values.isEmpty()) {
            throw new SQLException("No row in " + tableExpression, CONFLICT_STATE);
        }
        return values.get(random.nextInt(values.size()));
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
