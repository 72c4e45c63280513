package io.millrace.core.expression;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.core.internal.convert.TypedValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Compiles `CAST(value AS type)`, for the types of MySQL, Doris and StarRocks.
final class CastCompiler {
    private static final Pattern TYPE_SYNTAX =
            Pattern.compile("([A-Z0-9]+)(?: INT| INTEGER| PRECISION)?(?:\\((\\d{1,5})(?:,(\\d{1,2}))?\\))?");
    private static final int MAX_FRACTION_DIGITS = 6;

    private CastCompiler() {}

    static CompiledExpression compileCast(CompiledExpression value, String typeName, TypeCoercion coercion) {
        Matcher matcher = TYPE_SYNTAX.matcher(typeName);
        if (!matcher.matches()) {
            throw createUnknownTypeException(typeName);
        }
        Optional<Integer> size = Optional.ofNullable(matcher.group(2)).map(Integer::valueOf);
        int scale = Integer.parseInt(requireNonNullElse(matcher.group(3), "0"));
        int digits = Math.min(size.orElse(0), MAX_FRACTION_DIGITS);
        return switch (matcher.group(1)) {
            case "SIGNED" -> coercion.coerce(ExpressionType.INTEGER, value);
            case "UNSIGNED" ->
                convertToColumnType(
                        new Type.WideInt(BigInteger.ZERO, BigInteger.TWO.pow(64).subtract(BigInteger.ONE)),
                        roundToInteger(value, RoundingMode.HALF_UP, coercion),
                        coercion);
            // These are the type names of Doris, which truncates the fraction.
            case "TINYINT", "SMALLINT", "INT", "INTEGER", "BIGINT" ->
                coercion.coerce(ExpressionType.INTEGER, roundToInteger(value, RoundingMode.DOWN, coercion));
            case "LARGEINT" -> roundToInteger(value, RoundingMode.DOWN, coercion);
            case "DECIMAL", "DECIMALV2", "DECIMALV3", "DECIMAL32", "DECIMAL64", "DECIMAL128", "NUMERIC" ->
                convertToColumnType(
                        size.map(precision -> new Type.Decimal(precision, scale))
                                .orElse(Type.Decimal.UNLIMITED),
                        coercion.coerce(ExpressionType.DECIMAL, value),
                        coercion);
            case "DOUBLE", "REAL", "FLOAT" -> coercion.coerce(ExpressionType.REAL, value);
            case "BOOLEAN", "BOOL" -> coercion.coerce(ExpressionType.BOOLEAN, value);
            case "CHAR", "VARCHAR", "STRING", "TEXT", "JSON", "JSONB" ->
                size.map(length -> FunctionCompiler.compileCall(
                                FunctionRegistry.BUILT_IN.getFunction("left"),
                                List.of(value, CompiledExpression.ofConstant(ExpressionType.INTEGER, (long) length)),
                                coercion))
                        .orElseGet(() -> coercion.coerce(ExpressionType.TEXT, value));
            case "DATE", "DATEV2" -> coercion.coerce(ExpressionType.DATE, value);
            case "DATETIME", "DATETIMEV2" ->
                convertToColumnType(
                        new Type.Timestamp(digits, false), coercion.coerce(ExpressionType.DATETIME, value), coercion);
            case "TIME" ->
                convertToColumnType(
                        new Type.Time(digits), DateTimeFunctions.extractTimeOfDay(value, coercion), coercion);
            default -> throw createUnknownTypeException(typeName);
        };
    }

    private static CompiledExpression roundToInteger(
            CompiledExpression value, RoundingMode rounding, TypeCoercion coercion) {
        return coercion.coerce(ExpressionType.DECIMAL, value)
                .map(ExpressionType.DECIMAL, number -> ((BigDecimal) number).setScale(0, rounding));
    }

    /// Converts `value` as if it were stored in a column of `type`.
    private static CompiledExpression convertToColumnType(Type type, CompiledExpression value, TypeCoercion coercion) {
        Function<TypedValue, @Nullable Object> converter = coercion.createTypedConverter(type);
        var holder = new TypedValue();
        return coercion.mapOrCoerceToNull(
                value, value.type(), input -> converter.apply(value.type().toTypedValue(input, holder)));
    }

    private static InvalidJobException createUnknownTypeException(String typeName) {
        return new InvalidJobException(
                "CAST does not support the type %s. Use SIGNED, UNSIGNED, BIGINT, DECIMAL(p,s), DOUBLE, BOOLEAN, CHAR, DATE, DATETIME or TIME."
                        .formatted(Wording.quote(typeName)));
    }
}
