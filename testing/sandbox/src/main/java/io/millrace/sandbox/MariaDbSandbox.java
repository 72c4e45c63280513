package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/// Debian's MariaDB in a temporary directory, with UTF-8, password authentication, no TLS and otherwise default
/// settings. If it is not installed, its packages are downloaded once into a cache. Thread-safe.
///
/// With the system property `millrace.mysql.home`, the server is that installation of MySQL, and also accepts TLS.
///
/// ```java
/// try (var mariadb = MariaDbSandbox.start();
///         var connection = DriverManager.getConnection(mariadb.newDatabase())) { ... }
/// ```
public final class MariaDbSandbox implements AutoCloseable {
    private static final String SUPERUSER = "admin";
    private static final String LOG_FILE = "server.log";
    private static final String PID_FILE = "server.pid";

    private static @Nullable MariaDbSandbox shared;

    private final Path directory;
    private final int port = Ports.reservePort();
    private final String superuserPassword = UUID.randomUUID().toString();
    private final AtomicInteger databaseCount = new AtomicInteger();
    private final MySqlDistribution distribution = MySqlDistribution.find();
    private final List<String> serverOptions;
    private final ProcessReaper reaper;
    private @Nullable Process server;

    private MariaDbSandbox(Path parent, List<String> serverOptions) {
        this.serverOptions = serverOptions;
        directory = SystemUtils.createTempDirectory(parent, "mariadb");
        reaper = new ProcessReaper(directory, List.of("sh", "-c", "kill -KILL \"$(cat %s)\"".formatted(PID_FILE)));
        try {
            initializeDataDirectory();
            startServer();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /// Starts a dedicated server.
    ///
    /// @throws SandboxException if MariaDB is not installed and cannot be downloaded
    public static MariaDbSandbox start() {
        return startIn(SystemUtils.getTempDirectory());
    }

    /// Like [#start], but creates the temporary directory in `parent`.
    public static MariaDbSandbox startIn(Path parent) {
        return new MariaDbSandbox(parent, List.of());
    }

    /// Starts a dedicated server with additional command-line `serverOptions`, such as `--log-bin`.
    public static MariaDbSandbox startWithOptions(List<String> serverOptions) {
        return new MariaDbSandbox(SystemUtils.getTempDirectory(), serverOptions);
    }

    /// Returns whether the servers of this JVM are MySQL rather than MariaDB.
    public static boolean isMySql() {
        return ExternalServer.MYSQL.isPresent();
    }

    /// Returns the server that all tests in this JVM share. It is closed at exit; do not stop or close it.
    public static synchronized MariaDbSandbox getShared() {
        if (shared == null) {
            shared = start();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close, "mariadb-sandbox-exit"));
        }
        return shared;
    }

    /// Creates an empty database, and returns a JDBC URL that logs in to it as the superuser.
    public String newDatabase() {
        String name = "db" + databaseCount.incrementAndGet();
        return callUnchecked("create a database", () -> {
            try (Connection connection =
                            DriverManager.getConnection(getJdbcUrl("mysql", SUPERUSER, superuserPassword));
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE DATABASE %s CHARACTER SET utf8mb4".formatted(name));
            }
            return getJdbcUrl(name, SUPERUSER, superuserPassword);
        });
    }

    /// Returns a JDBC URL for this server. The driver does not URL-decode, so the arguments must not contain `&`.
    public String getJdbcUrl(String database, String user, String password) {
        return "jdbc:mariadb://%s:%s/%s?user=%s&password=%s&sslMode=disable%s"
                .formatted(
                        SystemUtils.LOOPBACK,
                        port,
                        database,
                        user,
                        password,
                        isMySql() ? "&allowPublicKeyRetrieval=true" : "");
    }

    /// Kills the server, as a crash would, and keeps its data.
    public synchronized void stop() {
        if (server != null) {
            server.destroyForcibly().onExit().join();
            server = null;
            // The reaper must not signal a process id that may be reused.
            callUnchecked("delete MariaDB's process id", () -> Files.deleteIfExists(directory.resolve(PID_FILE)));
        }
    }

    /// Restarts the server with the same port and data. It may be running or stopped.
    public synchronized void restart() {
        stop();
        startServer();
    }

    /// Stops the server and deletes its data.
    @Override
    public synchronized void close() {
        stop();
        reaper.close();
    }

    private void initializeDataDirectory() {
        distribution.initializeDataDirectory(directory);
        callUnchecked(
                "initialize MariaDB",
                () -> Files.writeString(directory.resolve("init.sql"), """
                        CREATE USER IF NOT EXISTS %s@'%s' IDENTIFIED BY '%s';
                        GRANT ALL ON *.* TO %1$s@'%2$s' WITH GRANT OPTION;
                        """.formatted(
                                SUPERUSER, SystemUtils.LOOPBACK, superuserPassword)));
        PackageBinaries.grantOwnership(directory);
    }

    private void startServer() {
        var arguments = new ArrayList<>(distribution.buildServerCommand(
                directory,
                "--tmpdir=" + directory,
                "--socket=" + directory.resolve("socket"),
                "--init-file=" + directory.resolve("init.sql"),
                "--bind-address=" + SystemUtils.LOOPBACK,
                "--port=" + port,
                "--skip-name-resolve"));
        arguments.addAll(serverOptions);
        var command = new ProcessBuilder(arguments)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve(LOG_FILE).toFile());
        Process started = callUnchecked("start MariaDB", command::start);
        server = started;
        callUnchecked("start MariaDB", () -> {
            // The server writes its PID file only after startup, which is too late if the JVM is killed meanwhile.
            Files.writeString(directory.resolve(PID_FILE), Long.toString(started.pid()));
            while (!Files.readString(directory.resolve(LOG_FILE)).contains("ready for connections")) {
                if (!started.isAlive()) {
                    throw new SandboxException(Files.readString(directory.resolve(LOG_FILE)), null);
                }
                Thread.sleep(20);
            }
            return null;
        });
    }
}
