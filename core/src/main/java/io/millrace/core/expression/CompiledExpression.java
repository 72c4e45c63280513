package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.core.internal.convert.TimeZones;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// An expression that can be evaluated for the current row. Evaluation may throw [InvalidValueException].
///
/// @param isConstant whether the value is the same for every row
record CompiledExpression(ExpressionType type, boolean isConstant, Supplier<@Nullable Object> evaluator) {
    static CompiledExpression ofConstant(ExpressionType type, @Nullable Object value) {
        return new CompiledExpression(type, true, () -> value);
    }

    /// Creates an expression that depends only on `inputs`. If they are all constant, it is folded to a constant.
    static CompiledExpression of(
            ExpressionType type, List<CompiledExpression> inputs, Supplier<@Nullable Object> evaluator) {
        return inputs.stream().allMatch(CompiledExpression::isConstant)
                ? ofConstant(type, evaluator.get())
                : new CompiledExpression(type, false, evaluator);
    }

    /// Creates a reference to the column `index` of the row that is being appended to `chunk`.
    static CompiledExpression ofColumn(Chunk chunk, int index) {
        ColumnVector vector = chunk.vector(index);
        ExpressionType type = ExpressionType.of(vector.type());
        IntFunction<Object> valueReader = createValueReader(vector);
        return new CompiledExpression(type, false, () -> {
            int row = chunk.size();
            String literal = vector.getLiteral(row);
            if (literal != null && !isInRange(type, vector, row)) {
                throw new InvalidValueException(
                        Wording.quote(literal)
                                + " is valid for its column, but outside the range that expressions support. Use the field as text, or filter in the source.");
            }
            return vector.isNull(row) ? null : valueReader.apply(row);
        });
    }

    @Nullable
    Object evaluate() {
        return evaluator.get();
    }

    /// Returns the value if this is a string constant.
    Optional<String> findStringConstant() {
        return isConstant && evaluate() instanceof byte[] text
                ? Optional.of(new String(text, UTF_8))
                : Optional.empty();
    }

    /// Returns this expression with `newType`, which must have the same Java representation.
    CompiledExpression withType(ExpressionType newType) {
        return new CompiledExpression(newType, isConstant, evaluator);
    }

    /// Applies `function` to the value, unless it is NULL.
    CompiledExpression map(ExpressionType resultType, Function<Object, @Nullable Object> function) {
        return of(resultType, List.of(this), () -> {
            Object value = evaluate();
            return value == null ? null : function.apply(value);
        });
    }

    /// Applies `function` to the values of this expression and `other`, unless either is NULL.
    CompiledExpression combine(
            CompiledExpression other,
            ExpressionType resultType,
            BiFunction<Object, Object, @Nullable Object> function) {
        return of(resultType, List.of(this, other), () -> {
            Object left = evaluate();
            Object right = left == null ? null : other.evaluate();
            return left == null || right == null ? null : function.apply(left, right);
        });
    }

    private static IntFunction<Object> createValueReader(ColumnVector vector) {
        return switch (vector.type()) {
            case Type.Bool _, Type.Int _, Type.Time _, Type.Timestamp _ -> vector::getLong;
            case Type.Decimal decimal
            when decimal.isCompact() -> row -> BigDecimal.valueOf(vector.getLong(row), decimal.scale());
            case Type.Decimal _, Type.WideInt _ -> row -> new BigDecimal(ValueText.of(vector, row));
            // Widened through its shortest decimal representation, so that a float that was loaded from 0.1 equals 0.1.
            case Type.Real real when real.single() -> row -> Double.valueOf(ValueText.of(vector, row));
            case Type.Real _ -> vector::getDouble;
            case Type.Date _ -> row -> vector.getLong(row) * TimeZones.MICROS_PER_DAY;
            case Type.Text _, Type.Binary _, Type.Json _, Type.Other _ ->
                row -> Arrays.copyOfRange(vector.bytes(), vector.start(row), vector.end(row));
        };
    }

    /// Returns whether a value that has a literal is in the standard range, so that the literal only adds nanoseconds.
    private static boolean isInRange(ExpressionType type, ColumnVector vector, int row) {
        long micros = vector.getLong(row);
        return type == ExpressionType.TIME
                ? micros >= 0 && micros < TimeZones.MICROS_PER_DAY
                : vector.type() instanceof Type.Timestamp && TimeZones.isInRange(micros);
    }
}
