package io.millrace.sink.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.millrace.api.OutageException;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.FaultInjectingProxy;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.mysql.MySqlDialect;
import io.millrace.sink.jdbc.postgres.PostgresDialect;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.List;
import java.util.Properties;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Failures and delays during a transaction, and how they are classified.
final class BrokenTransactionTest {
    @TempDir
    Path directory;

    /// Simulates a full disk. Restoring auto-commit would commit the rows without their progress.
    @ParameterizedTest
    @CsvSource({"false, 1114", "true, 1114", "false, 3", "false, 1026", "false, 1030"})
    void transientFailureAfterWritingRowsRollsThemBack(boolean isPooled, int errorCode) {
        try (var fixture = new MillraceFixture(TestDatabase.MARIADB.createDatabase(directory));
                var pool = new HikariDataSource()) {
            fixture.createJob("id INT, name TEXT", "");
            fixture.execute("CREATE SEQUENCE tries");
            pool.setJdbcUrl(fixture.url);
            Jdbi.create(pool).useHandle(handle -> handle.execute("""
                            CREATE TRIGGER full_once BEFORE UPDATE ON millrace_progress FOR EACH ROW BEGIN
                                IF NEW.loaded > 0 AND nextval(tries) = 1 THEN
                                    SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = %d;
                                END IF;
                            END""".formatted(errorCode)));
            fixture.memorySource.append("s", "1,a", "2,b");

            try (Millrace millrace = (isPooled ? Millrace.builder(Jdbc.on(pool)) : Millrace.builder(fixture.url))
                    .plugin(() -> List.of(fixture.memorySource.factory()))
                    .listener(fixture.events::add)
                    .open()) {
                millrace.catchUp("j");
            }

            assertThat(fixture.events).contains(new JobEvent.Retried("j"));
            assertThat(fixture.selectRows()).containsExactly("1|a", "2|b");
        }
    }

    /// In a failover mode, the driver would resend the claim outside the transaction.
    @Test
    void failoverUrlNeverReconnectsTransparently() throws IOException, SQLException {
        try (var proxy = new FaultInjectingProxy(TestDatabase.MARIADB.createDatabase(directory));
                var pool = new HikariDataSource()) {
            String url = proxy.getUrl().replace("mariadb:", "mariadb:sequential:");
            try (Connection connection = MySqlDialect.create(url, new Properties())
                            .connector()
                            .connect();
                    var statement = connection.createStatement()) {
                proxy.startPartition();
                proxy.closeStalledConnections();
                proxy.endPartition();

                assertThatThrownBy(() -> statement.execute("SELECT 1"))
                        .isInstanceOf(SQLNonTransientConnectionException.class);
            }
            pool.setJdbcUrl(url);
            assertThatThrownBy(() -> Jdbc.on(pool)).hasMessageContaining("failover mode");
        }
    }

    /// On a full disk, PostgreSQL rejects connections with the SQLSTATE of an internal error.
    @Test
    void rejectedConnectionAfterASuccessfulOneIsTransient() {
        String url = TestDatabase.POSTGRES.createDatabase(directory);
        String databaseName = Jdbi.create(url)
                .withHandle(handle -> handle.select("SELECT current_database()")
                        .mapTo(String.class)
                        .one());
        var dialect = PostgresDialect.create(url, new Properties());
        try (var sessionManager = new SessionManager(dialect.connector(), dialect.sessionControl());
                JdbcSession _ = sessionManager.openSession()) {
            Jdbi.create(TestDatabase.POSTGRES.createDatabase(directory))
                    .useHandle(handle ->
                            handle.execute("ALTER DATABASE %s ALLOW_CONNECTIONS false".formatted(databaseName)));

            assertThatThrownBy(sessionManager::openSession).isInstanceOf(OutageException.class);
        }
    }

    /// The driver wraps the error of a batch in one without a SQLSTATE.
    @Test
    void connectionLossWithinABatchIsTransient() {
        var socketError = new SQLNonTransientConnectionException("Socket error", "08000");
        var dialect = MySqlDialect.create(TestDatabase.MARIADB.createDatabase(directory), new Properties());

        try (var sessionManager = new SessionManager(dialect.connector(), dialect.sessionControl())) {
            assertThatThrownBy(() -> sessionManager.withSession(_ -> {
                        throw new BatchUpdateException(new int[0], socketError);
                    }))
                    .isInstanceOf(OutageException.class);
        }
    }

    @Test
    void watchdogDoesNotAbortASlowStatement() {
        try (var postgres = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory));
                var mariadb = new MillraceFixture(TestDatabase.MARIADB.createDatabase(directory))) {
            List<MillraceFixture> fixtures = List.of(postgres, mariadb);
            fixtures.forEach(fixture -> fixture.createJob("id INT, name TEXT", ""));
            postgres.execute("""
                    CREATE FUNCTION delay_row() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(13); RETURN NEW; END' LANGUAGE plpgsql;
                    CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION delay_row()""");
            mariadb.execute("CREATE TRIGGER slow BEFORE INSERT ON t FOR EACH ROW SET NEW.id = NEW.id + sleep(13)");
            fixtures.forEach(fixture -> fixture.memorySource.append("s", "1,a"));

            fixtures.stream()
                    .map(fixture -> fixture.getMillrace().startUntilCaughtUp(List.of("j")))
                    .toList()
                    .forEach(Run::await);

            for (MillraceFixture fixture : fixtures) {
                assertThat(fixture.events).doesNotContain(new JobEvent.Retried("j"));
                assertThat(fixture.selectRows()).containsExactly("1|a");
            }
        }
    }
}
