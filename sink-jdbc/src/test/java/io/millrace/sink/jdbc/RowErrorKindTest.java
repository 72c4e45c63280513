package io.millrace.sink.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.RowError.Kind;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// The errors of rows that can become valid later are distinguished from the errors of invalid rows.
final class RowErrorKindTest {
    private static final String PARENTS = "CREATE TABLE parents (id INT PRIMARY KEY); ";

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void onlyAForeignKeyViolationIsAMissingParent(TestDatabase database) {
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            fixture.execute(PARENTS + "INSERT INTO parents VALUES (-1)");
            fixture.createJob(
                    "id INT PRIMARY KEY CHECK (id > 0), ref INT, FOREIGN KEY (ref) REFERENCES parents (id)", "");

            for (WriteMode mode : WriteMode.values()) {
                assertThat(getErrorKind(fixture, mode, 1, 7, false)).isEqualTo(Kind.MISSING_PARENT);
                assertThat(getErrorKind(fixture, mode, 0, -1, false)).isEqualTo(Kind.INVALID_DATA);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void deletingAReferencedRowIsNotAMissingParent(TestDatabase database) {
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            fixture.createJob("id INT PRIMARY KEY, ref INT, FOREIGN KEY (ref) REFERENCES t (id)", "");
            fixture.execute("INSERT INTO t VALUES (1, NULL); INSERT INTO t VALUES (2, 1)");

            assertThat(getErrorKind(fixture, WriteMode.REPLACE, 1, 0, true)).isEqualTo(Kind.INVALID_DATA);
            assertThat(getErrorKind(fixture, WriteMode.REPLACE, 3, 7, false)).isEqualTo(Kind.MISSING_PARENT);
        }
    }

    @ParameterizedTest
    @EnumSource
    void updatingAReferencedValueIsNotAMissingParent(TestDatabase database) {
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            fixture.createJob("id INT PRIMARY KEY, code INT UNIQUE", "");
            fixture.execute("""
                    CREATE TABLE children (code INT, FOREIGN KEY (code) REFERENCES t (code));
                    INSERT INTO t VALUES (1, 5); INSERT INTO children VALUES (5)""");

            assertThat(getErrorKind(fixture, WriteMode.REPLACE, 1, 6, false)).isEqualTo(Kind.INVALID_DATA);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "SQLITE"})
    void bothEndsOfASelfReferenceAreDistinguished(TestDatabase database) {
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            fixture.createJob("id INT PRIMARY KEY, code INT UNIQUE, ref INT REFERENCES t (code)", "");
            fixture.execute("INSERT INTO t VALUES (1, 5, NULL), (2, 6, 5)");

            assertThat(getErrorKind(fixture, WriteMode.REPLACE, 1, 7, false)).isEqualTo(Kind.INVALID_DATA);
        }
    }

    @Test
    void postgresReportsAMissingPartitionAndAMissingParentWithinAPartition() {
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            fixture.execute(PARENTS + """
                    CREATE TABLE t (id INT PRIMARY KEY, ref INT REFERENCES parents) PARTITION BY LIST (id);
                    CREATE TABLE p PARTITION OF t FOR VALUES IN (1)""");
            fixture.createJob("");

            for (WriteMode mode : WriteMode.values()) {
                assertThat(getErrorKind(fixture, mode, 2, 7, false)).isEqualTo(Kind.MISSING_PARTITION);
                assertThat(getErrorKind(fixture, mode, 1, 7, false)).isEqualTo(Kind.MISSING_PARENT);
            }
        }
    }

    @Test
    void mariaDbReportsAMissingPartition() {
        try (var fixture = new MillraceFixture(TestDatabase.MARIADB.createDatabase(directory))) {
            fixture.execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT) PARTITION BY LIST (id) (PARTITION p VALUES IN (1))");
            fixture.createJob("");

            assertThat(getErrorKind(fixture, WriteMode.INSERT, 2, 0, false)).isEqualTo(Kind.MISSING_PARTITION);
        }
    }

    /// Writes or deletes the row `(id, value)` in the table `t`, which must reject it.
    private static Kind getErrorKind(MillraceFixture fixture, WriteMode mode, int id, int value, boolean isDeletion) {
        try (Sink sink = (Sink) new JdbcPlugin()
                .factories()
                .getFirst()
                .create(new Context("", Settings.NONE.with("url", fixture.url), _ -> {}))) {
            Table table = sink.describe(TableName.of("t"));
            List<String> key = mode == WriteMode.REPLACE ? List.of("id") : List.of();
            var plan = new WritePlan(
                    table,
                    table.columns(),
                    mode,
                    key,
                    List.of(),
                    null,
                    isDeletion,
                    List.of(),
                    ZoneOffset.UTC,
                    Settings.NONE);
            Chunk chunk = plan.createChunk();
            chunk.vector(0).setLong(0, id);
            chunk.vector(1).setLong(0, value);

            if (isDeletion) {
                chunk.endDeletion();
            } else {
                chunk.endRow();
            }
            try (Transaction transaction = sink.begin(new TransactionScope(
                    TransactionScope.Purpose.BATCH, 1, plan.table().name()))) {
                SinkWriter<Chunk> writer = transaction.openWriter(plan);
                return writer.tryWrite(chunk, 0, 1).orElseThrow().kind();
            }
        }
    }
}
