package io.millrace.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.server.ApiClient;
import io.millrace.server.ApiServer;
import io.millrace.server.ApiToken;
import io.millrace.server.PrometheusExporter;
import io.millrace.server.StatementResponse;
import io.millrace.sql.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Tests the limits in docs/limits.md that require a running job or process.
final class LimitsTest {
    private static final int MEBIBYTE = 1 << 20;

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    @BeforeEach
    void createTable() {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        fixture.execute("CREATE TABLE t (name TEXT, id INT, note TEXT)");
    }

    /// With an incorrect candidate delimiter, each leading line opens a quote that extends to the end of the sample.
    @Test
    void oversizedRecordFailsInSmallHeapAndLoadsAfterShortening() throws IOException {
        String prefix = "name,id\n" + "\"a\",1\n".repeat(200);
        String maxLengthText = "é".repeat(16 * MEBIBYTE - 3) + ",2\n";
        Path file = Files.writeString(directory.resolve("t.csv"), prefix + "é" + maxLengthText + "b,3\n", ISO_8859_1);
        String[] arguments = {"load", file.toString(), "--table", "t", "--encoding", "latin1"};

        assertThat(createLauncherWithHeap("128m").run(arguments).stderr())
                .contains("line 202: The record is longer than 16 MiB");

        Files.writeString(file, prefix + maxLengthText + "b,3\n", ISO_8859_1);
        CliProcess.Result retried = createLauncherWithHeap("1g").run(arguments);

        assertThat(retried.exitCode()).as(retried.stderr()).isZero();
        assertThat(fixture.queryRows("SELECT id, count(*), max(length(name)) FROM t GROUP BY id"))
                .containsExactly("1|200|1", "2|1|" + (16 * MEBIBYTE - 3), "3|1|1");
    }

    @Test
    void oversizedStatementIsRejectedInSmallHeap() throws IOException {
        CliProcess.Launcher launcher = createLauncherWithHeap("128m");

        assertThat(launcher.run(
                                "run",
                                launcher.writeScript(
                                        "ALTER ROUTINE LOAD FOR j WHERE id IN (" + "1,".repeat(7 * MEBIBYTE) + "1)"))
                        .stderr())
                .contains("Line 1, column 1: the statement is longer than 1 MiB");
    }

    @Test
    void oversizedMessageIsOneInvalidRow() {
        fixture.createJob("COLUMNS (id, name) PRECEDING FILTER id = 1");
        String maxLengthText = "2," + "x".repeat(32 * MEBIBYTE - 2);

        assertThat(fixture.loadUntilFailure("1,a", maxLengthText, maxLengthText + "x"))
                .contains("offset 2", "larger than 32 MiB", "SKIP ERROR");
        assertThat(fixture.selectRows()).containsExactly("a|1|NULL");
    }

    @Test
    void messageWithTooManyInvalidRowsIsRejectedAsOneRow() {
        fixture.createJob("COLUMNS (id, name) PROPERTIES ('max_error_number' = '1')");
        String maxInvalidRows = "x\n".repeat(50_000);

        assertThat(fixture.loadUntilFailure("1,a", "2,b\nx\n" + maxInvalidRows, "3,c", maxInvalidRows))
                .contains("offset 3")
                .doesNotContain("none of its rows is loaded");
        assertThat(fixture.selectRows()).containsExactly("a|1|NULL", "c|3|NULL");
        assertThat(fixture.queryRows(
                        "SELECT length(raw) FROM millrace_rejects WHERE reason LIKE '%more than 50,000 invalid rows%'"))
                .containsExactly("100006");
    }

    @Test
    void requestSizeLimitEqualsScriptSizeLimit() {
        String maxLengthText = "SELECT 1;" + " ".repeat(Script.MAX_BYTES - 9);
        var responses = new ArrayList<StatementResponse>();
        try (var server = new ApiServer(
                        fixture.getMillrace(), ApiToken.of("key"), new PrometheusExporter(false), "127.0.0.1", 0);
                var client = new ApiClient(server.getUrl().toString(), ApiToken.of("key"))) {
            client.execute(maxLengthText, responses::add);

            assertThatThrownBy(() -> client.execute(maxLengthText + " ", responses::add))
                    .isInstanceOf(InvalidJobException.class)
                    .hasMessageContaining("longer than 16 MiB");
            assertThat(responses).hasSize(1);
        }
    }

    private CliProcess.Launcher createLauncherWithHeap(String size) {
        // Unlike JAVA_TOOL_OPTIONS, _JAVA_OPTIONS overrides the command line.
        return new CliProcess.Launcher(directory, fixture.url).withEnvironmentVariable("_JAVA_OPTIONS", "-Xmx" + size);
    }
}
