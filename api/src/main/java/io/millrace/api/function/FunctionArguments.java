package io.millrace.api.function;

import io.millrace.api.source.MessageMetadata;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;

/// The arguments of one call, converted to the types of their parameters. Indexes start at 0. An instance is valid
/// only during the call.
public interface FunctionArguments {
    /// Returns the number of arguments, which varies if a parameter is optional or repeated.
    int getCount();

    /// Returns whether an argument is NULL, which requires [SqlFunction.Builder#acceptingNulls]. The other methods
    /// throw for such an argument.
    boolean isNull(int index);

    /// Returns a [ValueType#TEXT] argument.
    String getString(int index);

    /// Returns a [ValueType#BINARY] argument, or the UTF-8 of a [ValueType#TEXT] one. The array must not be modified.
    byte[] getBytes(int index);

    /// Returns a [ValueType#BOOLEAN] argument.
    boolean getBoolean(int index);

    /// Returns a [ValueType#INTEGER] argument.
    long getLong(int index);

    /// Returns a [ValueType#DECIMAL] argument.
    BigDecimal getDecimal(int index);

    /// Returns a [ValueType#REAL] argument.
    double getDouble(int index);

    /// Returns a [ValueType#DATE] argument.
    LocalDate getDate(int index);

    /// Returns a [ValueType#DATETIME] argument.
    LocalDateTime getDateTime(int index);

    /// Returns a [ValueType#INSTANT] argument.
    Instant getInstant(int index);

    /// Returns a [ValueType#TIME] argument.
    LocalTime getTime(int index);

    /// Returns an argument that was [parsed][ParameterType#parsedWith].
    <T> T get(int index, Class<T> type);

    /// Returns the job's time zone.
    ZoneId getZone();

    /// Returns the metadata of the row's message. It requires [SqlFunction.Builder#nondeterministic].
    MessageMetadata getMessageMetadata();
}
