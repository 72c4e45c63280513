package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/// Helpers for ports, directories and external commands.
final class SystemUtils {
    static final String LOOPBACK = "127.0.0.1";

    private SystemUtils() {}

    static boolean isRoot() {
        return "root".equals(System.getProperty("user.name"));
    }

    /// Waits up to a minute for a daemonized server to listen on `port`.
    static void awaitListener(int port) {
        callUnchecked("connect to port " + port, () -> {
            for (int attemptCount = 1; ; attemptCount++) {
                try (var _ = new Socket(InetAddress.ofLiteral(LOOPBACK), port)) {
                    return null;
                } catch (ConnectException e) {
                    if (attemptCount == 3000) {
                        throw e;
                    }
                    Thread.sleep(20);
                }
            }
        });
    }

    static Path createTempDirectory(String serverName) {
        return createTempDirectory(getTempDirectory(), serverName);
    }

    static Path createTempDirectory(Path parent, String serverName) {
        return callUnchecked(
                "create a temporary directory",
                () -> Files.createTempDirectory(parent, "millrace-" + serverName + "-"));
    }

    static Path getTempDirectory() {
        return Path.of(System.getProperty("java.io.tmpdir"));
    }

    /// Returns the entries of `directory`, or an empty list if it does not exist.
    static List<Path> listDirectory(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    static void deleteRecursively(Path directory) {
        callUnchecked("delete " + directory, () -> {
            try (Stream<Path> tree = Files.walk(directory)) {
                for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
            return null;
        });
    }

    static String runCommand(String... command) {
        return runCommand(new ProcessBuilder(command));
    }

    /// Runs `command` and returns its output. If the exit code is not 0, throws an exception with the output.
    static String runCommand(ProcessBuilder command) {
        return callUnchecked("run " + String.join(" ", command.command()), () -> {
            Process process = command.redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.waitFor() != 0) {
                throw new SandboxException(output, null);
            }
            return output;
        });
    }
}
