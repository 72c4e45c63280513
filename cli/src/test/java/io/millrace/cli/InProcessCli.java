package io.millrace.cli;

import io.millrace.fixtures.CliProcess;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;

/// Runs the `millrace` command in the test's JVM, which is much faster than starting a [CliProcess].
final class InProcessCli {
    private InProcessCli() {}

    /// Runs a command with the home directory, the target and the environment variables of `launcher`.
    static CliProcess.Result runCommand(CliProcess.Launcher launcher, String... arguments) {
        var environment = new HashMap<>(
                Map.of("MILLRACE_HOME", launcher.home().toString(), "MILLRACE_TARGET", launcher.target()));
        environment.putAll(launcher.environment());
        var out = new StringWriter();
        var err = new StringWriter();
        int exitCode = Main.run(new PrintWriter(out), new PrintWriter(err), environment, arguments);
        return new CliProcess.Result(exitCode, out.toString(), err.toString());
    }
}
