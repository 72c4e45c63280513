package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class LoadCommandTest {
    @TempDir
    Path directory;

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    private CliProcess.Launcher launcher;
    private Path file;

    @BeforeEach
    void createTable() {
        launcher = new CliProcess.Launcher(directory, fixture.url);
        file = directory.resolve("my [1].csv");
        fixture.execute("CREATE TABLE t (id INT, day DATE)");
    }

    @Test
    void fixedFileResumesAndIsNotReloadedWithoutAgain() throws IOException {
        Files.writeString(file, "id,day\n1,2024-01-05\n2,01/05/2024\nx,\n");

        assertThat(runLoad(1).stderr())
                .contains("line 3, column day", "--date-format")
                .doesNotContain("RESUME");
        assertThat(runLoad(1, "--date-format", "DD/MM/YYYY").stderr()).contains("line 4, column id");
        Files.writeString(file, "id,day\n1,2024-01-05\n2,01/05/2024\n3,\n");
        assertThat(runLoad(0).stdout()).contains("1 row loaded", "after 2 in earlier runs");
        assertThat(runLoad(0).stdout()).contains("already (3 rows)", "it is skipped");
        assertThat(fixture.selectRows()).containsExactly("1|2024-01-05", "2|2024-05-01", "3|NULL");

        Files.writeString(file, "id,day\n9,\ny,\n");
        assertThat(runLoad(1).stderr()).contains("has changed", "--again");
        assertThat(runLoad(0, "--again", "--max-errors", "1").stdout()).contains("1 row loaded", "1 rejected");

        fixture.execute("DROP TABLE t; CREATE TABLE t (id TEXT, day DATE)");
        assertThat(runLoad(0).stdout()).contains("2 rows loaded");
    }

    @Test
    void rerunNeitherChangesValueFormatsNorDuplicatesRows() throws IOException {
        Files.writeString(file, "id,day\n1,01/05/2024\n2,01/25/2024\n3,NA\n");
        assertThat(runLoad(1, "--again", "--date-format", "DD/MM/YYYY").stderr())
                .contains("without --again");

        assertThat(runLoad(2, "--date-format", "MM/DD/YYYY").stderr())
                .contains("loaded 1 row with DATE_FORMAT = 'DD/MM/YYYY'", "add --date-format DD/MM/YYYY", "--again");
        assertThat(runLoad(0, "--max-errors", "2", "--date-format", "DD/MM/YYYY")
                        .stdout())
                .contains("2 rejected");
        assertThat(runLoad(0, "--null-if", "NA", "--date-format", "DD/MM/YYYY").stdout())
                .contains("1 row loaded", "1 rejected");
        fixture.execute(
                "STOP ROUTINE LOAD FOR " + fixture.showJob("SHOW ROUTINE LOAD").get("Name"));
        assertThat(runLoad(2).stderr()).contains("was stopped", "--again");
        assertThat(fixture.selectRows()).containsExactly("1|2024-05-01", "3|NULL");
    }

    @ParameterizedTest
    @CsvSource({"KILL, 137", "INT, 130"})
    void signalledLoadResumesExactlyOnce(String signal, int expectedExitCode) throws IOException {
        Files.write(
                file,
                Stream.concat(Stream.of("id,day"), IntStream.range(0, 300_000).mapToObj(id -> id + ","))
                        .toList());
        // The trigger delays each statement, so that the load spans several commits.
        fixture.execute("""
                CREATE FUNCTION delay_insert() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(1); RETURN NULL; END $$;
                CREATE TRIGGER delay_insert AFTER INSERT ON t EXECUTE FUNCTION delay_insert();
                ALTER TABLE t ADD CHECK (id <> 100000)""");
        try (CliProcess process = launcher.start("load", file.toString(), "--table", "t", "--max-errors", "1")) {
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.countRows()).isPositive());
            process.sendSignal(signal);

            CliProcess.Result result = process.awaitExit();
            assertThat(result.exitCode()).as(result.stderr()).isEqualTo(expectedExitCode);
            assertThat(result.stderr().contains("Interrupted. To resume, run the command again."))
                    .isEqualTo(!signal.equals("KILL"));
        }
        fixture.execute("DROP TRIGGER delay_insert ON t");

        assertThat(runLoad(0, "--max-errors", "1").stdout()).contains("in earlier runs");
        assertThat(fixture.queryRows("SELECT count(*), count(DISTINCT id) FROM t"))
                .containsExactly("299999|299999");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            id,day/NA,                 | 1 | --null-if TEXT
            id,day/NA,                 | 1 | --max-errors N
            id,day/1,2024-01-01/2      | 1 | -o allow_missing_columns=TRUE
            id,day/1,/,/2,             | 0 | -o SKIP_EMPTY_ROWS=TRUE
            Nr,Who/1,a                 | 2 | --no-header
            id,dy/1,2024-01-01         | 2 | --columns NAMES
            {"id":1,"dy":"2024-01-01"} | 2 | --columns NAMES
            {"id":1,"dy":"2024-01-01"} | 2 | --jsonpaths PATHS
            {"data":[{"id":1}]}        | 2 | --json-root '$.data'
            id;day/1.234;              | 2 | --decimal-separator ','
            """)
    void remediationIsShownAsFlag(String content, int expectedExitCode, String expectedFlag) throws IOException {
        Files.writeString(file, content.replace('/', '\n'));

        assertThat(runLoad(expectedExitCode).stderr()).contains(expectedFlag).doesNotContain("ROUTINE LOAD");
    }

    @ParameterizedTest
    @ValueSource(strings = {"id,day\nx,", "id,day\n1,,extra", "{\"id\":\"NA\"}"})
    void nullIfIsNotSuggestedIfItCannotFixTheRow(String content) throws IOException {
        Files.writeString(file, content);

        assertThat(runLoad(1).stderr()).contains("--max-errors N").doesNotContain("--null-if");
    }

    @Test
    void missingTableSuggestsCreate() throws IOException {
        Files.writeString(file, "id,day\n1,\n");
        fixture.execute("DROP TABLE t");

        assertThat(runLoad(2).stderr()).contains("There is no table 'T'", "add --create");
    }

    private CliProcess.Result runLoad(int expectedExitCode, String... flags) {
        CliProcess.Result result = InProcessCli.runCommand(
                launcher,
                Stream.concat(Stream.of("load", file.toString(), "--table", "T"), Stream.of(flags))
                        .toArray(String[]::new));
        assertThat(result.exitCode()).as(result.stderr()).isEqualTo(expectedExitCode);
        return result;
    }
}
