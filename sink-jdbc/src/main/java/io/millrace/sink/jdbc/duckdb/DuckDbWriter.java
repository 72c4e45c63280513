package io.millrace.sink.jdbc.duckdb;

import static java.util.Objects.requireNonNull;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.writer.KeyArrayStatements;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/// Writes rows with the appender: directly to the table if they need no conversion, otherwise to a staging table.
final class DuckDbWriter implements RowWriter {
    private final JdbcSession session;
    private final WritePlan plan;
    private final List<DuckDbColumnAppender> columns;
    private final DuckDbStagingTable stagingTable;
    /// The columns in table order, or empty once the staging table is used.
    private List<DuckDbColumnAppender> directColumns;

    private @Nullable DuckDbConstraintChecker constraintChecker;
    private @Nullable DuckDBAppender appender;
    private long stagedRowCount;

    DuckDbWriter(JdbcSession session, WritePlan plan) throws SQLException {
        this.session = session;
        this.plan = plan;
        columns = IntStream.range(0, plan.columns().size())
                .mapToObj(i -> new DuckDbColumnAppender(plan, i))
                .toList();
        stagingTable = new DuckDbStagingTable(session, plan, columns);
        List<Column> tableColumns = plan.table().columns();
        directColumns = canAppendDirectly(plan)
                ? tableColumns.stream()
                        .map(column -> columns.get(plan.columns().indexOf(column)))
                        .toList()
                : List.of();
    }

    /// Returns whether rows can be appended without a staging table.
    static boolean canAppendDirectly(WritePlan plan) {
        int columnCount = plan.columns().size();
        return plan.mode() == WriteMode.INSERT
                && plan.table().columns().size() == columnCount
                && IntStream.range(0, columnCount).noneMatch(i -> new DuckDbColumnAppender(plan, i).needsCast());
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        if (!directColumns.isEmpty() && plan.needsDefaults(chunk, startRow, endRow)) {
            var _ = flushAppender();
            directColumns = List.of();
        }
        if (directColumns.isEmpty()) {
            appendToStagingTable(chunk, startRow, endRow);
            return;
        }
        if (appender == null) {
            TableName table = plan.table().name();
            // The appender writes by position and in each type's binary format, so the definition must be current.
            new DuckDbCatalog(session).checkUnaltered(plan.table());
            appender = openAppender(session.getConnection().getCatalog(), requireNonNull(table.schema()), table.name());
        }
        for (int row = startRow; row < endRow; row++) {
            appendRow(appender.beginRow(), directColumns, chunk, row);
        }
    }

    private void appendToStagingTable(Chunk chunk, int startRow, int endRow) throws SQLException {
        if (appender == null) {
            stagingTable.createTable();
            appender = openAppender("temp", "main", DuckDbStagingTable.NAME);
            stagedRowCount = 0;
        }
        for (int row = startRow; row < endRow; row++) {
            appendRow(DuckDbStagingTable.beginRow(appender, stagedRowCount++, chunk, row), columns, chunk, row);
        }
    }

    private DuckDBAppender openAppender(String catalog, String schema, String table) throws SQLException {
        DuckDBAppender newAppender =
                session.getConnection().unwrap(DuckDBConnection.class).createAppender(catalog, schema, table);
        // AsyncRowWriter calls it from two threads, but never concurrently.
        var _ = newAppender.unsafeBreakThreadConfinement();
        return newAppender;
    }

    private static void appendRow(DuckDBAppender out, List<DuckDbColumnAppender> columns, Chunk chunk, int row)
            throws SQLException {
        for (DuckDbColumnAppender column : columns) {
            column.appendValue(out, chunk, row);
        }
        out.endRow();
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return createKeyStatements().deleteRows(chunk, rows);
    }

    private KeyArrayStatements createKeyStatements() {
        return new KeyArrayStatements(session, plan, stagingTable.getTarget(), "true", DuckDbWriter::formatEquality);
    }

    /// Returns an updater that stages rows with this writer, and closes this writer when it is closed.
    RowUpdater toUpdater() {
        return new RowUpdater() {
            @Override
            public BitSet findStoredRows(Chunk chunk, List<Integer> rowIndexes) throws SQLException {
                return createKeyStatements().findStoredRows(chunk, rowIndexes);
            }

            private void stageRows(Chunk chunk) throws SQLException {
                appendToStagingTable(chunk, 0, chunk.size());
                var _ = flushAppender();
                stagingTable.resolveTimeZones();
            }

            @Override
            public boolean changeKey(Chunk chunk) throws SQLException {
                stageRows(chunk);
                return stagingTable.changeKey(RowUpdater.findKeyChangeColumns(chunk));
            }

            @Override
            public long updateRows(Chunk chunk) throws SQLException {
                stageRows(chunk);
                stagingTable.updateStoredRows(RowUpdater.findChangedColumns(
                        plan, chunk, IntStream.range(0, chunk.size()).boxed().toList()));
                return 0;
            }

            @Override
            public void close() throws SQLException {
                discardPendingRows();
            }
        };
    }

    /// Large, because each statement scans the table's key columns.
    @Override
    public long getChangeBufferBytes() {
        return 16 << 20;
    }

    /// DuckDB's indexes compare bytes, regardless of a column's collation.
    private static String formatEquality(Column column, String text) {
        return switch (column.type()) {
            case Type.Binary _ ->
                "%s = unhex(substr(%s, 3))".formatted(KeyArrayStatements.formatTargetColumn(column), text);
            case Type.Text _ ->
                "%s COLLATE C = %s COLLATE C".formatted(KeyArrayStatements.formatTargetColumn(column), text);
            default -> KeyArrayStatements.formatCastEquality(column, text);
        };
    }

    @Override
    public long flush() throws SQLException {
        if (!flushAppender() || !directColumns.isEmpty()) {
            return 0;
        }
        stagingTable.resolveTimeZones();
        return stagingTable.mergeRows(stagedRowCount);
    }

    /// An error would abort the transaction, so the rows are validated in the staging table before they are merged.
    @Override
    public long tryWriteRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        try {
            appendToStagingTable(chunk, startRow, endRow);
        } catch (RowValidationException e) {
            discardPendingRows();
            throw e;
        }
        flushAppender();
        stagingTable.resolveTimeZones();
        getConstraintChecker().checkStagedRows(startRow);
        return stagingTable.mergeRows(stagedRowCount);
    }

    /// Finds the violations of all constraints, because one query for all is hardly slower than for one.
    @Override
    public Map<Integer, RowError> findSimilarErrors(Chunk chunk, BitSet rows, SQLException cause) throws SQLException {
        int[] rowByOrdinal = rows.stream().toArray();
        try {
            for (int row : rowByOrdinal) {
                appendToStagingTable(chunk, row, row + 1);
            }
        } catch (RowValidationException _) {
            // The attempt that reaches this row rejects it.
            discardPendingRows();
            return Map.of();
        }
        var _ = flushAppender();
        stagingTable.resolveTimeZones();
        boolean hasUnstagedChanges = plan.mode() == WriteMode.REPLACE
                && (plan.sequenceColumn() != null
                        || chunk.hasDeletion(0, chunk.size())
                        || chunk.hasUnchanged(0, chunk.size()));
        return getConstraintChecker().findInvalidRows(hasUnstagedChanges).entrySet().stream()
                .collect(Collectors.toMap(error -> rowByOrdinal[error.getKey()], Map.Entry::getValue));
    }

    private DuckDbConstraintChecker getConstraintChecker() throws SQLException {
        if (constraintChecker == null) {
            constraintChecker = new DuckDbConstraintChecker(session, plan, stagingTable);
        }
        return constraintChecker;
    }

    /// Flushes and closes the appender, and returns whether one was open.
    private boolean flushAppender() throws SQLException {
        try (DuckDBAppender activeAppender = appender) {
            appender = null;
            if (activeAppender != null) {
                // close() would swallow an error.
                activeAppender.flush();
            }
            return activeAppender != null;
        }
    }

    /// Closing the appender flushes its remaining rows, so it must precede the rollback, after which they would be
    /// committed.
    @Override
    public void discardPendingRows() throws SQLException {
        try (DuckDBAppender _ = appender) {
            appender = null;
        }
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) {
        return new RowError(
                session.getConnector().formatError(e),
                OptionalInt.empty(),
                DuckDbConnector.parseNullColumn(e, plan.table().name().name()),
                DuckDbConnector.parseErrorKind(e));
    }
}
