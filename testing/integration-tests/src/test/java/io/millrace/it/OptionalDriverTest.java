package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.MillraceException;
import io.millrace.core.Millrace;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// Runs jobs in a class loader that has no driver of SQLite, MySQL or DuckDB, like an application on PostgreSQL.
final class OptionalDriverTest {
    /// Copies a query of the database at its first argument into that at its second, and returns the outcome.
    public static final class CopyTask implements BinaryOperator<String> {
        @Override
        public String apply(String sourceUrl, String targetUrl) {
            try (Millrace millrace = Millrace.builder(targetUrl).open()) {
                MillraceFixture.execute(millrace, """
                        CREATE TABLE t (id INT);
                        CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'jdbc', 'url' = '%s', 'querySql' = 'SELECT 7 AS id')""".formatted(sourceUrl));
                return "loaded " + millrace.catchUp("j").loaded();
            } catch (MillraceException e) {
                return e.getErrorCode() + ": " + e.getMessage();
            }
        }
    }

    private static URLClassLoader classLoader;

    @TempDir
    Path directory;

    @BeforeAll
    static void openClassLoader() throws IOException {
        var urls = new ArrayList<URL>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.matches(".*/(sqlite-jdbc|mariadb-java-client|duckdb_jdbc)-[^/]*\\.jar")) {
                urls.add(Path.of(entry).toUri().toURL());
            }
        }
        classLoader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    @AfterAll
    static void closeClassLoader() throws IOException {
        classLoader.close();
    }

    @ParameterizedTest
    @EnumSource(
            value = TestDatabase.class,
            names = {"POSTGRES", "H2"})
    void otherDatabasesWorkAsSourceAndTarget(TestDatabase database) throws Exception {
        String url = database.createDatabase(directory);

        assertThat(runCopy(url, url)).isEqualTo("loaded 1");
    }

    @ParameterizedTest
    @CsvSource({
        "jdbc:sqlite::memory:, org.xerial:sqlite-jdbc",
        "jdbc:duckdb:, org.duckdb:duckdb_jdbc",
        "jdbc:mysql://127.0.0.1:1/shop, org.mariadb.jdbc:mariadb-java-client",
        "jdbc:oceanbase://127.0.0.1:1/shop, org.mariadb.jdbc:mariadb-java-client"
    })
    void errorNamesTheMissingArtifact(String url, String artifact) throws Exception {
        String otherUrl = TestDatabase.POSTGRES.createDatabase(directory);

        assertThat(List.of(runCopy(otherUrl, url), runCopy(url, otherUrl)))
                .allSatisfy(outcome ->
                        assertThat(outcome).startsWith("DRIVER_NOT_FOUND").contains(artifact));
    }

    @SuppressWarnings("unchecked") // The class is a copy of CopyTask.
    private static String runCopy(String sourceUrl, String targetUrl) throws ReflectiveOperationException {
        var task = (BinaryOperator<String>)
                classLoader.loadClass(CopyTask.class.getName()).getConstructor().newInstance();
        ClassLoader previous = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(classLoader);
        try {
            return task.apply(sourceUrl, targetUrl);
        } finally {
            Thread.currentThread().setContextClassLoader(previous);
        }
    }
}
