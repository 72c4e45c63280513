package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The Oracle and SQL Server plugins of a job file. H2's compatibility modes stand in for both servers.
final class JobFileDriverTest {
    @TempDir
    Path directory;

    @Test
    void oraclePluginsCopyATable() throws IOException {
        try (var source = openDatabase("source", "Oracle");
                var target = openDatabase("target", "Oracle")) {
            source.execute("""
                    CREATE TABLE orders (id NUMBER(10) PRIMARY KEY, "LEVEL" VARCHAR2(9), created DATE);
                    INSERT INTO orders SELECT x, NULLIF('v' || x, 'v2'), TIMESTAMP '2024-01-05 10:11:12' FROM SYSTEM_RANGE(1, 50)""");
            target.execute("CREATE TABLE copy (id NUMBER(10), \"LEVEL\" VARCHAR2(9), created DATE)");

            CliProcess.Result result = runJobFile("oracle", source.url, target.url, """
                    "table": "orders", "column": ["id", "level", "created"], "splitPk": "id", "where": "id <> @skipped",
                    "session": ["SET @skipped = 50"]""", """
                    "table": "copy", "column": ["id", "level", "created"], "preSql": ["TRUNCATE TABLE @table"],
                    "session": ["ALTER SESSION SET NLS_DATE_FORMAT = 'yyyy-mm-dd hh24:mi:ss'"]""");

            assertThat(result.exitCode()).as(result.stderr()).isZero();
            assertThat(target.queryRows("SELECT split FROM millrace_progress")).contains("orders#9");
            assertThat(target.queryRows("SELECT * FROM copy ORDER BY 1"))
                    .isEqualTo(source.queryRows("SELECT * FROM orders WHERE id < 50 ORDER BY 1"))
                    .startsWith("1|v1|2024-01-05 10:11:12", "2|NULL|2024-01-05 10:11:12");
        }
    }

    @Test
    void sqlServerPluginsAcceptBracketsAndReadFromASnapshot() throws IOException, SQLException {
        try (var driver = new FakeSqlServerDriver();
                var source = openDatabase("source", "MSSQLServer");
                var target = openDatabase("target", "MSSQLServer")) {
            source.execute("""
                    CREATE SCHEMA sys; CREATE TABLE sys.databases AS SELECT 'SOURCE' AS name, 1 AS snapshot_isolation_state;
                    CREATE SCHEMA dbo; CREATE TABLE dbo."order.lines" ("line id" INT PRIMARY KEY, created TIMESTAMP WITH TIME ZONE);
                    INSERT INTO dbo."order.lines" SELECT x, TIMESTAMP WITH TIME ZONE '2024-01-05 10:00:00+08' FROM SYSTEM_RANGE(1, 50)""");
            target.execute(
                    "CREATE SCHEMA dbo; CREATE TABLE dbo.\"order copy\" (\"line id\" INT, created NVARCHAR(40))");

            CliProcess.Result result = runJobFile(
                    "sqlserver",
                    FakeSqlServerDriver.PREFIX + source.url,
                    FakeSqlServerDriver.PREFIX + target.url,
                    """
                    "table": "[DBO].[order.lines]", "column": ["[line id]", "created"], "splitPk": "[line id]\"""",
                    """
                    "table": "[dbo].[order copy]", "column": ["[line id]", "[created]"]""");

            assertThat(result.exitCode()).as(result.stderr()).isZero();
            assertThat(target.queryRows("SELECT count(*), sum(\"line id\"), max(created) FROM dbo.\"order copy\""))
                    .containsExactly("50|1275|2024-01-05 02:00:00+00:00");
            assertThat(driver.isolationLevels).contains(0x1000).doesNotContain(Connection.TRANSACTION_SERIALIZABLE);
            assertThat(target.queryRows(
                            "SELECT data_type FROM information_schema.columns WHERE column_name = 'DEFINITION'"))
                    .containsExactly("CHARACTER VARYING");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "oracle, jdbc:oracle:thin:ann/hunter2@//127.0.0.1:1/shop, ojdbc17",
        "sqlserver, jdbc:sqlserver://127.0.0.1:1;password=hunter2, mssql-jdbc"
    })
    void missingDriverIsNamed(String type, String url, String artifact) throws IOException {
        String parameters = "\"table\": \"t\", \"column\": [\"*\"]";
        String otherUrl = "jdbc:sqlite:" + directory.resolve("other.db");
        try (var other = new MillraceFixture(otherUrl)) {
            other.execute("CREATE TABLE t (id INT)");
        }

        assertThat(List.of(
                        runJobFile(type, url, otherUrl, parameters, parameters),
                        runJobFile(type, otherUrl, url, parameters, parameters)))
                .allSatisfy(result -> assertThat(result.stderr())
                        .contains(artifact, "--plugins")
                        .doesNotContain("hunter2"));
    }

    private MillraceFixture openDatabase(String name, String mode) {
        return new MillraceFixture("jdbc:h2:%s;MODE=%s".formatted(directory.resolve(name), mode));
    }

    private CliProcess.Result runJobFile(String type, String sourceUrl, String targetUrl, String reader, String writer)
            throws IOException {
        Path file = Files.writeString(
                directory.resolve("job.json"), """
                {"job": {"setting": {"speed": {"channel": 2}}, "content": [{
                  "reader": {"name": "%sreader", "parameter": {"jdbcUrl": "%s", %s}},
                  "writer": {"name": "%swriter", "parameter": {"jdbcUrl": "%s", %s}}}]}}
                """.formatted(type, sourceUrl, reader, type, targetUrl, writer));
        return InProcessCli.runCommand(new CliProcess.Launcher(directory, ""), "run", file.toString());
    }
}
