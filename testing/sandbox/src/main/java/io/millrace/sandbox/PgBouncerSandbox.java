package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/// Debian's PgBouncer in front of a [PostgresSandbox], in the strictest transaction pooling mode: backends are assigned
/// round-robin, and their session state is reset after each transaction.
public final class PgBouncerSandbox implements AutoCloseable {
    private static final String EXECUTABLE = "pgbouncer";

    private final Path directory = SystemUtils.createTempDirectory(EXECUTABLE);
    private final int port = Ports.reservePort();
    private final PostgresSandbox server;
    private final ProcessReaper reaper;

    /// Starts a pooler. Only the server's superuser can log in through it.
    public PgBouncerSandbox(PostgresSandbox server) {
        this.server = server;
        PackageBinaries binaries = PackageBinaries.of(
                EXECUTABLE,
                root -> Optional.of(root.resolve("usr/sbin"))
                        .filter(bin -> Files.isExecutable(bin.resolve(EXECUTABLE))));
        reaper = new ProcessReaper(directory, List.of("sh", "-c", "kill -QUIT $(cat pid)"));
        callUnchecked("configure PgBouncer", () -> {
            Files.writeString(
                    directory.resolve("users"),
                    "\"%s\" \"%s\"\n".formatted(PostgresSandbox.SUPERUSER, server.getSuperuserPassword()));
            return Files.writeString(
                    directory.resolve("settings"), """
                    [databases]
                    * = host=%s port=%d
                    [pgbouncer]
                    listen_addr = %1$s
                    listen_port = %d
                    unix_socket_dir =
                    auth_type = scram-sha-256
                    auth_file = users
                    logfile = log
                    pidfile = pid
                    pool_mode = transaction
                    min_pool_size = 3
                    server_round_robin = 1
                    server_reset_query_always = 1
                    ignore_startup_parameters = extra_float_digits
                    """.formatted(SystemUtils.LOOPBACK, server.getPort(), port));
        });
        PackageBinaries.grantOwnership(directory);
        binaries.runExecutable(directory, EXECUTABLE, "--daemon", "settings");
        SystemUtils.awaitListener(port);
    }

    /// Creates an empty database, and returns a JDBC URL that connects to it through the pooler.
    public String newDatabase() {
        return server.newDatabase().replace(":%d/".formatted(server.getPort()), ":%d/".formatted(port));
    }

    @Override
    public void close() {
        reaper.close();
    }
}
