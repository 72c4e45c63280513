package io.millrace.core.internal.tables;

import io.millrace.api.ErrorCode;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Message;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.BoundTable;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.TableResolver;
import io.millrace.core.internal.load.UnroutableException;
import io.millrace.core.internal.load.UnroutableException.Handling;
import io.millrace.core.internal.tables.BindingStore.Entry;
import io.millrace.core.internal.tables.TableDesigner.Design;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The rules that map routes to tables. A subclass stores the results and runs the DDL. Not thread-safe.
abstract sealed class AbstractTableResolver implements TableResolver
        permits StoredTableResolver, SimulatedTableResolver {
    private static final String RESERVED_PREFIX = "millrace_";
    private static final int MAX_NAME_LENGTH = 128;
    /// A name can be data, such as an id, and must not fill the catalog.
    private static final int MAX_TABLE_COUNT = 1000;

    final LoadContext context;
    final TableBinder binder;
    final Map<TableName, Entry> entries = new HashMap<>();

    private final TableName jobTable;
    private final boolean hasDeclaredTable;
    private final Map<TableName, BoundTable> tablesByName = new LinkedHashMap<>();
    private final Map<Route, BoundTable> tablesByRoute = new HashMap<>();
    private final Map<Route, UnroutableException> failuresByRoute = new HashMap<>();
    /// The routes whose table is created from their next message that has a row.
    private final Set<Route> missingRoutes = new HashSet<>();

    /// @param jobBinding the binding of the job's definition. If it is bound, the subclass must add its table
    AbstractTableResolver(LoadContext context, TableBinding jobBinding) {
        this.context = context;
        binder = TableBinder.of(context);
        jobTable = jobBinding.table();
        hasDeclaredTable = jobBinding.isBound();
    }

    /// Returns the entry of `table`, which gets `route` as its first one unless another worker has added it.
    abstract Entry addEntry(Table table, Route route);

    abstract Entry addSecondRoute(Entry entry, Route route);

    abstract Table createTable(Design design);

    /// Throws if the job may not continue to load `table`.
    void checkTable(TableBinding binding, Table table) {}

    Optional<Table> describeTable(TableName name) {
        return TableBinder.findTable(context.sink(), name);
    }

    /// Returns the tables that have been resolved so far.
    public final List<BoundTable> listTables() {
        return List.copyOf(tablesByName.values());
    }

    /// Makes the routes that have no table be bound again, because the table may have been created.
    public final void clearFailures() {
        failuresByRoute.clear();
        missingRoutes.clear();
    }

    @Override
    public final Optional<BoundTable> findDeclaredTable() {
        return hasDeclaredTable ? tablesByName.values().stream().findFirst() : Optional.empty();
    }

    @Override
    public final @Nullable BoundTable findTable(Route route, Message message) {
        BoundTable table = tablesByRoute.get(route);
        if (table == null) {
            checkName(route.tableName());
            if (failuresByRoute.containsKey(route)) {
                throw failuresByRoute.get(route);
            } else if (missingRoutes.contains(route)) {
                var _ = new TableDesigner(context).designTable(getTargetName(route), message);
            }
        }
        return table;
    }

    @Override
    public void bindTable(Route route, Message message) {
        try {
            findTarget(route).or(() -> createTarget(route, message)).ifPresent(table -> bindRoute(route, table));
        } catch (UnroutableException e) {
            failuresByRoute.put(route, e);
        }
    }

    @Override
    public final void checkTruncation(BoundTable table) {
        Entry entry = entries.get(table.binding().table());
        if (entry != null && entry.routes().size() > 1) {
            throw new UnroutableException(
                    Handling.PAUSE,
                    "The source table was truncated, but table %s has rows of several sources, including %s. Delete the rows of the truncated source, and then skip this message."
                            .formatted(table.binding().table(), formatSources(entry.routes())));
        }
    }

    @Override
    public final List<LoadedTable> listLoadedTables() {
        return tablesByName.entrySet().stream()
                .filter(table -> entries.containsKey(table.getKey()))
                .map(table -> new LoadedTable(
                        table.getValue(),
                        Objects.requireNonNull(entries.get(table.getKey())).routes().stream()
                                .map(Route::source)
                                .toList()))
                .toList();
    }

    final Optional<Table> findTarget(Route route) {
        if (hasDeclaredTable) {
            return findDeclaredTable().map(table -> table.plan().table());
        }
        TableName name = getTargetName(route);
        // A catalog may ignore accents and trailing spaces, or truncate the name.
        return describeTable(name).filter(table -> table.name().name().equalsIgnoreCase(name.name()));
    }

    final void bindRoute(Route route, Table table) {
        Entry entry = entries.computeIfAbsent(table.name(), _ -> addEntry(table, route));
        Route firstRoute = entry.routes().getFirst();
        if (!route.source().isEmpty() && !route.source().equals(firstRoute.source())) {
            if (context.job().isMultiTable() && context.job().routeBy() == null) {
                throw new UnroutableException(
                        ErrorCode.INVALID_ROW,
                        "The sources %s have the same table %s, so their rows could overwrite each other."
                                .formatted(formatSources(List.of(firstRoute, route)), table.name()),
                        List.of(new Remediation(
                                Remediation.Action.ALTER,
                                "To load them into different tables, or into one on purpose",
                                Job.quoteName(context.job().name()),
                                "ROUTE BY ...")));
            } else if (entry.routes().size() == 1) {
                entries.put(table.name(), addSecondRoute(entry, route));
            }
        }
        BoundTable boundTable = tablesByName.get(table.name());
        tablesByRoute.put(route, boundTable == null ? addTable(entry.binding(), table) : boundTable);
    }

    final BoundTable addTable(TableBinding binding, Table table) {
        var boundTable = new BoundTable(binding, binder.createWritePlan(binding, table));
        checkTable(binding, table);
        putTable(boundTable);
        return boundTable;
    }

    /// Adds `table`, or replaces the one that has its name.
    final void putTable(BoundTable table) {
        BoundTable previous = tablesByName.put(table.plan().table().name(), table);
        if (previous != null) {
            tablesByRoute.replaceAll((_, other) -> other.equals(previous) ? table : other);
        }
    }

    private void checkName(String name) {
        if (!context.job().isMultiTable()) {
            return;
        } else if (name.regionMatches(true, 0, RESERVED_PREFIX, 0, RESERVED_PREFIX.length())) {
            throw new UnroutableException(
                    Handling.REJECT,
                    "The table name %s is reserved for Millrace's ledger.".formatted(Wording.quote(name)));
        } else if (name.isBlank()
                || name.length() > MAX_NAME_LENGTH
                || name.contains("\n")
                || name.contains("\t")
                || !Wording.escapeControlCharacters(name).equals(name)) {
            throw new UnroutableException(
                    Handling.REJECT,
                    "The table name %s does not have 1 to %d printable characters."
                            .formatted(Wording.quote(name), MAX_NAME_LENGTH));
        }
    }

    private TableName getTargetName(Route route) {
        return context.job().isMultiTable() ? new TableName(jobTable.schema(), route.tableName()) : jobTable;
    }

    /// Returns an empty `Optional` if `message` does not define the table. [#findTable] then reports why.
    private Optional<Table> createTarget(Route route, Message message) {
        TableName name = getTargetName(route);
        String reason =
                "The message has rows for table %s, which does not exist.".formatted(Wording.quote(name.toString()));
        Remediation resume = Remediation.of(
                Remediation.Action.RESUME,
                "To resume after creating the table",
                Job.quoteName(context.job().name()));
        if (!context.job().properties().get(JobOptions.CREATE_TABLES)) {
            throw new UnroutableException(
                    ErrorCode.TABLE_NOT_FOUND,
                    reason,
                    List.of(
                            resume,
                            Remediation.setOption(
                                    "To create missing tables", JobOptions.CREATE_TABLES.name(), "'true'")));
        } else if (entries.size() >= MAX_TABLE_COUNT) {
            throw new UnroutableException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "%s The job has %s, and create_tables creates no more."
                            .formatted(reason, Wording.formatCount(entries.size(), "table")),
                    List.of(resume));
        }
        Design design;
        try {
            design = new TableDesigner(context).designTable(name, message);
        } catch (UnroutableException _) {
            missingRoutes.add(route);
            return Optional.empty();
        }
        return Optional.of(createTable(design));
    }

    private static String formatSources(List<Route> routes) {
        return routes.stream().map(route -> Wording.quote(route.source())).collect(Collectors.joining(" and "));
    }
}
