package io.millrace.core.inference;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.core.internal.convert.ValueConverter;
import io.millrace.core.internal.convert.ValueFormatOptions;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/// Tests values with the same converters that load them. Not thread-safe.
final class ValueParser {
    private static final List<Type> TYPES =
            List.of(Type.Decimal.UNLIMITED, new Type.Date(), new Type.Time(6), new Type.Timestamp(6, false));

    private final ValueFormatOptions formatOptions;
    private final Chunk chunk = new Chunk(TYPES);
    private final List<ValueConverter> converters;

    ValueParser(ValueFormatOptions formatOptions) {
        this.formatOptions = formatOptions;
        converters = TYPES.stream()
                .map(type -> new ValueConverter(type, formatOptions))
                .toList();
    }

    char getDecimalSeparator() {
        return formatOptions.getDecimalSeparator();
    }

    Optional<BigDecimal> parseDecimal(byte[] text, int start, int end) {
        return convertValue(0, text, start, end)
                ? Optional.of(new BigDecimal(ValueText.of(chunk.vector(0), 0)))
                : Optional.empty();
    }

    boolean isDate(byte[] text, int start, int end) {
        return convertValue(1, text, start, end);
    }

    boolean isTime(byte[] text, int start, int end) {
        return convertValue(2, text, start, end);
    }

    boolean isTimestamp(byte[] text, int start, int end) {
        return convertValue(3, text, start, end);
    }

    private boolean convertValue(int typeIndex, byte[] text, int start, int end) {
        chunk.truncate(0);
        try {
            converters.get(typeIndex).convert(text, start, end, chunk.vector(typeIndex), 0);
            return true;
        } catch (InvalidValueException _) {
            return false;
        }
    }
}
