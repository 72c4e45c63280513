package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// DuckDB allows one process at a time to open a file.
final class DuckDbFileLockTest {
    @Test
    void secondProcessReportsThatTheFileIsLocked(@TempDir Path directory) throws IOException {
        try (var fixture = new MillraceFixture(TestDatabase.DUCKDB.createDatabase(directory))) {
            fixture.createJob("id INT", "");

            var result = new CliProcess.Launcher(directory, fixture.url).run("sql", "-e", "SHOW ROUTINE LOAD");

            assertThat(result.exitCode()).isNotZero();
            assertThat(result.stderr()).contains("Another process has the file open", "millrace sql --url SERVER");
        }
    }
}
