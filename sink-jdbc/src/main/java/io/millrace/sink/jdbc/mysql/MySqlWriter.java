package io.millrace.sink.jdbc.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.MySqlErrors;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.writer.BatchUpdater;
import io.millrace.sink.jdbc.writer.KeyListStatements;
import io.millrace.sink.jdbc.writer.ParameterBinder;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.ValuesClause;
import java.sql.BatchUpdateException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/// Sends rows in JDBC batches, for which the driver uses MariaDB's bulk protocol or else a multi-row `INSERT`.
final class MySqlWriter implements RowWriter {
    /// The driver allocates several objects per value, which the garbage collector would have to copy in a larger
    /// batch.
    private static final int MAX_BATCH_BYTES = 1 << 18;

    private static final int KEYS_PER_DELETE = 256;
    private static final int KEYS_PER_LOOKUP = 64;

    /// A vendor code.
    private static final int NO_PARTITION_FOR_GIVEN_VALUE = 1526;

    private final JdbcSession session;
    private final WritePlan plan;
    private final long maxPacketBytes;
    /// The packet size minus the length of the statement.
    private final long maxValueBytes;
    /// A batch of this size fits in a packet even if every byte is escaped.
    private final long maxBatchBytes;

    private final MySqlInsert insertSql;
    private final PreparedStatement insert;
    private final ValuesClause values;
    private final MySqlBinder binder;
    private final KeyListStatements keyStatements;

    /// By column index, the SQL keyword for an absent value. Initialized lazily.
    private @Nullable List<String> defaultKeywords;

    private long batchBytes;
    /// Whether [MySqlInsert#CONFLICT_COUNTER] was reset after the last rollback. Each flush leaves it at 0, because
    /// the writers of a connection share it.
    private boolean isCounterValid;

    private boolean hasUncountedRows;

    MySqlWriter(JdbcSession session, WritePlan plan) throws SQLException {
        this.session = session;
        this.plan = plan;
        maxPacketBytes = session.execute("SELECT @@max_allowed_packet");
        insertSql = MySqlInsert.of(session, plan);
        binder = new MySqlBinder(session, plan);
        String sql = insertSql.formatSingleRowInsert();
        maxValueBytes = maxPacketBytes - sql.getBytes(UTF_8).length;
        maxBatchBytes = Math.min(MAX_BATCH_BYTES, maxValueBytes / 2);
        insert = session.getConnection().prepareStatement(sql);
        values = insertSql.createValuesClause();
        keyStatements =
                new KeyListStatements(session, plan, IdentifierQuoter.BACKTICKS, insertSql.formatTarget(), binder);
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        hasUncountedRows = plan.mode() != WriteMode.INSERT;
        if (hasUncountedRows && !isCounterValid) {
            resetCounter();
        }
        if (plan.needsDefaults(chunk, startRow, endRow)) {
            executeBatch();
            for (int row = startRow; row < endRow; ) {
                row = insertWithDefaults(chunk, row, endRow);
            }
            return;
        }
        for (int row = startRow; row < endRow; row++) {
            long bytes = ParameterBinder.estimateRowBytes(chunk, row);
            checkRowSize(chunk, row, bytes);
            if (batchBytes + bytes > maxBatchBytes) {
                executeBatch();
            }
            for (int parameterIndex = 0; parameterIndex < values.getParameterCount(); parameterIndex++) {
                binder.bind(insert, parameterIndex + 1, chunk, row, values.getColumnIndex(parameterIndex));
            }
            insert.addBatch();
            batchBytes += bytes;
        }
    }

    /// Inserts as many of the rows `[startRow, endRow)` as fit in one statement, and returns the index after them. A
    /// JDBC batch cannot do this, because a parameter cannot be `DEFAULT`.
    private int insertWithDefaults(Chunk chunk, int startRow, int endRow) throws SQLException {
        List<String> keywords = getDefaultKeywords();
        var tuples = new StringBuilder();
        int end = startRow;
        for (long bytes = 0;
                end < endRow
                        && (end == startRow || bytes + ParameterBinder.estimateRowBytes(chunk, end) <= maxBatchBytes);
                end++) {
            long rowBytes = ParameterBinder.estimateRowBytes(chunk, end);
            checkRowSize(chunk, end, rowBytes);
            bytes += rowBytes;
            tuples.append(end == startRow ? "(" : ",(");
            for (int column = 0; column < chunk.width(); column++) {
                tuples.append(chunk.vector(column).isAbsent(end) ? keywords.get(column) : "?")
                        .append(column + 1 < chunk.width() ? ',' : ')');
            }
        }
        try (var statement = session.getConnection().prepareStatement(insertSql.formatInsert(tuples.toString()))) {
            for (int row = startRow, index = 1; row < end; row++) {
                for (int column = 0; column < chunk.width(); column++) {
                    if (!chunk.vector(column).isAbsent(row)) {
                        binder.bind(statement, index++, chunk, row, column);
                    }
                }
            }
            statement.executeUpdate();
            checkNotTruncated(statement);
        }
        return end;
    }

    /// Under `NO_AUTO_VALUE_ON_ZERO`, `DEFAULT` would store 0 in an `AUTO_INCREMENT` column.
    private List<String> getDefaultKeywords() {
        if (defaultKeywords == null) {
            List<String> autoIncrementColumns = session.queryStrings(
                    "SELECT column_name FROM information_schema.columns" + MySqlCatalog.TABLE_CONDITION
                            + " AND extra LIKE '%auto_increment%'",
                    plan.table().name().schema(),
                    plan.table().name().name());
            defaultKeywords = plan.columns().stream()
                    .map(column -> column.fill() == Column.Fill.NULL || autoIncrementColumns.contains(column.name())
                            ? "NULL"
                            : "DEFAULT")
                    .toList();
        }
        return defaultKeywords;
    }

    private void checkRowSize(Chunk chunk, int row, long bytes) throws RowValidationException {
        if (bytes > maxBatchBytes) {
            checkEscapedRowSize(chunk, row, bytes);
        }
    }

    /// Returns an updater that uses this writer's binder, and closes this writer when it is closed.
    RowUpdater toUpdater() {
        return new BatchUpdater(keyStatements, KEYS_PER_LOOKUP) {
            @Override
            protected void validateRow(Chunk chunk, int row) throws SQLException {
                checkRowSize(chunk, row, ParameterBinder.estimateRowBytes(chunk, row));
            }

            @Override
            public void close() throws SQLException {
                MySqlWriter.this.close();
            }
        };
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return keyStatements.deleteRows(chunk, rows, KEYS_PER_DELETE);
    }

    private static int getValueLength(ColumnVector vector, int row) {
        return vector.isNull(row) || !vector.type().isBytes() ? 0 : vector.end(row) - vector.start(row);
    }

    /// The server disconnects on an oversized row, which would look like a transient failure. Such a row is alone in
    /// its batch, which the driver sends as SQL text even if the bulk protocol is available.
    private void checkEscapedRowSize(Chunk chunk, int row, long unescapedBytes) throws RowValidationException {
        long bytes = unescapedBytes;
        int largestColumn = 0;
        for (int column = 0; column < chunk.width(); column++) {
            ColumnVector vector = chunk.vector(column);
            bytes += getValueLength(vector, row) == 0 ? 0 : countEscapes(ParameterBinder.copyBytes(vector, row));
            largestColumn = getValueLength(vector, row) > getValueLength(chunk.vector(largestColumn), row)
                    ? column
                    : largestColumn;
        }
        if (bytes > maxValueBytes) {
            throw RowValidationException.forValue(
                    plan,
                    row,
                    largestColumn,
                    "the row is larger than the server's max_allowed_packet of " + maxPacketBytes);
        }
    }

    private static int countEscapes(byte[] value) {
        int count = 0;
        for (byte valueByte : value) {
            count += isEscaped(valueByte) ? 1 : 0;
        }
        return count;
    }

    static boolean isEscaped(int value) {
        return value == 0 || value == '\'' || value == '"' || value == '\\';
    }

    private void executeBatch() throws SQLException {
        if (batchBytes > 0) {
            batchBytes = 0;
            try {
                insert.executeBatch();
            } catch (BatchUpdateException e) {
                // If the connection fails while the driver is sending, only the cause has a SQLSTATE.
                throw e.getSQLState() == null && e.getCause() instanceof SQLException cause ? cause : e;
            }
            checkNotTruncated(insert);
        }
    }

    /// Even in strict mode, truncating trailing spaces is only a warning.
    private static void checkNotTruncated(PreparedStatement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            if (warning.getErrorCode() == MySqlErrors.TRUNCATED) {
                throw new SQLException(warning.getMessage(), null, warning.getErrorCode());
            }
        }
    }

    @Override
    public long flush() throws SQLException {
        executeBatch();
        if (!hasUncountedRows) {
            return 0;
        }
        hasUncountedRows = false;
        long conflictCount = session.execute("SELECT " + MySqlInsert.CONFLICT_COUNTER);
        if (conflictCount > 0) {
            resetCounter();
        }
        if (conflictCount > 0 && plan.mode() == WriteMode.REPLACE) {
            throw new RowValidationException(
                    new RowError("The row has a duplicate value in a unique key other than (%s)."
                            .formatted(String.join(", ", plan.key()))));
        }
        return conflictCount;
    }

    private void resetCounter() throws SQLException {
        session.execute("SET %s = 0".formatted(MySqlInsert.CONFLICT_COUNTER));
        isCounterValid = true;
    }

    @Override
    public void discardPendingRows() throws SQLException {
        insert.clearBatch();
        batchBytes = 0;
        isCounterValid = false;
        hasUncountedRows = false;
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) {
        String reason = MySqlErrors.formatError(e);
        RowError.Kind kind = switch (e.getErrorCode()) {
            case MySqlConstraintCatalog.NO_REFERENCED_ROW, MySqlConstraintCatalog.NO_REFERENCED_ROW_2 ->
                RowError.Kind.MISSING_PARENT;
            case NO_PARTITION_FOR_GIVEN_VALUE -> RowError.Kind.MISSING_PARTITION;
            default -> RowError.Kind.INVALID_DATA;
        };
        return new RowError(reason, OptionalInt.empty(), MySqlErrors.parseColumnName(reason), kind);
    }

    @Override
    public void close() throws SQLException {
        insert.close();
    }
}
