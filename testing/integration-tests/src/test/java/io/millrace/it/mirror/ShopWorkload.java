package io.millrace.it.mirror;

import io.millrace.fixtures.TestDatabase;
import io.millrace.it.mirror.WorkloadSession.Operation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Random transactions on the source. The seed determines those of the main session. Two more sessions transfer
/// balances concurrently, so that the order of commits differs from the order of the log.
final class ShopWorkload implements AutoCloseable {
    static final long TOTAL_BALANCE = 3_000_000;

    private static final int BRANCH_COUNT = 3;
    private static final int TRANSFER_COUNT = 50;

    /// The number of times that a round runs each operation.
    private static final int REPETITION_COUNT = 5;

    private final ShopDatabase source;
    private final Random random;
    private final WorkloadSession session;
    private final List<ColumnKind> kinds;
    private final List<Operation> inserts = List.of(
            this::insertCustomer,
            this::insertCustomer,
            this::insertOrder,
            this::insertOrder,
            this::insertAccount,
            this::insertCategory,
            this::insertAuditRows,
            this::moveCategory,
            this::insertSample,
            this::insertSample);
    private long lastId = BRANCH_COUNT;

    ShopWorkload(ShopDatabase source, long seed) throws SQLException {
        this.source = source;
        random = new Random(seed);
        session = new WorkloadSession(source, random);
        kinds = ColumnKind.listKinds(source.product());
    }

    /// Fills the tables for the snapshot. `sample_tags` stays empty, so its topic is created while the jobs run.
    void insertInitialRows(int repetitionCount) throws SQLException {
        session.runTransaction(() -> {
            for (int id = 1; id <= BRANCH_COUNT; id++) {
                session.executeUpdate("INSERT INTO branches VALUES (?, ?)", id, TOTAL_BALANCE / BRANCH_COUNT);
            }
            for (int repetition = 0; repetition < repetitionCount; repetition++) {
                for (Operation insert : inserts) {
                    insert.executeStatements();
                }
            }
        });
    }

    /// Runs the operations in random order, and in some rounds `TRUNCATE` or `ADD COLUMN` among them.
    void runRound(int round) throws Exception {
        var operations = new ArrayList<Operation>();
        for (int repetition = 0; repetition < REPETITION_COUNT; repetition++) {
            operations.addAll(inserts);
            operations.addAll(listChanges());
        }
        if (round % 4 == 1) {
            operations.add(this::truncateSamples);
        } else if (round % 8 == 2) {
            operations.add(() -> addColumn("score_" + round));
        }
        Collections.shuffle(operations, random);
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Void>> transfers = Stream.of(random.nextLong(), random.nextLong())
                    .map(seed -> executor.<Void>submit(() -> {
                        transferBalances(new Random(seed));
                        return null;
                    }))
                    .toList();
            for (Operation operation : operations) {
                session.runTransaction(operation);
                Thread.sleep(5);
            }
            for (Future<Void> transfer : transfers) {
                transfer.get();
            }
        }
    }

    @Override
    public void close() throws SQLException {
        session.close();
    }

    private List<Operation> listChanges() {
        return List.of(
                () -> updateColumn("customers", "tier", ColumnKind.VARCHAR),
                () -> updateColumn("customers", "profile", ColumnKind.TEXT),
                () -> updateColumn("orders", "status", ColumnKind.ENUM),
                () -> changeKey("customers"),
                () -> changeKey("accounts"),
                () -> changeKey("orders"),
                () -> changeKey("samples"),
                () -> deleteRow(
                        List.of("customers", "orders", "categories", "samples").get(random.nextInt(4))),
                () -> swapValues("customers", "id"),
                () -> swapValues("order_items", "sku"),
                () -> session.executeUpdate(
                        "UPDATE order_items SET line_number = line_number + 10 WHERE order_id = ?",
                        session.selectRandomId("orders")),
                () -> session.executeUpdate(
                        "INSERT INTO sample_tags VALUES (?, ?)", ++lastId, session.selectRandomId("samples")),
                this::moveEmail,
                this::reinsertCustomer,
                this::updateSample,
                this::updateSample);
    }

    private void transferBalances(Random transferRandom) throws SQLException, InterruptedException {
        try (var transferSession = new WorkloadSession(source, transferRandom)) {
            for (int transfer = 0; transfer < TRANSFER_COUNT; transfer++) {
                long amount = transferRandom.nextInt(1, 1000);
                transferSession.runTransaction(() -> {
                    for (long difference : new long[] {-2 * amount, amount, amount}) {
                        String table = transferRandom.nextInt(4) == 0 ? "branches" : "accounts";
                        transferSession.updateOneRow(
                                "UPDATE %s SET balance = balance + (%d) WHERE id = ?".formatted(table, difference),
                                transferSession.selectRandomId(table));
                    }
                });
                Thread.sleep(transferRandom.nextInt(25));
            }
        }
    }

    private void insertCustomer() throws SQLException {
        insertCustomer(++lastId);
    }

    private void insertCustomer(long id) throws SQLException {
        session.executeUpdate(
                "INSERT INTO customers (id, email, tier, profile) VALUES (?, ?, ?, ?)",
                id,
                ++lastId + "@example.com",
                ColumnKind.VARCHAR.generateValue(random),
                ColumnKind.TEXT.generateValue(random));
    }

    private void reinsertCustomer() throws SQLException {
        insertCustomer(deleteRow("customers"));
    }

    private void insertOrder() throws SQLException {
        long id = ++lastId;
        session.executeUpdate("INSERT INTO orders VALUES (?, ?, 'new')", id, session.selectRandomId("customers"));
        for (int line = random.nextInt(1, 4); line > 0; line--) {
            session.executeUpdate(
                    "INSERT INTO order_items VALUES (?, ?, ?, ?)",
                    id,
                    line,
                    ++lastId,
                    ColumnKind.TEXT.generateValue(random));
        }
    }

    private void insertAccount() throws SQLException {
        session.executeUpdate(
                "INSERT INTO accounts VALUES (?, ?, ?, 0)",
                ++lastId,
                session.selectRandomId("branches"),
                session.selectRandomId("customers"));
    }

    /// The table has no key, and gets identical rows from one statement and from several.
    private void insertAuditRows() throws SQLException {
        long id = ++lastId;
        session.executeUpdate("INSERT INTO audit_log VALUES (?), (?), (0)", id, id);
        session.executeUpdate("INSERT INTO audit_log VALUES (?)", id);
        session.copyLines("audit_log", "%d\n%1$d\n0\n".formatted(id));
    }

    private void insertCategory() throws SQLException {
        session.executeUpdate("INSERT INTO categories VALUES (?, NULL)", ++lastId);
    }

    /// The new parent is a root, so no cycle arises.
    private void moveCategory() throws SQLException {
        long parentId = session.selectRandomId("categories WHERE parent_id IS NULL");
        session.executeUpdate(
                "UPDATE categories SET parent_id = ? WHERE id = ? AND id <> ?",
                parentId,
                session.selectRandomId("categories"),
                parentId);
    }

    private void insertSample() throws SQLException {
        session.executeUpdate(
                "INSERT INTO samples VALUES (%d%s)".formatted(++lastId, ", ?".repeat(kinds.size())),
                kinds.stream()
                        .<@Nullable Object>map(kind -> kind.generateValue(random))
                        .toArray());
    }

    private void updateSample() throws SQLException {
        ColumnKind kind = kinds.get(random.nextInt(kinds.size()));
        updateColumn("samples", kind.getColumnName(), kind);
    }

    private void updateColumn(String table, String column, ColumnKind kind) throws SQLException {
        session.executeUpdate(
                "UPDATE %s SET %s = ? WHERE id = ?".formatted(table, column),
                kind.generateValue(random),
                session.selectRandomId(table));
    }

    private void changeKey(String table) throws SQLException {
        replaceValue(table, "id", session.selectRandomId(table), ++lastId);
    }

    /// Exchanges the unique `column` of two rows, by way of a temporary value.
    private void swapValues(String table, String column) throws SQLException {
        long first = session.selectRandomValue(column, table);
        long second = session.selectRandomValue(column, "%s WHERE %s <> %d".formatted(table, column, first));
        replaceValue(table, column, first, -1);
        replaceValue(table, column, second, first);
        replaceValue(table, column, -1, second);
    }

    private void replaceValue(String table, String column, long oldValue, long newValue) throws SQLException {
        session.updateOneRow("UPDATE %s SET %s = ? WHERE %2$s = ?".formatted(table, column), newValue, oldValue);
    }

    private void moveEmail() throws SQLException {
        String email = "shared%d@example.com".formatted(random.nextInt(2));
        session.executeUpdate("UPDATE customers SET email = NULL WHERE email = ?", email);
        session.executeUpdate(
                "UPDATE customers SET email = ? WHERE id = ?", email, session.selectRandomId("customers"));
    }

    private long deleteRow(String table) throws SQLException {
        long id = session.selectRandomId(table);
        session.executeUpdate("DELETE FROM %s WHERE id = ?".formatted(table), id);
        return id;
    }

    /// MariaDB truncates only one table, and none that a foreign key references.
    private void truncateSamples() throws SQLException {
        insertSample();
        session.executeUpdate(
                source.product() == TestDatabase.POSTGRES ? "TRUNCATE samples, sample_tags" : "TRUNCATE sample_tags");
        insertSample();
    }

    private void addColumn(String column) throws SQLException {
        updateColumn("customers", "tier", ColumnKind.VARCHAR);
        session.executeUpdate("ALTER TABLE customers ADD COLUMN %s INT".formatted(column));
        session.executeUpdate("UPDATE customers SET %s = id WHERE id %% 2 = 0".formatted(column));
    }
}
