package io.millrace.sink.jdbc.generic;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.sink.jdbc.writer.ParameterBinder;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/// Sends timestamps to OceanBase's Oracle mode as text with an explicit format. Its driver converts a `LocalDateTime`
/// through the JVM's time zone, and drops the offset of an `OffsetDateTime`.
final class OracleTimestamps {
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final DateTimeFormatter MICROS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    private OracleTimestamps() {}

    /// Returns the expression that converts a parameter to the type of the timestamp `column`.
    static String formatParameter(Column column) {
        if (isDate(column)) {
            // Comparing with a TIMESTAMP would convert the column, and not use its index.
            return "TO_DATE(?, 'YYYY-MM-DD HH24:MI:SS')";
        }
        return isZoned(column)
                ? "TO_TIMESTAMP_TZ(?, 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM')"
                : "TO_TIMESTAMP(?, 'YYYY-MM-DD HH24:MI:SS.FF')";
    }

    /// Returns the value for [#formatParameter].
    static String formatValue(Column column, long micros) {
        return (isDate(column) ? SECONDS : MICROS).format(ParameterBinder.toLocalDateTime(micros))
                + (isZoned(column) ? " +00:00" : "");
    }

    private static boolean isDate(Column column) {
        return column.typeName().equals("DATE");
    }

    private static boolean isZoned(Column column) {
        return column.type() instanceof Type.Timestamp timestamp && timestamp.zoned();
    }
}
