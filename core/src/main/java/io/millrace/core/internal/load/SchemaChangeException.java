package io.millrace.core.internal.load;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.TableName;
import java.io.Serial;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// A message requires new or wider columns. None of its rows has been added to a batch.
public final class SchemaChangeException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    private final boolean requiresPause;
    private final transient TableName table;
    private final transient Map<String, ColumnDefinition> newFields;
    private final transient Map<Column, Type> widerColumns;
    private final transient List<String> messageFields;

    SchemaChangeException(
            TableName table,
            String location,
            Map<String, ColumnDefinition> newFields,
            Map<Column, Type> widerColumns,
            List<String> messageFields,
            boolean requiresPause) {
        super(
                ErrorCode.SCHEMA_MISMATCH,
                "The message at %s does not match the columns that the job loads.".formatted(location));
        this.table = table;
        this.requiresPause = requiresPause;
        this.newFields = new LinkedHashMap<>(newFields);
        this.widerColumns = new LinkedHashMap<>(widerColumns);
        this.messageFields = List.copyOf(messageFields);
    }

    /// Returns a copy whose reason names `location`. A table's decoder knows the message's offset, but not its split.
    SchemaChangeException withLocation(String location) {
        return new SchemaChangeException(table, location, newFields, widerColumns, messageFields, requiresPause);
    }

    /// Returns whether the job's `schema_evolution` forbids it to make the change itself.
    public boolean requiresPause() {
        return requiresPause;
    }

    public TableName getTable() {
        return table;
    }

    /// Returns a definition for each field that has no loaded column, by field name and in message order.
    public Map<String, ColumnDefinition> getNewFields() {
        return Collections.unmodifiableMap(newFields);
    }

    /// Returns the names of all fields of the message, or an empty list if it has no new field.
    public List<String> getMessageFields() {
        return messageFields;
    }

    /// Returns the required type of each column that is too narrow. A map key is the column as it was when the job
    /// started, so a column that has been altered since then equals no key.
    public Map<Column, Type> getWiderColumns() {
        return Collections.unmodifiableMap(widerColumns);
    }
}
