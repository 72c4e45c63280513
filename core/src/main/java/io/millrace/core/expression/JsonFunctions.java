package io.millrace.core.expression;

import static io.millrace.api.function.SqlFunction.declare;
import static io.millrace.api.function.ValueType.TEXT;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.function.FunctionArguments;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.ParameterType;
import io.millrace.api.function.SqlFunction;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.json.JsonPath;
import io.millrace.json.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// JSON functions. Numbers keep all their digits.
final class JsonFunctions {
    /// As in StarRocks, the leading `$.` of a path is optional.
    private static final ParameterType PATH =
            ParameterType.parsedWith(path -> JsonPath.parse(path.strip().startsWith("$") ? path : "$." + path));

    private static final SqlFunction GET_JSON_STRING = declare(
                    "get_json_string|json_extract_string|jsonb_extract_string(json, path)",
                    "The value at `path`, as a string. NULL if it is absent or `null`.")
            .withParameters(TEXT, PATH)
            .returning(
                    TEXT,
                    args -> findValue(args)
                            .filter(value -> !(value instanceof JsonValue.Null))
                            .map(JsonFunctions::unquoteValue)
                            .orElse(null));

    static final List<FunctionDeclaration> ALL = List.of(
            GET_JSON_STRING,
            new SpecialForm(
                    "get_json_int|get_json_bigint(json, path)",
                    "The value at `path`, truncated to an integer.",
                    (arguments, coercion) ->
                            CastCompiler.compileCast(compileGetNumber(arguments, coercion), "BIGINT", coercion)),
            new SpecialForm(
                    "get_json_double(json, path)",
                    "The value at `path`, as an exact decimal.",
                    JsonFunctions::compileGetNumber),
            declare(
                            "json_extract|jsonb_extract|json_query(json, path)",
                            "The value at `path`, as JSON, so a string keeps its quotes.")
                    .withParameters(TEXT, PATH)
                    .returning(
                            TEXT, args -> findValue(args).map(JsonValue::json).orElse(null)),
            declare("json_unquote(json)", "The content of a JSON string. Any other value is returned unchanged.")
                    .withParameters(TEXT)
                    .returning(TEXT, args -> unquoteString(args.getString(0))),
            declare("parse_json|json_parse|jsonb_parse(text)", "`text`, which must be valid JSON.")
                    .withParameters(TEXT)
                    .returning(
                            TEXT,
                            args -> parseDocument(args).map(JsonValue::json).orElse(null)));

    private JsonFunctions() {}

    /// JSON numbers have a decimal point regardless of `DECIMAL_SEPARATOR`.
    private static CompiledExpression compileGetNumber(List<CompiledExpression> arguments, TypeCoercion coercion) {
        Function<byte[], @Nullable Object> parser =
                coercion.createParser(Type.Decimal.UNLIMITED, CompiledExpression.ofConstant(ExpressionType.TEXT, null));
        return coercion.mapOrCoerceToNull(
                FunctionCompiler.compileCall(GET_JSON_STRING, arguments, coercion),
                ExpressionType.DECIMAL,
                text -> parser.apply((byte[]) text));
    }

    private static Optional<JsonValue> parseDocument(FunctionArguments args) {
        String json = args.getString(0);
        Optional<JsonValue> value = JsonValue.parse(json);
        if (value.isEmpty() && !json.isBlank()) {
            byte[] text = args.getBytes(0);
            throw JsonValue.findExceededLimit(json)
                    .map(limit -> new InvalidValueException(
                            "%s %s, which exceeds the limit of JSON functions."
                                    .formatted(Wording.quote(text, 0, text.length), limit),
                            Remediation.setOption("To extract its fields directly", "jsonpaths", "")))
                    .orElseGet(() -> InvalidValueException.of(text, 0, text.length, "is not JSON"));
        }
        return value;
    }

    private static Optional<JsonValue> findValue(FunctionArguments args) {
        return parseDocument(args).flatMap(args.get(1, JsonPath.class)::find);
    }

    private static String unquoteString(String text) {
        return text.startsWith("\"")
                ? JsonValue.parse(text).map(JsonFunctions::unquoteValue).orElse(text)
                : text;
    }

    private static String unquoteValue(JsonValue value) {
        return value instanceof JsonValue.Scalar scalar ? scalar.text() : value.json();
    }
}
