package io.millrace.core.internal.envelope;

import io.millrace.api.data.Type;
import io.millrace.api.format.RowSchema;
import io.millrace.toolkit.Identifiers;
import java.util.List;

/// What a change event says about the definition of its source table.
///
/// @param key the names of the fields of the table's key; empty if it has none
/// @param hasDeclaredTypes whether the event states the types. Otherwise they are inferred from the values, and
///     `schema` omits the `nullFields`
/// @param nullFields the fields whose type is unknown, because it is not declared and the event has no value
public record TableDescription(RowSchema schema, List<String> key, boolean hasDeclaredTypes, List<String> nullFields) {
    /// The range of MySQL's `TIME` is plus or minus 838:59:59.
    private static final long MAX_MYSQL_TIME_MICROS = 3_020_399_000_000L;

    /// Retains the names in `key` that are fields, as `schema` spells them.
    public TableDescription {
        List<String> names = schema.fields().stream().map(RowSchema.Field::name).toList();
        key = key.stream()
                .flatMap(name -> Identifiers.findMatch(name, names).stream())
                .toList();
    }

    static Type createMySqlTimeType(int digitCount) {
        return new Type.Time(digitCount, -MAX_MYSQL_TIME_MICROS, MAX_MYSQL_TIME_MICROS);
    }
}
