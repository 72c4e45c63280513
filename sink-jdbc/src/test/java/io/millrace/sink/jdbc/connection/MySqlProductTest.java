package io.millrace.sink.jdbc.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.fixtures.EmulatedProduct;
import io.millrace.fixtures.EmulatingProxy;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.MariaDbSandbox;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.mysql.MySqlDialect;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Tests the error codes and liveness probes that depend on the server's product.
final class MySqlProductTest {
    @ParameterizedTest
    @CsvSource({
        "OCEANBASE, 1213 4012 4013 4030 4038 4184 4265 4688 4722 5150 5627 6002",
        "TIDB, 9001 9002 9003 9004 9005 9007"
    })
    void transientCodesApplyOnlyToTheirProduct(EmulatedProduct product, String codes) throws IOException, SQLException {
        try (var proxy = new EmulatingProxy(product);
                SessionManager sessions = createSessionManager(proxy.getUrl("mysql"));
                SessionManager mariaDb = createSessionManager(proxy.getMariaDbUrl())) {
            for (String code : codes.split(" ", -1)) {
                assertThat(signalError(sessions, code)).as(code).isInstanceOf(OutageException.class);
                assertThat(signalError(mariaDb, code) instanceof OutageException)
                        .as(code)
                        .isEqualTo(code.equals("1213"));
            }
        }
    }

    @Test
    void groupReplicationFailureHasLimitedRetries() {
        try (SessionManager sessions =
                createSessionManager(MariaDbSandbox.getShared().newDatabase())) {
            assertThat(signalError(sessions, "3100"))
                    .hasMessageContaining("group_replication_transaction_size_limit")
                    .isInstanceOfSatisfying(
                            OutageException.class,
                            e -> assertThat(e.getKind()).isEqualTo(OutageException.Kind.POSSIBLY_PERMANENT));
        }
    }

    @Test
    void jobContinuesAfterLeaderChangeAndFailedCommit() throws IOException, SQLException {
        try (var proxy = new EmulatingProxy(EmulatedProduct.OCEANBASE);
                var fixture = new MillraceFixture(proxy.getUrl("mysql"))) {
            fixture.createJob("id INT", "");
            proxy.injectError("`t`.*VALUES", 4038, "HY000", "The observer or zone is not the master");
            proxy.injectError("^COMMIT", 6002, "25000", "Transaction is killed");

            fixture.load("1", "2");

            assertThat(proxy.hasPendingErrors()).isFalse();
            assertThat(fixture.selectRows()).containsExactly("1", "2");
        }
    }

    @Test
    void probeFindsASessionOnAnotherTiDbNode() throws IOException, SQLException {
        try (var proxy = new EmulatingProxy(EmulatedProduct.TIDB);
                SessionManager sessions = createSessionManager(proxy.getUrl("mysql"));
                JdbcSession session = sessions.openSession()) {
            LivenessQueries.Backend backend =
                    sessions.getControl().getLivenessQueries().orElseThrow().identifyBackend(session);

            // The watchdog aborts a call if the activity does not change.
            assertThat(sessions.probeActivity(backend)).isPresent().isNotEqualTo(sessions.probeActivity(backend));
            assertThat(sessions.probeActivity(new LivenessQueries.Backend(-1, backend.serverId(), "")))
                    .contains("gone");
        }
    }

    private static MillraceException signalError(SessionManager sessions, String code) {
        return assertThatExceptionOfType(MillraceException.class)
                .isThrownBy(() -> sessions.inTransaction(
                        session -> session.execute("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = " + code)))
                .actual();
    }

    private static SessionManager createSessionManager(String url) {
        JdbcDialect dialect = MySqlDialect.create(url, new Properties());
        return new SessionManager(dialect.connector(), dialect.sessionControl());
    }
}
