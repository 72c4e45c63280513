package io.millrace.sink.jdbc.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// The [LiteralEncoder]s of the types that are not arrays.
final class ScalarEncoders {
    private static final int JSONB_VERSION = 1;
    private static final byte[] TRUE = "true".getBytes(ISO_8859_1);
    private static final byte[] FALSE = "false".getBytes(ISO_8859_1);

    /// By unsigned byte, the value of a hexadecimal digit or -1.
    private static final int[] HEX_DIGITS = IntStream.range(0, 256)
            .map(digit -> HexFormat.isHexDigit(digit) ? HexFormat.fromHexDigit(digit) : -1)
            .toArray();

    private static final Pattern UTF8_XML_DECLARATION =
            Pattern.compile("<\\?xml version=([\"'])1\\.0\\1(?: encoding=([\"'])(?:UTF|utf)-8\\2)? ?\\?>");
    private static final int MAX_XML_DECLARATION_BYTES = 40;

    private ScalarEncoders() {}

    /// Returns the encoder for a [ServerType#baseName].
    static Optional<LiteralEncoder> findEncoder(String typeName) {
        LiteralEncoder encoder = switch (typeName) {
            case "text", "varchar", "bpchar", "json", "anyenum" -> ScalarEncoders::encodeText;
            case "jsonb" -> ScalarEncoders::encodeJsonb;
            case "xml" -> ScalarEncoders::encodeXml;
            case "uuid" -> UuidEncoder::encodeUuid;
            case "bool" -> ScalarEncoders::encodeBoolean;
            case "int2" -> NumberEncoders.createIntegerEncoder(Short.BYTES);
            case "int4" -> NumberEncoders.createIntegerEncoder(Integer.BYTES);
            case "int8" -> NumberEncoders.createIntegerEncoder(Long.BYTES);
            case "float4" -> NumberEncoders.createRealEncoder(true);
            case "float8" -> NumberEncoders.createRealEncoder(false);
            case "numeric" -> NumberEncoders::encodeNumeric;
            case "date" -> TemporalEncoders::encodeDate;
            case "timestamp" -> TemporalEncoders.createTimestampEncoder(false);
            case "timestamptz" -> TemporalEncoders.createTimestampEncoder(true);
            case "inet" -> new NetworkEncoder(false);
            case "cidr" -> new NetworkEncoder(true);
            case "macaddr" -> NetworkEncoder::encodeMacAddress;
            default -> null;
        };
        return Optional.ofNullable(encoder);
    }

    /// Returns the value of the hexadecimal digit at `index`, or -1.
    static int parseHexDigit(byte[] text, int index) {
        return HEX_DIGITS[text[index] & 0xFF];
    }

    /// Returns the value of the four hexadecimal digits at `index`, or a negative number.
    static int parseHexGroup(byte[] text, int index) {
        return parseHexDigit(text, index) << 12
                | parseHexDigit(text, index + 1) << 8
                | parseHexDigit(text, index + 2) << 4
                | parseHexDigit(text, index + 3);
    }

    private static boolean encodeText(CopyBuffer out, byte[] text, int start, int end) {
        out.putInt(end - start);
        out.putBytes(text, start, end);
        return true;
    }

    private static boolean encodeJsonb(CopyBuffer out, byte[] text, int start, int end) {
        out.putInt(1 + end - start);
        out.putByte(JSONB_VERSION);
        out.putBytes(text, start, end);
        return true;
    }

    /// Binary input applies the encoding of an XML declaration, which text input ignores. It also ends at a NUL byte.
    private static boolean encodeXml(CopyBuffer out, byte[] text, int start, int end) {
        for (int index = start; index < end; index++) {
            if (text[index] == 0) {
                return false;
            }
        }
        var prefix = new String(text, start, Math.min(end - start, MAX_XML_DECLARATION_BYTES), ISO_8859_1);
        return (!prefix.startsWith("<?xml")
                        || UTF8_XML_DECLARATION.matcher(prefix).lookingAt())
                && encodeText(out, text, start, end);
    }

    /// Accepts `true`, `false` and their initials.
    private static boolean encodeBoolean(CopyBuffer out, byte[] text, int start, int end) {
        boolean value = start < end && text[start] == 't';
        byte[] expected = value ? TRUE : FALSE;
        out.putIntegerField(1, value ? 1 : 0);
        return Arrays.equals(text, start, end, expected, 0, end - start == 1 ? 1 : expected.length);
    }
}
