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
import org.junit.jupiter.params.provider.ValueSource;

/// A scheduler runs one job file every day, with other variables. The first day has an invalid row.
final class JobFileRunsTest {
    private static final String DELETE_DAY = "DELETE FROM t WHERE id / 10 = $day";

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture source;

    @AutoClose
    MillraceFixture target;

    private Path file;

    @BeforeEach
    void createTables() throws IOException {
        source = new MillraceFixture("jdbc:h2:" + directory.resolve("source") + ";USER=ann;PASSWORD=first");
        target = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        source.execute("""
                CREATE TABLE s (id INT PRIMARY KEY, amount VARCHAR(9));
                INSERT INTO s VALUES (11, '1'), (12, 'x'), (21, '3');
                CREATE TABLE s1 (id INT PRIMARY KEY, amount VARCHAR(9)) AS SELECT * FROM s WHERE id < 20;
                CREATE TABLE s2 AS SELECT * FROM s WHERE id > 20""");
        target.execute("CREATE TABLE t (id INT, amount INT)");
        file = directory.resolve("job.json");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "table: 's', where: 'id / 10 = $day'",
                "table: ['s${day}']",
                "querySql: ['SELECT * FROM s$day']",
                "table: 's', where: 'id / 10 = ${file:<directory>/day}'"
            })
    void nextDayStartsWithoutAFlagAndTheFailedDayResumesWithARotatedPassword(String selection) throws IOException {
        writeJobFile(selection.replace("<directory>", directory.toString()), DELETE_DAY);
        assertThat(runDay(1, "first").stderr()).contains("'x'");

        assertThat(runDay(2, "first", "--resume").stderr()).contains("no unfinished run", "omit --resume");
        CliProcess.Result nextDay = runDay(2, "first");
        assertThat(nextDay.exitCode()).as(nextDay.stderr()).isZero();
        assertThat(nextDay.stderr()).contains("Unfinished runs with other variables: run:job:");

        source.execute(
                "UPDATE s SET amount = '2' WHERE id = 12; UPDATE s1 SET amount = '2' WHERE id = 12; SET PASSWORD 'second'");
        assertThat(runDay(1, "second").stderr()).contains("has not finished", "add --resume");
        CliProcess.Result resumed = runDay(1, "second", "--resume");
        assertThat(resumed.exitCode()).as(resumed.stderr()).isZero();
        assertThat(target.selectRows()).containsExactly("11|1", "12|2", "21|3");
    }

    @Test
    void runWhoseRowsALaterRunDeletedMustBeRestarted() throws IOException {
        writeJobFile("table: 's$day'", "DELETE FROM @table");
        assertThat(runDay(1, "first").stdout()).contains("Not finished: 1 row");
        assertThat(runDay(2, "first").exitCode()).isZero();
        source.execute("UPDATE s1 SET amount = '2' WHERE id = 12");

        assertThat(runDay(1, "first", "--resume").stderr()).contains("has emptied the target", "add --restart");
        assertThat(runDay(1, "first", "--restart").exitCode()).isZero();
        assertThat(target.selectRows()).containsExactly("11|1", "12|2");
    }

    @Test
    void runIdIdentifiesARunRegardlessOfItsVariables() throws IOException {
        writeJobFile("table: 's$day'", DELETE_DAY);
        assertThat(runDay(1, "first", "--run-id", "a").stderr()).contains("'x'");

        assertThat(runDay(2, "first", "--run-id", "a").stderr()).contains("differ from those of the unfinished run");
    }

    private void writeJobFile(String selection, String preSql) throws IOException {
        Files.writeString(
                file, """
                {job: {content: [{
                  reader: {name: 'rdbmsreader', parameter: {jdbcUrl: '%s', column: ['*'], %s}},
                  writer: {name: 'rdbmswriter', parameter: {jdbcUrl: '%s', column: ['*'], table: 't', preSql: ['%s']}}}]}}
                """.formatted(source.url.replace("=first", "=${password}"), selection, target.url, preSql));
    }

    private CliProcess.Result runDay(int day, String password, String... flags) throws IOException {
        Files.writeString(directory.resolve("day"), String.valueOf(day));
        Stream<String> arguments = Stream.of("run", file.toString(), "-Dday=" + day, "-Dpassword=" + password);
        return InProcessCli.runCommand(
                new CliProcess.Launcher(directory, ""),
                Stream.concat(arguments, Stream.of(flags)).toArray(String[]::new));
    }
}
