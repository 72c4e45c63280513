package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// A shell process that stops a server and deletes its directory when it is closed, or when the JVM exits or is killed.
///
/// It waits for the end of its standard input, a pipe that only this JVM has open. It must survive the signals for the
/// JVM's process group, so it runs in a separate session or, without `setsid` as on macOS, ignores them.
final class ProcessReaper implements AutoCloseable {
    private static final String SCRIPT = """
            trap '' HUP INT TERM
            directory=$1; shift
            read -r unused
            cd "$directory" && "$@"
            rm -rf "$directory"
            """;

    private static final Path SETSID = Path.of("/usr/bin/setsid");

    private final Process shell;

    ProcessReaper(Path directory, List<String> stopCommand) {
        var command =
                new ArrayList<String>(Files.isExecutable(SETSID) ? List.of(SETSID.toString(), "--wait") : List.of());
        command.addAll(List.of("sh", "-c", SCRIPT, "reaper", directory.toString()));
        command.addAll(stopCommand);
        var builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.DISCARD);
        shell = callUnchecked("start the process reaper", builder::start);
    }

    @Override
    public void close() {
        callUnchecked("wait for the process reaper", () -> {
            shell.getOutputStream().close();
            return shell.waitFor();
        });
    }
}
