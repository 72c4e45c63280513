package io.millrace.core.expression;

import static io.millrace.api.function.SqlFunction.declare;
import static io.millrace.api.function.ValueType.INTEGER;
import static io.millrace.api.function.ValueType.TEXT;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import io.millrace.api.Wording;
import io.millrace.api.function.FunctionArguments;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.ValueType;
import io.millrace.core.internal.convert.InvalidValueException;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/// String functions. Positions count characters and start at 1.
final class StringFunctions {
    /// Without this limit, a few nested calls or one length from the data could exhaust the heap.
    private static final int MAX_RESULT_BYTES = 16 << 20;

    private static final int MAX_PADDING_LENGTH = 1_000_000;

    static final List<FunctionDeclaration> ALL = List.of(
            new SpecialForm("concat(text, ...)", "Concatenates the strings.", StringFunctions::compileConcat),
            new SpecialForm(
                    "concat_ws(separator, text, ...)",
                    "Concatenates the strings that are not NULL, with `separator` between them.",
                    StringFunctions::compileConcatWs),
            declare(
                            "substr|substring(text, start[, count])",
                            "The substring at position `start`. A negative `start` counts from the end.")
                    .withParameters(TEXT, INTEGER)
                    .returning(
                            TEXT,
                            args -> extractSubstring(
                                    args.getString(0),
                                    getClampedInt(args, 1),
                                    args.getCount() > 2 ? getClampedInt(args, 2) : Integer.MAX_VALUE)),
            declare("left(text, count)", "The first `count` characters.")
                    .withParameters(TEXT, INTEGER)
                    .returning(TEXT, args -> extractSubstring(args.getString(0), 1, getClampedInt(args, 1))),
            declare("right(text, count)", "The last `count` characters.")
                    .withParameters(TEXT, INTEGER)
                    .returning(
                            TEXT,
                            args -> extractSubstring(
                                    args.getString(0),
                                    -Math.min(getClampedInt(args, 1), countCharacters(args.getString(0))),
                                    getClampedInt(args, 1))),
            declare(
                            "split_part(text, separator, n)",
                            "The `n`th part, counted from the end if `n` is negative. NULL if there is no such part.")
                    .withParameters(TEXT, TEXT, INTEGER)
                    .returning(TEXT, args -> findPart(args, getClampedInt(args, 2))),
            declare(
                            "substring_index(text, separator, n)",
                            "The substring before the `n`th separator or, if `n` is negative, after the `n`th from the end.")
                    .withParameters(TEXT, TEXT, INTEGER)
                    .returning(
                            TEXT,
                            args -> extractUpToSeparator(args.getString(0), args.getString(1), getClampedInt(args, 2))),
            declare("instr(text, part)", "The position of the first occurrence of `part`, or 0.")
                    .withParameters(TEXT)
                    .returning(
                            INTEGER,
                            args -> toCharacterPosition(
                                    args.getString(0), args.getString(0).indexOf(args.getString(1)))),
            declare("starts_with(text, prefix)", "Whether `text` starts with `prefix`.")
                    .withParameters(TEXT)
                    .returning(
                            ValueType.BOOLEAN,
                            args -> Predicates.of(args.getString(0).startsWith(args.getString(1)))),
            declare("ends_with(text, suffix)", "Whether `text` ends with `suffix`.")
                    .withParameters(TEXT)
                    .returning(
                            ValueType.BOOLEAN,
                            args -> Predicates.of(args.getString(0).endsWith(args.getString(1)))),
            declare("replace(text, old, new)", "Replaces each occurrence of `old` with `new`.")
                    .withParameters(TEXT)
                    .returning(TEXT, StringFunctions::replaceOccurrences),
            declare("trim(text)", "Removes leading and trailing spaces.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> CharMatcher.is(' ').trimFrom(args.getString(0))),
            declare("ltrim(text)", "Removes leading spaces.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> CharMatcher.is(' ').trimLeadingFrom(args.getString(0))),
            declare("rtrim(text)", "Removes trailing spaces.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> CharMatcher.is(' ').trimTrailingFrom(args.getString(0))),
            declare("lower|lcase(text)", "Converts to lowercase.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> mapCodePoints(args.getString(0), Character::toLowerCase)),
            declare("upper|ucase(text)", "Converts to uppercase.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> mapCodePoints(args.getString(0), Character::toUpperCase)),
            declare("length(text)", "The length in UTF-8 bytes.")
                    .withParameters(ValueType.BINARY)
                    .returning(INTEGER, args -> (long) args.getBytes(0).length),
            declare("char_length|character_length(text)", "The length in characters.")
                    .withParameters(TEXT)
                    .returning(INTEGER, args -> (long) countCharacters(args.getString(0))),
            declare("lpad(text, length, pad)", "`text` left-padded or truncated to `length` characters.")
                    .withParameters(TEXT, INTEGER, TEXT)
                    .returning(TEXT, args -> padString(args, (pad, text) -> pad + text)),
            declare("rpad(text, length, pad)", "`text` right-padded or truncated to `length` characters.")
                    .withParameters(TEXT, INTEGER, TEXT)
                    .returning(TEXT, args -> padString(args, (pad, text) -> text + pad)),
            declare("md5(text)", "The MD5 hash, in hexadecimal.")
                    .withParameters(ValueType.BINARY)
                    .returning(TEXT, args -> computeMd5(args.getBytes(0))),
            declare("uuid()", "A random UUID.")
                    .nondeterministic()
                    .returning(TEXT, _ -> UUID.randomUUID().toString()));

    private StringFunctions() {}

    /// Returns an argument that is a position or a length in a string, where clamping does not change the result.
    static int getClampedInt(FunctionArguments args, int index) {
        return Math.clamp(args.getLong(index), -Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    static void checkLength(long length) {
        if (length > MAX_RESULT_BYTES) {
            throw new InvalidValueException(
                    "The result string would be longer than %d MiB. Shorten the arguments, for example with left()."
                            .formatted(MAX_RESULT_BYTES >> 20));
        }
    }

    /// Evaluates one argument at a time, so that it fails at the size limit before retaining many large values.
    private static CompiledExpression compileConcat(List<CompiledExpression> arguments, TypeCoercion coercion) {
        List<CompiledExpression> texts = coercion.coerceAll(ExpressionType.TEXT, arguments);
        return CompiledExpression.of(ExpressionType.TEXT, texts, () -> {
            var out = new ByteArrayOutputStream();
            for (CompiledExpression text : texts) {
                if (!(text.evaluate() instanceof byte[] bytes)) {
                    return null;
                }
                checkLength((long) out.size() + bytes.length);
                out.writeBytes(bytes);
            }
            return out.toByteArray();
        });
    }

    private static CompiledExpression compileConcatWs(List<CompiledExpression> arguments, TypeCoercion coercion) {
        List<CompiledExpression> texts = coercion.coerceAll(ExpressionType.TEXT, arguments);
        return CompiledExpression.of(ExpressionType.TEXT, texts, () -> {
            if (!(texts.getFirst().evaluate() instanceof byte[] separator)) {
                return null;
            }
            var out = new ByteArrayOutputStream();
            byte[] delimiter = {};
            for (CompiledExpression text : texts.subList(1, texts.size())) {
                if (text.evaluate() instanceof byte[] bytes) {
                    out.writeBytes(delimiter);
                    out.writeBytes(bytes);
                    checkLength(out.size());
                    delimiter = separator;
                }
            }
            return out.toByteArray();
        });
    }

    private static int countCharacters(String text) {
        return text.codePointCount(0, text.length());
    }

    private static long toCharacterPosition(String text, int index) {
        return index < 0 ? 0 : text.codePointCount(0, index) + 1L;
    }

    private static String extractSubstring(String text, int start, int count) {
        int length = countCharacters(text);
        int first = start < 0 ? length + start : start - 1;
        if (first < 0 || first >= length || count <= 0) {
            return "";
        }
        int startIndex = text.offsetByCodePoints(0, first);
        return text.substring(startIndex, text.offsetByCodePoints(startIndex, Math.min(count, length - first)));
    }

    /// Splits argument 0 at argument 1. A list of millions of parts could exhaust the heap.
    private static Iterable<String> splitLazily(FunctionArguments args) {
        return args.getString(1).isEmpty()
                ? List.of(args.getString(0))
                : Splitter.on(args.getString(1)).split(args.getString(0));
    }

    private static @Nullable String findPart(FunctionArguments args, int n) {
        int index = n < 0 ? Iterables.size(splitLazily(args)) + n : n - 1;
        return index < 0 ? null : Iterables.get(splitLazily(args), index, null);
    }

    private static String extractUpToSeparator(String text, String separator, int n) {
        if (n == 0 || separator.isEmpty()) {
            return "";
        }
        int index = n > 0 ? -separator.length() : text.length();
        for (int remainingCount = Math.abs(n); remainingCount > 0; remainingCount--) {
            index = n > 0
                    ? text.indexOf(separator, index + separator.length())
                    : text.lastIndexOf(separator, index - separator.length());
            if (index < 0) {
                return text;
            }
        }
        return n > 0 ? text.substring(0, index) : text.substring(index + separator.length());
    }

    private static String replaceOccurrences(FunctionArguments args) {
        long occurrences = Iterables.size(splitLazily(args)) - 1L;
        checkLength(args.getBytes(0).length + occurrences * (args.getBytes(2).length - args.getBytes(1).length));
        return occurrences == 0 ? args.getString(0) : args.getString(0).replace(args.getString(1), args.getString(2));
    }

    /// Maps each code point separately, as MySQL does, so that the length does not change.
    private static String mapCodePoints(String text, IntUnaryOperator mapping) {
        var out = new StringBuilder(text.length());
        for (int index = 0; index < text.length(); index += Character.charCount(text.codePointAt(index))) {
            out.appendCodePoint(mapping.applyAsInt(text.codePointAt(index)));
        }
        return out.toString();
    }

    private static @Nullable String padString(FunctionArguments args, BinaryOperator<String> join) {
        String text = args.getString(0);
        String pad = args.getString(2);
        int length = getClampedInt(args, 1);
        int paddingLength = length - countCharacters(text);
        if (length < 0 || (paddingLength > 0 && pad.isEmpty())) {
            return null;
        }
        if (paddingLength > MAX_PADDING_LENGTH) {
            throw new InvalidValueException("The string would be padded with more than %s. Check the length argument."
                    .formatted(Wording.formatCount(MAX_PADDING_LENGTH, "character")));
        }
        return paddingLength <= 0
                ? extractSubstring(text, 1, length)
                : join.apply(
                        extractSubstring(
                                pad.repeat(Math.ceilDiv(paddingLength, countCharacters(pad))), 1, paddingLength),
                        text);
    }

    @SuppressWarnings("deprecation") // The SQL function requires MD5, which is not used for security here.
    private static String computeMd5(byte[] text) {
        return Hashing.md5().hashBytes(text).toString();
    }
}
