package io.millrace.it.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.millrace.api.source.MessageMetadata;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Replaces the rows of real tables with a second snapshot.
final class SnapshotReplacementTest {
    private static final String CREATE_TABLES = """
            CREATE TABLE parents (id INT PRIMARY KEY, n INT NOT NULL UNIQUE);
            CREATE TABLE children (id INT PRIMARY KEY, n INT, FOREIGN KEY (n) REFERENCES parents (id))""";
    private static final String CREATE_JOB = """
            CREATE ROUTINE LOAD j %s PROPERTIES ('reorder_timeout' = '1', 'max_error_number' = '1')
            FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'))""";

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"POSTGRES, false", "POSTGRES, true", "MARIADB, true", "SQLITE, true"})
    void secondSnapshotKeepsForeignAndUniqueKeys(TestDatabase database, boolean hasInvalidRow) {
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            Splitter.on(';').split(CREATE_TABLES).forEach(fixture::execute);
            fixture.execute(CREATE_JOB.formatted(""));
            appendSnapshot(fixture, 1, "children 1 1", "children 2 2", "parents 1 10", "parents 2 20");
            fixture.load();

            appendSnapshot(
                    fixture,
                    2,
                    "children 1 3",
                    "children 3 " + (hasInvalidRow ? 1 : 3),
                    "parents 2 10",
                    "parents 3 20");
            fixture.load();

            assertThat(fixture.queryRows("SELECT * FROM parents ORDER BY id")).containsExactly("2|10", "3|20");
            assertThat(fixture.queryRows("SELECT * FROM children ORDER BY id"))
                    .isEqualTo(hasInvalidRow ? List.of("1|3") : List.of("1|3", "3|3"));
        }
    }

    @Test
    void rowsThatPrecedeTheJobAreNotDeleted() {
        try (var fixture = new MillraceFixture(TestDatabase.DUCKDB.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (9, 9)");
            fixture.execute(CREATE_JOB.formatted("ON t"));
            appendSnapshot(fixture, 1, "t 1 1");
            fixture.load();
            appendSnapshot(fixture, 2, "t 2 2");

            assertThat(fixture.loadUntilFailure()).contains("may have had rows before the job first loaded it");
            assertThat(fixture.selectRows()).containsExactly("1|1", "9|9");

            fixture.execute("DELETE FROM t; RESUME ROUTINE LOAD FOR j");
            fixture.load();
            assertThat(fixture.selectRows()).containsExactly("2|2");
        }
    }

    @Test
    void deletionDoesNotCascadeToAnotherSchema() {
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            fixture.execute(CREATE_TABLES);
            fixture.execute(CREATE_JOB.formatted(""));
            appendSnapshot(fixture, 1, "parents 1 10");
            fixture.load();
            fixture.execute("""
                    CREATE SCHEMA other;
                    CREATE TABLE other.notes (parent INT REFERENCES parents ON DELETE CASCADE);
                    INSERT INTO other.notes VALUES (1)""");

            appendSnapshot(fixture, 2, "parents 1 10");

            assertThat(fixture.loadUntilFailure()).contains("Table 'parents' is referenced by table 'notes'");
            assertThat(fixture.queryRows("SELECT * FROM other.notes")).containsExactly("1");
        }
    }

    /// @param rows each has a table, an `id` and an `n`, separated by spaces
    private static void appendSnapshot(MillraceFixture fixture, int snapshotNumber, String... rows) {
        for (int index = 0; index < rows.length; index++) {
            List<String> parts = Splitter.on(' ').splitToList(rows[index]);
            String event = """
                    {"op":"r","after":{"id":%s,"n":%s},"source":{"connector":"postgresql","name":"c","table":"%s",\
                    "snapshot":"%s","ts_ms":%d,"txId":%5$d,"sequence":"[null,\\"%5$d\\"]"}}""".formatted(
                            parts.get(1),
                            parts.get(2),
                            parts.get(0),
                            index == rows.length - 1 ? "last" : "true",
                            snapshotNumber);
            var metadata =
                    new MessageMetadata(parts.get(0), null, null, null, UTF_8.encode(parts.get(1)), Map.of(), false);
            fixture.memorySource.appendMessage(parts.get(0), metadata, event.getBytes(UTF_8));
        }
    }
}
