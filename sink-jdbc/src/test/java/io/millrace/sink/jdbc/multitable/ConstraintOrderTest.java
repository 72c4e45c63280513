package io.millrace.sink.jdbc.multitable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.OutageException;
import io.millrace.api.sink.ForeignKeyLister;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// Tests the changes that are valid only together, and the cases that [DifferentialTest] does not generate.
@Execution(ExecutionMode.CONCURRENT) // On MariaDB, a table's first commit waits for the next second.
@ResourceLock(value = MultiTableFixture.STATUS_COUNTERS, mode = ResourceAccessMode.READ)
final class ConstraintOrderTest {
    private static final String PARENTS = "CREATE TABLE parents (id INT PRIMARY KEY, code INT UNIQUE)";

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE", "DUCKDB", "H2"})
    void foreignKeysOfTheDefaultSchemaAreListed(TestDatabase database) {
        try (var fixture = openFixture(
                database,
                PARENTS,
                "CREATE TABLE children (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parents (code))")) {
            assertThat(((ForeignKeyLister) fixture.getSink()).listForeignKeys(null))
                    .singleElement()
                    .asString()
                    .isEqualToIgnoringCase(
                            new ForeignKeyLister.Reference("children", List.of("parent"), "parents", List.of("code"))
                                    .toString());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE", "H2"})
    void statementThatIsValidOnlyAsAWholeIsApplied(TestDatabase database) {
        try (var fixture = openFixture(
                database,
                PARENTS,
                "CREATE TABLE nodes (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES nodes (id))",
                "CREATE TABLE children (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parents (id))",
                "CREATE TABLE links (id INT PRIMARY KEY, a INT, b INT, FOREIGN KEY (a) REFERENCES parents (id) ON UPDATE CASCADE, FOREIGN KEY (b) REFERENCES parents (id) ON UPDATE CASCADE)")) {
            fixture.commitChanges(
                    "nodes 1,2",
                    "nodes 2,3",
                    "nodes 4,1",
                    "nodes 3,NULL",
                    "parents 1,1",
                    "parents 2,2",
                    "parents 3,3",
                    "children 1,1",
                    "children 2,1",
                    "links 1,2,2");
            // The swap of the unique values makes the sink write smaller ranges.
            fixture.commitChanges(
                    "parents 2,9", "parents 3,2", "parents 1>", "children 1>", "parents 2,3", "children 2>");
            assertThat(fixture.readTable("parents")).containsExactly("2,3", "3,2");
            // PostgreSQL reports each cascade as a separate update.
            fixture.commitChanges("parents 2>5,~", "links 1,5,2", "links 1,5,5");
            assertThat(fixture.readTable("links")).containsExactly("1,5,5");
            fixture.commitChanges("links 1,6,6", "parents 5>6,~");

            assertThat(fixture.readTable("nodes")).containsExactly("1,2", "2,3", "3,NULL", "4,1");
            assertThat(fixture.readTable("parents")).containsExactly("3,2", "6,3");
            assertThat(fixture.readTable("links")).containsExactly("1,6,6");
            assertThat(fixture.tryChanges("children 7,3", "children 8,77", "children 9,3")
                            .orElseThrow())
                    .extracting(error -> error.row().orElseThrow(), RowError::kind)
                    .containsExactly(1, RowError.Kind.MISSING_PARENT);
            assertThat(fixture.readTable("children")).isEmpty();
        }
    }

    @Test
    void statementMaySpanTwoBuffers() {
        try (var fixture = openFixture(
                TestDatabase.SQLITE,
                "CREATE TABLE parents (id INT PRIMARY KEY, body TEXT)",
                "CREATE TABLE children (id INT PRIMARY KEY, parent INT REFERENCES parents)")) {
            fixture.commitChanges("parents 1,a", "children 1,1");
            MultiTableChunk first =
                    fixture.createChunk(Change.parseChanges("parents 2," + "x".repeat(1 << 20), "parents"));
            MultiTableChunk second = fixture.createChunk(Change.parseChanges("children", "parents 3,c"));
            fixture.runTransaction(transaction -> {
                transaction.write(first);
                transaction.write(second);
            });

            assertThat(fixture.readTable("parents")).containsExactly("3,c");
            assertThat(fixture.readTable("children")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "SQLITE"})
    void deferredConstraintIsCheckedAfterAllChanges(TestDatabase database) {
        try (var fixture = openFixture(
                database,
                PARENTS,
                "CREATE TABLE children (id INT PRIMARY KEY, parent INT REFERENCES parents DEFERRABLE INITIALLY %s)"
                        .formatted(database == TestDatabase.SQLITE ? "DEFERRED" : "IMMEDIATE"))) {
            fixture.commitChanges("parents 1,1", "children 1,1", "parents 1>2,~", "children 1,2");
            assertThat(fixture.tryChanges("parents 2>3,~", "children 1,3")).isEmpty();

            assertThatThrownBy(() -> fixture.commitChanges("parents 3>")).isInstanceOf(RowRejectedException.class);
            assertThat(fixture.tryChanges("parents 3>")).isPresent();
            assertThat(fixture.readTable("parents")).containsExactly("3,1");
            assertThat(fixture.readTable("children")).containsExactly("1,3");
        }
    }

    @ParameterizedTest
    @EnumSource
    void uniqueValuesMoveBetweenRows(TestDatabase database) {
        try (var fixture = openFixture(
                database,
                PARENTS,
                "CREATE TABLE children (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parents (id))")) {
            fixture.commitChanges("parents 1,1", "parents 2,2", "parents 3,3", "children 1,3");
            fixture.commitChanges(
                    "children 2,3", "parents 1,9", "parents 2,1", "parents 1,2", "parents 2>", "parents 4,1");

            assertThatThrownBy(() -> fixture.commitChanges("parents 5,2")).isInstanceOf(RowRejectedException.class);
            assertThat(fixture.readTable("parents")).containsExactly("1,2", "3,3", "4,1");
            assertThat(fixture.readTable("children")).containsExactly("1,3", "2,3");
        }
    }

    @Test
    void keysThatTheCollationEquatesKeepTheirOrder() {
        try (var fixture = openFixture(
                TestDatabase.SQLITE,
                "CREATE TABLE tags (name TEXT COLLATE NOCASE PRIMARY KEY, uses INT)",
                "CREATE TABLE posts (id INT PRIMARY KEY, tag TEXT REFERENCES TAGS ON DELETE CASCADE)")) {
            fixture.commitChanges("tags a,1", "posts 1,a", "tags a>", "tags A,2", "posts 2,A");

            assertThat(fixture.readTable("tags")).containsExactly("A,2");
            assertThat(fixture.readTable("posts")).containsExactly("2,A");
        }
    }

    @ParameterizedTest
    @EnumSource
    void versionsApplyToDeletionsAndKeyChanges(TestDatabase database) {
        try (var fixture = openFixture(database, "CREATE TABLE items (id INT PRIMARY KEY, version INT, body INT)")) {
            // A deletion or a previous key is given with its version.
            fixture.commitChanges("items 1,5,10", "items 2,5,20", "items 3,7>", "items 1,6>4,6,~", "items 2,6>3,6,21");
            fixture.commitChanges("items 1,5,10", "items 2,5,20", "items 4,2>5,2,50");

            assertThat(fixture.readTable("items")).containsExactly("4,6,10", "5,2,50");
        }
    }

    @Test
    void newForeignKeyIsDetectedBeforeTheCommit() {
        try (var fixture =
                openFixture(TestDatabase.POSTGRES, PARENTS, "CREATE TABLE children (id INT PRIMARY KEY, parent INT)")) {
            fixture.commitChanges("parents 1,1", "children 1,1");
            fixture.getHandle()
                    .execute("ALTER TABLE children ADD FOREIGN KEY (parent) REFERENCES parents ON DELETE CASCADE");
            String[] changes = {"children 2,1", "parents 1>", "parents 1,2"};

            assertThatThrownBy(() -> fixture.commitChanges(changes))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining("foreign key");
            fixture.commitChanges(changes);
            assertThat(fixture.readTable("children")).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRES | ALTER TABLE parents ALTER code TYPE BIGINT
            POSTGRES | ALTER TABLE parents ALTER code SET DEFAULT 1
            POSTGRES | ALTER TABLE parents DROP CONSTRAINT parents_code_key
            POSTGRES | ALTER TABLE parents ADD extra INT
            SQLITE   | ALTER TABLE parents ADD extra INT
            SQLITE   | CREATE UNIQUE INDEX pairs ON PARENTS (code, id)""")
    void alteredTableIsDetectedAfterItsDefinitionWasCached(TestDatabase database, String statement) {
        try (var fixture = openFixture(database, PARENTS)) {
            fixture.commitChanges("parents 1,1");
            fixture.getHandle().execute(statement);

            assertThatThrownBy(() -> fixture.commitChanges("parents 2,2"))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining("was altered");
        }
    }

    @Test
    void postgresStagesValuesThatNeedTheTimeZoneOfTheJob() {
        try (var fixture = openFixture(
                TestDatabase.POSTGRES,
                "CREATE TABLE events (id INT PRIMARY KEY, code INT UNIQUE, times TIMESTAMPTZ[])")) {
            fixture.commitChanges("events 1,1,{2030-01-01T09:00}", "events 2,2,NULL");
            fixture.commitChanges(
                    "events 1,9,~",
                    "events 2,1,NULL",
                    "events 1,2,~",
                    "events 1>3,~,~",
                    "events 2>4,~,{2030-01-02T09:00}");

            assertThat(fixture.getHandle()
                            .select(
                                    "SELECT concat_ws(',', id, code, times[1] AT TIME ZONE 'UTC') FROM events ORDER BY id")
                            .mapTo(String.class)
                            .list())
                    .containsExactly("3,2,2030-01-01 00:00:00", "4,1,2030-01-02 00:00:00");
        }
    }

    @Test
    void postgresParsesValuesWithoutTemporaryTables() {
        try (var fixture = openFixture(
                TestDatabase.POSTGRES,
                "CREATE DOMAIN required AS INT NOT NULL",
                "CREATE TABLE items (id UUID PRIMARY KEY, document JSONB, codes VARCHAR(2)[], amount required, body BYTEA, label TEXT DEFAULT chr(11) || chr(12))")) {
            List<String> ids = IntStream.of(1, 2)
                    .mapToObj("00000000-0000-0000-0000-00000000000%s"::formatted)
                    .toList();
            fixture.commitChanges(
                    "items %s,\"a\\\\b\",[\"ab\"],7,x,~".formatted(ids.getFirst()),
                    "items %s>%s,~,~,~,y,~".formatted(ids.getFirst(), ids.getLast()));

            assertThat(fixture.tryChanges("items %s,NULL,{abc},1,x,x".formatted(ids.getFirst()))
                            .orElseThrow()
                            .reason())
                    .contains("too long");
            assertThat(fixture.readTable("items")).containsExactly(ids.getLast() + ",\"a\\\\b\",{ab},7,\\x79,\u000b\f");
            assertThat(fixture.getHandle()
                            .select("SELECT relname FROM pg_class WHERE relpersistence = 't'")
                            .mapTo(String.class)
                            .list())
                    .isEmpty();
        }
    }

    @Test
    void sqliteDistinguishesAReferencedValueFromAMissingParentInAPartialUpdate() {
        try (var fixture = openFixture(
                TestDatabase.SQLITE,
                "CREATE TABLE nodes (id INT PRIMARY KEY, code INT UNIQUE, parent INT REFERENCES nodes (code))")) {
            fixture.commitChanges("nodes 1,1,NULL", "nodes 2,2,1");

            assertThat(fixture.tryChanges("nodes 1,5,~").map(RowError::kind)).contains(RowError.Kind.INVALID_DATA);
            assertThat(fixture.tryChanges("nodes 2,~,9").map(RowError::kind)).contains(RowError.Kind.MISSING_PARENT);
        }
    }

    private MultiTableFixture openFixture(TestDatabase database, String... statements) {
        return new MultiTableFixture(database.createDatabase(directory), statements);
    }
}
