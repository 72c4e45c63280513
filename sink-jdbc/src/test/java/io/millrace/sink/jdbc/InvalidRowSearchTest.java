package io.millrace.sink.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.TransactionScope;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// After a failed attempt, one search finds the other invalid rows of a chunk, and no valid row is rejected.
final class InvalidRowSearchTest {
    private static final String PARENTS =
            "CREATE TABLE parents (code VARCHAR(9) PRIMARY KEY); INSERT INTO parents VALUES ('a'), ('é\"')";
    private static final String FOREIGN_KEY = "FOREIGN KEY (code) REFERENCES parents (code)";

    @TempDir
    Path directory;

    private record Row(int id, int amount, @Nullable String code) {}

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE", "DUCKDB"})
    void searchFindsCheckViolationsInEveryMode(TestDatabase database) {
        try (var fixture = createTable(database, """
                CONSTRAINT positive check /* ) */ (amount % 10 > 0 AND (code <> ')?''')), CHECK (id < 9)""")) {
            List<Row> rows = List.of(
                    new Row(1, 10, "a"),
                    new Row(2, 1, null),
                    new Row(3, 1, ")?'"),
                    new Row(9, 1, "a"),
                    new Row(2, 20, "a"),
                    new Row(4, 1, "a"));
            for (WriteMode mode : WriteMode.values()) {
                assertThat(searchRows(fixture, mode, rows)).containsExactly(0, 2, 3, 4);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE", "DUCKDB"})
    void searchFindsMissingParentsInEveryMode(TestDatabase database) {
        try (var fixture = createTable(database, FOREIGN_KEY)) {
            List<Row> rows = List.of(
                    new Row(1, 1, "x"),
                    new Row(2, 1, null),
                    new Row(3, 1, "é\""),
                    new Row(4, 1, "y"),
                    new Row(5, 1, "a"));
            for (WriteMode mode : WriteMode.values()) {
                assertThat(searchRows(fixture, mode, rows)).containsExactly(0, 3);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE", "DUCKDB"})
    void searchFindsStoredAndRepeatedKeys(TestDatabase database) {
        try (var fixture = createTable(database, "CHECK (amount > 0)")) {
            fixture.execute("INSERT INTO t VALUES (1, 1, NULL), (2, 1, NULL)");
            List<Row> rows = IntStream.of(1, 3, 2, 4, 3, 3, 5)
                    .mapToObj(id -> new Row(id, 1, null))
                    .toList();

            assertThat(searchRows(fixture, WriteMode.INSERT, rows)).containsExactly(0, 2, 4, 5);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE", "DUCKDB"})
    void searchFindsReplacingRowsWithTheUniqueValueOfAnotherRow(TestDatabase database) {
        try (var fixture = createTable(database, "UNIQUE (amount)")) {
            fixture.execute("INSERT INTO t VALUES (1, 1, NULL), (2, 2, NULL)");
            List<Row> rows = List.of(
                    new Row(3, 1, null),
                    new Row(2, 2, null),
                    new Row(4, 4, null),
                    new Row(6, 6, null),
                    new Row(5, 4, null),
                    new Row(6, 6, null));

            assertThat(searchRows(fixture, WriteMode.REPLACE, rows)).containsExactly(0, 4);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE"})
    void searchSpansSeveralStatements(TestDatabase database) {
        try (var fixture = createTable(database, "CHECK (id % 1000 > 0)")) {
            List<Row> rows = IntStream.range(0, 30_000)
                    .mapToObj(id -> new Row(id, 1, null))
                    .toList();

            assertThat(searchRows(fixture, WriteMode.INSERT, rows))
                    .containsExactlyElementsOf(IntStream.range(0, 30)
                            .mapToObj(index -> 1000 * index)
                            .toList());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE", "DUCKDB"})
    void insertEqualsOneRowAtATime(TestDatabase database) {
        assertLoadEqualsOneRowAtATime(database, WriteMode.INSERT);
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "SQLITE", "DUCKDB"})
    void ignoreEqualsOneRowAtATime(TestDatabase database) {
        assertLoadEqualsOneRowAtATime(database, WriteMode.IGNORE);
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, INSERT", "SQLITE, REPLACE", "DUCKDB, INSERT", "DUCKDB, REPLACE"})
    void secondUniqueKeyEqualsOneRowAtATime(TestDatabase database, WriteMode mode) {
        var random = new Random(2);
        var amountsById = new TreeMap<Integer, Integer>();
        var messages = new ArrayList<String>();
        int expectedRejectCount = 0;
        for (int index = 0; index < 1100; index++) {
            // The last rows share few ids and amounts, so that they take and release each other's values.
            boolean isContended = index < 3 || index >= 1070;
            int id = isContended ? random.nextInt(20) : 100 + index;
            int amount = isContended ? random.nextInt(12) : 100 + (index == 9 ? 8 : index);
            messages.add("%s,%s,a".formatted(id, amount));
            boolean isAmountTaken = amountsById.containsValue(amount) && !Objects.equals(amountsById.get(id), amount);
            if (isAmountTaken || (mode == WriteMode.INSERT && amountsById.containsKey(id))) {
                expectedRejectCount++;
            } else {
                amountsById.put(id, amount);
            }
        }
        try (var fixture = createTable(database, "UNIQUE (amount)", mode == WriteMode.REPLACE ? "REPLACE" : "")) {
            assertThat(fixture.load(messages.toArray(String[]::new)).rejected()).isEqualTo(expectedRejectCount);
            assertThat(fixture.selectRows())
                    .containsExactlyElementsOf(amountsById.entrySet().stream()
                            .map(row -> "%s|%s|a".formatted(row.getKey(), row.getValue()))
                            .toList());
        }
    }

    @Test
    void duckDbReportsNoDuplicateOfAValueThatAnEarlierRowReleases() {
        try (var fixture = createTable(TestDatabase.DUCKDB, "UNIQUE (amount), CHECK (amount > 0)")) {
            fixture.execute("INSERT INTO t VALUES (1, 1, NULL)");
            List<Row> rows = List.of(
                    new Row(9, 0, null),
                    new Row(1, 2, null),
                    new Row(3, 1, null),
                    new Row(4, 4, null),
                    new Row(4, 5, null),
                    new Row(6, 4, null));

            assertThat(searchRows(fixture, WriteMode.REPLACE, rows)).containsExactly(0);
        }
    }

    @Test
    void duckDbReportsNoDuplicateOfARowThatAnotherIndexMayReject() {
        try (var fixture = createTable(TestDatabase.DUCKDB, "CHECK (amount > 0)")) {
            fixture.execute("CREATE UNIQUE INDEX codes ON t (lower(code)); INSERT INTO t VALUES (9, 1, 'a')");
            List<Row> rows = List.of(new Row(1, 0, "x"), new Row(2, 1, "A"), new Row(2, 1, "b"));

            assertThat(searchRows(fixture, WriteMode.INSERT, rows)).containsExactly(0);
        }
    }

    /// Some keys repeat that of an invalid row, and some duplicates have no parent.
    private void assertLoadEqualsOneRowAtATime(TestDatabase database, WriteMode mode) {
        var random = new Random(1);
        var rows = new ArrayList<Row>();
        for (int id = 0; id < 1500; id++) {
            Row row = new Row(id, random.nextInt(50), random.nextInt(50) == 0 ? "x" : "a");
            rows.add(row);
            if (random.nextInt(row.amount() == 0 || "x".equals(row.code()) ? 2 : 50) == 0) {
                rows.add(new Row(id, 99, random.nextInt(5) == 0 ? "x" : "a"));
            }
        }
        var expectedRows = new TreeMap<Integer, String>();
        int expectedIgnoredCount = 0;
        for (Row row : rows) {
            if (row.amount() > 0 && expectedRows.containsKey(row.id())) {
                expectedIgnoredCount += mode == WriteMode.IGNORE ? 1 : 0;
            } else if (row.amount() > 0 && "a".equals(row.code())) {
                expectedRows.put(row.id(), "%s|%s|a".formatted(row.id(), row.amount()));
            }
        }
        try (var fixture =
                createTable(database, "CHECK (amount > 0), " + FOREIGN_KEY, mode == WriteMode.IGNORE ? "IGNORE" : "")) {
            LoadCounters counters = fixture.load(rows.stream()
                    .map(row -> "%s,%s,%s".formatted(row.id(), row.amount(), row.code()))
                    .toArray(String[]::new));

            assertThat(fixture.selectRows()).containsExactlyElementsOf(expectedRows.values());
            assertThat(counters.ignored()).isEqualTo(expectedIgnoredCount);
            assertThat(fixture.getMillrace().rejects("j", rows.size()))
                    .hasSize(rows.size() - expectedRows.size() - expectedIgnoredCount);
        }
    }

    private MillraceFixture createTable(TestDatabase database, String constraints) {
        return createTable(database, constraints, "");
    }

    private MillraceFixture createTable(TestDatabase database, String constraints, String modeClause) {
        var fixture = new MillraceFixture(database.createDatabase(directory));
        fixture.execute(PARENTS);
        fixture.createJob(
                "id INT PRIMARY KEY, amount INT, code VARCHAR(9), " + constraints,
                modeClause + " PROPERTIES ('max_error_number' = '999')");
        return fixture;
    }

    /// Returns the indexes of the `rows` that either search finds after an attempt to write all of them.
    private static Set<Integer> searchRows(MillraceFixture fixture, WriteMode mode, List<Row> rows) {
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
                    false,
                    List.of(),
                    ZoneOffset.UTC,
                    Settings.NONE);
            Chunk chunk = plan.createChunk();
            rows.forEach(row -> appendRow(chunk, row));
            try (Transaction transaction = sink.begin(new TransactionScope(
                    TransactionScope.Purpose.BATCH, 1, plan.table().name()))) {
                SinkWriter<Chunk> writer = transaction.openWriter(plan);
                assertThat(writer.tryWrite(chunk, 0, chunk.size())).isPresent();
                var foundRows = new TreeSet<>(
                        writer.findSimilarErrors(chunk, 0, chunk.size()).keySet());
                writer.findSuspectRows(chunk, 0, chunk.size()).stream().forEach(foundRows::add);
                return foundRows;
            }
        }
    }

    private static void appendRow(Chunk chunk, Row row) {
        chunk.vector(0).setLong(chunk.size(), row.id());
        chunk.vector(1).setLong(chunk.size(), row.amount());
        String code = row.code();
        if (code != null) {
            byte[] bytes = code.getBytes(UTF_8);
            chunk.vector(2).setBytes(chunk.size(), bytes, 0, bytes.length);
        }
        chunk.endRow();
    }
}
