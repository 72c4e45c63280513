package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// `millrace run job.json`, as invoked by a user or a scheduler.
final class JobFileTest {
    private static final String CHECKSUM_QUERY =
            "SELECT count(*), sum(id), sum(id % 1000 * length(name)), min(name), max(name) FROM ";

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture source;

    @AutoClose
    MillraceFixture target;

    private CliProcess.Launcher launcher;

    @BeforeEach
    void setUp() {
        source = new MillraceFixture(TestDatabase.MARIADB.createDatabase(directory));
        target = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory));
        launcher = new CliProcess.Launcher(directory, "");
        source.execute("CREATE TABLE s (id BIGINT PRIMARY KEY, name LONGTEXT)");
        target.execute("CREATE TABLE t (id BIGINT, name VARCHAR(30)); CREATE TABLE log (step TEXT)");
    }

    @Test
    void fiveMillionRowsMatchAfterFiveKills() throws IOException {
        source.execute("INSERT INTO s SELECT seq, concat('name ', seq * 7919 % 1000003) FROM seq_1_to_5000000");
        String file = writeCopyJob(
                "\"splitPk\": \"id\",",
                "\"preSql\": [\"TRUNCATE @table\"],",
                "\"speed\": {\"channel\": 2, \"record\": \"$rate\"}");

        for (int kill = 1; kill <= 5; kill++) {
            long previousCount = target.countRows();
            try (CliProcess _ = launcher.start("run", file, "--run-id", "1", "-Drate=300000")) {
                MillraceFixture.waitUntilAsserted(
                        () -> assertThat(target.countRows()).isGreaterThan(previousCount + 100_000));
            }
        }
        assertThat(target.countRows()).isLessThan(5_000_000);
        runSuccessfully(file, "--run-id", "1", "-Drate=-1");

        assertThat(target.queryRows(CHECKSUM_QUERY + "t")).isEqualTo(source.queryRows(CHECKSUM_QUERY + "s"));
        assertThat(target.queryRows("SELECT count(DISTINCT id) FROM t")).containsExactly("5000000");
    }

    @Test
    void unfinishedRunMustBeResumedOrRestartedAndItsStatementsRunOnce() throws IOException {
        source.execute("INSERT INTO s VALUES (1, 'a'), (2, repeat('x', 31)), (3, 'c')");
        String file = writeCopyJob(
                "",
                "\"preSql\": [\"DELETE FROM @table\", \"INSERT INTO log VALUES ('pre')\"], \"postSql\": [\"INSERT INTO log VALUES ('post')\"],",
                "");

        assertThat(runExpectingFailure(file)).contains("id 2", "errorLimit", "--resume");
        assertThat(runExpectingFailure(file)).contains("--resume", "--restart");
        assertThat(runExpectingFailure(file, "--restart")).contains("id 2");
        String originalJson = Files.readString(Path.of(file));
        assertThat(runExpectingFailure(
                        writeJobFile(originalJson.replace(source.url, TestDatabase.MARIADB.createDatabase(directory))),
                        "--resume"))
                .contains("differ from those of the unfinished run");
        assertThat(runExpectingFailure(
                        writeJobFile(originalJson.replaceFirst(
                                "(?s)(postgresqlwriter.*)\"id\", \"name\"", "$1\"name\", \"id\"")),
                        "--resume"))
                .contains("differ from those of the unfinished run");
        writeJobFile(originalJson);
        source.execute("UPDATE s SET name = 'b' WHERE id = 2");
        assertThat(runSuccessfully(file, "--resume")).contains("Finished", "读出记录总数");
        assertThat(target.selectRows()).containsExactly("1|a", "2|b", "3|c");
        assertThat(target.queryRows("SELECT * FROM log")).containsExactly("pre", "pre", "post");

        runSuccessfully(file, "--run-id", "monday");
        assertThat(runSuccessfully(file, "--run-id", "monday")).contains("already finished");
        assertThat(target.queryRows("SELECT * FROM log")).hasSize(5);
        assertThat(target.countRows()).isEqualTo(3);
        assertThat(runExpectingFailure(writeCopyJob("\"where\": \"id = 1\",", "", ""), "--run-id", "monday"))
                .contains("a different run id");
        assertThat(launcher.home().resolve("secrets")).isEmptyDirectory();
    }

    @Test
    void preSqlRunsOnlyAfterValidation() throws IOException {
        target.execute("INSERT INTO t VALUES (1, 'kept')");

        assertThat(runExpectingFailure(writeCopyJob("\"where\": \"nope = 1\",", "\"preSql\": [\"TRUNCATE t\"],", "")))
                .contains("nope");

        String jsonWithDelete = Files.readString(
                Path.of(writeCopyJob("", "\"preSql\": [\"DELETE FROM t WHERE name <> 'create it'\"],", "")));
        assertThat(runExpectingFailure(writeJobFile(jsonWithDelete.replaceFirst("\"id\"", "\"DISTINCT id\""))))
                .contains("Cannot read table");
        assertThat(runExpectingFailure(
                        writeJobFile(jsonWithDelete.replaceFirst("(?s)(postgresqlwriter.*)\"name\"]", "$1\"nope\"]"))))
                .contains("nope");
        assertThat(target.selectRows()).containsExactly("1|kept");
    }

    @Test
    void variablesAndErrorLimitApplyAndUnknownKeyIsReported() throws IOException {
        source.execute("INSERT INTO s VALUES (1, 'a'), (2, repeat('x', 31)), (3, 'c'), (4, 'd')");
        String file = writeCopyJob(
                "\"where\": \"id < ${end} AND name <> '$skip'\", \"splitPK\": \"id\", \"splitFacter\": 2,",
                "",
                "\"errorLimit\": {\"record\": \"1\"},");

        CliProcess.Result result = runJobFile(file, "-p", "-Dend=4 -Dskip=a", "-D", "password=odd\"quote");

        assertThat(result.stderr()).contains("splitFacter", "splitFactor").doesNotContain("quote");
        assertThat(result.stdout()).contains("1 row loaded", "1 rejected");
        assertThat(target.selectRows()).containsExactly("3|c");
    }

    @Test
    void dataWorksFileUpdatesOnlyItsColumnsThroughDatasources() throws IOException {
        source.execute("INSERT INTO s VALUES (1, 'new'), (2, 'b')");
        target.execute(
                "CREATE TABLE u (id INT PRIMARY KEY, name TEXT, note TEXT); INSERT INTO u VALUES (1, 'old', 'kept')");
        launcher = new CliProcess.Launcher(directory, TestDatabase.SQLITE.createDatabase(directory));
        runSuccessfully(
                launcher.writeScript("CREATE DATASOURCE shop ('url' = '%s'); CREATE DATASOURCE dw ('url' = '%s')"
                        .formatted(source.url, target.url)));

        runSuccessfully(writeJobFile("""
                {"type": "job", "version": "2.0", // As DataWorks exports it.
                 "steps": [
                  {"stepType": "doris", "category": "reader", "name": "Reader", "parameter": {"column": ["id", "name"],
                    "connection": [{"datasource": "shop", "table": ["s"]}], "where": "", "splitPk": "", "encoding": "UTF-8"}},
                  {"stepType": "postgresql", "category": "writer", "name": "Writer",
                    "parameter": {"datasource": "dw", "table": "u", "column": ["id", "name"], "writeMode": "update"}},
                 ],
                 "setting": {"errorLimit": {"record": ""}, "speed": {"throttle": false, "concurrent": "2"}},
                 "order": {"hops": [{"from": "Reader", "to": "Writer"}]}}
                """));

        assertThat(target.queryRows("SELECT * FROM u ORDER BY 1")).containsExactly("1|new|kept", "2|b|NULL");
    }

    @Test
    void textFileFieldsAreSelectedByIndex() throws IOException {
        target.execute("CREATE TABLE u (day DATE, id INT, origin TEXT)");
        Path rows = Files.writeString(directory.resolve("rows.csv"), "\uFEFFid;junk;day\r\n1;\"a;b\";05/01/2024\r\n");

        CliProcess.Result result = runJobFile(writeJobFile("""
                {"job": {"content": [{
                  "reader": {"name": "txtfilereader", "parameter": {"path": "%s", "fieldDelimiter": ";", "skipHeader": "true", "column": [
                    {"index": 2, "type": "date", "format": "dd/MM/yyyy"}, {"index": 0, "type": "long"}, {"value": "shop", "type": "string"}]}},
                  "writer": {"name": "postgresqlwriter", "parameter": {"column": ["*"], "connection": [{"jdbcUrl": "%s", "table": ["u"]}]}}}]}}
                """.formatted(rows, target.url)));

        assertThat(result.exitCode()).as(result.stderr()).isZero();
        assertThat(result.stderr()).doesNotContain("field 1");
        assertThat(target.queryRows("SELECT * FROM u")).containsExactly("2024-01-05|1|shop");
    }

    @Test
    void streamPluginsRequireNoDatabase() throws IOException {
        // streamwriter prints to the standard output of the process.
        String out = runInSubprocess(writeJobFile("""
                {"job": {"setting": {"speed": {"channel": 2}}, "content": [{
                  "reader": {"name": "streamreader", "parameter": {"sliceRecordCount": 3, "column": [{"type": "long", "value": "10"}, {"type": "string", "value": "你好"}]}},
                  "writer": {"name": "streamwriter", "parameter": {"print": true}}}]}}
                """));

        assertThat(out.lines().filter("10\t你好"::equals)).hasSize(6);
    }

    /// A gigabyte passes through a heap of 256 MiB.
    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "POSTGRES"})
    void wideRowsAreLoadedWithSmallHeap(TestDatabase db) throws IOException {
        target.execute("CREATE TABLE u (id INT, name TEXT COMPRESSION lz4)");
        String query = "SELECT seq, repeat('x', 1000000) FROM "
                + (db == TestDatabase.MARIADB ? "seq_1_to_1000" : "generate_series(1, 1000) seq");

        runInSubprocess(
                writeJobFile("""
                {"job": {"content": [{
                  "reader": {"name": "rdbmsreader", "parameter": {"connection": [{"jdbcUrl": ["%s"], "querySql": ["%s"]}]}},
                  "writer": {"name": "postgresqlwriter", "parameter": {"column": ["*"], "connection": [{"jdbcUrl": "%s", "table": ["u"]}]}}}]}}
                """.formatted(db == TestDatabase.MARIADB ? source.url : target.url, query, target.url)));

        assertThat(target.queryRows("SELECT sum(octet_length(name)) FROM u")).containsExactly("1000000000");
    }

    private String writeCopyJob(String reader, String writer, String setting) throws IOException {
        return writeJobFile("""
                {"job": {"setting": {%s}, "content": [{
                  "reader": {"name": "mysqlreader", "parameter": {%s "column": ["id", "name"], "connection": [{"jdbcUrl": ["%s"], "table": ["s"]}]}},
                  "writer": {"name": "postgresqlwriter", "parameter": {%s "column": ["id", "name"], "connection": [{"jdbcUrl": "%s", "table": ["t"]}]}}}]}}
                """.formatted(setting, reader, source.url, writer, target.url));
    }

    private String writeJobFile(String json) throws IOException {
        return Files.writeString(directory.resolve("job.json"), json).toString();
    }

    private String runSuccessfully(String... arguments) {
        CliProcess.Result result = runJobFile(arguments);
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        return result.stdout();
    }

    private String runExpectingFailure(String... arguments) {
        CliProcess.Result result = runJobFile(arguments);
        assertThat(result.exitCode()).as(result.stdout()).isNotZero();
        return result.stderr();
    }

    private String runInSubprocess(String file) throws IOException {
        CliProcess.Result result = launcher.run("run", file);
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        return result.stdout();
    }

    private CliProcess.Result runJobFile(String... arguments) {
        return InProcessCli.runCommand(
                launcher, Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray(String[]::new));
    }
}
