package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;

/// Binds a chunk's values to a statement as JDBC 4.2 types, independently of the JVM's time zone.
public final class ParameterBinder {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final int NANOS_PER_MICRO = 1_000;
    private static final int BYTES_PER_VALUE = 16;

    private ParameterBinder() {}

    /// Binds the result of [#getJdbcValue].
    public static void bindValue(PreparedStatement statement, int index, ColumnVector vector, int row)
            throws SQLException {
        switch (getJdbcValue(vector, row)) {
            case Long integer -> statement.setLong(index, integer);
            case BigDecimal decimal -> statement.setBigDecimal(index, decimal);
            case String text -> statement.setString(index, text);
            case Double real -> statement.setDouble(index, real);
            case Boolean bool -> statement.setBoolean(index, bool);
            case byte[] bytes -> statement.setBytes(index, bytes);
            case Object temporal -> statement.setObject(index, temporal);
        }
    }

    /// Returns a non-null value as a JDBC object. A timestamp with a time zone becomes a `LocalDateTime` in UTC.
    public static Object getJdbcValue(ColumnVector vector, int row) {
        long value = vector.getLong(row);
        return switch (vector.type()) {
            case Type.Int _ -> value;
            case Type.Decimal decimal when decimal.isCompact() -> BigDecimal.valueOf(value, decimal.scale());
            case Type.Text _, Type.Json _, Type.Other _ -> ValueText.of(vector, row);
            case Type.Date _ -> LocalDate.ofEpochDay(value);
            case Type.Timestamp _ -> toLocalDateTime(value);
            case Type.Time _ -> LocalTime.ofNanoOfDay(value * NANOS_PER_MICRO);
            case Type.Real _ -> vector.getDouble(row);
            case Type.Bool _ -> value != 0;
            case Type.Decimal _, Type.WideInt _ -> new BigDecimal(ValueText.of(vector, row));
            case Type.Binary _ -> copyBytes(vector, row);
        };
    }

    public static LocalDateTime toLocalDateTime(long micros) {
        int nanos = (int) Math.floorMod(micros, MICROS_PER_SECOND) * NANOS_PER_MICRO;
        return LocalDateTime.ofEpochSecond(Math.floorDiv(micros, MICROS_PER_SECOND), nanos, ZoneOffset.UTC);
    }

    /// Estimates the size of a row in a statement, before escaping.
    public static long estimateRowBytes(Chunk chunk, int row) {
        long bytes = (long) chunk.width() * BYTES_PER_VALUE;
        for (int column = 0; column < chunk.width(); column++) {
            ColumnVector vector = chunk.vector(column);
            bytes += !vector.isBytes() || vector.isNull(row) ? 0 : vector.end(row) - vector.start(row);
        }
        return bytes;
    }

    public static byte[] copyBytes(ColumnVector vector, int row) {
        return Arrays.copyOfRange(vector.bytes(), vector.start(row), vector.end(row));
    }
}
