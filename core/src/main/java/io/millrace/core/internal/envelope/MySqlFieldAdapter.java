package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.sink.Column;
import io.millrace.core.internal.envelope.ColumnKind.Category;
import io.millrace.core.job.EnvelopeType;
import io.millrace.json.JsonValue;
import io.millrace.schema.value.InvalidMessageException;
import java.util.stream.Collectors;

/// Converts the values of Canal or Maxwell for one column.
final class MySqlFieldAdapter extends FieldAdapter {
    private final boolean isCanal;
    private final Column column;
    private final ColumnKind kind;

    private MySqlFieldAdapter(Fields out, int fieldIndex, boolean isCanal, Column column) {
        super(out, fieldIndex);
        this.isCanal = isCanal;
        this.column = column;
        kind = ColumnKind.of(column);
    }

    static FieldAdapter create(Fields out, int fieldIndex, EnvelopeType envelope) {
        return out.getColumn(fieldIndex)
                .<FieldAdapter>map(
                        column -> new MySqlFieldAdapter(out, fieldIndex, envelope == EnvelopeType.CANAL, column))
                .orElseGet(() -> new FieldAdapter(out, fieldIndex));
    }

    @Override
    void setText(byte[] utf8, int start, int end) {
        switch (kind.category()) {
            case BINARY -> {
                byte[] bytes =
                        isCanal ? decodeLatin1(utf8, start, end) : BinaryEncoding.BASE64.decodeText(utf8, start, end);
                setBytes(bytes, 0, bytes.length);
            }
            // Only a canonical value may be a zero date.
            case DATE, TIMESTAMP, BITS -> setNumber(utf8, start, end);
            default -> {
                if (!isCanal
                        && start < end
                        && utf8[start] == '['
                        && column.typeName().regionMatches(true, 0, "set(", 0, 4)) {
                    byte[] members = joinSetMembers(utf8, start, end);
                    super.setText(members, 0, members.length);
                } else {
                    super.setText(utf8, start, end);
                }
            }
        }
    }

    /// Both tools send a bit string as an unsigned number.
    @Override
    void setNumber(byte[] ascii, int start, int end) {
        if (kind.category() != Category.BITS || column.type().isNumber() || column.type() instanceof Type.Bool) {
            super.setNumber(ascii, start, end);
            return;
        }
        long bits;
        try {
            bits = Long.parseUnsignedLong(new String(ascii, start, end - start, UTF_8));
        } catch (NumberFormatException _) {
            throw new InvalidMessageException(
                    "The bit string %s is not an unsigned integer.".formatted(Wording.quote(ascii, start, end)));
        }
        String digits = Strings.padStart(Long.toBinaryString(bits), kind.digitCount(), '0');
        if (column.type() instanceof Type.Binary) {
            setBytes(
                    Longs.toByteArray(bits),
                    Math.max(0, Long.BYTES - Math.ceilDiv(digits.length(), Byte.SIZE)),
                    Long.BYTES);
        } else {
            super.setText(digits.getBytes(UTF_8), 0, digits.length());
        }
    }

    /// Canal sends each byte as the character with that code.
    private static byte[] decodeLatin1(byte[] utf8, int start, int end) {
        String text = new String(utf8, start, end - start, UTF_8);
        if (text.chars().anyMatch(character -> character > 0xFF)) {
            throw new InvalidMessageException(
                    "The value %s is not a byte string in ISO 8859-1.".formatted(Wording.quote(text)));
        }
        return text.getBytes(ISO_8859_1);
    }

    /// Maxwell sends a `SET` as an array.
    private static byte[] joinSetMembers(byte[] utf8, int start, int end) {
        return ((JsonValue.JsonArray) JsonValues.parseValue(utf8, start, end))
                .items().stream()
                        .map(item -> item instanceof JsonValue.Scalar scalar ? scalar.text() : item.json())
                        .collect(Collectors.joining(","))
                        .getBytes(UTF_8);
    }
}
