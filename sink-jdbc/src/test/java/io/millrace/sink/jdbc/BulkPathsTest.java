package io.millrace.sink.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The write paths that are used only for large batches.
final class BulkPathsTest {
    private static final int ROW_COUNT = 60_000;

    @TempDir
    Path directory;

    /// A trigger records the type of each statement that inserts rows.
    @Test
    void newKeysAreCopiedDirectlyIntoPostgres() {
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            fixture.createJob("id INT PRIMARY KEY, name TEXT", "REPLACE");
            fixture.execute("""
                    CREATE TABLE statements (keyword TEXT);
                    CREATE FUNCTION log_statement() RETURNS trigger LANGUAGE plpgsql
                        AS 'BEGIN INSERT INTO statements VALUES (left(current_query(), 4)); RETURN NULL; END';
                    CREATE TRIGGER logger AFTER INSERT ON t EXECUTE FUNCTION log_statement()""");

            assertThat(fixture.load(MillraceFixture.generateMessages(0, ROW_COUNT))
                            .loaded())
                    .isEqualTo(ROW_COUNT);

            assertThat(fixture.countRows()).isEqualTo(ROW_COUNT);
            assertThat(fixture.queryRows("SELECT DISTINCT keyword FROM statements"))
                    .containsExactlyInAnyOrder("INSE", "COPY");
        }
    }

    /// The duplicate is a key that is already stored in the first iteration, and the preceding row's key in the second.
    @ParameterizedTest
    @ValueSource(strings = {"REPLACE", "IGNORE"})
    void duplicateKeyInADirectCopyFallsBackToStaging(String mode) {
        for (int key : new int[] {7, ROW_COUNT - 1}) {
            try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
                fixture.createJob("id INT PRIMARY KEY, name TEXT", mode);
                fixture.memorySource.append("s", MillraceFixture.generateMessages(0, ROW_COUNT));
                fixture.memorySource.append("s", key + ",again");

                LoadCounters counters = fixture.load(MillraceFixture.generateMessages(ROW_COUNT, ROW_COUNT + 100));

                boolean isReplace = mode.equals("REPLACE");
                assertThat(fixture.countRows()).isEqualTo(ROW_COUNT + 100);
                assertThat(fixture.queryRows("SELECT name FROM t WHERE id = " + key))
                        .containsExactly(isReplace ? "again" : "n");
                assertThat(counters.ignored()).isEqualTo(isReplace ? 0 : 1);
                assertThat(counters.read()).isEqualTo(ROW_COUNT + 101);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void invalidRowInALaterChunkPausesTheJobAtThatRow(TestDatabase database) {
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            fixture.createJob(
                    "id INT PRIMARY KEY CHECK (id <> 35000), name VARCHAR(9)",
                    database == TestDatabase.POSTGRES ? "REPLACE" : "");

            assertThat(fixture.loadUntilFailure(MillraceFixture.generateMessages(0, ROW_COUNT)))
                    .contains("35000");

            assertThat(fixture.queryRows("SELECT count(*), max(id) FROM t")).containsExactly("35000|34999");
        }
    }

    /// SQLite ends the transaction on this error, so a later chunk would be auto-committed.
    @Test
    void noChunkIsWrittenAfterAnErrorThatEndsTheTransaction() {
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            fixture.createJob("id INT, name TEXT", "");
            fixture.execute(
                    "CREATE TRIGGER ending BEFORE INSERT ON t WHEN NEW.id = 15000 BEGIN SELECT RAISE(ROLLBACK, 'no'); END");

            var _ = fixture.loadUntilFailure(MillraceFixture.generateMessages(0, ROW_COUNT));

            assertThat(fixture.countRows())
                    .isEqualTo(fixture.getMillrace().getCounters("j").loaded())
                    .isLessThanOrEqualTo(15_000);
        }
    }
}
