package io.millrace.it;

import static io.millrace.api.ErrorCode.INVALID_ROW;
import static io.millrace.api.ErrorCode.NONE;
import static io.millrace.api.ErrorCode.UNRESOLVED_BATCH;
import static io.millrace.api.ErrorCode.USER_REQUEST;
import static io.millrace.api.ledger.JobKind.BATCH_RUN;
import static io.millrace.api.ledger.JobKind.FILE_LOAD;
import static io.millrace.api.ledger.JobKind.ROUTINE_LOAD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Split;
import io.millrace.core.Millrace;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Home;
import io.millrace.core.runtime.BatchJobExecution;
import io.millrace.datax.JobFile;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// Opens dumps of databases, and a home, that release 0.1.0 wrote. Only paths and object ids are placeholders.
final class LedgerMigrationTest {
    private static final Path RELEASE_DIRECTORY = Path.of("src/test/resources/release-0.1.0");

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    @ParameterizedTest
    @EnumSource
    void everyJobResumesAtItsCommittedPosition(TestDatabase db) throws Exception {
        restoreFixture(db);
        Files.writeString(directory.resolve("loaded.csv"), "id,v\n1,a\n2,b\n3,c\n");

        try (Millrace millrace = fixture.createBuilder(fixture.url)
                .home(Home.at(directory.resolve("home")))
                .open()) {
            assertMigrated(millrace);
            assertThat(millrace.getDatasources().listNames()).containsExactly("printer");
            assertThat(MillraceFixture.getOnlyRow(
                            MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD ERRORS FOR `run:paused`")))
                    .containsEntry("Row", "x,b")
                    .containsEntry("FieldStart", "1");

            MillraceFixture.execute(
                    millrace, "RESUME ROUTINE LOAD FOR load_halted SKIP ERROR; RESUME ALL ROUTINE LOAD");
            millrace.catchUp("load_halted");
            millrace.catchUp("run:paused");

            BatchJobExecution finished = millrace.batch(planBatchRun(millrace, "first", "finished"));
            assertThat(finished.beginRun(BatchJobExecution.StartMode.ONCE, Optional.empty(), _ -> {}))
                    .isFalse();
            BatchJobExecution.Plan plan = planBatchRun(millrace, "", "unfinished");
            BatchJobExecution unfinished = millrace.batch(plan);
            assertThat(unfinished.beginRun(BatchJobExecution.StartMode.RESUME, Optional.empty(), _ -> {}))
                    .isTrue();
            millrace.catchUp(plan.job().name());
            unfinished.finishRun();
        }
        assertThat(fixture.queryRows("SELECT id FROM paused ORDER BY 1")).containsExactly("1", "3");
        assertThat(fixture.queryRows("SELECT id FROM halted ORDER BY 1")).containsExactly("1", "3");
        assertThat(fixture.queryRows("SELECT id FROM unfinished ORDER BY 1")).containsExactly("0", "1", "3");

        // An embedded database allows one process at a time.
        fixture.close();
        CliProcess.Result load = new CliProcess.Launcher(directory, fixture.url)
                .run("load", directory.resolve("loaded.csv").toString(), "--table", "loaded");
        assertThat(load.exitCode()).as(load.stderr()).isZero();
        fixture = new MillraceFixture(fixture.url);
        assertThat(fixture.queryRows("SELECT id FROM loaded ORDER BY 1")).containsExactly("1", "2", "3");
    }

    @ParameterizedTest
    @EnumSource
    void concurrentProcessesCompleteAnInterruptedMigrationAndFenceTheOldWriter(TestDatabase db) throws Exception {
        restoreFixture(db);
        fixture.execute("ALTER TABLE millrace_jobs ADD kind VARCHAR(99); UPDATE millrace_progress SET claim = 'old'");
        List<String> nextRevisions = fixture.queryRows("SELECT revision + 1 FROM millrace_jobs ORDER BY job_id");
        List<Callable<Object>> migrations = Stream.generate(fixture::openInstance)
                .limit(3)
                .map(millrace -> Executors.callable(() -> assertMigrated(millrace)))
                .toList();

        try (var executor = Executors.newCachedThreadPool()) {
            for (var migration : executor.invokeAll(migrations)) {
                migration.get();
            }
        }

        // The old release commits only with its claim, and claims only with the revision that it has read.
        assertThat(fixture.queryRows("SELECT job_id FROM millrace_progress WHERE claim = 'old'"))
                .isEmpty();
        assertThat(fixture.queryRows("SELECT revision FROM millrace_jobs ORDER BY job_id"))
                .isEqualTo(nextRevisions);

        fixture.execute("UPDATE millrace_jobs SET format = 1, kind = NULL, error_code = NULL WHERE job_id > 2");
        assertMigrated(fixture.getMillrace());
    }

    /// H2's `ALTER TABLE` drops the table and renames a copy, so the table is briefly missing.
    @Test
    void readerWaitsWhileAnotherProcessAltersTheJobsTable() throws Exception {
        restoreFixture(TestDatabase.H2);
        assertMigrated(fixture.getMillrace());
        Millrace reader = fixture.openInstance();

        try (var executor = Executors.newSingleThreadExecutor();
                var lockHolder = DriverManager.getConnection(fixture.url);
                var statement = lockHolder.createStatement()) {
            lockHolder.setAutoCommit(false);
            statement.execute("INSERT INTO millrace_deletions VALUES (-1, 0, -1, '', '', 0)");
            fixture.execute("ALTER TABLE millrace_jobs RENAME TO jobs_copy");

            var read = executor.submit(() -> assertMigrated(reader));
            MillraceFixture.waitUntilAsserted(() -> assertThat(
                            fixture.queryRows(
                                    "SELECT 1 FROM information_schema.sessions WHERE executing_statement LIKE 'INSERT INTO millrace_deletions%'"))
                    .isNotEmpty());
            fixture.execute("ALTER TABLE jobs_copy RENAME TO millrace_jobs");
            lockHolder.rollback();

            read.get();
        }
    }

    @ParameterizedTest
    @EnumSource
    void failedJobShowsItsCompleteReasonAndSkipErrorResumesIt(TestDatabase db) throws Exception {
        restoreFixture(db);
        String storedReason = fixture.queryRows("SELECT reason FROM millrace_jobs WHERE name = 'load_halted'")
                .getFirst();
        assertThat(storedReason).contains("'x' is not a number").endsWith("FOR load_halted SKIP ERROR");

        assertThat(fixture.showJob("SHOW ALL ROUTINE LOAD FOR load_halted"))
                .containsEntry("ReasonOfStateChanged", storedReason);
        fixture.execute("RESUME ROUTINE LOAD FOR load_halted SKIP ERROR");

        assertThat(fixture.getMillrace().catchUp("load_halted").rejected()).isOne();
        assertThat(fixture.queryRows("SELECT id FROM halted ORDER BY 1")).containsExactly("1", "3");
    }

    /// The pending batch has the first two rows of the file.
    @ParameterizedTest
    @CsvSource({"LOADED, 3|c", "NOT LOADED, 1|a 2|b 3|c"})
    void unresolvedBatchShowsItsCompleteReasonAndAssumeResumesIt(String resolution, String expectedRows)
            throws Exception {
        restoreFixture(TestDatabase.SQLITE, "unresolved-batch.sql");
        Files.writeString(directory.resolve("loaded.csv"), "id,v\n1,a\n2,b\n3,c\n");
        String storedReason =
                fixture.queryRows("SELECT reason FROM millrace_jobs").getFirst();
        assertThat(storedReason).startsWith("The batch datax_doris_writer_").endsWith("ASSUME NOT LOADED");

        try (var doris = new FakeDorisServer()) {
            fixture.execute(
                    "CREATE DATASOURCE doris (url = 'jdbc:mysql://%s/db', load_url = '%<s', user = 'loader', password = '%s')"
                            .formatted(doris.getLoadUrl(), FakeDorisServer.PASSWORD));
            assertThat(fixture.showJob("SHOW ALL ROUTINE LOAD FOR unresolved"))
                    .containsEntry("ReasonOfStateChanged", storedReason);
            fixture.execute("RESUME ROUTINE LOAD FOR unresolved ASSUME " + resolution);

            assertThat(fixture.getMillrace().catchUp("unresolved").loaded()).isEqualTo(3);
            assertThat(String.join(" ", doris.getRows())).isEqualTo(expectedRows);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "H2"})
    void userWithoutDdlPrivilegesGetsTheStatementsForAnAdministrator(TestDatabase db) throws Exception {
        restoreFixture(db);
        String user = "u" + UUID.randomUUID().toString().substring(0, 8);
        fixture.execute(
                "CREATE USER %s %s 'pw'".formatted(user, db == TestDatabase.MARIADB ? "IDENTIFIED BY" : "PASSWORD"));
        for (String table : List.of("millrace_jobs", "millrace_progress", "millrace_rejects")) {
            fixture.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s".formatted(table, user));
        }
        String url = db == TestDatabase.H2
                ? fixture.url + ";USER=%s;PASSWORD=pw".formatted(user)
                : fixture.url.replaceFirst("user=[^&]*&password=[^&]*", "user=%s&password=pw".formatted(user));

        try (Millrace millrace = Millrace.open(url)) {
            var denial = assertThrows(
                    InvalidJobException.class, () -> MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD"));
            assertThat(denial).hasMessageContaining("administrator");
            assertThat(denial.getRemediations())
                    .extracting(Remediation::action)
                    .containsExactly(Remediation.Action.RUN_STATEMENTS);
            assertThat(fixture.queryRows("SELECT DISTINCT format FROM millrace_jobs"))
                    .containsExactly("1");

            fixture.execute(denial.getRemediations().getFirst().argument());

            assertMigrated(millrace);
        }
    }

    @Test
    void batchNamedInTheReasonBlocksItsSplit() throws Exception {
        restoreFixture(TestDatabase.SQLITE);
        fixture.execute("""
                UPDATE millrace_jobs SET reason = 'The batch label_7 may be loaded or not.', blocked_split = NULL WHERE job_id = 5;
                UPDATE millrace_progress SET pending = 'setting.parcels[0]=label_8' WHERE job_id = 5;
                UPDATE millrace_progress SET pending = 'setting.parcels[0]=label_7' WHERE job_id = 5 AND split LIKE '%.csv'""");

        JobRecord.Status status = new Ledger(
                        fixture.getMillrace().getDatasources().getTargetSink())
                .listJobs()
                .getLast()
                .status();

        assertThat(status.errorCode()).isEqualTo(UNRESOLVED_BATCH);
        assertThat(status.blockedSplit())
                .isEqualTo(new Split(directory.resolve("rows.csv").toString()));
    }

    private static void assertMigrated(Millrace millrace) {
        assertThat(new Ledger(millrace.getDatasources().getTargetSink()).listJobs())
                .extracting(JobRecord::kind, job -> job.status().errorCode())
                .containsExactly(
                        tuple(ROUTINE_LOAD, USER_REQUEST),
                        tuple(ROUTINE_LOAD, INVALID_ROW),
                        tuple(FILE_LOAD, USER_REQUEST),
                        tuple(BATCH_RUN, NONE),
                        tuple(BATCH_RUN, INVALID_ROW));
        assertThat(millrace.rejects("run:paused", 9)).singleElement().matches(reject -> "id".equals(reject.column()));
    }

    private BatchJobExecution.Plan planBatchRun(Millrace millrace, String runId, String table) throws IOException {
        var variables = Map.of("dir", directory.toString(), "url", fixture.url, "table", table, "errors", "1");
        return new JobFile(Files.readString(directory.resolve("job.json")), variables)
                .createPlan(millrace, new JobFile.RunName("job", runId));
    }

    private void restoreFixture(TestDatabase db) throws IOException, SQLException {
        restoreFixture(db, db.name().toLowerCase(Locale.ROOT) + ".sql");
    }

    private void restoreFixture(TestDatabase db, String dumpName) throws IOException, SQLException {
        Path files = RELEASE_DIRECTORY.resolve("files");
        try (Stream<Path> tree = Files.walk(files)) {
            for (Path path : tree.skip(1).toList()) {
                Files.copy(path, directory.resolve(files.relativize(path)));
            }
        }
        fixture = new MillraceFixture(db.createDatabase(directory));
        String dump = Files.readString(RELEASE_DIRECTORY.resolve(dumpName));
        try (var connection = DriverManager.getConnection(fixture.url);
                var statement = connection.createStatement()) {
            for (String sql : Splitter.on(";\n").omitEmptyStrings().split(dump)) {
                statement.execute(Pattern.compile("<([A-Z]+) ?(\\w*)>")
                        .matcher(sql)
                        .replaceAll(match -> resolvePlaceholder(match.group(1), match.group(2))));
            }
        }
    }

    private String resolvePlaceholder(String name, String table) {
        return switch (name) {
            case "DIRECTORY" -> directory.toString();
            case "DATABASE" -> fixture.queryRows("SELECT database()").getFirst();
            case "OID" ->
                fixture.queryRows("SELECT '%s'::regclass::oid".formatted(table)).getFirst();
            case "HASH" -> {
                TableName target = fixture.getMillrace()
                        .getDatasources()
                        .getTargetSink()
                        .describe(TableName.of("loaded"))
                        .name();
                yield Hashing.sha256()
                        .hashString(directory.resolve("loaded.csv") + "\0" + target, UTF_8)
                        .toString()
                        .substring(0, 12);
            }
            default -> throw new IllegalArgumentException("Unknown placeholder: " + name);
        };
    }
}
