package io.millrace.sink.jdbc.sqlite;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.writer.BatchUpdater;
import io.millrace.sink.jdbc.writer.KeyListStatements;
import io.millrace.sink.jdbc.writer.ParameterBinder;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.SqlFragments;
import io.millrace.sink.jdbc.writer.ValuesClause;
import java.io.Serial;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/// Writes multi-row `INSERT`s, since the cost of SQLite is dominated by the native calls.
final class SqliteWriter implements RowWriter {
    private static final int ROWS_PER_INSERT = 64;
    private static final int MAX_PARAMETERS = 32_766;
    private static final int CONSTRAINT_VIOLATION = SQLiteErrorCode.SQLITE_CONSTRAINT.code;
    private static final Pattern COLUMN_IN_MESSAGE = Pattern.compile(": [^,:]*\\.([^,.]+)\\.$");

    /// A `double` represents any decimal with this many significant digits.
    static final int EXACT_DIGITS = 15;

    private static final long EXACT_LIMIT = 1_000_000_000_000_000L;

    private final JdbcSession session;
    private final WritePlan plan;
    private final ValuesClause values;
    private final SqliteDefaults defaults;
    private final int rowsPerInsert;
    private final Map<Integer, PreparedStatement> insertsByRowCount = new HashMap<>();
    /// Created before the first attempt, because it scans the table.
    private @Nullable DeferredKeyCheck deferredKeyCheck;
    private long droppedCount;

    SqliteWriter(JdbcSession session, WritePlan plan) {
        this.session = session;
        this.plan = plan;
        values = new ValuesClause(plan, ANSI);
        defaults = new SqliteDefaults(session, plan);
        rowsPerInsert = Math.min(ROWS_PER_INSERT, MAX_PARAMETERS / values.getParameterCount());
    }

    /// Validates the statement without executing it.
    void compileInsert() throws SQLException {
        var _ = getInsert(1);
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        for (int row = startRow; row < endRow; ) {
            // Powers of two, so that a few prepared statements cover every row count.
            int rowCount = Integer.highestOneBit(Math.min(rowsPerInsert, endRow - row));
            PreparedStatement insert = getInsert(rowCount);
            for (int parameter = 1, end = row + rowCount; row < end; row++) {
                for (int parameterIndex = 0; parameterIndex < values.getParameterCount(); parameterIndex++) {
                    bindValue(insert, parameter++, chunk, row, values.getColumnIndex(parameterIndex));
                }
            }
            try {
                droppedCount += rowCount - executeInsert(rowCount);
            } catch (SQLException e) {
                throw classifyViolation(
                        e, chunk, IntStream.range(row - rowCount, row).boxed().toList());
            }
        }
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return createKeyStatements().deleteRows(chunk, rows, ROWS_PER_INSERT);
    }

    private KeyListStatements createKeyStatements() {
        return new KeyListStatements(
                session, plan, ANSI, ANSI.quote(plan.table().name()), this::bindValue);
    }

    /// Returns an updater that binds values as this writer does, and closes this writer when it is closed.
    RowUpdater toUpdater() {
        return new BatchUpdater(createKeyStatements(), 1) {
            @Override
            protected String getUpdateKeyword() {
                return "UPDATE OR ABORT";
            }

            @Override
            protected SQLException translateError(SQLException e, Chunk chunk, List<Integer> rows) throws SQLException {
                return classifyViolation(e, chunk, rows);
            }

            @Override
            protected String formatDefault(String column) {
                return "(" + defaults.formatDefault(column) + ")";
            }

            @Override
            public void close() throws SQLException {
                SqliteWriter.this.close();
            }
        };
    }

    private void bindValue(PreparedStatement statement, int index, Chunk chunk, int row, int column)
            throws SQLException {
        statement.setObject(index, toSqliteValue(chunk.vector(column), row, column));
    }

    private int executeInsert(int rowCount) throws SQLException {
        try {
            return getInsert(rowCount).executeUpdate();
        } catch (SQLException e) {
            // After any other error the driver has finalized the statement.
            if (e.getErrorCode() != CONSTRAINT_VIOLATION) {
                close();
            }
            throw e;
        }
    }

    private @Nullable Object toSqliteValue(ColumnVector vector, int row, int column) throws SQLException {
        if (vector.isNull(row)) {
            // For an unchanged value, the UPDATE ignores the parameter.
            return RowWriter.takesDefault(plan, vector, row) ? defaults.evaluateDefault(column) : null;
        }
        return switch (vector.type()) {
            case Type.Int _, Type.Bool _ -> vector.getLong(row);
            case Type.Real _ -> requireNotNaN(vector.getDouble(row), row, column);
            case Type.Decimal decimal -> toExactNumber(vector, row, decimal, column);
            case Type.Binary _ -> ParameterBinder.copyBytes(vector, row);
            case Type.Text _, Type.WideInt _, Type.Json _, Type.Other _, Type.Date _, Type.Time _, Type.Timestamp _ ->
                ValueText.of(vector, row);
        };
    }

    private double requireNotNaN(double value, int row, int column) throws SQLException {
        if (Double.isNaN(value)) {
            throw RowValidationException.forValue(plan, row, column, "SQLite would store NaN as NULL");
        }
        return value;
    }

    private Number toExactNumber(ColumnVector vector, int row, Type.Decimal type, int column) throws SQLException {
        if (type.isCompact() && Math.abs(vector.getLong(row)) < EXACT_LIMIT) {
            return vector.getLong(row) / Math.pow(10, type.scale());
        }
        BigDecimal value = new BigDecimal(ValueText.of(vector, row)).stripTrailingZeros();
        if (value.scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE) {
            return value.longValue();
        }
        double nearest = value.doubleValue();
        if (!Double.isFinite(nearest) || BigDecimal.valueOf(nearest).compareTo(value) != 0) {
            throw RowValidationException.forValue(
                    plan,
                    row,
                    column,
                    "SQLite keeps only %d digits of a decimal; use a TEXT column to store all digits"
                            .formatted(EXACT_DIGITS));
        }
        return nearest;
    }

    private PreparedStatement getInsert(int rowCount) throws SQLException {
        PreparedStatement insert = insertsByRowCount.get(rowCount);
        if (insert == null) {

            // OR ABORT overrides the table's ON CONFLICT clause, which could drop rows or end the transaction.
            insert = session.getConnection()
                    .prepareStatement("INSERT OR ABORT INTO %s AS %s (%s) VALUES %s%s"
                            .formatted(
                                    ANSI.quote(plan.table().name()),
                                    SqlFragments.TARGET_ALIAS,
                                    ANSI.quoteAll(SqlFragments.listInsertedColumns(plan)),
                                    String.join(", ", Collections.nCopies(rowCount, values.getSql())),
                                    SqlFragments.formatOnConflict(plan)));
            insertsByRowCount.put(rowCount, insert);
        }
        return insert;
    }

    @Override
    public long flush() {
        long count = droppedCount;
        droppedCount = 0;
        return count;
    }

    @Override
    public void enableRowErrorTracking() {
        deferredKeyCheck = new DeferredKeyCheck(session, List.of(plan.table().name()));
    }

    @Override
    public long tryWriteRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        if (deferredKeyCheck == null) {
            enableRowErrorTracking();
        }
        return RowWriter.super.tryWriteRows(chunk, startRow, endRow);
    }

    @Override
    public void checkDeferredConstraints() throws SQLException {
        if (deferredKeyCheck != null) {
            deferredKeyCheck.run();
        }
    }

    /// Returns `e`, or a [ReferencedRowException] if `e` is a foreign key violation although `rows` have their parents.
    private SQLException classifyViolation(SQLException e, Chunk chunk, List<Integer> rows) throws SQLException {
        return isForeignKeyViolation(e)
                        && plan.mode() == WriteMode.REPLACE
                        && !new SqliteForeignKeys(session, plan, this::bindValue).mayLackParent(chunk, rows)
                ? new ReferencedRowException(e)
                : e;
    }

    /// Runs a query whose only parameter is the table name.
    private long queryCount(String sql) {
        return session.getHandle()
                .select(sql, plan.table().name().name())
                .map((row, _) -> row.getLong(1))
                .one();
    }

    @Override
    public void discardPendingRows() {
        droppedCount = 0;
    }

    @Override
    public void close() throws SQLException {
        for (PreparedStatement insert : insertsByRowCount.values()) {
            insert.close();
        }
        insertsByRowCount.clear();
        defaults.closeQueries();
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) {
        String reason = session.getConnector().formatError(e);
        Matcher columnMatcher = COLUMN_IN_MESSAGE.matcher(reason);
        // Changing a referenced row has the same code, but a table without foreign keys cannot be missing a parent.
        boolean isParentMissing = isForeignKeyViolation(e)
                && !(e instanceof ReferencedRowException)
                && queryCount("SELECT count(*) FROM pragma_foreign_key_list(?)") > 0;

        return new RowError(
                reason,
                OptionalInt.empty(),
                columnMatcher.find() ? columnMatcher.group(1) : null,
                isParentMissing ? RowError.Kind.MISSING_PARENT : RowError.Kind.INVALID_DATA);
    }

    private static boolean isForeignKeyViolation(SQLException e) {
        return e instanceof SQLiteException error
                && error.getResultCode() == SQLiteErrorCode.SQLITE_CONSTRAINT_FOREIGNKEY;
    }

    /// A statement has changed a value that another row references.
    private static final class ReferencedRowException extends SQLiteException {
        @Serial
        private static final long serialVersionUID = 1;

        ReferencedRowException(SQLException cause) {
            super(cause.getMessage(), SQLiteErrorCode.SQLITE_CONSTRAINT_FOREIGNKEY);
        }
    }
}
