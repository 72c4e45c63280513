package io.millrace.core.internal.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;

/// Helpers that convert one field.
final class FieldConversions {
    static final String INVALID = "invalid";

    private FieldConversions() {}

    /// Surrounds `field` with digits, so that reading past either end changes the value.
    static ColumnVector convert(Type type, ZoneId zone, byte[] field) {
        byte[] message = new byte[field.length + 6];
        Arrays.fill(message, (byte) '7');
        System.arraycopy(field, 0, message, 3, field.length);
        ColumnVector vector = new Chunk(List.of(type)).vector(0);
        new ValueConverter(type, zone).convert(message, 3, 3 + field.length, vector, 0);
        return vector;
    }

    static ColumnVector convert(Type type, String field) {
        return convert(type, ZoneOffset.UTC, field.getBytes(UTF_8));
    }

    /// Returns the converted value as text, or [#INVALID] if the conversion fails.
    static String convertToString(Type type, ZoneId zone, String field) {
        try {
            ColumnVector vector = convert(type, zone, field.getBytes(UTF_8));
            return vector.isNull(0) ? "NULL" : ValueText.of(vector, 0);
        } catch (InvalidValueException _) {
            return INVALID;
        }
    }

    static String convertToString(Type type, String field) {
        return convertToString(type, ZoneOffset.UTC, field);
    }
}
