package io.millrace.core.internal.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.millrace.api.Settings;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobCodec;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.internal.load.TableResolver.Route;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// Reads and writes the table bindings of one revision of a job.
///
/// The binding of a job with `ON` is part of its definition. Any other binding is the position of an internal split, so
/// that a worker adds a table without a new revision. If several workers add one table, the first binding is stored.
public record BindingStore(StoredJob job) {
    /// What the ledger stores for a table that has received a routed message.
    ///
    /// @param binding is unbound in a job with `ON`
    /// @param routes the first route to the table, followed by the first route that has another source
    record Entry(TableBinding binding, List<Route> routes) {}

    private static final String BINDING = "binding";
    private static final String SECOND_ROUTE = "route";
    private static final String NULL_COLUMNS = "null columns";
    private static final String INITIAL_ROWS = "initial rows";

    /// Returns the bindings of the tables that the job has bound so far.
    public List<TableBinding> listBindings() {
        BoundJob definition = job.getDefinition();
        Stream<TableBinding> bindings = definition.job().isMultiTable()
                ? readEntries().values().stream().map(Entry::binding)
                : Stream.of(definition.binding());
        return bindings.filter(TableBinding::isBound).toList();
    }

    /// Stores `bindings` under a new revision, and returns `false` if this revision is not the current one.
    public boolean updateBindings(List<TableBinding> bindings) {
        return updateJob(job.record(), bindings, UnaryOperator.identity());
    }

    /// Like [io.millrace.core.internal.ledger.Ledger#updateJob], and also stores `bindings`. An unbound one
    /// removes its table.
    public boolean updateJob(JobRecord record, List<TableBinding> bindings, UnaryOperator<List<SplitProgress>> change) {
        if (bindings.isEmpty()) {
            return job.getLedger().updateJob(record, change);
        }
        StoredJob newJob = job.withRecord(record);
        return newJob.getDefinition().job().isMultiTable()
                ? job.getLedger().updateJob(record, progress -> replaceBindings(change.apply(progress), bindings))
                : job.getLedger()
                        .updateJob(newJob.withBinding(bindings.getFirst()).record(), change);
    }

    /// Returns `progress` without the bindings and routes that it stores.
    public static List<SplitProgress> removeTables(List<SplitProgress> progress) {
        return progress.stream()
                .filter(split -> !InternalSplits.isTableSplit(split.split()))
                .toList();
    }

    Map<TableName, Entry> readEntries() {
        return decodeEntries(SplitProgress.toPositions(job.readProgress()));
    }

    /// Stores `binding` and its first `route` unless the table has an entry, and returns the stored entry.
    Entry addEntry(TableBinding binding, Route route) {
        return addSplit(BINDING, binding.table(), encodeEntry(binding, route));
    }

    /// Stores `route` as the second route of `table` unless it has one, and returns the stored entry.
    Entry addSecondRoute(TableName table, Route route) {
        return addSplit(SECOND_ROUTE, table, encodeEntry(TableBinding.createUnbound(table), route));
    }

    /// Records the `columns` that `table` is created without, because their fields have been NULL so far.
    void addNullColumns(String table, List<String> columns) {
        insertSplit(createNullColumnsSplit(table), JobCodec.encode(new Settings(Map.of(NULL_COLUMNS, columns))));
    }

    List<String> readNullColumns(String table) {
        Split split = createNullColumnsSplit(table);
        Position position = readPositions(Set.of(split)).get(split);
        return position == null
                ? List.of()
                : JobCodec.decodeSettings(position.token()).getValues(NULL_COLUMNS);
    }

    /// Records that `table` may have rows that the job has not loaded.
    void markInitialRows(TableName table) {
        insertSplit(createSplit(INITIAL_ROWS, table), INITIAL_ROWS);
    }

    boolean hadInitialRows(TableName table) {
        Split split = createSplit(INITIAL_ROWS, table);
        return readPositions(Set.of(split)).containsKey(split);
    }

    private Entry addSplit(String kind, TableName table, String text) {
        Split split = createSplit(kind, table);
        insertSplit(split, text);
        Map<Split, Position> positions =
                readPositions(Set.of(createSplit(BINDING, table), createSplit(SECOND_ROUTE, table)));
        Entry entry = decodeEntries(positions).get(table);
        if (entry == null || !positions.containsKey(split)) {
            throw new WriterFencedException();
        }
        return entry;
    }

    private Map<Split, Position> readPositions(Set<Split> splits) {
        return SplitProgress.toPositions(
                job.getLedger().readProgress(job.record().id(), splits));
    }

    private void insertSplit(Split split, String text) {
        // The earliest window start leaves the job's error window unchanged.
        SplitProgress progress = SplitProgress.createInitial(split, new Position(text), Instant.EPOCH);
        job.getLedger().addSplits(job.record(), List.of(progress));
    }

    private static Map<TableName, Entry> decodeEntries(Map<Split, Position> positions) {
        var entries = new LinkedHashMap<TableName, Entry>();
        positions.forEach((split, position) -> {
            if (InternalSplits.isTableSplit(split, BINDING)) {
                TableBinding binding = JobCodec.decodeBinding(position.token());
                Position secondRoute = positions.get(createSplit(SECOND_ROUTE, binding.table()));
                List<Route> routes = Stream.of(position, secondRoute)
                        .filter(Objects::nonNull)
                        .map(BindingStore::decodeRoute)
                        .toList();
                entries.put(binding.table(), new Entry(binding, routes));
            }
        });
        return entries;
    }

    private static List<SplitProgress> replaceBindings(List<SplitProgress> progress, List<TableBinding> bindings) {
        var progressBySplit = new LinkedHashMap<Split, SplitProgress>();
        progress.forEach(split -> progressBySplit.put(split.split(), split));
        for (TableBinding binding : bindings) {
            if (binding.isBound()) {
                progressBySplit.computeIfPresent(
                        createSplit(BINDING, binding.table()),
                        (_, split) -> split.withNextPosition(
                                new Position(encodeEntry(binding, decodeRoute(split.nextPosition())))));
            } else {
                progressBySplit.remove(createSplit(BINDING, binding.table()));
                progressBySplit.remove(createSplit(SECOND_ROUTE, binding.table()));
                progressBySplit.remove(createSplit(INITIAL_ROWS, binding.table()));
                progressBySplit.remove(createNullColumnsSplit(binding.table().name()));
            }
        }
        return List.copyOf(progressBySplit.values());
    }

    private static String encodeEntry(TableBinding binding, Route route) {
        return JobCodec.encode(binding)
                + JobCodec.encode(Settings.of(Map.of("name", route.tableName(), "source", route.source())));
    }

    private static Route decodeRoute(Position position) {
        Settings settings = JobCodec.decodeSettings(position.token());
        return new Route(
                settings.getValues("name").getFirst(),
                settings.getValues("source").getFirst());
    }

    /// The catalog's name for the schema is unknown until the table exists.
    private static Split createNullColumnsSplit(String table) {
        return createSplit(NULL_COLUMNS, TableName.of(table));
    }

    /// The id has a hash of the name, because ids are limited in length and may be compared ignoring case.
    private static Split createSplit(String kind, TableName table) {
        return InternalSplits.createTableSplit(
                kind,
                Hashing.sha256()
                        .hashString(table.schema() + "\0" + table.name(), UTF_8)
                        .toString());
    }
}
