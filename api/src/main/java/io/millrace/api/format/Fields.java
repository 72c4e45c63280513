package io.millrace.api.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.api.Remediation;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Receives a decoder's rows, and converts each field to its column's type during the call. Only the decoder's thread
/// calls it.
///
/// A row is any number of calls to [#text] and the typed setters, followed by [#endRow] or [#badRow]. A field that is
/// not set is NULL. By default, a typed setter passes the value's SQL text to [#setCanonical].
public interface Fields {
    /// The maximum number of fields of a job or a header. It exceeds the column limit of every supported database.
    int MAX_FIELD_COUNT = 10_000;

    /// Returns the field names. The index of a name is the `fieldIndex` of the other methods.
    List<String> names();

    /// Sets a field of the current row to `utf8[start, end)`. The decoder may reuse the bytes after the call, and need
    /// not validate the UTF-8.
    void text(int fieldIndex, byte[] utf8, int start, int end);

    /// Like [#text], for a value in the format's own canonical syntax: a number has a decimal point regardless of the
    /// job's `DECIMAL_SEPARATOR`, and an empty range is not NULL.
    default void setCanonical(int fieldIndex, byte[] ascii, int start, int end) {
        text(fieldIndex, ascii, start, end);
    }

    /// Like [#setCanonical], for a value of a typed source. The row is invalid if the column would round the value.
    default void setExact(int fieldIndex, byte[] ascii, int start, int end) {
        setCanonical(fieldIndex, ascii, start, end);
    }

    /// Sets a field to a boolean.
    default void setBoolean(int fieldIndex, boolean value) {
        setCanonical(fieldIndex, Boolean.toString(value));
    }

    /// Sets a field to an integer.
    default void setLong(int fieldIndex, long value) {
        setCanonical(fieldIndex, Long.toString(value));
    }

    /// Sets a field to a 32-bit floating-point number.
    default void setFloat(int fieldIndex, float value) {
        setCanonical(fieldIndex, Float.toString(value));
    }

    /// Sets a field to a 64-bit floating-point number.
    default void setDouble(int fieldIndex, double value) {
        setCanonical(fieldIndex, Double.toString(value));
    }

    /// Sets a field to the decimal `unscaledValue * 10^-scale`.
    default void setDecimal(int fieldIndex, long unscaledValue, int scale) {
        setDecimal(fieldIndex, BigDecimal.valueOf(unscaledValue, scale));
    }

    /// Sets a field to a decimal, or to an integer that exceeds a long.
    default void setDecimal(int fieldIndex, BigDecimal value) {
        setCanonical(fieldIndex, ValueText.formatDecimal(value));
    }

    /// Sets a field to a date, in days since 1970-01-01.
    default void setDate(int fieldIndex, int epochDay) {
        setCanonical(fieldIndex, ValueText.formatDate(epochDay));
    }

    /// Sets a field to a time, in nanoseconds since midnight. As in MySQL, it may be negative or exceed 24 hours.
    default void setTime(int fieldIndex, long nanos) {
        setCanonical(fieldIndex, ValueText.formatTimeNanos(nanos));
    }

    /// Sets a field to a timestamp without a time zone, counted from 1970-01-01 00:00.
    ///
    /// @param nanoOfSecond from 0 to 999,999,999
    default void setTimestamp(int fieldIndex, long epochSecond, int nanoOfSecond) {
        setCanonical(fieldIndex, ValueText.formatTimestamp(epochSecond, nanoOfSecond, false));
    }

    /// Sets a field to an instant, counted from 1970-01-01 00:00 UTC.
    ///
    /// @param nanoOfSecond from 0 to 999,999,999
    default void setInstant(int fieldIndex, long epochSecond, int nanoOfSecond) {
        setCanonical(fieldIndex, ValueText.formatTimestamp(epochSecond, nanoOfSecond, true));
    }

    /// Sets a field to the byte string `bytes[start, end)`. The decoder may reuse the bytes after the call.
    default void setBytes(int fieldIndex, byte[] bytes, int start, int end) {
        setCanonical(fieldIndex, ValueText.formatBytes(bytes, start, end));
    }

    /// Returns the column that the field is loaded into without an expression, if there is one.
    default Optional<Column> getColumn(int fieldIndex) {
        return Optional.empty();
    }

    /// Returns whether an expression of the job reads a field, so that its result depends on whether values are typed.
    default boolean isAnyFieldReadByExpression() {
        return false;
    }

    /// Reports that the field occupies `message[start, end)`. A decoder may call it for a NULL, or before it passes an
    /// unescaped copy to [#text], so that the field can be highlighted in a rejected row.
    default void setSourceRange(int fieldIndex, byte[] message, int start, int end) {}

    /// Marks the field as missing from the current row, as opposed to NULL. Its column gets the default, or in a
    /// partial update keeps the stored value.
    default void setAbsent(int fieldIndex) {}

    /// Marks the field as a change event's placeholder for an unchanged value, so its column keeps the stored value.
    default void setPlaceholder(int fieldIndex) {}

    /// Reports a field of the current row that is not in [#names], for a format that [finds fields by
    /// name][Format#findsFieldsByName].
    ///
    /// @param type the type of a new column for the value, or `null` if the value is NULL
    default void addUnmappedField(String name, @Nullable Type type) {}

    /// Returns whether the field expects a JSON document, in which a string keeps its quotes.
    default boolean isJson(int fieldIndex) {
        return false;
    }

    /// Returns whether the field is loaded directly into a text column, or a column whose type only the database
    /// parses.
    default boolean isText(int fieldIndex) {
        return false;
    }

    /// Completes the current row.
    void endRow(Origin origin);

    /// Completes the current row as invalid, and discards its fields.
    ///
    /// @param reason the cause, in complete sentences
    void badRow(Origin origin, String reason);

    /// Like [#badRow(Origin, String)], with the options that would make the row valid.
    default void badRow(Origin origin, String reason, List<Remediation> remediations) {
        badRow(origin, Remediation.formatMessage(reason, remediations));
    }

    private void setCanonical(int fieldIndex, String ascii) {
        setCanonical(fieldIndex, ascii.getBytes(US_ASCII), 0, ascii.length());
    }

    /// Discards all rows. A subclass may override methods to inspect them.
    class Discarding implements Fields {
        private final List<String> names;

        public Discarding(List<String> names) {
            this.names = List.copyOf(names);
        }

        @Override
        public List<String> names() {
            return names;
        }

        @Override
        public void text(int fieldIndex, byte[] utf8, int start, int end) {}

        @Override
        public void setCanonical(int fieldIndex, byte[] ascii, int start, int end) {}

        @Override
        public void endRow(Origin origin) {}

        @Override
        public void badRow(Origin origin, String reason) {}
    }
}
