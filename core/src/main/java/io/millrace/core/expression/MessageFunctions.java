package io.millrace.core.expression;

import static io.millrace.api.function.SqlFunction.declare;
import static io.millrace.api.function.ValueType.INSTANT;
import static io.millrace.api.function.ValueType.INTEGER;
import static io.millrace.api.function.ValueType.TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.source.MessageMetadata;
import io.millrace.json.JsonValue;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// Functions that return metadata of the row's message, or NULL if the source does not provide it.
final class MessageFunctions {
    static final List<FunctionDeclaration> ALL = List.of(
            declare("message_topic()", "The message's topic.")
                    .nondeterministic()
                    .returning(TEXT, args -> args.getMessageMetadata().topic()),
            declare("message_partition()", "The message's partition.")
                    .nondeterministic()
                    .returning(INTEGER, args -> args.getMessageMetadata().partition()),
            declare("message_offset()", "The message's offset.")
                    .nondeterministic()
                    .returning(INTEGER, args -> args.getMessageMetadata().offset()),
            declare("message_timestamp()", "The message's timestamp.")
                    .nondeterministic()
                    .returning(
                            INSTANT,
                            args -> toEpochMicros(args.getMessageMetadata().timestamp())),
            declare("message_timestamp_ms()", "The message's timestamp in milliseconds since 1970.")
                    .nondeterministic()
                    .returning(
                            INTEGER,
                            args -> toEpochMillis(args.getMessageMetadata().timestamp())),
            deferTextValidation(declare(
                            "message_headers()",
                            "The message's headers as a JSON object, with the last value of each name.")
                    .nondeterministic()
                    .returning(
                            TEXT,
                            args -> formatHeaders(args.getMessageMetadata().headers()))),
            deferTextValidation(declare("message_key()", "The message's key.")
                    .nondeterministic()
                    .returning(TEXT, args -> copyBytes(args.getMessageMetadata().key()))),
            deferTextValidation(declare("message_header(name)", "The value of the message's last header with `name`.")
                    .withParameters(TEXT)
                    .nondeterministic()
                    .returning(
                            TEXT,
                            args -> copyBytes(
                                    args.getMessageMetadata().headers().get(args.getString(0))))),
            new SpecialForm(
                    "envelope_field(path)",
                    "The text of a field of the row's change event, such as `'source.ts_ms'`. `path` is a string literal.",
                    MessageFunctions::compileEnvelopeField));

    private MessageFunctions() {}

    /// Returns `function` with a result that is validated as UTF-8 only where it is used as text.
    private static SpecialForm deferTextValidation(SqlFunction function) {
        return new SpecialForm(
                function.signature(),
                function.help(),
                (arguments, coercion) ->
                        UnvalidatedText.createOperand(FunctionCompiler.compileCall(function, arguments, coercion)
                                .evaluator()));
    }

    private static CompiledExpression compileEnvelopeField(List<CompiledExpression> arguments, TypeCoercion coercion) {
        SqlFunction reader = declare("envelope_field(path)", "")
                .withParameters(TEXT)
                .nondeterministic()
                .returning(TEXT, args -> coercion.getContext().findEnvelopeField(args.getString(0)));
        return FunctionCompiler.compileCall(reader, arguments, coercion);
    }

    private static @Nullable Long toEpochMicros(@Nullable Instant time) {
        return time == null ? null : DateTimeArithmetic.checkRange(() -> Instant.EPOCH.until(time, ChronoUnit.MICROS));
    }

    private static @Nullable Long toEpochMillis(@Nullable Instant time) {
        return time == null ? null : time.toEpochMilli();
    }

    private static byte[] formatHeaders(Map<String, ByteBuffer> headers) {
        var members = new StringJoiner(",", "{", "}");
        new TreeMap<>(headers)
                .forEach((name, value) -> members.add(
                        quoteBytes(name.getBytes(UTF_8)) + ":" + quoteBytes(MessageMetadata.copyBytes(value))));
        return members.toString().getBytes(ISO_8859_1);
    }

    /// Returns a JSON string with one character for each byte, so that invalid UTF-8 is detected instead of replaced.
    private static String quoteBytes(byte[] bytes) {
        return JsonValue.Scalar.ofString(new String(bytes, ISO_8859_1)).json();
    }

    private static byte @Nullable [] copyBytes(@Nullable ByteBuffer bytes) {
        return bytes == null ? null : MessageMetadata.copyBytes(bytes);
    }
}
