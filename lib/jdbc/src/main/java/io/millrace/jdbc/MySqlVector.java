package io.millrace.jdbc;

import java.lang.reflect.InaccessibleObjectException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.mariadb.jdbc.client.DataType;

/// MySQL's `VECTOR`, whose values are little-endian single-precision numbers. The server's own conversion to text keeps
/// only six digits.
public final class MySqlVector {
    private static final int PROTOCOL_TYPE_CODE = 242;
    private static final Pattern TYPE_NAME = Pattern.compile("(?i)vector(\\(\\d+\\))?");
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern NONZERO = Pattern.compile("[^eE1-9]*+[1-9]");

    private MySqlVector() {}

    /// Returns whether `typeName` is a vector type. That of pgvector has the same name and the same text.
    public static boolean isVectorType(String typeName) {
        return TYPE_NAME.matcher(typeName).matches();
    }

    /// Encodes `[1,2.5]`, or PostgreSQL's `{1,2.5}`.
    ///
    /// @throws IllegalArgumentException with the reason, if `text` is not a vector
    public static byte[] parseText(String text) {
        String list = text.strip();
        if (!(list.startsWith("[") && list.endsWith("]")) && !(list.startsWith("{") && list.endsWith("}"))) {
            throw new IllegalArgumentException("expected a vector such as [1, 2.5]");
        }
        String[] elements = list.substring(1, list.length() - 1).split(",", -1);
        ByteBuffer bytes = ByteBuffer.allocate(elements.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int index = 0; index < elements.length; index++) {
            bytes.putFloat(parseElement(elements[index].strip(), index));
        }
        return bytes.array();
    }

    /// The inverse of [#parseText].
    ///
    /// @throws IllegalArgumentException with the reason, if `bytes` is not a vector
    public static String formatText(byte[] bytes) {
        if (bytes.length % Float.BYTES != 0) {
            throw new IllegalArgumentException(
                    "expected a vector, whose length is a multiple of 4 bytes, but the length is " + bytes.length);
        }
        var text = new StringJoiner(",", "[", "]");
        for (ByteBuffer input = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN); input.hasRemaining(); ) {
            text.add(Float.toString(input.getFloat()));
        }
        return text.toString();
    }

    /// Makes MariaDB's driver read a `VECTOR` result column as a `BLOB`. The driver has no entry for the type code
    /// and no API to add one, and fails in the middle of such a result.
    static void registerWithDriver() {
        if (DataType.of(PROTOCOL_TYPE_CODE) == null) {
            try {
                var typesByCode = DataType.class.getDeclaredField("typeMap");
                typesByCode.setAccessible(true);
                ((DataType[]) typesByCode.get(null))[PROTOCOL_TYPE_CODE] = DataType.BLOB;
            } catch (ReflectiveOperationException | InaccessibleObjectException _) {
                // With another version of the driver, or on the module path, all other types must still work.
            }
        }
    }

    private static float parseElement(String text, int index) {
        float value = NUMBER.matcher(text).matches() ? Float.parseFloat(text) : Float.NaN;
        if (!Float.isFinite(value) || (value == 0 && NONZERO.matcher(text).lookingAt())) {
            throw new IllegalArgumentException(
                    "element %d of the vector is not a number in the range of FLOAT".formatted(index + 1));
        }
        return value;
    }
}
