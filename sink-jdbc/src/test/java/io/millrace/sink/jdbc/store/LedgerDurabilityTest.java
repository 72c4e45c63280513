package io.millrace.sink.jdbc.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.source.Split;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.PostgresSandbox;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The commit that precedes a load into a target without transactions is durable, or the ledger reports why it is not.
final class LedgerDurabilityTest {
    @TempDir
    Path directory;

    @Test
    void postgresCommitsSynchronouslyDespiteTheSessionDefault() {
        try (var fixture = createFixture(TestDatabase.POSTGRES, "&options=-c%20synchronous_commit=off")) {
            fixture.execute("""
                    CREATE TABLE levels (level TEXT);
                    CREATE FUNCTION log_level() RETURNS trigger LANGUAGE plpgsql AS $$
                    BEGIN INSERT INTO levels VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$;
                    CREATE TRIGGER log_level AFTER UPDATE OF pending ON millrace_progress EXECUTE FUNCTION log_level()""");

            commitPendingBatch(fixture);
            fixture.load("1");

            assertThat(fixture.queryRows("SELECT * FROM levels"))
                    .startsWith("on")
                    .endsWith("off");
            assertThat(getLedger(fixture).store().findDurabilityRisk()).isEmpty();
        }
    }

    @Test
    void sqliteCommitsSynchronouslyDespiteTheUrl() {
        try (var fixture = createFixture(TestDatabase.SQLITE, "?synchronous=OFF&journal_mode=DELETE")) {
            fixture.execute("CREATE TABLE levels (level INT)");
            fixture.execute("""
                    CREATE TRIGGER log_level AFTER UPDATE OF pending ON millrace_progress
                    BEGIN INSERT INTO levels SELECT * FROM pragma_synchronous; END""");

            commitPendingBatch(fixture);
            fixture.load("1");

            assertThat(fixture.queryRows("SELECT * FROM levels"))
                    .startsWith("3")
                    .endsWith("0");
            assertThat(getLedger(fixture).store().findDurabilityRisk()).isEmpty();
        }
    }

    @Test
    void h2CommitSurvivesAnImmediateShutdown() throws SQLException {
        try (var fixture = createFixture(TestDatabase.H2, ";WRITE_DELAY=600000");
                Connection connection = DriverManager.getConnection(fixture.url);
                var statement = connection.createStatement()) {
            assertThat(getLedger(fixture).store().findDurabilityRisk()).isEmpty();
            statement.execute("CHECKPOINT SYNC");

            commitPendingBatch(fixture);
            statement.execute("SHUTDOWN IMMEDIATELY");

            assertThat(fixture.queryRows("SELECT pending FROM millrace_progress"))
                    .containsExactly("batch");
        }
    }

    @Test
    void inMemoryH2IsARisk() {
        try (var fixture = new MillraceFixture("jdbc:h2:mem:durability")) {
            assertThat(getLedger(fixture).store().findDurabilityRisk().orElseThrow())
                    .contains("Connect to a file");
        }
    }

    @Test
    void postgresWithoutFsyncIsARisk() {
        try (PostgresSandbox server = PostgresSandbox.start();
                var fixture = new MillraceFixture(server.newDatabase())) {
            fixture.execute("ALTER SYSTEM SET fsync = off; SELECT pg_reload_conf()");

            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(getLedger(fixture).store().findDurabilityRisk())
                            .contains("The server runs with fsync = off. Set fsync = on."));
        }
    }

    @Test
    void mariaDbThatDelaysItsLogFlushIsARisk() {
        try (var fixture = new MillraceFixture(TestDatabase.MARIADB.createDatabase(directory))) {
            assertThat(getLedger(fixture).store().findDurabilityRisk()).isEmpty();
            fixture.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 2");
            try {
                assertThat(getLedger(fixture).store().findDurabilityRisk().orElseThrow())
                        .contains("set innodb_flush_log_at_trx_commit to 1");
            } finally {
                fixture.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 1");
            }
        }
    }

    private MillraceFixture createFixture(TestDatabase database, String urlParameters) {
        var fixture = new MillraceFixture(database.createDatabase(directory) + urlParameters);
        fixture.createJob("id INT", "");
        return fixture;
    }

    private static Ledger getLedger(MillraceFixture fixture) {
        return new Ledger(fixture.getMillrace().getDatasources().getTargetSink());
    }

    private static void commitPendingBatch(MillraceFixture fixture) {
        Ledger ledger = getLedger(fixture);
        SplitClaim claim = ledger.claimSplits(ledger.listJobs().getFirst(), null, Set.of(new Split("s")));
        var _ = ledger.commit(
                claim, List.of(claim.progress().getFirst().withPendingCommit("batch")), List.of(), List.of());
    }
}
