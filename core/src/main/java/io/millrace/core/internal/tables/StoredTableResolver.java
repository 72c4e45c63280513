package io.millrace.core.internal.tables;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableCreator;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Message;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.load.BoundTable;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.load.UnroutableException;
import io.millrace.core.internal.tables.BindingStore.Entry;
import io.millrace.core.internal.tables.TableDesigner.Design;
import io.millrace.core.job.JobOptions;
import java.util.List;
import java.util.function.Consumer;

/// Resolves the routes of one worker to tables, with the bindings that the ledger stores. Not thread-safe.
public final class StoredTableResolver extends AbstractTableResolver {
    private final BindingStore store;
    private final TableGuard guard;
    private final Consumer<String> warningListener;
    private int bindCount;
    private boolean hasCreatedTable;

    /// Describes the tables that `job` has bound so far, so that their messages do not interrupt a batch.
    ///
    /// @throws MillraceException if the table of a job with `ON` cannot be loaded
    public StoredTableResolver(StoredJob job, LoadContext context, Consumer<String> warningListener) {
        super(context, job.getDefinition().binding());
        this.warningListener = warningListener;
        store = new BindingStore(job);
        guard = new TableGuard(job, context.sink(), warningListener);
        TableBinding binding = job.getDefinition().binding();
        if (binding.isBound()) {
            var _ = addTable(binding, context.sink().describe(binding.table()));
        }
        if (context.job().isMultiTable() || (binding.isBound() && context.needsMultiTableWrites())) {
            entries.putAll(store.readEntries());
            List.copyOf(entries.values()).forEach(entry -> entry.routes().forEach(this::tryBindStoredRoute));
        }
    }

    /// Stores the ids of the tables whose ids have changed, if there are any.
    ///
    /// @throws WriterFencedException after storing them, because that creates a new revision of the job
    public void storeTableIds() {
        guard.storeTableIds(listTables());
    }

    /// Returns the number of calls of [#bindTable].
    public int getBindCount() {
        return bindCount;
    }

    /// Returns whether a resolved table has another write plan than when it was resolved.
    ///
    /// @throws MillraceException if the table of a job with `ON` can no longer be loaded
    public boolean isAnyTableAltered() {
        return listTables().stream().anyMatch(this::isAltered);
    }

    @Override
    public void bindTable(Route route, Message message) {
        bindCount++;
        boolean hadCreatedTable = hasCreatedTable;
        super.bindTable(route, message);
        if (hasCreatedTable && !hadCreatedTable && isFromMySql(message)) {
            warningListener.accept(
                    "The tables that the job creates have no foreign keys, and the binary log of MySQL or MariaDB may omit the rows that a cascading foreign key changes. If the source has ON DELETE or ON UPDATE actions, add the same foreign keys to the job's tables; otherwise they keep orphan rows.");
        }
    }

    @Override
    public boolean hadInitialRows(BoundTable table) {
        return store.hadInitialRows(table.plan().table().name());
    }

    @Override
    Entry addEntry(Table table, Route route) {
        if (context.job().preservesSourceOrder() && context.sink().findRows(table) != RowPresence.ABSENT) {
            store.markInitialRows(table.name());
        }
        if (findDeclaredTable().isPresent()) {
            return store.addEntry(TableBinding.createUnbound(table.name()), route);
        }
        TableBinding binding = binder.prepareTable(TableBinding.of(context.job(), table, warningListener), table);
        if (context.job().properties().get(JobOptions.CREATE_TABLES)) {
            binding =
                    binding.withAddedColumns(store.readNullColumns(table.name().name()));
        }
        if (context.job().isMultiTable()) {
            return store.addEntry(binding, route);
        }
        // The job restarts as if its table had existed when it was created.
        var _ = store.updateBindings(List.of(binding));
        throw new WriterFencedException();
    }

    @Override
    Entry addSecondRoute(Entry entry, Route route) {
        return store.addSecondRoute(entry.binding().table(), route);
    }

    @Override
    void checkTable(TableBinding binding, Table table) {
        var _ = guard.checkReplacement(binding, table);
    }

    /// The table may also be created by another worker, or by an attempt that crashed before it stored the binding.
    @Override
    Table createTable(Design design) {
        TableName name = design.table().name();
        for (Entry entry : entries.values()) {
            if (entry.binding().table().name().equalsIgnoreCase(name.name())) {
                throw guard.createReplacedException(
                        entry.binding(),
                        "Table %s was dropped. A new one would lack the rows loaded so far."
                                .formatted(entry.binding().table()));
            }
        }
        if (!design.nullColumns().isEmpty()) {
            store.addNullColumns(name.name(), design.nullColumns());
        }
        try {
            ((TableCreator) context.sink()).createTable(design.table());
            hasCreatedTable = true;
            warningListener.accept("The job has created table %s.".formatted(name));
        } catch (OutageException e) {
            throw e;
        } catch (MillraceException e) {
            return describeTable(name)
                    .filter(table -> table.name().name().equalsIgnoreCase(name.name()))
                    .orElseThrow(() -> new UnroutableException(
                            ErrorCode.TABLE_NOT_FOUND, Wording.joinSentences(e.getReason()), e.getRemediations()));
        }
        return context.sink().describe(name);
    }

    private boolean isFromMySql(Message message) {
        try (EnvelopeReader reader =
                context.envelope() == null ? null : context.envelope().openReader()) {
            return reader != null && reader.readEvent(message).isFromMySql();
        }
    }

    private boolean isAltered(BoundTable table) {
        TableBinding binding = table.binding();
        try {
            return !binding.createWritePlan(context.job(), context.sink().describe(binding.table()))
                    .equals(table.plan());
        } catch (InvalidJobException e) {
            if (!context.job().isMultiTable()) {
                throw e;
            }
            // The messages of the other tables are loaded until one of this table reports the error.
            return true;
        }
    }

    private void tryBindStoredRoute(Route route) {
        try {
            findTarget(route).ifPresent(table -> bindRoute(route, table));
        } catch (OutageException | WriterFencedException e) {
            throw e;
        } catch (MillraceException _) {
            // The table may receive no further messages. If it does, bindTable reports the error.
        }
    }
}
