package io.millrace.core.expression;

import static io.millrace.api.function.SqlFunction.declare;
import static io.millrace.api.function.ValueType.TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import io.millrace.api.Wording;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.core.internal.convert.InvalidValueException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/// Converts between bytes and their Base64 or hexadecimal text. A decoded value need not be valid UTF-8.
final class EncodingFunctions {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private static final SqlFunction BYTES_TO_HEX = declare("hex(bytes)", "")
            .withParameters(ValueType.BINARY)
            .returning(TEXT, args -> encodeHex(args.getBytes(0)));
    private static final SqlFunction NUMBER_TO_HEX = declare("hex(number)", "")
            .withParameters(ValueType.DECIMAL)
            .returning(TEXT, args -> encodeHex(args.getDecimal(0)));

    static final List<FunctionDeclaration> ALL = List.of(
            declare("to_base64(bytes)", "The Base64 encoding, without line breaks, as in Doris.")
                    .withParameters(ValueType.BINARY)
                    .returning(TEXT, args -> encodeBase64(args.getBytes(0))),
            declare("from_base64(text)", "Decodes padded Base64. Whitespace is ignored.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> decodeBase64(args.getBytes(0))),
            new SpecialForm(
                    "hex(value)",
                    "Uppercase hexadecimal of a string's bytes, or of a number as a 64-bit integer. A CSV or JSON field is a string.",
                    EncodingFunctions::compileHex),
            declare("unhex(text)", "Decodes hexadecimal digits. An odd number of digits is padded with a leading zero.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> decodeHex(args.getBytes(0))));

    private EncodingFunctions() {}

    private static CompiledExpression compileHex(List<CompiledExpression> arguments, TypeCoercion coercion) {
        return switch (arguments.getFirst().type()) {
            case BOOLEAN, INTEGER, DECIMAL, REAL -> FunctionCompiler.compileCall(NUMBER_TO_HEX, arguments, coercion);
            default -> FunctionCompiler.compileCall(BYTES_TO_HEX, arguments, coercion);
        };
    }

    private static byte[] encodeBase64(byte[] bytes) {
        StringFunctions.checkLength(4 * Math.ceilDiv(bytes.length, 3L));
        return Base64.getEncoder().encode(bytes);
    }

    private static byte[] decodeBase64(byte[] text) {
        String digits = CharMatcher.anyOf(" \t\r\n").removeFrom(new String(text, ISO_8859_1));
        try {
            // The decoder alone would accept a value that was truncated.
            if (digits.length() % 4 == 0) {
                return Base64.getDecoder().decode(digits);
            }
        } catch (IllegalArgumentException _) {
            // Reported below, with the value.
        }
        throw InvalidValueException.of(text, 0, text.length, "is not valid Base64");
    }

    private static String encodeHex(byte[] bytes) {
        StringFunctions.checkLength(2L * bytes.length);
        return HEX.formatHex(bytes);
    }

    private static String encodeHex(BigDecimal number) {
        BigInteger integer = number.setScale(0, RoundingMode.HALF_UP).toBigInteger();
        if (integer.bitLength() > (integer.signum() < 0 ? Long.SIZE - 1 : Long.SIZE)) {
            throw new InvalidValueException(Wording.quote(number.toPlainString()) + " does not fit in 64 bits.");
        }
        return Long.toHexString(integer.longValue()).toUpperCase(Locale.ROOT);
    }

    private static byte[] decodeHex(byte[] text) {
        try {
            return HEX.parseHex("0".repeat(text.length % 2) + new String(text, ISO_8859_1));
        } catch (IllegalArgumentException _) {
            throw InvalidValueException.of(text, 0, text.length, "is not hexadecimal");
        }
    }
}
