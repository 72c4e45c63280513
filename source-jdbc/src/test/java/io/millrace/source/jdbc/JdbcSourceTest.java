package io.millrace.source.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.OutageException;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.MariaDbSandbox;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// Tests tables and queries as a source.
final class JdbcSourceTest {
    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture source;

    @AutoClose
    MillraceFixture target;

    @ParameterizedTest
    @EnumSource
    void splitsCoverNullKeysAndKeysInsertedAfterPlanning(TestDatabase db) {
        createTables(db, TestDatabase.SQLITE, "id INT, name VARCHAR(9)", "id INT, name TEXT");
        source.execute("INSERT INTO s VALUES (NULL, 'x'), (NULL, 'y'), (5, 'twice'), " + formatValues(1, 100));
        createJob("PARALLEL 2", "'table' = 's', 'splitPk' = 'id', 'splitFactor' = '3'");
        source.execute("INSERT INTO s VALUES (-7, 'low'), (4000, 'high')");

        assertThat(target.getMillrace().report("j").splits()).hasSize(7);
        assertThat(target.getMillrace().catchUp("j").loaded()).isEqualTo(104);
        assertThat(target.selectRows()).containsExactlyInAnyOrderElementsOf(source.queryRows("SELECT * FROM s"));
        assertThat(target.showJob()).containsEntry("State", "STOPPED");
    }

    @Test
    void textKeyIsReadAsASingleSplit() {
        createTables(
                TestDatabase.MARIADB, TestDatabase.POSTGRES, "id VARCHAR(9) COLLATE utf8mb4_general_ci", "id TEXT");
        source.execute("INSERT INTO s VALUES ('a'), ('B'), ('f'), ('F'), (NULL)");

        assertThat(createJob("PARALLEL 4", "'table' = 's', 'splitPk' = 'id'")).contains("single split");

        target.getMillrace().catchUp("j");
        assertThat(target.selectRows()).containsExactlyInAnyOrder("a", "B", "f", "F", "NULL");
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "POSTGRES"})
    void columnsMayBeConstantsExpressionsAndReservedWords(TestDatabase db) {
        createTables(
                db,
                TestDatabase.SQLITE,
                "id INT PRIMARY KEY, \"order\" VARCHAR(9)",
                "a INT, b TEXT, c TEXT, d INT, e TEXT");
        source.execute("INSERT INTO s VALUES " + formatValues(1, 5));

        createJob(
                "",
                "'table' = 's', 'column' = ('id', 'order', '''x''', 'id + 1', 'null'), 'where' = 'id = 1 OR id = 3 -- two'");

        target.getMillrace().catchUp("j");
        assertThat(target.selectRows()).containsExactly("1|n|x|2|NULL", "3|n|x|4|NULL");
    }

    @Test
    void tableRangeIsExpandedAndQueryTakesPrecedence() {
        createTables(TestDatabase.MARIADB, TestDatabase.SQLITE, "id INT", "id INT");
        source.execute("CREATE TABLE s_09 AS SELECT 9 AS id; CREATE TABLE s_10 AS SELECT 10 AS id");

        createJob("", "'table' = 's_[09-10]'");
        target.getMillrace().catchUp("j");
        createJob("", "'table' = 'nope', 'where' = 'nope', 'querySql' = 'SELECT id * 10 FROM s_10;'");
        target.getMillrace().catchUp("j");

        assertThat(target.selectRows()).containsExactly("9", "10", "100");
    }

    @Test
    void mariaDbValuesAreCopiedExactly() {
        createTables(
                TestDatabase.MARIADB,
                TestDatabase.POSTGRES,
                "a BIGINT UNSIGNED, b DECIMAL(40,10), c FLOAT, d DATETIME(6), e DATE, f BIT(1), g TINYINT(1), h VARBINARY(9), i TEXT, j TIME(3), k YEAR, l DOUBLE, m TEXT",
                "a NUMERIC, b NUMERIC, c REAL, d TIMESTAMP, e DATE, f BOOLEAN, g INT, h BYTEA, i TEXT, j TIME, k INT, l FLOAT8, m TEXT");
        // A time in Berlin's daylight saving gap, and a day that Java's legacy calendar does not have.
        source.execute(
                "INSERT INTO s VALUES (18446744073709551615, 123456789012345678901234567890.0123456789, 1.2345678, '2024-03-31 02:30:00.000001', '1582-10-10', 1, 7, X'00FF5C090A', CONCAT('😀', CHAR(9, 92, 78, 10 USING utf8mb4)), '01:02:03.5', 2024, 0.1e0 + 0.2e0, '')");

        createJob("", "'table' = 's'");

        target.getMillrace().catchUp("j");
        assertThat(target.queryRows("SELECT concat_ws('|', a, b, c, d, e, f, g, h, i, j, k, l, m) FROM t"))
                .containsExactly(
                        "18446744073709551615|123456789012345678901234567890.0123456789|1.2345678|2024-03-31 02:30:00.000001|1582-10-10|t|7|\\x00ff5c090a|😀\t\\N\n|01:02:03.5|2024|0.30000000000000004|");
    }

    /// A FLOAT column selects the binary protocol.
    @Test
    void mariaDbJsonIsCopiedTogetherWithAFloat() {
        createTables(
                TestDatabase.MARIADB,
                TestDatabase.SQLITE,
                "id INT, f FLOAT, j JSON, e ENUM('x'), b BIT(3)",
                "id INT, f TEXT, j TEXT, e TEXT, b INT");
        source.execute("INSERT INTO s VALUES (1, 1.2345678, '[\"é\"]', 'x', 5), (2, NULL, NULL, NULL, NULL)");
        createJob("", "'table' = 's'");

        target.getMillrace().catchUp("j");

        assertThat(target.selectRows()).containsExactly("1|1.2345678|[\"é\"]|x|5", "2|NULL|NULL|NULL|NULL");
    }

    @Test
    void mariaDbUserNeedsOnlyTheSelectPrivilege() {
        createTables(TestDatabase.MARIADB, TestDatabase.SQLITE, "id INT PRIMARY KEY, b BLOB", "id INT, b BLOB");
        String database = source.queryRows("SELECT database()").getFirst();
        source.execute("INSERT INTO s VALUES %s; CREATE USER %s IDENTIFIED BY 'pw'; GRANT SELECT ON s TO %<s"
                .formatted(formatValues(0, 10), database));
        setSourceUrl(MariaDbSandbox.getShared().getJdbcUrl(database, database, "pw"));

        createJob("PARALLEL 2", "'table' = 's', 'splitPk' = 'id'");

        assertThat(target.getMillrace().catchUp("j").loaded()).isEqualTo(10);
        assertThat(target.execute("SHOW ALL ROUTINE LOAD").notices()).isEmpty();

        // A user who can load a table may have jobs, so an unreadable ledger is an error.
        source.execute("GRANT INSERT ON s TO " + database);
        assertThatThrownBy(() -> setSourceUrl(MariaDbSandbox.getShared().getJdbcUrl(database, database, "pw")))
                .hasMessageContaining("ledger");
    }

    /// Without a FLOAT column, rows are read in the server's text format.
    @Test
    void mariaDbTextProtocolValuesAreCopiedExactly() {
        createTables(
                TestDatabase.MARIADB,
                TestDatabase.POSTGRES,
                "a INT, b DATETIME(6), c LONGBLOB, d TEXT CHARACTER SET latin1, e INT",
                "a INT, b TIMESTAMP, c BYTEA, d TEXT, e INT");
        source.execute(
                "INSERT INTO s VALUES (NULL, '2024-03-31 02:30:00.000001', REPEAT(X'FB5C09', 30000), 'é', NULL), (NULL, NULL, NULL, NULL, NULL)");

        createJob("", "'table' = 's'");

        target.getMillrace().catchUp("j");
        assertThat(
                        target.queryRows(
                                "SELECT concat_ws('|', a, b, c = decode(repeat('fb5c09', 30000), 'hex'), d, e) FROM t ORDER BY b"))
                .containsExactly("2024-03-31 02:30:00.000001|t|é", "");
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, MARIADB", "MARIADB, POSTGRES", "POSTGRES, POSTGRES"})
    void bitsKeepTheirValue(TestDatabase sourceDatabase, TestDatabase targetDatabase) {
        createTables(sourceDatabase, targetDatabase, "a BIT(9), b BIT(9), c BIT(9)", "a BIT(9), b INT, c BIT(9)");
        source.execute("INSERT INTO s VALUES (b'000000101', b'000000110', NULL)");
        createJob("", "'table' = 's'");

        target.getMillrace().catchUp("j");

        assertThat(target.queryRows("SELECT b FROM t WHERE a = b'000000101' AND c IS NULL"))
                .containsExactly("6");
    }

    @Test
    void sqliteKeyWithTextValuesIsReadAsASingleSplit() {
        createTables(TestDatabase.SQLITE, TestDatabase.SQLITE, "id INTEGER", "id TEXT");
        source.execute("INSERT INTO s VALUES (1), (''), (7)");

        assertThat(createJob("PARALLEL 2", "'table' = 's', 'splitPk' = 'id'")).contains("single split");
        assertThat(target.getMillrace().catchUp("j").loaded()).isEqualTo(3);
    }

    @Test
    void zeroDateIsInvalidRatherThanNull() {
        createTables(TestDatabase.MARIADB, TestDatabase.POSTGRES, "id INT PRIMARY KEY, d DATE", "id INT, d DATE");
        source.execute("INSERT INTO s VALUES (4, '0000-00-00')");
        createJob("", "'table' = 's'");

        assertThat(target.loadUntilFailure()).contains("id 4", "0000-00-00");
    }

    @Test
    void postgresValuesAreCopiedExactly() {
        String columns =
                "a TIMESTAMPTZ, b BOOLEAN, c BYTEA, d UUID, e JSONB, f TEXT[], g NUMERIC, h INTERVAL, i TEXT, j FLOAT8";
        createTables(TestDatabase.POSTGRES, TestDatabase.POSTGRES, columns, columns);
        source.execute("""
                INSERT INTO s VALUES
                ('2024-10-27 02:30:00+02', true, decode('005c09ff', 'hex'), gen_random_uuid(), '{"a": [1.10]}', ARRAY['a,b', NULL, 'c"'], 1e40, '1 day 2 s', chr(92) || 'N', 'NaN'),
                (NULL, false, '', NULL, NULL, '{}', -0.000001, NULL, chr(13) || chr(8), 1e-300)""");

        createJob("PROPERTIES ('timezone' = 'Europe/Berlin')", "'table' = 's'");

        target.getMillrace().catchUp("j");
        assertThat(target.queryRows("SELECT t::text FROM t ORDER BY 1"))
                .isEqualTo(source.queryRows("SELECT s::text FROM s ORDER BY 1"));
    }

    @Test
    void unorderedSplitCommitsAtomically() {
        createTables(TestDatabase.POSTGRES, TestDatabase.POSTGRES, "id TEXT", "id INT");
        source.execute("INSERT INTO s SELECT generate_series(1, 300000); INSERT INTO s VALUES ('x')");
        createJob("PROPERTIES ('max_batch_rows' = '200000')", "'table' = 's'");

        assertThat(target.loadUntilFailure()).contains("'x'");
        assertThat(target.countRows()).isZero();

        source.execute("DELETE FROM s WHERE id = 'x'");
        target.execute("RESUME ROUTINE LOAD FOR j");
        assertThat(target.getMillrace().catchUp("j").loaded()).isEqualTo(300_000);
        assertThat(target.countRows()).isEqualTo(300_000);
    }

    @Test
    void serverSelectLimitDoesNotTruncateTheCopy() {
        createTables(TestDatabase.MARIADB, TestDatabase.SQLITE, "id INT, name TEXT", "id INT, name TEXT");
        source.execute("INSERT INTO s VALUES " + formatValues(0, 10));
        setSourceUrl(source.url + "&sessionVariables=sql_select_limit=3");

        createJob("", "'table' = 's'");

        assertThat(target.getMillrace().catchUp("j").loaded()).isEqualTo(10);
    }

    @Test
    void rowAboveTheDriverPacketLimitIsNotRetried() {
        createTables(TestDatabase.MARIADB, TestDatabase.SQLITE, "name LONGTEXT", "name TEXT");
        source.execute("INSERT INTO s VALUES ('small'), (repeat('a', 3000000))");
        setSourceUrl(source.url + "&maxAllowedPacket=2000000");

        createJob("", "'table' = 's'");

        assertThat(target.loadUntilFailure()).contains("Increase maxAllowedPacket");
    }

    @Test
    void lockedSqliteFileIsATransientFailure() throws SQLException {
        createTables(TestDatabase.SQLITE, TestDatabase.SQLITE, "id INT", "id INT");
        String url = "jdbc:sqlite:" + directory.resolve("locked.db") + "?busy_timeout=0&journal_mode=DELETE";
        setSourceUrl(url);
        try (Connection lockHolder = DriverManager.getConnection(url);
                var statement = lockHolder.createStatement()) {
            statement.execute("CREATE TABLE s (id INT)");
            statement.execute("BEGIN EXCLUSIVE");

            assertThatThrownBy(() -> createJob("", "'table' = 's'")).isInstanceOf(OutageException.class);
        }
    }

    @Test
    void duckDbQueryThatFailsAfterItsFirstRowsFailsTheJob() {
        createTables(TestDatabase.DUCKDB, TestDatabase.SQLITE, "id INT", "id TEXT");

        createJob(
                "PRECEDING FILTER id = ''",
                "'session' = 'SET threads = 1', 'querySql' = 'SELECT if(range < 1500000, ''a'', error(''midway'')) FROM range(2000000)'");

        assertThat(target.loadUntilFailure()).contains("midway");
    }

    @Test
    void copyResumesInAnotherDatabaseOnlyIfBothUrlsAreListed() {
        createTables(TestDatabase.POSTGRES, TestDatabase.SQLITE, "id INT PRIMARY KEY, n TEXT", "id INT, n INT");
        source.execute("INSERT INTO s VALUES (1, '1'), (2, 'bad')");
        createJob("", "'table' = 's'");
        assertThat(target.loadUntilFailure()).contains("'bad'");
        try (var other = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            other.execute("CREATE TABLE s (id INT PRIMARY KEY, n TEXT); INSERT INTO s VALUES (1, '1'), (2, '2')");

            setSourceUrl(other.url);
            target.execute("RESUME ROUTINE LOAD FOR j");
            assertThat(target.loadUntilFailure())
                    .contains("started in " + source.url.substring(0, source.url.indexOf('?')), "RESET");

            setSourceUrl(other.url + " " + source.url);
            target.execute("RESUME ROUTINE LOAD FOR j");
            target.getMillrace().catchUp("j");
        }

        assertThat(target.selectRows()).containsExactly("1|1", "2|2");
    }

    @Test
    void createRejectsAnIncompatibleSource() {
        createTables(TestDatabase.MARIADB, TestDatabase.SQLITE, "id INT, name TEXT", "id INT");

        assertThatThrownBy(() -> createJob("", "'table' = 'nope'")).hasMessageContaining("Cannot read table nope");
        assertThatThrownBy(() -> createJob("", "'table' = 's', 'session' = 'SET time_zone = ''+08:00'''"))
                .hasMessageContaining("time zone that differs from the job's");
        assertThatThrownBy(() -> createJob("", "'table' = 's'")).hasMessageContaining("2 columns");
        assertThatThrownBy(() -> createJob("", "'table' = 's', 'column' = 'id', 'splitPk' = 'ib'"))
                .hasMessageContaining("'id'");
    }

    private void createTables(
            TestDatabase sourceDatabase, TestDatabase targetDatabase, String sourceColumns, String targetColumns) {
        source = new MillraceFixture(sourceDatabase.createDatabase(directory));
        target = new MillraceFixture(targetDatabase.createDatabase(directory));
        source.execute("CREATE TABLE s (%s)".formatted(sourceColumns));
        target.execute(
                "CREATE TABLE t (%s); CREATE DATASOURCE origin ('url' = '%s')".formatted(targetColumns, source.url));
    }

    private void setSourceUrl(String url) {
        target.execute("CREATE OR REPLACE DATASOURCE origin ('url' = '%s')".formatted(url));
    }

    /// Returns the warnings.
    private String createJob(String clauses, String settings) {
        List<String> warnings = target.execute(
                        "CREATE ROUTINE LOAD j ON t %s FROM STREAM (TYPE = 'jdbc', 'source_datasource' = 'origin', %s)"
                                .formatted(clauses, settings))
                .notices();
        return String.join("\n", warnings);
    }

    private static String formatValues(int first, int end) {
        return IntStream.range(first, end).mapToObj("(%d, 'n')"::formatted).collect(Collectors.joining(", "));
    }
}
