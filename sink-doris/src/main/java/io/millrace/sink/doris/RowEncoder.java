package io.millrace.sink.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Converts a row to text values. In a job with deletions, the last value is 1 for a deletion and otherwise 0.
final class RowEncoder {
    private static final byte[] FALSE = {'0'};
    private static final byte[] TRUE = {'1'};

    private final byte[] @Nullable [] values;
    /// For each value column, what a deletion has instead of NULL, for which a `NOT NULL` column would filter it out.
    private final byte[] @Nullable [] placeholders;

    RowEncoder(WritePlan plan) {
        values = new byte[plan.columns().size() + (plan.hasDeletions() ? 1 : 0)][];
        placeholders = new byte[plan.columns().size()][];
        for (int i = 0; i < placeholders.length; i++) {
            Column column = plan.columns().get(i);
            String placeholder = plan.key().contains(column.name()) ? null : getPlaceholder(column);
            placeholders[i] = placeholder == null ? null : placeholder.getBytes(UTF_8);
        }
    }

    /// Returns the name of each value, given the product's name for the deletion flag.
    static List<String> listValueNames(WritePlan plan, String deletionFlag) {
        return Stream.concat(
                        plan.getColumnNames().stream(), plan.hasDeletions() ? Stream.of(deletionFlag) : Stream.empty())
                .toList();
    }

    /// Returns the values of `row`, in an array that the next call reuses.
    byte[] @Nullable [] encodeRow(Chunk chunk, int row) {
        boolean isDeletion = chunk.isDeletion(row);
        for (int column = 0; column < chunk.width(); column++) {
            ColumnVector vector = chunk.vector(column);
            // A deletion's text is never a sequence value, and the cluster could find it invalid.
            boolean usesPlaceholder = isDeletion
                    && placeholders[column] != null
                    && (vector.isNull(row) || vector.type() instanceof Type.Text || vector.type() instanceof Type.Json);
            values[column] = usesPlaceholder ? placeholders[column] : encodeValue(vector, row);
        }
        if (values.length > chunk.width()) {
            values[chunk.width()] = isDeletion ? TRUE : FALSE;
        }
        return values;
    }

    private static byte @Nullable [] encodeValue(ColumnVector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        } else if (vector.type().isBytes()) {
            return Arrays.copyOfRange(vector.bytes(), vector.start(row), vector.end(row));
        } else if (vector.type() instanceof Type.Bool) {
            return vector.getLong(row) == 0 ? FALSE : TRUE;
        }
        return ValueText.of(vector, row).getBytes(UTF_8);
    }

    /// Doris before 4.0 does not report nullability, so a column that seems nullable gets a placeholder too.
    private static @Nullable String getPlaceholder(Column column) {
        return switch (column.type()) {
            case Type.Text _ -> "";
            case Type.Json _ -> "{}";
            case Type.Date _ -> "1970-01-01";
            case Type.Timestamp _ -> "1970-01-01 00:00:00";
            case Type.Other _ ->
                switch (column.typeName()) {
                    case "ARRAY" -> "[]";
                    case "MAP", "STRUCT" -> "{}";
                    case "IPV4" -> "0.0.0.0";
                    case "IPV6" -> "::";
                    case "TIMESTAMPTZ" -> "1970-01-01 00:00:00";
                    default -> column.nullable() ? null : "";
                };
            default -> "0";
        };
    }
}
