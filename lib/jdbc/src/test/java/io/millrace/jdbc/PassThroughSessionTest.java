package io.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/// Uses a fake driver, because a real one cannot be stopped between the creation and the start of a statement.
final class PassThroughSessionTest {
    private final List<String> statementCalls = new ArrayList<>();
    private final PassThroughSession session = new PassThroughSession(new CancellingConnector());

    @Test
    void eachCancellationReachesTheDriverAndTheStatementIsNotRetried() {
        assertThatThrownBy(() -> session.execute("CREATE TABLE IF NOT EXISTS t (id INT)"))
                .isInstanceOf(InvalidJobException.class);

        assertThat(statementCalls).containsOnlyOnce("execute").containsSubsequence("cancel", "cancel");
    }

    private static <T> T createProxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    /// Cancels each statement twice while it runs.
    private final class CancellingConnector implements JdbcConnector {
        @Override
        public String getDescription() {
            return "jdbc:fake:db";
        }

        @Override
        public Connection connect() {
            Statement statement = createProxy(Statement.class, (_, method, _) -> {
                statementCalls.add(method.getName());
                if (method.getName().equals("execute")) {
                    session.cancel();
                    session.cancel();
                    throw new SQLException("interrupted");
                }
                return null;
            });
            return createProxy(
                    Connection.class, (_, method, _) -> method.getName().equals("createStatement") ? statement : null);
        }

        @Override
        public SqlErrorCategory classifyError(SQLException e) {
            return SqlErrorCategory.UNKNOWN;
        }

        @Override
        public String formatError(SQLException e) {
            return e.getMessage();
        }
    }
}
