package io.millrace.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.DryRunResult.Outcome;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.KinesisSandbox;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// `millrace check` and the dry run.
final class CheckTest {
    @TempDir
    Path directory;

    @Test
    void showsEachOutcomeOfLatestMessagesWithoutWriting() throws IOException {
        TestTopic topic = TestTopic.of(1);
        topic.send(0, "1,old", "2,kept", "-3,refund", "four,\u001B[2Jwiped");
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT, name TEXT)");
            var launcher = new CliProcess.Launcher(directory, fixture.url);
            String script = launcher.writeScript("DROP TABLE t; CREATE ROUTINE LOAD j ON t WHERE id > 0"
                    + topic.formatFromClause("'ssl.key.password' = 'hunter2'")
                            .replace("OFFSET_BEGINNING", "OFFSET_END"));

            CliProcess.Result result = launcher.run("check", script, "--messages", "3", "--verbose");

            assertThat(result.exitCode()).as(result.stderr()).isEqualTo(1);
            assertThat(result.stdout())
                    .containsSubsequence(
                            "binary COPY",
                            "1 row would be written",
                            "offset 1  2   kept",
                            "1 row would be filtered",
                            "-3,refund",
                            "1 row would be rejected",
                            "\\x1B[2Jwiped",
                            "column id: 'four'")
                    .doesNotContain("old", "\u001B");
            assertThat(result.stderr())
                    .contains("constraints", "Not executed", "Kafka version")
                    .doesNotContain("hunter2");
            assertThat(fixture.queryRows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
                    .containsExactly("t");
            assertThat(fixture.selectRows()).isEmpty();
            assertThat(launcher.home()).doesNotExist();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRES, temporary table",
        "MARIADB, ON DUPLICATE KEY",
        "SQLITE, INSERTs",
        "DUCKDB, appender",
        "H2, JDBC batches"
    })
    void reportsWriteMethodWithoutModifyingTable(TestDatabase db, String expectedWriteMethod) {
        try (var fixture = new MillraceFixture(db.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9))");
            Sink sink = fixture.getMillrace().getDatasources().getTargetSink();
            Table before = sink.describe(TableName.of("t"));
            fixture.memorySource.append("s", "1,a\n2,gone", null);

            DryRunResult result =
                    runDryRun(fixture, "WITH MERGE DELETE ON name = 'gone'" + MillraceFixture.FROM_MEMORY);

            assertThat(result.tables().getFirst().writeMethod()).contains(expectedWriteMethod);
            assertThat(Outcome.values()).extracting(result::getRowCount).containsExactly(1, 1, 1, 0, 0);
            assertThat(result.getRows(Outcome.DELETED).getFirst().location()).isEqualTo("s offset 0, line 2");
            assertThat(sink.describe(TableName.of("t"))).isEqualTo(before);
            assertThat(new Ledger(sink).listJobs()).isEmpty();
        }
    }

    @Test
    void messageLimitIsDividedAmongSplits() {
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT, name TEXT)");
            fixture.memorySource.append("s", MillraceFixture.generateMessages(0, 500));
            fixture.memorySource.append("z", "x,bad");

            DryRunResult check = runDryRun(fixture, MillraceFixture.FROM_MEMORY);

            assertThat(Outcome.values()).extracting(check::getRowCount).containsExactly(50, 0, 0, 0, 1);
        }
    }

    @Test
    void fileJobStartingAtEndIsSampledFromBeginning() throws IOException {
        Path file = Files.writeString(directory.resolve("in.tsv"), "1\ta\n2\tb\n");
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT, name TEXT)");

            DryRunResult check = runDryRun(
                    fixture,
                    "FROM STREAM (TYPE = 'file', 'path' = '%s', 'file_offsets' = 'OFFSET_END')".formatted(file));

            assertThat(check.getRows(Outcome.WRITTEN))
                    .containsExactly(
                            new DryRunResult.Row(file + " line 1", TableName.of("t"), List.of("1", "a"), ""),
                            new DryRunResult.Row(file + " line 2", TableName.of("t"), List.of("2", "b"), ""));
        }
    }

    @Test
    void kinesisJobStartingAtEndIsSampledFromRecentRecords() {
        String stream = KinesisSandbox.getShared().newStream(1);
        KinesisSandbox.getShared().send(stream, 0, "1\ta");
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT, name TEXT)");

            DryRunResult check = runDryRun(
                    fixture,
                    KinesisSandbox.getShared().getSourceSettings(stream).entrySet().stream()
                            .map(setting -> "'%s' = '%s', ".formatted(setting.getKey(), setting.getValue()))
                            .collect(joining(
                                    "",
                                    " FROM KINESIS (",
                                    "'kinesis_poll_interval_ms' = '200', 'kinesis_default_pos' = 'LATEST')")));

            assertThat(check.getRows(Outcome.WRITTEN))
                    .extracting(DryRunResult.Row::values)
                    .containsExactly(List.of("1", "a"));
        }
    }

    @Test
    void jobFileIsCheckedWithoutExecutingPreSql() throws IOException {
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            fixture.execute(
                    "CREATE TABLE s AS SELECT generate_series(1, 5000) AS id; CREATE TABLE t AS SELECT 0 AS id");
            Path file = Files.writeString(directory.resolve("job.json"), """
                    {"job": {"content": [{
                      "reader": {"name": "postgresqlreader", "parameter": {"column": ["id"], "where": "id > $min_id",
                        "connection": [{"jdbcUrl": ["%s"], "table": ["s"]}]}},
                      "writer": {"name": "postgresqlwriter", "parameter": {"column": ["id"], "preSql": ["TRUNCATE t"],
                        "connection": [{"jdbcUrl": "%<s", "table": ["t"]}]}}}]}}""".formatted(fixture.url));

            CliProcess.Result result = InProcessCli.runCommand(
                    new CliProcess.Launcher(directory, fixture.url),
                    "check",
                    file.toString(),
                    "-D",
                    "min_id=3000",
                    "--rows",
                    "1");

            assertThat(result.exitCode()).as(result.stderr()).isZero();
            assertThat(result.stdout()).containsSubsequence("1,000 rows would be written. The first 1:", "3001");
            assertThat(fixture.selectRows()).containsExactly("0");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ignore, 2, 1, is not loaded",
        "pause, 1, 2, ''",
        "add_columns, 3, 0, ALTER COLUMN \"label\" SET DATA TYPE"
    })
    void schemaEvolutionIsSimulatedWithoutAlteringTable(
            String policy, int writtenCount, int rejectedCount, String expectedText) {
        try (var fixture = new MillraceFixture(TestDatabase.H2.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT, \"label\" VARCHAR(2))");
            Sink sink = fixture.getMillrace().getDatasources().getTargetSink();
            Table before = sink.describe(TableName.of("t"));
            fixture.memorySource.append("s", "{\"id\":1}", "{\"id\":2,\"tag\":1}", "{\"id\":3,\"label\":\"long\"}");

            DryRunResult sample = runDryRun(
                    fixture,
                    "PROPERTIES ('schema_evolution' = '%s')".formatted(policy) + MillraceFixture.FROM_JSON_MEMORY);

            assertThat(sample.getRowCount(Outcome.WRITTEN)).isEqualTo(writtenCount);
            assertThat(sample.getRowCount(Outcome.REJECTED)).isEqualTo(rejectedCount);
            assertThat(fixture.events.toString() + sample.statements()).contains(expectedText);
            assertThat(sink.describe(TableName.of("t"))).isEqualTo(before);
        }
    }

    private static DryRunResult runDryRun(MillraceFixture fixture, String clauses) {
        var create = (Statement.Create) Script.parse("CREATE ROUTINE LOAD j ON t " + clauses)
                .entries()
                .getFirst()
                .statement();
        return fixture.getMillrace().check(create.job(), 100, 10);
    }
}
