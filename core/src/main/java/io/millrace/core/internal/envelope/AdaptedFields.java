package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.api.sink.Column;
import io.millrace.schema.value.InvalidMessageException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Passes the rows of change events on through a [FieldAdapter] for each field, with the origin from which each row can
/// be replayed. No field expects JSON, because all envelopes put the text of a JSON column in a string. Not
/// thread-safe.
final class AdaptedFields implements Fields {
    private final Fields out;
    private final FieldAdapter[] adapters;
    private final Predicate<String> isReportedField;
    private @Nullable IntFunction<Origin> origins;
    private int rowIndex;
    private @Nullable String error;

    /// @param isReportedField whether a field without a column is passed on
    AdaptedFields(Fields out, IntFunction<FieldAdapter> adapterFactory, Predicate<String> isReportedField) {
        this.out = out;
        this.isReportedField = isReportedField;
        adapters =
                IntStream.range(0, out.names().size()).mapToObj(adapterFactory).toArray(FieldAdapter[]::new);
    }

    /// Runs `decoding`, whose rows get their origins from `rowOrigins` by index. Returns the number of rows.
    int emitRows(IntFunction<Origin> rowOrigins, Runnable decoding) {
        origins = rowOrigins;
        rowIndex = 0;
        error = null;
        try {
            decoding.run();
        } finally {
            origins = null;
        }
        return rowIndex;
    }

    /// Makes the current row invalid, unless it already is.
    void recordError(int fieldIndex, InvalidMessageException cause) {
        if (error == null) {
            error = "%s The error is in the field %s."
                    .formatted(cause.getReason(), Wording.quote(names().get(fieldIndex)));
        }
    }

    @Override
    public List<String> names() {
        return out.names();
    }

    @Override
    public void text(int fieldIndex, byte[] utf8, int start, int end) {
        try {
            adapters[fieldIndex].setText(utf8, start, end);
        } catch (InvalidMessageException e) {
            recordError(fieldIndex, e);
        }
    }

    @Override
    public void setCanonical(int fieldIndex, byte[] ascii, int start, int end) {
        try {
            adapters[fieldIndex].setNumber(ascii, start, end);
        } catch (InvalidMessageException e) {
            recordError(fieldIndex, e);
        }
    }

    /// Only a format's typed reader calls this method or [#setBytes], and it handles an invalid value itself.
    @Override
    public void setLong(int fieldIndex, long value) {
        adapters[fieldIndex].setLong(value);
    }

    @Override
    public void setBytes(int fieldIndex, byte[] bytes, int start, int end) {
        adapters[fieldIndex].setBytes(bytes, start, end);
    }

    @Override
    public void setBoolean(int fieldIndex, boolean value) {
        adapters[fieldIndex].setBoolean(value);
    }

    @Override
    public void setFloat(int fieldIndex, float value) {
        out.setFloat(fieldIndex, value);
    }

    @Override
    public void setDouble(int fieldIndex, double value) {
        out.setDouble(fieldIndex, value);
    }

    @Override
    public void setDecimal(int fieldIndex, long unscaledValue, int scale) {
        out.setDecimal(fieldIndex, unscaledValue, scale);
    }

    @Override
    public void setDecimal(int fieldIndex, BigDecimal value) {
        out.setDecimal(fieldIndex, value);
    }

    @Override
    public void setDate(int fieldIndex, int epochDay) {
        out.setDate(fieldIndex, epochDay);
    }

    @Override
    public void setTime(int fieldIndex, long nanos) {
        out.setTime(fieldIndex, nanos);
    }

    @Override
    public void setTimestamp(int fieldIndex, long epochSecond, int nanoOfSecond) {
        out.setTimestamp(fieldIndex, epochSecond, nanoOfSecond);
    }

    @Override
    public void setInstant(int fieldIndex, long epochSecond, int nanoOfSecond) {
        out.setInstant(fieldIndex, epochSecond, nanoOfSecond);
    }

    @Override
    public Optional<Column> getColumn(int fieldIndex) {
        return out.getColumn(fieldIndex);
    }

    @Override
    public void setSourceRange(int fieldIndex, byte[] message, int start, int end) {
        out.setSourceRange(fieldIndex, message, start, end);
    }

    @Override
    public void setAbsent(int fieldIndex) {
        out.setAbsent(fieldIndex);
    }

    @Override
    public void setPlaceholder(int fieldIndex) {
        out.setPlaceholder(fieldIndex);
    }

    @Override
    public void addUnmappedField(String name, @Nullable Type type) {
        if (isReportedField.test(name)) {
            out.addUnmappedField(name, type);
        }
    }

    @Override
    public void endRow(Origin origin) {
        if (error == null) {
            out.endRow(takeOrigin());
        } else {
            badRow(origin, error);
        }
    }

    @Override
    public void badRow(Origin origin, String reason) {
        badRow(origin, reason, List.of());
    }

    /// The format's remediations select rows and fields, which only the envelope may do.
    @Override
    public void badRow(Origin origin, String reason, List<Remediation> remediations) {
        error = null;
        out.badRow(takeOrigin(), reason);
    }

    private Origin takeOrigin() {
        return requireNonNull(origins).apply(rowIndex++);
    }
}
