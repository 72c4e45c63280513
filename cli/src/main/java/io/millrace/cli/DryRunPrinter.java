package io.millrace.cli;

import io.millrace.api.Wording;
import io.millrace.api.sink.TableName;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.DryRunResult.Outcome;
import io.millrace.core.runtime.DryRunResult.Row;
import io.millrace.core.runtime.DryRunResult.TablePlan;
import io.millrace.sql.StatementResult;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Prints the `result` of the dry run of `job`: its tables, the DDL that would run, and the first rows of each outcome.
record DryRunPrinter(ConsoleOutput output, Job job, DryRunResult result) {
    private static final int MAX_CELL_LENGTH = 60;

    void printResult() {
        printSummary();
        if (!result.statements().isEmpty()) {
            output.printResult("\nThe job would run:");
            result.statements().forEach(statement -> output.printResult(statement + ";"));
        }
        for (Outcome outcome : Outcome.values()) {
            if ((outcome != Outcome.DELETED && outcome != Outcome.IGNORED) || result.getRowCount(outcome) > 0) {
                printOutcome(outcome);
            }
        }
    }

    private void printSummary() {
        String summary = "%s: %s read.".formatted(job.name(), Wording.formatCount(result.messageCount(), "message"));
        if (!job.isMultiTable()) {
            output.printResult(summary
                    + result.tables().stream()
                            .map(table -> " Table: %s. Write mode: %s. Write method: %s."
                                    .formatted(getName(table), table.plan().mode(), table.writeMethod()))
                            .collect(Collectors.joining()));
            return;
        }
        output.printResult("%s They have rows for %s."
                .formatted(summary, Wording.formatCount(result.tables().size(), "table")));
        printTable(
                List.of("Table", "Written", "Deleted", "Filtered", "Rejected", "Write mode", "Write method"),
                result.tables().stream()
                        .sorted(Comparator.comparing(table -> getName(table).toString()))
                        .map(DryRunPrinter::formatTablePlan)
                        .toList());
    }

    private static List<@Nullable String> formatTablePlan(TablePlan table) {
        var cells = new ArrayList<@Nullable String>();
        cells.add(getName(table).toString());
        Stream.of(Outcome.WRITTEN, Outcome.DELETED, Outcome.FILTERED, Outcome.REJECTED)
                .forEach(outcome ->
                        cells.add(table.rowCounts().getOrDefault(outcome, 0).toString()));
        cells.addAll(List.of(table.plan().mode().name(), table.writeMethod()));
        return cells;
    }

    private void printOutcome(Outcome outcome) {
        List<Row> rows = result.getRows(outcome);
        int count = result.getRowCount(outcome);
        output.printResult("\n%s would be %s%s"
                .formatted(
                        Wording.formatCount(count, "row"),
                        outcome.name().toLowerCase(Locale.ROOT),
                        rows.isEmpty() ? "." : rows.size() < count ? ". The first %d:".formatted(rows.size()) : ":"));
        switch (outcome) {
            case FILTERED, IGNORED -> printRows(List.of("Row"), rows);
            case REJECTED -> printRows(List.of("Row", "Reason"), rows);
            case WRITTEN, DELETED ->
                result.tables()
                        .forEach(table -> printRows(
                                table.plan().getColumnNames(),
                                rows.stream()
                                        .filter(row -> getName(table).equals(row.table()))
                                        .toList()));
        }
    }

    private void printRows(List<String> columns, List<Row> rows) {
        List<String> originColumns = job.isMultiTable() ? List.of("Table", "Location") : List.of("Location");
        if (job.isMultiTable() && !rows.isEmpty()) {
            output.printResult("");
        }
        printTable(
                Stream.concat(originColumns.stream(), columns.stream()).toList(),
                rows.stream().map(row -> formatCells(row, columns.size())).toList());
    }

    private void printTable(List<String> columns, List<List<@Nullable String>> rows) {
        if (!rows.isEmpty()) {
            new ResultPrinter(output, false).printResult(new StatementResult(columns, rows, List.of()), false);
        }
    }

    private List<@Nullable String> formatCells(Row row, int columnCount) {
        var cells = new ArrayList<@Nullable String>();
        if (job.isMultiTable()) {
            cells.add(Objects.toString(row.table(), ""));
        }
        // The directory of a file is omitted to keep the table narrow.
        cells.add(row.location().replaceFirst("^/.*/", ""));
        row.values().forEach(value -> cells.add(value == null ? null : truncateCell(value)));
        if (row.values().isEmpty()) {
            cells.addAll(Collections.nCopies(columnCount, "(all rows)"));
        } else if (!row.reason().isEmpty()) {
            cells.add(row.reason());
        }
        return cells;
    }

    private static String truncateCell(String value) {
        return Wording.quoteExcerpt(value.replaceFirst("\\r?\\n\\z", ""), MAX_CELL_LENGTH, "");
    }

    private static TableName getName(TablePlan table) {
        return table.plan().table().name();
    }
}
