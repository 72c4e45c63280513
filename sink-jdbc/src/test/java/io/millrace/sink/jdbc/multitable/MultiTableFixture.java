package io.millrace.sink.jdbc.multitable;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.commit.SingleTransactionProtocol;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.load.BatchTransaction;
import io.millrace.sink.jdbc.JdbcPlugin;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/// A database with a job that writes [changes][Change] in mode `REPLACE`. A table's primary key is its first columns,
/// and a column `version` is its sequence column.
final class MultiTableFixture implements AutoCloseable {
    /// MariaDB's global counters, which `MariaDbTest` asserts on.
    static final String STATUS_COUNTERS = "status counters";

    private final Handle handle;
    private final Sink sink;
    private final Map<String, WritePlan> plans = new HashMap<>();
    private SplitClaim claim;

    MultiTableFixture(String url, String... statements) {
        handle = Jdbi.open(url);
        Stream.of(statements).forEach(handle::execute);
        sink = (Sink) new JdbcPlugin()
                .factories()
                .getFirst()
                .create(new Context("", Settings.NONE.with("url", url), _ -> {}));
        var job = new JobRecord(
                1,
                "job",
                JobKind.ROUTINE_LOAD,
                0,
                Instant.EPOCH,
                JobRecord.Status.of(JobRecord.State.RUNNING, Instant.EPOCH),
                "",
                "",
                null);
        var split = new Split("0");
        new Ledger(sink).insertJob(job, List.of(SplitProgress.createInitial(split, new Position("0"), Instant.EPOCH)));

        claim = new Ledger(sink).claimSplits(job, null, Set.of(split));
    }

    Sink getSink() {
        return sink;
    }

    Handle getHandle() {
        return handle;
    }

    WritePlan getPlan(String name) {
        return plans.computeIfAbsent(name, _ -> {
            Table table = sink.describe(TableName.of(name));
            List<String> key = table.keys().stream()
                    .filter(Table.Key::primary)
                    .findAny()
                    .orElseThrow()
                    .columns();
            return new WritePlan(
                    table,
                    table.columns(),
                    WriteMode.REPLACE,
                    key,
                    List.of(),
                    table.getColumnNames().contains("version") ? "version" : null,
                    true,
                    List.of(),
                    ZoneOffset.ofHours(9),
                    Settings.NONE);
        });
    }

    /// Writes the changes in one transaction, with one call of `write`.
    void commitChanges(String... texts) {
        MultiTableChunk changes = createChunk(Change.parseChanges(texts));
        runTransaction(transaction -> transaction.write(changes));
    }

    /// Returns the result of `tryWrite` for the changes, and commits.
    Optional<RowError> tryChanges(String... texts) {
        MultiTableChunk changes = createChunk(Change.parseChanges(texts));
        var errors = new ArrayList<RowError>();
        runTransaction(
                transaction -> transaction.tryWrite(changes, 0, changes.size()).ifPresent(errors::add));
        return errors.stream().findAny();
    }

    void runTransaction(Consumer<BatchTransaction> writes) {
        try (BatchTransaction transaction = new SingleTransactionProtocol(sink).beginMultiTableBatch(claim)) {
            writes.accept(transaction);
            transaction.flush();
            claim = transaction.commit(claim.progress(), List.of(), List.of());
        }
    }

    MultiTableChunk createChunk(List<Change> changes) {
        var result = new MultiTableChunk();
        var tables = new HashMap<String, TableChunk>();
        for (Change change : changes) {
            WritePlan plan = getPlan(change.table());
            TableChunk table = tables.computeIfAbsent(change.table(), _ -> new TableChunk(plan, plan.createChunk()));
            Chunk chunk = table.getChunk();
            if (!change.previousKey().isEmpty()) {
                setValues(chunk, change.previousKey());
                chunk.endDeletion();
            }
            switch (change.operation()) {
                case TRUNCATE -> result.addTruncation(table);
                case DELETE -> result.addRow(table, chunk.size() - 1);
                case WRITE -> {
                    setValues(chunk, change.values());
                    result.addRow(table, chunk.size());
                    chunk.endRow();
                }
                case CHANGE_KEY -> {
                    setValues(chunk, change.values());
                    result.addKeyChange(table, chunk.size());
                    chunk.endRow();
                }
            }
        }
        return result;
    }

    List<String> readTable(String table) {
        return readTable(handle, table);
    }

    /// Returns the sorted rows of `table` in the form of a [Change].
    static List<String> readTable(Handle handle, String table) {
        return handle
                .select("SELECT * FROM " + table)
                .map((row, _) -> {
                    var values = new StringJoiner(",");
                    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                        values.add(Objects.toString(row.getString(column), Change.NULL));
                    }
                    return values.toString();
                })
                .list()
                .stream()
                .sorted()
                .toList();
    }

    private static void setValues(Chunk chunk, List<String> values) {
        for (int column = 0; column < values.size(); column++) {
            ColumnVector vector = chunk.vector(column);
            String value = values.get(column);
            if (value.equals(Change.UNCHANGED)) {
                vector.setUnchanged(chunk.size());
            } else if (vector.isBytes() && !value.equals(Change.NULL)) {
                byte[] bytes = value.getBytes(UTF_8);
                vector.setBytes(chunk.size(), bytes, 0, bytes.length);
            } else if (!value.equals(Change.NULL)) {
                vector.setLong(chunk.size(), Long.parseLong(value));
            }
        }
    }

    @Override
    public void close() {
        sink.close();
        handle.close();
    }
}
