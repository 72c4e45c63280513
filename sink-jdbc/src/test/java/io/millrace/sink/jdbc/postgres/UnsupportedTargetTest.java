package io.millrace.sink.jdbc.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The tables and servers that a job cannot load exactly once, or not in its mode.
final class UnsupportedTargetTest {
    private static final String PARTITIONED_TABLE = "CREATE TABLE t (id INT, name TEXT) PARTITION BY RANGE (id);";
    private static final String FOREIGN_PARTITION = """
            CREATE TABLE middle PARTITION OF t DEFAULT PARTITION BY RANGE (id);
            CREATE FOREIGN TABLE child PARTITION OF middle DEFAULT SERVER loopback OPTIONS (table_name 'remote')""";

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @Test
    void foreignPartitionIsRejectedAtCreate() {
        createLoopbackServer();
        fixture.execute(PARTITIONED_TABLE + FOREIGN_PARTITION);

        assertCreateFails("", "Partition public.child of table public.t is a foreign table");
    }

    @Test
    void foreignPartitionThatIsAttachedToARunningJobGetsNoRows() {
        createLoopbackServer();
        fixture.execute(PARTITIONED_TABLE + "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)");
        fixture.createJob("");
        fixture.openInstance().startAll();
        fixture.memorySource.append("s", "1,a");
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.countRows()).isOne());

        fixture.execute(FOREIGN_PARTITION);
        fixture.memorySource.append("s", "11,b");

        MillraceFixture.waitUntilAsserted(() -> assertThat(
                        fixture.getMillrace().getJobRecord("j").status().reason())
                .contains("is a foreign table"));
        assertThat(fixture.selectRows()).containsExactly("1|a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            FOREIGN TABLE child () INHERITS (t) SERVER loopback OPTIONS (table_name 'remote'); is a foreign table
            UNLOGGED TABLE child () INHERITS (t);                                              "child" SET LOGGED
            """)
    void inheritanceChildIsRejectedOnceItIsWritten(String child, String message) {
        createLoopbackServer();
        fixture.execute("""
                CREATE TABLE t (id INT, name TEXT); CREATE %s;
                CREATE FUNCTION route_row() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN INSERT INTO child VALUES (NEW.*); RETURN NULL; END $$;
                CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id > 10) EXECUTE FUNCTION route_row()""".formatted(child));
        fixture.createJob("");
        fixture.load("1,a");

        assertThat(fixture.loadUntilFailure("11,b")).contains("Child table public.child of table public.t", message);
        assertThat(fixture.selectRows()).containsExactly("1|a");
    }

    @Test
    void remediationNamesTheUnloggedPartition() {
        fixture.execute(PARTITIONED_TABLE + "CREATE UNLOGGED TABLE child PARTITION OF t DEFAULT");

        assertCreateFails("", "ALTER TABLE \"public\".\"child\" SET LOGGED");
    }

    @Test
    void deferrableKeyIsRejectedOnlyAsAnArbiter() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY DEFERRABLE, name TEXT UNIQUE)");

        assertCreateFails("REPLACE", "'t_pkey' of table public.t is DEFERRABLE");
        assertCreateFails("IGNORE", "'t_pkey' of table public.t is DEFERRABLE");
        fixture.createJob("REPLACE PROPERTIES ('conflict_key' = 'name')");
        fixture.load("1,a", "2,a");

        assertThat(fixture.selectRows()).containsExactly("2|a");
    }

    @Test
    void deferrableExclusionConstraintOfAPartitionPreventsIgnore() {
        fixture.execute(
                PARTITIONED_TABLE + "CREATE TABLE child PARTITION OF t (EXCLUDE (name WITH =) DEFERRABLE) DEFAULT");

        assertCreateFails("IGNORE", "'child_name_excl' of table public.t is DEFERRABLE");
        fixture.createJob("");
        assertThat(fixture.load("1,a").loaded()).isOne();
    }

    @Test
    void cockroachDbIsRejected() throws IOException {
        try (var proxy = new RewritingProxy(fixture.url, "is_superuser", "crdb_version")) {
            assertThatThrownBy(() -> {
                        try (var cockroach = new MillraceFixture(proxy.getUrl())) {
                            cockroach.createJob("id INT", "");
                        }
                    })
                    .isInstanceOf(InvalidJobException.class)
                    .hasMessageContaining("The server is CockroachDB");
        }
    }

    private void assertCreateFails(String clauses, String message) {
        assertThatThrownBy(() -> fixture.createJob(clauses))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(message);
    }

    /// Creates a foreign server for the test's own database, and the table `remote` in it.
    private void createLoopbackServer() {
        URI uri = URI.create(fixture.url.substring("jdbc:".length()));
        fixture.execute("""
                CREATE EXTENSION postgres_fdw; CREATE TABLE remote (id INT, name TEXT);
                CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '%s', port '%d', dbname '%s');
                CREATE USER MAPPING FOR CURRENT_USER SERVER loopback OPTIONS (user 'postgres', password '%s')""".formatted(
                        uri.getHost(),
                        uri.getPort(),
                        uri.getPath().substring(1),
                        uri.getQuery().replaceFirst(".*password=", "")));
    }
}
