package io.millrace.sink.jdbc;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

final class DuckDbSinkTest extends JdbcSinkContract {
    @TempDir
    Path directory;

    @Override
    String getUrl() {
        return "jdbc:duckdb:" + directory.resolve("test.duckdb");
    }
}
