package io.millrace.source.jdbc;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.jdbc.MySqlVector;
import io.millrace.jdbc.NestedLiteralParser;
import io.millrace.jdbc.NestedType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Converts the values of a source type for a target column that would reject or misinterpret them. An adapter throws
/// [IllegalArgumentException] with the reason if the column cannot store a value.
final class ValueAdapters {
    private static final int UUID_BYTES = 16;
    private static final Pattern BIT_STRING_TYPE = Pattern.compile("(?i)bit(?:\\((\\d+)\\)| varying.*)?");

    private ValueAdapters() {}

    /// Returns the adapter from `source` to `target`, or `null` if none is needed.
    static @Nullable UnaryOperator<byte[]> findAdapter(SourceType source, Column target) {
        boolean isJson = target.type() instanceof Type.Json;
        return switch (source.kind()) {
            case NESTED -> isJson ? createJsonAdapter(NestedType.parse(source.nestedName())) : null;
            case BOOLEAN -> isJson ? adaptText(ValueAdapters::formatBoolean) : null;
            case INTEGER -> findBitStringAdapter(target);
            case UUID ->
                target.typeName().matches("(var)?binary\\(16\\)")
                        ? uuid -> HexFormat.of().parseHex(new String(uuid, US_ASCII).replace("-", ""))
                        : null;
            case BINARY ->
                target.typeName().equalsIgnoreCase("uuid")
                        ? ValueAdapters::formatUuid
                        : MySqlVector.isVectorType(target.typeName()) ? ValueAdapters::formatVector : null;
            case VECTOR -> target.type() instanceof Type.Binary ? null : ValueAdapters::formatVector;
            case MYSQL_GEOMETRY ->
                target.type() instanceof Type.Binary
                        ? null
                        : bytes -> Geometry.parseMySql(bytes).encodeFor(target);
            case WKB -> bytes -> new Geometry(0, bytes).encodeFor(target);
            case POINT ->
                SourceType.isSpatial(target.typeName()) && !target.typeName().equals("POINT")
                        ? text ->
                                Geometry.parsePoint(new String(text, US_ASCII)).encodeFor(target)
                        : null;
            case PLAIN, FLOAT, DOUBLE -> null;
        };
    }

    /// Encodes a bit string as a decimal number, or as bytes if `isBinary`.
    static byte[] encodeBits(String digits, boolean isBinary) {
        if (digits.isEmpty()) {
            return new byte[0];
        }
        var value = new BigInteger(digits, 2);
        return isBinary
                ? HexFormat.of()
                        .parseHex(padWithZeros(value.toString(16), 2 * Math.ceilDiv(digits.length(), Byte.SIZE)))
                : value.toString().getBytes(US_ASCII);
    }

    static String padWithZeros(String digits, int length) {
        return "0".repeat(Math.max(0, length - digits.length())) + digits;
    }

    private static UnaryOperator<byte[]> createJsonAdapter(NestedType type) {
        return adaptText(literal -> NestedLiteralParser.parse(literal, type)
                .orElseThrow(
                        () -> new IllegalArgumentException("JSON cannot represent this array's bounds or delimiter"))
                .json());
    }

    /// Converts an integer to binary digits. A bit string column would interpret the decimal 101 as three bits.
    private static @Nullable UnaryOperator<byte[]> findBitStringAdapter(Column target) {
        Matcher type = BIT_STRING_TYPE.matcher(target.typeName());
        if (!(target.type() instanceof Type.Other) || !type.matches()) {
            return null;
        }
        int length = type.group(1) == null ? 0 : Integer.parseInt(type.group(1));
        return adaptText(number -> padWithZeros(new BigInteger(number).toString(2), length));
    }

    private static String formatBoolean(String digit) {
        return switch (digit) {
            case "1" -> "true";
            case "0" -> "false";
            default -> digit;
        };
    }

    private static byte[] formatVector(byte[] bytes) {
        return MySqlVector.formatText(bytes).getBytes(US_ASCII);
    }

    private static byte[] formatUuid(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return bytes.length == UUID_BYTES
                ? new UUID(buffer.getLong(), buffer.getLong()).toString().getBytes(US_ASCII)
                : bytes;
    }

    private static UnaryOperator<byte[]> adaptText(UnaryOperator<String> adapter) {
        return bytes -> adapter.apply(new String(bytes, UTF_8)).getBytes(UTF_8);
    }
}
