package io.millrace.benchmarks.harness;

import io.millrace.benchmarks.data.DatabaseKind;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.sandbox.MariaDbSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Creates the benchmarks' databases. It starts each server on first use.
public final class DatabaseServers implements AutoCloseable {
    private final Path directory;
    private final List<ProcessHandle> serverProcesses = new ArrayList<>();
    private @Nullable PostgresSandbox postgres;
    private @Nullable MariaDbSandbox mariadb;

    DatabaseServers(Path directory) {
        this.directory = directory;
    }

    /// Creates a database with the table `target` of `scenario`, and returns its URL.
    public String createTable(Scenario scenario) throws IOException {
        String url = switch (scenario.database()) {
            case POSTGRES -> createPostgresDatabase();
            case MARIADB -> getMariaDb().newDatabase();
            case SQLITE -> "jdbc:sqlite:" + directory.resolve(UUID.randomUUID() + ".db");
            case DUCKDB -> "jdbc:duckdb:" + directory.resolve(UUID.randomUUID() + ".duckdb");
        };
        Sql.executeStatements(url, scenario.formatSetupStatements());
        return url;
    }

    /// Creates an empty PostgreSQL database, and returns its URL.
    public String createPostgresDatabase() {
        return getPostgres().newDatabase();
    }

    /// Frees the table's disk space, and discards its dirty pages so that they do not slow down the next loader.
    public void dropTable(String url) throws IOException {
        if (DatabaseKind.fromUrl(url).isEmbedded()) {
            Files.deleteIfExists(getFile(url));
        } else {
            Sql.executeStatements(url, List.of("DROP TABLE target"));
        }
    }

    /// Returns the file of an embedded database.
    public static Path getFile(String url) {
        return Path.of(url.split(":", 3)[2]);
    }

    /// Loads a CSV file into MariaDB with `LOAD DATA`.
    public static void loadDataFile(String url, Path file) {
        String statement = """
                LOAD DATA LOCAL INFILE '%s' INTO TABLE target
                FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' IGNORE 1 LINES""".formatted(file);
        Sql.executeStatements(url + "&allowLocalInfile=true", List.of(statement));
    }

    public ProcessBuilder buildPsqlCommand(String url, String command) {
        return new ProcessBuilder(getPostgres().buildPsqlCommand(url, command));
    }

    double readCpuSeconds() {
        return serverProcesses.stream()
                .mapToDouble(ProcessCpuTime::readTreeSeconds)
                .sum();
    }

    @Override
    public void close() {
        if (postgres != null) {
            postgres.close();
        }
        if (mariadb != null) {
            mariadb.close();
        }
    }

    private PostgresSandbox getPostgres() {
        if (postgres == null) {
            postgres = PostgresSandbox.start();
            String url = postgres.newDatabase();
            Sql.executeStatements(url, List.of("ALTER SYSTEM SET shared_buffers = '1GB'"));
            postgres.restart();
            addServerProcess(Sql.queryLong(
                    url, "SELECT CAST(split_part(pg_read_file('postmaster.pid'), chr(10), 1) AS BIGINT)"));
        }
        return postgres;
    }

    private MariaDbSandbox getMariaDb() throws IOException {
        if (mariadb == null) {
            mariadb = MariaDbSandbox.start();
            String pidFile = Sql.queryValue(mariadb.newDatabase(), "SELECT @@pid_file", String.class);
            addServerProcess(Long.parseLong(Files.readString(Path.of(pidFile)).strip()));
        }
        return mariadb;
    }

    private void addServerProcess(long pid) {
        serverProcesses.add(ProcessHandle.of(pid).orElseThrow());
    }
}
