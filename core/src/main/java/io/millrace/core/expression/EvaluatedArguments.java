package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.api.function.FunctionArguments;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.internal.convert.ValueConverter;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The values of a function call's arguments for the current row. Not thread-safe.
final class EvaluatedArguments implements FunctionArguments {
    private final SqlFunction function;
    private final List<CompiledExpression> operands;
    private final @Nullable Object[] values;
    private final EvaluationContext context;

    EvaluatedArguments(SqlFunction function, List<CompiledExpression> operands, EvaluationContext context) {
        this.function = function;
        this.operands = operands;
        this.context = context;
        values = new Object[operands.size()];
    }

    /// Evaluates the arguments. Returns false at the first one that is NULL, unless the function accepts it.
    boolean evaluateAll() {
        for (int i = 0; i < values.length; i++) {
            values[i] = operands.get(i).evaluate();
            if (values[i] == null && !function.acceptsNulls()) {
                return false;
            }
        }
        return true;
    }

    /// Releases the values, which all calls in a job would otherwise retain at the same time.
    void clear() {
        Arrays.fill(values, null);
    }

    @Override
    public int getCount() {
        return values.length;
    }

    @Override
    public boolean isNull(int index) {
        return values[index] == null;
    }

    @Override
    public <T> T get(int index, Class<T> type) {
        return type.cast(requireNonNull(values[index], "The argument is NULL. Test it with isNull first."));
    }

    @Override
    public byte[] getBytes(int index) {
        return get(index, byte[].class);
    }

    /// Throws [io.millrace.core.internal.convert.InvalidValueException] if the value is binary data that is not
    /// valid UTF-8.
    @Override
    public String getString(int index) {
        byte[] bytes = getBytes(index);
        String text = new String(bytes, UTF_8);
        if (text.indexOf('\uFFFD') >= 0) {
            var _ = ValueConverter.validateText(bytes, 0, bytes.length, Integer.MAX_VALUE);
        }
        return text;
    }

    @Override
    public boolean getBoolean(int index) {
        return getLong(index) != 0;
    }

    /// Built-in functions also read the microseconds of a date or a time this way.
    @Override
    public long getLong(int index) {
        return get(index, Long.class);
    }

    @Override
    public BigDecimal getDecimal(int index) {
        return get(index, BigDecimal.class);
    }

    @Override
    public double getDouble(int index) {
        return get(index, Double.class);
    }

    @Override
    public LocalDate getDate(int index) {
        return getDateTime(index).toLocalDate();
    }

    @Override
    public LocalDateTime getDateTime(int index) {
        return DateTimeArithmetic.toLocalDateTime(getLong(index));
    }

    @Override
    public Instant getInstant(int index) {
        return getDateTime(index).toInstant(ZoneOffset.UTC);
    }

    @Override
    public LocalTime getTime(int index) {
        return getDateTime(index).toLocalTime();
    }

    @Override
    public ZoneId getZone() {
        return context.getValueFormatOptions().getZone();
    }

    @Override
    public MessageMetadata getMessageMetadata() {
        if (function.isDeterministic()) {
            throw new IllegalStateException(
                    "getMessageMetadata requires a function that is declared nondeterministic()");
        }
        return context.getMessageMetadata();
    }
}
