package io.millrace.core.internal.tables;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Table;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.SchemaChangeException;
import io.millrace.core.job.Job;
import io.millrace.toolkit.FieldMatch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// The columns for the new fields of a message.
///
/// @param names the names of all of them
/// @param missing those that the table does not have
record NewColumns(Set<String> names, List<ColumnDefinition> missing) {
    /// @throws MillraceException if the column of a field would have the name of another field's column, take over a
    ///     loaded field, or have an unknown type
    static NewColumns of(Job job, SchemaChangeException change, Table table, TableBinding binding) {
        var names = new LinkedHashSet<String>();
        var missing = new ArrayList<ColumnDefinition>();
        change.getNewFields().forEach((field, definition) -> {
            List<String> matches =
                    FieldMatch.find(field, table.getColumnNames()).columns();
            if (matches.size() > 1 || !Collections.disjoint(matches, binding.loaded())) {
                throw new MillraceException(
                        ErrorCode.SCHEMA_MISMATCH,
                        "Cannot add a column for field %s to table %s, because its name conflicts with %s. Rename the field, or add a column with exactly its name."
                                .formatted(
                                        Wording.quote(field), table.name(), Wording.quote(String.join(", ", matches))),
                        TableRules.suggestPolicy("To skip new fields", "ignore"));
            }
            String name = matches.isEmpty() ? FieldMatch.toColumnName(field) : matches.getFirst();
            for (String loadedColumn : FieldMatch.findShadowedColumns(name, binding.loaded())) {
                checkColumnKeepsField(change, loadedColumn, name, !matches.isEmpty());
            }
            if (names.add(name) && matches.isEmpty()) {
                missing.add(definition.withName(name));
            }
        });
        if (!change.requiresPause()) {
            TableRules.findUnknownTypeError(job, table.name(), missing).ifPresent(error -> {
                throw new MillraceException(
                        ErrorCode.SCHEMA_MISMATCH,
                        change.getReason() + " " + error.getReason(),
                        error.getRemediations(),
                        null);
            });
        }
        return new NewColumns(names, missing);
    }

    List<String> listMissingNames() {
        return missing.stream().map(ColumnDefinition::name).toList();
    }

    /// The spelling of the field of `loadedColumn` is known only if the message has that field. Otherwise the user
    /// decides, by adding `newColumn`.
    private static void checkColumnKeepsField(
            SchemaChangeException change, String loadedColumn, String newColumn, boolean newColumnExists) {
        List<String> fields = change.getMessageFields().stream()
                .filter(field -> isClosestColumn(field, loadedColumn, List.of(loadedColumn)))
                .toList();
        Optional<String> movedField = fields.stream()
                .filter(field -> !isClosestColumn(field, loadedColumn, List.of(loadedColumn, newColumn)))
                .findFirst();
        if (movedField.isPresent() || (fields.isEmpty() && !newColumnExists)) {
            throw new MillraceException(
                    ErrorCode.SCHEMA_MISMATCH,
                    "%s Cannot load a new column %s of table %s, because %s would then be loaded into it instead of %s. %s"
                            .formatted(
                                    change.getReason(),
                                    Wording.quote(newColumn),
                                    change.getTable(),
                                    movedField
                                            .map(field -> "the field " + Wording.quote(field))
                                            .orElse("a camel-case field"),
                                    Wording.quote(loadedColumn),
                                    movedField.isPresent()
                                            ? "Rename the new field, or select the fields with jsonpaths."
                                            : "If the messages have no such field, add the column manually."),
                    TableRules.suggestPolicy("To skip new fields", "ignore"));
        }
    }

    private static boolean isClosestColumn(String field, String column, List<String> columnNames) {
        return FieldMatch.find(field, columnNames).columns().equals(List.of(column));
    }
}
