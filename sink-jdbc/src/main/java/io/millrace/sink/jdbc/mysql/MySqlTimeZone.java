package io.millrace.sink.jdbc.mysql;

import io.millrace.api.data.Type;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/// Writes instants exactly, while defaults and triggers see the session's local time.
///
/// The server converts a `TIMESTAMP` through the session's local time, in which one hour a year is ambiguous. So a
/// transaction that writes one runs with the current UTC offset of the session's zone as a fixed offset.
final class MySqlTimeZone {
    /// The assignments that undo [#pinOffset] at the end of a transaction.
    static final String RESTORE_ASSIGNMENTS =
            "time_zone = coalesce(@millrace_zone, @@time_zone), @millrace_zone = NULL";

    private MySqlTimeZone() {}

    /// Pins the session's offset if `plan` writes a `TIMESTAMP`, and returns the microseconds to add to its instants.
    static long pinOffset(JdbcSession session, WritePlan plan) throws SQLException {
        if (plan.table().columns().stream()
                .filter(column ->
                        plan.columns().contains(column) || plan.resetColumns().contains(column.name()))
                .noneMatch(column -> column.type() instanceof Type.Timestamp timestamp && timestamp.zoned())) {
            return 0;
        }
        int offsetMinutes = (int) session.execute("SELECT timestampdiff(MINUTE, utc_timestamp(), now())");
        session.execute("SET @millrace_zone = coalesce(@millrace_zone, @@time_zone), time_zone = '%s'"
                .formatted(ZoneOffset.ofTotalSeconds(60 * offsetMinutes).getId().replace("Z", "+00:00")));
        return TimeUnit.MINUTES.toMicros(offsetMinutes);
    }
}
