package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/// Debian's PostgreSQL in a temporary directory, with UTF-8, password authentication and default settings, so that
/// commits are durable and benchmarks are representative. If it is not installed, its packages are downloaded once into
/// a cache. The system property `millrace.postgres.home` selects another installation. Thread-safe.
///
/// ```java
/// try (var postgres = PostgresSandbox.start();
///         var connection = DriverManager.getConnection(postgres.newDatabase())) { ... }
/// ```
public final class PostgresSandbox implements AutoCloseable {
    static final String SUPERUSER = "postgres";
    private static final String DATA_OPTION = "--pgdata=data";
    private static final String PASSWORD_FILE = "password";
    private static final String LOG_FILE = "server.log";

    private static @Nullable PostgresSandbox shared;

    private final Path directory;
    private final int port = Ports.reservePort();
    private final String superuserPassword;
    private final AtomicInteger databaseCount = new AtomicInteger();
    private final PackageBinaries binaries;
    private final ProcessReaper reaper;

    private PostgresSandbox(PackageBinaries binaries, Path parent) {
        directory = SystemUtils.createTempDirectory(parent, "postgres");
        this.binaries = binaries;
        reaper = new ProcessReaper(directory, binaries.buildCommand("pg_ctl", "stop", DATA_OPTION, "--mode=immediate"));
        try {
            ExternalServer.POSTGRES.ifPresentOrElse(
                    server -> server.initializeFromTemplate(directory, this::initializeDataDirectory),
                    this::initializeDataDirectory);
            superuserPassword = callUnchecked(
                    "read PostgreSQL's password", () -> Files.readString(directory.resolve(PASSWORD_FILE)));
            configureListener();
            startServer();
        } catch (RuntimeException e) {
            reaper.close();
            throw e;
        }
    }

    /// Starts a dedicated server.
    ///
    /// @throws SandboxException if PostgreSQL is not installed and cannot be downloaded
    public static PostgresSandbox start() {
        return startIn(SystemUtils.getTempDirectory());
    }

    /// Like [#start], but creates the temporary directory in `parent`.
    public static PostgresSandbox startIn(Path parent) {
        PackageBinaries binaries = ExternalServer.POSTGRES
                .map(ExternalServer::getBinaries)
                .orElseGet(() -> PackageBinaries.of("postgresql", PostgresSandbox::findLatestBinDirectory));
        return new PostgresSandbox(binaries, parent);
    }

    /// Returns the server that all tests in this JVM share. It is closed at exit; do not stop or close it.
    public static synchronized PostgresSandbox getShared() {
        if (shared == null) {
            shared = start();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close, "postgres-sandbox-exit"));
        }
        return shared;
    }

    /// Creates an empty database, and returns a JDBC URL that logs in to it as the superuser.
    public String newDatabase() {
        String name = "db" + databaseCount.incrementAndGet();
        return callUnchecked("create a database", () -> {
            try (Connection connection =
                            DriverManager.getConnection(getJdbcUrl("postgres", SUPERUSER, superuserPassword));
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE DATABASE " + name);
            }
            return getJdbcUrl(name, SUPERUSER, superuserPassword);
        });
    }

    /// Returns a JDBC URL for this server.
    public String getJdbcUrl(String database, String user, String password) {
        return "jdbc:postgresql://%s:%s/%s?user=%s&password=%s"
                .formatted(SystemUtils.LOOPBACK, port, urlEncode(database), urlEncode(user), urlEncode(password));
    }

    /// Returns the `psql` command line that runs `command` on `url`, a JDBC URL of this server.
    public List<String> buildPsqlCommand(String url, String command) {
        return binaries.buildCommand(
                "psql", "--no-psqlrc", "--quiet", "--command=" + command, url.substring("jdbc:".length()));
    }

    /// Terminates all connections, stops the server and keeps its data.
    public synchronized void stop() {
        stop("fast");
    }

    /// Stops the server without a checkpoint, so that the next start performs crash recovery.
    public synchronized void crash() {
        stop("immediate");
    }

    /// Restarts the server with the same port and data. It may be running or stopped.
    public synchronized void restart() {
        stop();
        startServer();
    }

    /// Stops the server and deletes its data.
    @Override
    public synchronized void close() {
        reaper.close();
    }

    int getPort() {
        return port;
    }

    String getSuperuserPassword() {
        return superuserPassword;
    }

    private void stop(String mode) {
        if (Files.exists(directory.resolve("data/postmaster.pid"))) {
            runExecutable("pg_ctl", "stop", DATA_OPTION, "--mode=" + mode);
        }
    }

    private void initializeDataDirectory() {
        callUnchecked(
                "initialize PostgreSQL",
                () -> Files.writeString(
                        directory.resolve(PASSWORD_FILE), UUID.randomUUID().toString()));
        PackageBinaries.grantOwnership(directory);
        runExecutable(
                "initdb",
                DATA_OPTION,
                "--username=" + SUPERUSER,
                "--pwfile=" + PASSWORD_FILE,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C.UTF-8",
                "--no-sync");
    }

    private void configureListener() {
        String settings = """
                listen_addresses = '%s'
                port = %s
                unix_socket_directories = ''
                """.formatted(SystemUtils.LOOPBACK, port);
        callUnchecked(
                "configure PostgreSQL",
                () -> Files.writeString(
                        directory.resolve("data/postgresql.conf"), settings, StandardOpenOption.APPEND));
    }

    private void startServer() {
        try {
            runExecutable("pg_ctl", "start", DATA_OPTION, "--log=" + LOG_FILE);
        } catch (SandboxException e) {
            String log = callUnchecked("read PostgreSQL's log", () -> Files.readString(directory.resolve(LOG_FILE)));
            throw new SandboxException("PostgreSQL did not start:\n" + log, e);
        }
    }

    private void runExecutable(String executable, String... arguments) {
        binaries.runExecutable(directory, executable, arguments);
    }

    private static Optional<Path> findLatestBinDirectory(Path root) throws IOException {
        return SystemUtils.listDirectory(root.resolve("usr/lib/postgresql")).stream()
                .filter(version -> version.getFileName().toString().matches("\\d+"))
                .filter(version -> Files.isExecutable(version.resolve("bin/postgres")))
                .max(Comparator.comparingInt(
                        version -> Integer.parseInt(version.getFileName().toString())))
                .map(version -> version.resolve("bin"));
    }

    private static String urlEncode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
