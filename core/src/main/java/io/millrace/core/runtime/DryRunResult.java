package io.millrace.core.runtime;

import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What a job would do with a sample of its source's messages. A dry run stores and writes nothing.
///
/// @param tables the table of the job's `ON`, or else the tables of the sample in the order of their first rows
/// @param statements the DDL that `create_tables` and `schema_evolution` would run, in order
/// @param rowCounts the number of rows of each outcome
/// @param rows the first rows of each outcome
public record DryRunResult(
        List<TablePlan> tables,
        List<String> statements,
        int messageCount,
        Map<Outcome, Integer> rowCounts,
        Map<Outcome, List<Row>> rows) {
    /// The outcome that a row would have in a real run.
    public enum Outcome {
        WRITTEN,
        /// The row would delete the stored row that has its key.
        DELETED,
        FILTERED,
        /// The row is in a change event that repeats an earlier one of the sample.
        IGNORED,
        REJECTED
    }

    /// How one table would be loaded.
    ///
    /// @param writeMethod how the rows would be written to the table
    /// @param rowCounts the number of the table's rows of each outcome
    public record TablePlan(WritePlan plan, String writeMethod, Map<Outcome, Integer> rowCounts) {}

    /// One row of the sample.
    ///
    /// @param location the split and the position of the row
    /// @param table the table of the row, if it has one
    /// @param values the values of the table's loaded columns if the row reaches the target, otherwise its raw text
    /// @param reason why the row is rejected, or an empty string
    public record Row(String location, @Nullable TableName table, List<@Nullable String> values, String reason) {}

    public int getRowCount(Outcome outcome) {
        return rowCounts.getOrDefault(outcome, 0);
    }

    public List<Row> getRows(Outcome outcome) {
        return rows.getOrDefault(outcome, List.of());
    }
}
