package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.format.RowSchema;
import java.util.ArrayList;
import java.util.List;

/// Names the settings of a Debezium connector whose defaults lose information that no consumer can restore.
final class ConnectorWarnings {
    static final String MYSQL_CASCADES =
            "MySQL's binary log may omit the rows that a cascading foreign key changes. Give the target tables the same foreign keys, with their ON DELETE and ON UPDATE actions.";

    private ConnectorWarnings() {}

    /// Returns the warnings that apply to `table`. They do not name it, so that a dry run reports each once.
    static List<String> listWarnings(TableDescription table, boolean isFromMySql, DebeziumSettings settings) {
        List<RowSchema.Field> fields = table.schema().fields();
        var warnings = new ArrayList<String>();
        warnings.add(
                settings.isFlattened()
                        ? "Flattened events have no TRUNCATE, no key changes and no order between tables. To mirror them, remove ExtractNewRecordState from the connector."
                        : "By default, Debezium sends no TRUNCATE. Check that the connector has skipped.operations=none.");
        if (settings.isProtobuf()) {
            warnings.add(
                    "By default, Confluent's Protobuf converter sends NULL as 0 or an empty string. Check that the connector has value.converter.optional.for.nullables=true.");
        }
        if (settings.isProtobuf()
                || !table.hasDeclaredTypes()
                || fields.stream().anyMatch(field -> field.isNullable() && field.hasDefault())) {
            warnings.add(
                    "By default, the connector's converter replaces NULL with the column's default. Check that it has value.converter.replace.null.with.default=false (JSON) or value.converter.ignore.default.for.nullables=true (Confluent).");
        }
        if (fields.stream()
                .map(field -> requireNonNullElse(field.element(), field))
                .anyMatch(field -> field.logicalType().endsWith(".MicroDuration"))) {
            warnings.add(
                    "Debezium sends intervals as microseconds, which loses their months and days. Set interval.handling.mode=string in the connector.");
        }
        if (isFromMySql) {
            warnings.add(MYSQL_CASCADES);
            warnings.add(
                    "By default, Debezium sends a BIGINT UNSIGNED above 2^63-1 as a negative number, which only an unsigned column restores. If the source has such values, set bigint.unsigned.handling.mode=precise in the connector.");
        }
        return warnings;
    }
}
