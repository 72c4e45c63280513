package io.millrace.core.internal.tables;

import static java.util.stream.Collectors.joining;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableIdentity;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.BoundTable;
import io.millrace.core.job.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/// Checks that a job's tables are still the ones into which its committed rows were loaded.
public record TableGuard(StoredJob job, Sink sink, Consumer<String> warningListener) {
    /// Stores the current id of each of `tables` that has a new one.
    ///
    /// @throws WriterFencedException after storing an id, because that creates a new revision of the job
    void storeTableIds(Collection<BoundTable> tables) {
        var bindings = new ArrayList<TableBinding>();
        var replacedTables = new ArrayList<TableName>();
        for (BoundTable boundTable : tables) {
            Table table = boundTable.plan().table();
            if (!table.id().equals(boundTable.binding().tableId())) {
                bindings.add(boundTable.binding().withTableId(table.id()));
                if (checkReplacement(boundTable.binding(), table)) {
                    replacedTables.add(table.name());
                }
            }
        }
        if (bindings.isEmpty()) {
            return;
        } else if (new BindingStore(job).updateBindings(bindings)) {
            replacedTables.forEach(name -> warningListener.accept(
                    "Table %s was replaced or rebuilt, and has rows. The job continues at its committed position, so the table must already contain the rows loaded so far."
                            .formatted(name)));
        }
        throw new WriterFencedException();
    }

    /// Returns whether `table` has replaced the table of `binding`, after the job has loaded rows into that.
    ///
    /// @throws MillraceException if it has, and may be empty
    boolean checkReplacement(TableBinding binding, Table table) {
        if (table.id().equals(binding.tableId())
                || sink.compareTable(binding.tableId(), table) != TableIdentity.REPLACED
                || !hasLoadedRows(binding, job.readProgress())) {
            return false;
        }
        RowPresence rowPresence = sink.findRows(table);
        if (rowPresence == RowPresence.PRESENT) {
            return true;
        }
        throw createReplacedException(
                binding,
                "Table %s was dropped and created again, or rebuilt, and %s."
                        .formatted(
                                binding.table(),
                                rowPresence == RowPresence.ABSENT ? "is empty" : "may be empty, so check that first"));
    }

    /// Returns the error for a table that may lack the rows that the job has loaded into it.
    MillraceException createReplacedException(TableBinding binding, String reason) {
        String jobName = job.getQuotedName();
        return new MillraceException(
                ErrorCode.TABLE_REPLACED,
                reason,
                Remediation.of(Remediation.Action.RESUME, "To resume after its rows have been restored", jobName),
                Remediation.of(
                        Remediation.Action.RESET,
                        isMultiTable()
                                ? "To load all tables from the start"
                                : "To load it from the start if it stays empty",
                        jobName),
                new Remediation(
                        Remediation.Action.ALTER,
                        "To continue without the earlier rows",
                        jobName,
                        "COLUMNS (%s)".formatted(formatColumns(binding))));
    }

    /// Warns of each table that is empty, if the database cannot distinguish a truncation from a replacement.
    public void warnIfEmptied() {
        if (job.record().kind() == JobKind.FILE_LOAD) {
            return;
        }
        String warning = job.getDefinition().job().findEnvelope().isPresent()
                ? "Table %s is empty. That is correct only if its source table is empty too: the job continues at its committed position."
                : "Table %s is empty, and the database catalog does not show whether it was truncated or replaced. The job continues at its committed position, without the rows loaded so far.";
        List<SplitProgress> progress = job.readProgress();
        for (TableBinding binding : new BindingStore(job).listBindings()) {
            if (hasLoadedRows(binding, progress)) {
                TableBinder.findTable(sink, binding.table())
                        .filter(table -> sink.compareTable(binding.tableId(), table) == TableIdentity.UNKNOWN
                                && sink.findRows(table) == RowPresence.ABSENT)
                        .ifPresent(table -> warningListener.accept(warning.formatted(table.name())));
            }
        }
    }

    /// Advances the sequences of all tables past the values that the job has loaded.
    public void advanceSequences() {
        for (TableBinding binding : new BindingStore(job).listBindings()) {
            if (!isMultiTable() || TableBinder.findTable(sink, binding.table()).isPresent()) {
                sink.advanceSequences(binding.table(), binding.loaded()).forEach(warningListener);
            }
        }
    }

    private String formatColumns(TableBinding binding) {
        Job definition = job.getDefinition().job();
        if (!definition.computedColumns().isEmpty()) {
            return "... as in SHOW CREATE ROUTINE LOAD";
        } else if (definition.columns().isEmpty() && isMultiTable()) {
            return "*";
        }
        List<String> columns = definition.columns().isEmpty() ? binding.loaded() : definition.columns();
        return columns.stream().map(Job::quoteName).collect(joining(", "));
    }

    private boolean hasLoadedRows(TableBinding binding, List<SplitProgress> progress) {
        return progress.stream()
                .map(split -> isMultiTable()
                        ? split.tableCounters().getOrDefault(binding.table().name(), LoadCounters.ZERO)
                        : split.counters())
                .anyMatch(counters -> counters.loaded() > 0);
    }

    private boolean isMultiTable() {
        return job.getDefinition().job().isMultiTable();
    }
}
