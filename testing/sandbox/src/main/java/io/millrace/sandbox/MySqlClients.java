package io.millrace.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/// Runs Debian's `mariadb` shell and npm's `mysql2` against a server on loopback. Each is installed on first use.
public record MySqlClients(int port, String password) {

    /// The exit code of a client, and its standard output and error.
    public record Result(int exitCode, String output) {}

    /// Runs the shell with `input` as its standard input.
    public Result runShell(String input, String... arguments) {
        ProcessBuilder command = DebianExecutables.buildCommand("mariadb-client-core", "mariadb");
        command.command()
                .addAll(List.of(
                        "--no-defaults", "--host=" + SystemUtils.LOOPBACK, "--port=" + port, "--user=root@sys"));
        // A shell that is unpacked instead of installed does not find its plugin for caching_sha2_password.
        Stream.of(command.environment().getOrDefault("LD_LIBRARY_PATH", "").split(":", -1))
                .map(directory -> Path.of(directory, "libmariadb3/plugin"))
                .filter(Files::isDirectory)
                .forEach(directory -> command.command().add("--plugin-dir=" + directory));
        command.command().addAll(List.of(arguments));
        return runClient(command, input);
    }

    /// Runs an ES module, in which `connect(options)` returns the promise of a connection.
    public Result runNodeScript(String script) {
        String prelude = """
                import mysql from 'mysql2/promise';
                const connect = options => mysql.createConnection(
                    { host: '%s', port: %d, user: 'root', password: process.env.MYSQL_PWD, ...options });
                """.formatted(SystemUtils.LOOPBACK, port);
        return runClient(
                new ProcessBuilder("node", "--input-type=module")
                        .directory(Installations.installNpmPackage("mysql2", "3.27.0")
                                .toFile()),
                prelude + script);
    }

    private Result runClient(ProcessBuilder command, String input) {
        command.environment().put("MYSQL_PWD", password);
        command.environment().put("LC_ALL", "C.UTF-8");
        return SandboxException.callUnchecked("run " + command.command().getFirst(), () -> {
            Process process = command.redirectErrorStream(true).start();
            // A client that hangs is killed, which ends its output.
            CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES).execute(process::destroyForcibly);
            try (OutputStream stdin = process.getOutputStream()) {
                stdin.write(input.getBytes(UTF_8));
            } catch (IOException _) {
                // The client has exited without reading, and its output has the reason.
            }
            var output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Result(process.waitFor(), output);
        });
    }
}
