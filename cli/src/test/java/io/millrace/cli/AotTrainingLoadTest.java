package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.StubSchemaRegistry;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The launcher ignores a failed training run, so only this test would detect one.
final class AotTrainingLoadTest {
    @Test
    void loadsOneEventOfEachFormat(@TempDir Path directory) throws IOException {
        try (StubSchemaRegistry registry = StubSchemaRegistry.start()) {
            Path script = new AotTrainingLoad(KafkaSandbox.getShared(), registry).prepareScript(directory);
            var launcher = new CliProcess.Launcher(directory, "jdbc:sqlite:" + directory.resolve("db"));

            CliProcess.Result result = InProcessCli.runCommand(launcher, "run", script.toString(), "--until-caught-up");

            assertThat(result.exitCode()).isZero();
            assertThat((result.stdout() + result.stderr()).lines())
                    .filteredOn(line -> line.contains("1 row: 1 loaded"))
                    .hasSize(5);
        }
    }
}
