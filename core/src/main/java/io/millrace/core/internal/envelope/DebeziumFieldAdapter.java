package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.format.RowSchema;
import io.millrace.api.sink.Column;
import io.millrace.core.internal.envelope.ColumnKind.Category;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.FieldWriter;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.toolkit.FieldMatch;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Finds the values of one column that the format has not converted because no schema names their semantic type, and
/// passes them to a [DebeziumValueWriter].
final class DebeziumFieldAdapter extends FieldAdapter {
    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    private final Column column;
    private final ColumnKind kind;
    private final DebeziumValueContext context;
    private final DebeziumValueWriter valueWriter;
    private final boolean isUnsignedLong;
    private @Nullable FieldWriter fieldWriter;
    private @Nullable RowSchema lastSchema;
    private boolean hasLogicalType;

    private DebeziumFieldAdapter(
            Fields out, int fieldIndex, Column column, ColumnKind kind, DebeziumValueContext context) {
        super(out, fieldIndex);
        this.column = column;
        this.kind = kind;
        this.context = context;
        valueWriter = new DebeziumValueWriter(column.name(), kind, context);
        isUnsignedLong = column.type().equals(ColumnTypes.UINT64);
    }

    static FieldAdapter create(Fields out, int fieldIndex, DebeziumValueContext context) {
        Column column = out.getColumn(fieldIndex).orElse(null);
        if (column == null) {
            return new FieldAdapter(out, fieldIndex);
        } else if (column.typeName().equals("hstore") || column.typeName().endsWith(".hstore")) {
            return new HstoreFieldAdapter(out, fieldIndex);
        }
        ColumnKind kind = ColumnKind.of(column);
        boolean needsConversion =
                kind.category() != Category.OTHER && (kind.category() != Category.JSON || kind.isArray());
        return needsConversion
                ? new DebeziumFieldAdapter(out, fieldIndex, column, kind, context)
                : new FieldAdapter(out, fieldIndex);
    }

    @Override
    void setText(byte[] utf8, int start, int end) {
        RowSchema schema = context.getSchema().orElse(null);
        boolean isTrue = Arrays.equals(utf8, start, end, TRUE, 0, TRUE.length);
        if (schema != null && hasLogicalType(schema)) {
            super.setText(utf8, start, end);
        } else if (acceptsBoolean() && (isTrue || Arrays.equals(utf8, start, end, FALSE, 0, FALSE.length))) {
            setBoolean(isTrue);
        } else if (start < end && utf8[start] == (kind.isArray() ? '[' : '{')) {
            valueWriter.writeValue(JsonValues.parseValue(utf8, start, end), schema != null, getFieldWriter());
        } else {
            valueWriter.writeString(utf8, start, end, schema != null, getFieldWriter());
        }
    }

    @Override
    void setNumber(byte[] ascii, int start, int end) {
        if (!valueWriter.isTemporal() && !(isUnsignedLong && ascii[start] == '-')) {
            super.setNumber(ascii, start, end);
            return;
        }
        Long value = Longs.tryParse(new String(ascii, start, end - start, US_ASCII));
        if (value == null) {
            throw new InvalidMessageException(
                    "The number %s is not an integer of 64 bits.".formatted(Wording.quote(ascii, start, end)));
        }
        setLong(value);
    }

    @Override
    void setLong(long value) {
        if (valueWriter.isTemporal()) {
            valueWriter.writeTemporal(value, getFieldWriter());
        } else if (isUnsignedLong && context.isFromMySql()) {
            // By default, Debezium sends the bits of a BIGINT UNSIGNED as a signed number.
            getFieldWriter().writeUnsignedLong(value);
        } else {
            super.setLong(value);
        }
    }

    /// Debezium sends a bit string of length 1 as a boolean.
    @Override
    void setBoolean(boolean value) {
        if (kind.category() == Category.BITS) {
            valueWriter.writeBits(new byte[] {(byte) (value ? 1 : 0)}, 0, 1, getFieldWriter());
        } else {
            super.setBoolean(value);
        }
    }

    @Override
    void setBytes(byte[] bytes, int start, int end) {
        if (kind.category() == Category.BITS
                && context.getSchema().filter(this::hasLogicalType).isEmpty()) {
            valueWriter.writeBits(bytes, start, end, getFieldWriter());
        } else {
            super.setBytes(bytes, start, end);
        }
    }

    /// `true` is also Base64, so it is a boolean only in a column that can represent one.
    private boolean acceptsBoolean() {
        return kind.category() == Category.BITS ? kind.digitCount() <= 1 : column.type() instanceof Type.Int;
    }

    /// Returns whether the format has converted this field according to `schema`.
    @SuppressWarnings("ReferenceEquality") // A cache miss only costs time.
    private boolean hasLogicalType(RowSchema schema) {
        if (schema != lastSchema) {
            lastSchema = schema;
            List<String> names = List.of(out.names().get(fieldIndex));
            hasLogicalType = schema.fields().stream()
                    .filter(field ->
                            !FieldMatch.find(field.name(), names).columns().isEmpty())
                    .map(field -> requireNonNullElse(field.element(), field))
                    .anyMatch(field ->
                            !field.logicalType().isEmpty() || (kind.isArray() && field.type() instanceof Type.Binary));
        }
        return hasLogicalType;
    }

    private FieldWriter getFieldWriter() {
        if (fieldWriter == null) {
            fieldWriter = new FieldWriter(out, fieldIndex);
        }
        return fieldWriter;
    }
}
