package io.millrace.sink.jdbc.writer;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.sink.Table;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// SQL fragments and column lists that several databases share.
public final class SqlFragments {
    /// The alias of the target table in statements.
    public static final String TARGET_ALIAS = "millrace_target";

    private SqlFragments() {}

    /// Returns `count` comma-separated parameter placeholders.
    public static String formatParameters(int count) {
        return String.join(", ", Collections.nCopies(count, "?"));
    }

    /// Returns the `ON CONFLICT` clause that implements the plan's write mode.
    public static String formatOnConflict(WritePlan plan) {
        return switch (plan.mode()) {
            case INSERT -> "";
            case IGNORE -> " ON CONFLICT DO NOTHING";
            case REPLACE ->
                " ON CONFLICT (%s) DO UPDATE SET %s%s"
                        .formatted(
                                ANSI.quoteAll(plan.key()),
                                listUpsertColumns(plan).stream()
                                        .map(name -> ANSI.quote(name) + " = excluded." + ANSI.quote(name))
                                        .collect(joining(", ")),
                                quoteSequenceColumn(plan, ANSI)
                                        .map(name -> " WHERE "
                                                + formatIsNewer("excluded." + name, TARGET_ALIAS + "." + name))
                                        .orElse(""));
        };
    }

    /// Returns the quoted name of the plan's sequence column, if it has one.
    public static Optional<String> quoteSequenceColumn(WritePlan plan, IdentifierQuoter quoter) {
        return Optional.ofNullable(plan.sequenceColumn()).map(quoter::quote);
    }

    /// Returns the key columns, followed by the sequence column if the plan has one.
    public static List<String> listKeyAndSequence(WritePlan plan) {
        return Stream.concat(plan.key().stream(), Stream.ofNullable(plan.sequenceColumn()))
                .toList();
    }

    /// Returns the predicate that a row with the sequence value `value` may overwrite a row with the value `stored`.
    public static String formatIsNewer(String value, String stored) {
        return "(%s IS NULL OR %<s <= %s)".formatted(stored, value);
    }

    /// Returns [#formatIsNewer] for a parameter as an `AND` term, or an empty string if the plan has no sequence
    /// column.
    ///
    /// @param parameterFormatter returns the SQL expression for a parameter of a column
    public static String formatSequenceCondition(
            WritePlan plan, IdentifierQuoter quoter, UnaryOperator<String> parameterFormatter) {
        return Optional.ofNullable(plan.sequenceColumn())
                .map(name -> " AND " + formatIsNewer(parameterFormatter.apply(name), quoter.quote(name)))
                .orElse("");
    }

    /// Returns the same term for a join of the tables with the aliases `source` and `target`.
    public static String formatSequenceCondition(WritePlan plan, String source, String target) {
        return quoteSequenceColumn(plan, ANSI)
                .map(name -> " AND " + formatIsNewer(source + "." + name, target + "." + name))
                .orElse("");
    }

    /// Returns the `ORDER BY` expressions that sort the winning version of a row first.
    public static String formatNewestFirstOrder(WritePlan plan, String ordinal) {
        return quoteSequenceColumn(plan, ANSI)
                        .map("%s DESC NULLS LAST, "::formatted)
                        .orElse("") + ordinal + " DESC";
    }

    /// Returns the columns of an `INSERT`. `NOT NULL` is checked before a duplicate key is detected, so the statement
    /// must supply the stored values of the [WritePlan#getMissingRequiredColumns] columns.
    public static List<String> listInsertedColumns(WritePlan plan) {
        return Stream.concat(plan.getColumnNames().stream(), plan.getMissingRequiredColumns().stream())
                .toList();
    }

    /// Returns the columns that `REPLACE` sets. For a column that is not loaded, the proposed row holds the default.
    public static List<String> listReplacedColumns(WritePlan plan) {
        return Stream.concat(plan.getColumnNames().stream(), plan.resetColumns().stream())
                .filter(name -> !plan.key().contains(name))
                .toList();
    }

    /// Returns the columns that [#formatOnConflict] sets. `DO UPDATE` requires at least one.
    public static List<String> listUpsertColumns(WritePlan plan) {
        List<String> replaced = listReplacedColumns(plan);
        return replaced.isEmpty() ? plan.key() : replaced;
    }

    /// Returns the [loaded keys][#listLoadedKeys] for which a duplicate is an error in the plan's write mode.
    public static List<List<String>> listRejectingKeys(WritePlan plan) {
        return listLoadedKeys(plan).stream()
                .filter(key -> switch (plan.mode()) {
                    case INSERT -> true;
                    case IGNORE -> false;
                    case REPLACE -> !key.equals(plan.key());
                })
                .toList();
    }

    /// Returns the table's unique keys whose columns are all loaded.
    public static List<List<String>> listLoadedKeys(WritePlan plan) {
        return plan.table().keys().stream()
                .map(Table.Key::columns)
                .filter(plan.getColumnNames()::containsAll)
                .toList();
    }
}
