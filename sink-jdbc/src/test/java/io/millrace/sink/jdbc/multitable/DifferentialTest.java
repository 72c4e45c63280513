package io.millrace.sink.jdbc.multitable;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.Operation;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Compares the sink with plain statements that apply random changes one at a time to a second database.
@ResourceLock(value = MultiTableFixture.STATUS_COUNTERS, mode = ResourceAccessMode.READ)
final class DifferentialTest {
    private static final long SEED = Long.getLong("millrace.seed", 1);
    private static final int BATCH_COUNT = Integer.getInteger("millrace.batches", 16);
    private static final int BATCH_SIZE = 60;

    /// Each group is a workload whose tables can be truncated together, children first.
    private static final List<List<String>> GROUPS = List.of(
            List.of("items", "orders", "customers"),
            List.of("offers", "products"),
            List.of("employees", "departments"));

    private final Random random = new Random(SEED);

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
    void resultEqualsThatOfSingleStatements(TestDatabase database) {
        String[] schema = listStatements(database);
        try (var fixture = new MultiTableFixture(database.createDatabase(directory), schema);
                Handle reference = Jdbi.open(database.createDatabase(directory))) {
            if (database == TestDatabase.SQLITE) {
                reference.execute("PRAGMA foreign_keys = ON");
                reference.execute("PRAGMA synchronous = OFF");
            }
            Stream.of(schema).forEach(reference::execute);
            for (int batch = 0; batch < BATCH_COUNT; batch++) {
                var changes = new ArrayList<Change>();
                Change invalidChange = generateChanges(fixture, reference, batch, changes);
                int validCount = changes.size();
                MultiTableChunk validChanges = fixture.createChunk(changes);
                changes.add(invalidChange);
                MultiTableChunk allChanges = fixture.createChunk(changes);
                String description = "seed %s, batch %s: %s".formatted(SEED, batch, changes);

                fixture.runTransaction(
                        random.nextInt(3) > 0
                                ? transaction -> transaction.write(validChanges)
                                : transaction -> {
                                    assertThat(transaction
                                                    .tryWrite(allChanges, 0, allChanges.size())
                                                    .map(RowError::row))
                                            .as(description)
                                            .contains(OptionalInt.of(validCount));
                                    assertThat(transaction.tryWrite(allChanges, 0, validCount))
                                            .as(description)
                                            .isEmpty();
                                });

                GROUPS.stream()
                        .flatMap(List::stream)
                        .forEach(table -> assertThat(fixture.readTable(table))
                                .as("%s, %s", table, description)
                                .isEqualTo(MultiTableFixture.readTable(reference, table)));
            }
        }
    }

    private static String[] listStatements(TestDatabase database) {
        boolean isSqlite = database == TestDatabase.SQLITE;
        String cascade = " ON DELETE CASCADE ON UPDATE CASCADE";
        String headKey = "FOREIGN KEY (head) REFERENCES employees (id) ON DELETE RESTRICT";
        return Stream.of(
                        "CREATE TABLE customers (id INT PRIMARY KEY, email INT UNIQUE, note INT)",
                        "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, note INT, FOREIGN KEY (customer) REFERENCES customers (id)%s)"
                                .formatted(cascade),
                        "CREATE TABLE items (order_id INT, line INT, buyer INT, note INT, PRIMARY KEY (order_id, line), FOREIGN KEY (order_id) REFERENCES orders (id)%s, FOREIGN KEY (buyer) REFERENCES customers (id) ON DELETE SET NULL)"
                                .formatted(cascade),
                        "CREATE TABLE products (id INT PRIMARY KEY, code INT UNIQUE, note INT)",
                        "CREATE TABLE offers (id INT PRIMARY KEY, code INT, product INT, note INT, FOREIGN KEY (code) REFERENCES products (code) ON UPDATE CASCADE, FOREIGN KEY (product) REFERENCES products (id) ON DELETE CASCADE)",
                        "CREATE TABLE departments (id INT PRIMARY KEY, head INT, note INT%s)"
                                .formatted(isSqlite ? ", " + headKey : ""),
                        "CREATE TABLE employees (id INT PRIMARY KEY, manager INT, department INT, note INT, FOREIGN KEY (manager) REFERENCES employees (id) ON DELETE CASCADE, FOREIGN KEY (department) REFERENCES departments (id) ON DELETE SET NULL ON UPDATE CASCADE)",
                        isSqlite ? "" : "ALTER TABLE departments ADD " + headKey)
                .filter(sql -> !sql.isEmpty())
                .toArray(String[]::new);
    }

    /// Adds a batch of changes that `reference` has accepted to `changes`, and returns a change that it rejects after
    /// them.
    private Change generateChanges(MultiTableFixture fixture, Handle reference, int batch, List<Change> changes) {
        List<String> tables = batch % 4 < GROUPS.size()
                ? GROUPS.get(batch % 4)
                : GROUPS.stream().flatMap(List::stream).toList();
        int valueCount = 5 + random.nextInt(12);
        // Key changes and truncations end a segment, so most batches have none.
        boolean hasBarriers = random.nextInt(3) == 0;

        while (true) {
            if (hasBarriers && random.nextInt(BATCH_SIZE) == 0) {
                truncateGroup(reference, changes);
            }
            Change change =
                    generateChange(fixture.getPlan(tables.get(random.nextInt(tables.size()))), valueCount, hasBarriers);

            try {
                applyChange(reference, fixture.getPlan(change.table()), change);

                changes.add(change);
            } catch (JdbiException _) {

                if (changes.size() >= BATCH_SIZE) {

                    return change;
                }
            }
        }
    }

    private void truncateGroup(Handle reference, List<Change> changes) {
        var group = new ArrayList<>(GROUPS.get(random.nextInt(GROUPS.size())));
        if (group.contains("departments")) {
            reference.execute("UPDATE departments SET head = NULL");
            reference.execute("UPDATE employees SET manager = NULL");
        }
        group.forEach(table -> reference.execute("DELETE FROM " + table));
        Collections.shuffle(group, random);
        group.forEach(table -> changes.add(Change.parseChange(table)));
    }

    private Change generateChange(WritePlan plan, int valueCount, boolean hasKeyChanges) {
        String table = plan.table().name().name();
        List<String> previousKey = plan.key().stream()
                .map(column -> generateValue(column, valueCount))
                .toList();
        List<String> values = plan.getColumnNames().stream()
                .map(column -> switch (plan.key().contains(column) ? -1 : random.nextInt(12)) {
                    case 0, 1 -> Change.NULL;
                    case 2 -> Change.UNCHANGED;
                    default -> generateValue(column, valueCount);
                })
                .toList();
        int choice = random.nextInt(10);
        if (choice < 2) {
            return new Change(Operation.DELETE, table, previousKey, List.of());
        }
        return choice == 2 && hasKeyChanges
                ? new Change(Operation.CHANGE_KEY, table, previousKey, values)
                : new Change(Operation.WRITE, table, List.of(), values);
    }

    private String generateValue(String column, int valueCount) {
        return Integer.toString(random.nextInt(
                switch (column) {
                    case "note" -> 1000;
                    case "line" -> 2;
                    default -> valueCount;
                }));
    }

    private static void applyChange(Handle reference, WritePlan plan, Change change) {
        if (change.operation() == Operation.DELETE) {
            reference.execute("DELETE FROM %s WHERE %s"
                    .formatted(change.table(), formatEqualities(plan.key(), change.previousKey(), " AND ")));
            return;
        }
        String update = "UPDATE %s SET %s WHERE "
                .formatted(change.table(), formatEqualities(plan.getColumnNames(), change.values(), ", "));
        if ((change.previousKey().isEmpty()
                        || reference.execute(update + formatEqualities(plan.key(), change.previousKey(), " AND ")) == 0)
                && reference.execute(update + formatEqualities(plan.key(), change.values(), " AND ")) == 0) {
            reference.execute("INSERT INTO %s VALUES (%s)"
                    .formatted(
                            change.table(), String.join(", ", change.values()).replace(Change.UNCHANGED, Change.NULL)));
        }
    }

    private static String formatEqualities(List<String> columns, List<String> values, String delimiter) {
        return IntStream.range(0, columns.size())
                .filter(index -> !values.get(index).equals(Change.UNCHANGED))
                .mapToObj(index -> columns.get(index) + " = " + values.get(index))
                .collect(joining(delimiter));
    }
}
