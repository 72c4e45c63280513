package io.millrace.core.internal.tables;

import static java.util.stream.Collectors.joining;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableAlterer;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.AddColumnRemediationFactory;
import io.millrace.core.internal.load.SchemaChangeException;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.SchemaEvolution;
import io.millrace.core.runtime.JobEvent;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/// Applies a job's `schema_evolution` policy. The DDL runs outside any batch, because MySQL commits it implicitly. The
/// job's new revision then fences the writers that use the old columns.
public record SchemaEvolver(DatasourceRegistry datasources, JobCatalog catalog, Consumer<JobEvent> events) {
    /// JSON keys can be data, such as ids, and must not exhaust the table's column limit.
    private static final int MAX_ADDED_COLUMN_COUNT = 500;

    /// Returns the bindings that a `RESUME` changes. Under the policy `pause`, they load the columns that were added.
    public List<TableBinding> adoptNewColumns(StoredJob job) {
        if (getPolicy(job) != SchemaEvolution.PAUSE) {
            return List.of();
        }
        return new BindingStore(job)
                .listBindings().stream()
                        .flatMap(binding -> TableBinder.findTable(getSink(job), binding.table())
                                .map(table -> binding.withNewColumns(table.columns().stream()
                                        .filter(column -> !binding.known().contains(column.name()))
                                        .toList()))
                                .stream())
                        .toList();
    }

    /// Alters the table and stores the job's new columns, unless the job was changed concurrently.
    ///
    /// @throws MillraceException if the policy or the target does not allow the change
    public void applyChange(StoredJob job, SchemaChangeException change) {
        new BindingStore(job)
                .listBindings().stream()
                        .filter(binding -> binding.table().equals(change.getTable()))
                        .findFirst()
                        .ifPresent(binding -> applyChange(job, binding, change));
    }

    private void applyChange(StoredJob job, TableBinding binding, SchemaChangeException change) {
        Sink sink = getSink(job);
        Table table = sink.describe(binding.table());
        NewColumns columns = NewColumns.of(job.getDefinition().job(), change, table, binding);
        if (change.requiresPause()) {
            throw createPauseException(job, change, sink, columns.missing());
        } else if (!binding.added().containsAll(columns.listMissingNames())) {
            recordColumnsToAdd(job, binding, change, columns.listMissingNames());
            return;
        }
        var alterer = (TableAlterer) sink;
        columns.missing().forEach(column -> addColumn(sink, binding.table(), column));
        // The type may be too narrow for a column that was altered concurrently. The restart describes it again.
        change.getWiderColumns().forEach((column, type) -> {
            if (table.columns().contains(column)) {
                alterer.widenColumn(table.name(), column, type);
            }
        });
        List<String> widenedNames =
                change.getWiderColumns().keySet().stream().map(Column::name).toList();
        Table alteredTable = sink.describe(table.name());
        // MySQL assigns a new table id on each ALTER, and the job's own ALTER must not count as a replacement.
        String tableId = table.id().equals(binding.tableId()) ? alteredTable.id() : binding.tableId();
        List<Column> changedColumns = alteredTable.columns().stream()
                .filter(column -> columns.names().contains(column.name()) || widenedNames.contains(column.name()))
                .toList();
        List<Column> newColumns = changedColumns.stream()
                .filter(column -> columns.names().contains(column.name()))
                .toList();
        if (newColumns.isEmpty()
                && alteredTable.columns().containsAll(change.getWiderColumns().keySet())) {
            throw new MillraceException(
                    ErrorCode.SCHEMA_MISMATCH,
                    "%s Altering table %s changed no column. Alter it manually."
                            .formatted(change.getReason(), table.name()));
        } else if (new BindingStore(job)
                .updateBindings(List.of(binding.withNewColumns(newColumns).withTableId(tableId)))) {
            changedColumns.forEach(column -> events.accept(new JobEvent.Warning(
                    job.getName(),
                    "The job now loads the column %s of %s as %s."
                            .formatted(Wording.quote(column.name()), table.name(), column.typeName()))));
        }
    }

    /// Several tasks of a connector may add the same column concurrently, and then all but the first fail.
    private static void addColumn(Sink sink, TableName table, ColumnDefinition column) {
        try {
            ((TableAlterer) sink).addColumn(table, column);
        } catch (OutageException e) {
            throw e;
        } catch (MillraceException e) {
            if (!sink.describe(table).getColumnNames().contains(column.name())) {
                throw e;
            }
        }
    }

    private void recordColumnsToAdd(
            StoredJob job, TableBinding binding, SchemaChangeException change, List<String> columns) {
        TableBinding newBinding = binding.withAddedColumns(columns);
        if (newBinding.added().size() > MAX_ADDED_COLUMN_COUNT) {
            throw new MillraceException(
                    ErrorCode.SCHEMA_MISMATCH,
                    "%s With %s, the job would have added more than %d columns. If the keys are data, load the object into a JSON column with jsonpaths."
                            .formatted(
                                    change.getReason(),
                                    Wording.quote(String.join(", ", columns)),
                                    MAX_ADDED_COLUMN_COUNT),
                    TableRules.suggestPolicy("To skip new fields", "ignore"));
        } else if (new BindingStore(job).updateBindings(List.of(newBinding))) {
            StoredJob currentJob = catalog.getJob(job.getName());
            if (currentJob.record().revision() == job.record().revision() + 1) {
                applyChange(currentJob, change);
            }
        }
    }

    private static MillraceException createPauseException(
            StoredJob job, SchemaChangeException change, Sink sink, Collection<ColumnDefinition> missingColumns) {
        BoundJob definition = job.getDefinition();
        String fields =
                change.getNewFields().keySet().stream().map(Wording::quote).collect(joining(", "));
        return new MillraceException(
                ErrorCode.SCHEMA_MISMATCH,
                "%s No loaded column of table %s matches %s, and schema_evolution is 'pause'."
                        .formatted(change.getReason(), change.getTable(), fields),
                new AddColumnRemediationFactory(definition.job(), sink, change.getTable())
                        .createRemediation(
                                "To load the message",
                                missingColumns,
                                List.of("RESUME ROUTINE LOAD FOR " + job.getQuotedName())));
    }

    private static SchemaEvolution getPolicy(StoredJob job) {
        return job.getDefinition().job().properties().get(JobOptions.SCHEMA_EVOLUTION);
    }

    private Sink getSink(StoredJob job) {
        return datasources.getSink(job.getDefinition().job());
    }
}
