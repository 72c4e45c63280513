package io.millrace.sink.jdbc.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.OutageException;
import io.millrace.api.sink.TableName;
import io.millrace.sandbox.PostgresSandbox;
import io.millrace.sink.jdbc.postgres.PostgresDialect;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class SessionManagerTest {
    /// Consecutive queries seem to reach three different servers, as behind a round-robin balancer.
    private static final String BALANCED_ID_QUERY = "SELECT pg_backend_pid(), nextval('servers') % 3, ''";

    @Test
    void abortingFailsAStatementThatHangs() {
        var dialect = PostgresDialect.create(PostgresSandbox.getShared().newDatabase(), new Properties());
        try (var sessionManager = new SessionManager(dialect.connector(), dialect.sessionControl())) {
            var hasStarted = new CompletableFuture<Boolean>();
            CompletableFuture<Long> statement =
                    CompletableFuture.supplyAsync(() -> sessionManager.withTableSession(TableName.of("t"), session -> {
                        hasStarted.complete(true);
                        return session.execute("SELECT count(*) FROM pg_sleep(60)");
                    }));
            hasStarted.join();

            sessionManager.abortPendingCalls();

            assertThatThrownBy(statement::join).hasCauseInstanceOf(OutageException.class);
        }
    }

    @Test
    void closedManagerOpensNoSession() {
        var dialect = PostgresDialect.create(PostgresSandbox.getShared().newDatabase(), new Properties());
        var sessionManager = new SessionManager(dialect.connector(), dialect.sessionControl());

        sessionManager.close();

        assertThatThrownBy(sessionManager::openSession).hasMessage("The target has been closed.");
    }

    /// A pooler reuses the backend after a `COMMIT` whose response does not reach the client.
    @Test
    void activityProbeIgnoresLaterTransactionsOfTheBackend() throws SQLException {
        var dialect = PostgresDialect.create(PostgresSandbox.getShared().newDatabase(), new Properties());
        try (var sessionManager = new SessionManager(dialect.connector(), dialect.sessionControl());
                JdbcSession session = sessionManager.openSession()) {
            session.begin();
            LivenessQueries queries =
                    dialect.sessionControl().getLivenessQueries().orElseThrow();
            LivenessQueries.Backend backend = queries.identifyBackend(session);
            Optional<String> initialActivity = sessionManager.probeActivity(backend);
            session.execute("SELECT 1");
            assertThat(sessionManager.probeActivity(backend)).isPresent().isNotEqualTo(initialActivity);

            session.commit();
            assertThat(sessionManager.probeActivity(backend)).contains("ended");

            session.begin();
            assertThat(sessionManager.probeActivity(backend)).contains("ended");

            // The pooler may assign that backend to the probe itself.
            assertThat(queries.queryActivity(session, backend)).contains("ended");
        }
    }

    @Test
    void activityProbeQueriesTheServerOfTheTransaction() {
        var postgres = PostgresDialect.create(PostgresSandbox.getShared().newDatabase(), new Properties());
        var queries = new LivenessQueries(BALANCED_ID_QUERY, "SELECT currval('servers') % 3 || ' ' || :id");
        var control = (SessionControl) Proxy.newProxyInstance(
                SessionControl.class.getClassLoader(),
                new Class<?>[] {SessionControl.class},
                (_, method, arguments) -> method.getName().equals("getLivenessQueries")
                        ? Optional.of(queries)
                        : method.invoke(postgres.sessionControl(), arguments));

        try (var sessionManager = new SessionManager(postgres.connector(), control)) {
            sessionManager.withSession(session -> session.execute("CREATE SEQUENCE servers"));

            assertThat(sessionManager.probeActivity(new LivenessQueries.Backend(77, "0", "")))
                    .contains("0 77");
            assertThat(sessionManager.probeActivity(new LivenessQueries.Backend(77, "replaced", "")))
                    .contains("server gone");
        }
    }
}
