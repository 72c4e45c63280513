package io.millrace.sink.jdbc.multitable;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.Operation;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.connection.Savepoints;
import io.millrace.sink.jdbc.connection.SessionControl;
import io.millrace.sink.jdbc.connection.SqlRunnable;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.sink.jdbc.writer.DeletionVersionWriter;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Writes changes optimistically. If a range violates a constraint, possibly only because it was reordered, it is
/// rolled back and written in smaller ranges, down to single changes.
public final class MultiTableWriter {
    private final JdbcSession session;
    private final SessionControl control;
    private final TableCatalog catalog;
    private final TransactionControl transaction;
    private final ForeignKeyCache foreignKeys;
    private final SegmentWriter writer;
    private final Map<TableName, TargetTable> tables = new HashMap<>();
    private final Map<TableName, Long> ignoredCounts = new HashMap<>();
    private final @Nullable RedoLog redoLog;
    private final Savepoints attemptSavepoints;
    private final Savepoints callSavepoints;

    /// The number of changes in the next attempt, which adapts to the frequency of conflicts.
    private int rangeSize = Integer.MAX_VALUE;

    /// The error of the last attempt, if that had a single change.
    private @Nullable RowError lastError;

    /// Creates a writer for the session's open transaction.
    public MultiTableWriter(
            JdbcDialect dialect, JdbcSession session, TransactionControl transaction, ForeignKeyCache foreignKeys)
            throws SQLException {
        this.session = session;
        this.transaction = transaction;
        this.foreignKeys = foreignKeys;
        control = dialect.sessionControl();
        catalog = dialect.openCatalog(session);
        writer = new SegmentWriter(
                session,
                dialect.writerFactory().createMultiTableFactory(),
                transaction,
                new TableTruncator(session, catalog),
                tables);
        var log = new RedoLog(session, transaction, writer);
        Optional<Savepoints> savepoints = control.createSavepoints(session);
        redoLog = savepoints.isEmpty() ? log : null;
        callSavepoints = savepoints.orElseGet(log::createSavepoints);
        attemptSavepoints = callSavepoints.createNested();
    }

    /// Limits each statement to `rowCount` rows.
    public void limitStatementRows(int rowCount) {
        writer.setMaxSegmentSize(rowCount);
    }

    /// Returns by table the number of rows that the database has dropped.
    public Map<TableName, Long> getIgnoredCounts() {
        return Map.copyOf(ignoredCounts);
    }

    /// Writes `changes` up to the first one that is rejected, and returns its error.
    Optional<RowError> writeUntilError(MultiTableChunk changes) throws SQLException {
        prepareTables(changes, 0, changes.size());
        return writeInOrder(changes, 0, changes.size());
    }

    /// Implements [io.millrace.api.sink.SinkWriter#tryWrite].
    public Optional<RowError> tryWrite(MultiTableChunk changes, int start, int end) throws SQLException {
        if (redoLog != null) {
            redoLog.setRequired();
        }
        prepareTables(changes, start, end);
        SqlRunnable deferredCheck = control.prepareDeferredCheck(
                session,
                IntStream.range(start, end)
                        .mapToObj(index -> writer.getTable(changes, index).getGraph())
                        .distinct()
                        .flatMap(graph -> graph.getTables().stream())
                        .toList());
        Map<TableName, Long> previousCounts = getIgnoredCounts();
        callSavepoints.setSavepoint();
        Optional<RowError> error = writeInOrder(changes, start, end);
        if (error.isPresent() && error.get().row().orElseThrow() > start) {
            callSavepoints.rollBackToSavepoint();
        } else if (error.isEmpty() && !tryStatements(deferredCheck, callSavepoints, true)) {
            error = Optional.ofNullable(lastError);
        }
        callSavepoints.releaseSavepoint();
        if (error.isPresent()) {
            ignoredCounts.clear();
            ignoredCounts.putAll(previousCounts);
            writer.closeWriters();
        }
        return error;
    }

    /// Called before the commit. Throws an [io.millrace.api.OutageException] if the changes were ordered for
    /// foreign keys that have been altered since.
    public void checkForeignKeys() throws SQLException {
        if (!tables.isEmpty()) {
            ForeignKeyCache.checkUnaltered(catalog, tables);
        }
    }

    /// Called if the transaction does not commit, which stale foreign keys may have caused.
    public void evictForeignKeys() {
        foreignKeys.evictGraphs(tables.values());
    }

    /// Closes the tables' writers, which are created again on demand.
    public void closeWriters() throws SQLException {
        writer.closeWriters();
    }

    private void prepareTables(MultiTableChunk changes, int start, int end) throws SQLException {
        var newPlans = new HashMap<TableName, WritePlan>();
        for (int index = start; index < end; index++) {
            WritePlan plan = changes.getTable(index).getPlan();
            if (!tables.containsKey(plan.table().name())) {
                newPlans.put(plan.table().name(), plan);
            }
        }
        if (!newPlans.isEmpty()) {
            transaction.lockTables(List.copyOf(newPlans.values()));
            Map<TableName, ForeignKeyGraph> graphs = foreignKeys.loadGraphs(catalog, newPlans.keySet());
            newPlans.forEach(
                    (name, plan) -> tables.put(name, new TargetTable(plan, Objects.requireNonNull(graphs.get(name)))));
        }
        transaction.prepareWrite(
                () -> IntStream.range(start, end).anyMatch(index -> isVersionedDeletion(changes, index)));
    }

    private static boolean isVersionedDeletion(MultiTableChunk changes, int index) {
        WritePlan plan = changes.getTable(index).getPlan();
        int row = changes.getFirstRow(index);
        return changes.getOperation(index) != Operation.TRUNCATE
                && DeletionVersionWriter.appliesTo(plan)
                && DeletionVersionWriter.hasVersionedDeletion(
                        plan, changes.getTable(index).getChunk(), row, row + 1);
    }

    private Optional<RowError> writeInOrder(MultiTableChunk changes, int start, int end) throws SQLException {
        int initialRangeSize = rangeSize;
        boolean hasSucceeded = true;
        for (int index = start; index < end; ) {
            int rangeEnd = SegmentWriter.extendOverTruncations(changes, index + Math.min(end - index, rangeSize), end);
            boolean isIndivisible = rangeEnd == SegmentWriter.extendOverTruncations(changes, index + 1, end);
            if (tryRange(changes, index, rangeEnd, isIndivisible)) {
                // Directly after a failure, its cause is probably in the next range.
                rangeSize = hasSucceeded ? (int) Math.min(2L * rangeSize, Integer.MAX_VALUE) : rangeSize;
                hasSucceeded = true;
                index = rangeEnd;
            } else if (!isIndivisible) {
                rangeSize = Math.min(rangeSize, rangeEnd - index) / 2;
                hasSucceeded = false;
            } else {
                RowError error = Objects.requireNonNull(lastError);
                int writtenCount = tryWithLaterChanges(changes, index, end, error);
                if (writtenCount == 0) {
                    // An invalid row does not show that the order of changes causes conflicts.
                    rangeSize = initialRangeSize;
                    return Optional.of(error.withRow(OptionalInt.of(index)).withVerifiedRow());
                }
                index += writtenCount;
            }
        }
        return Optional.empty();
    }

    /// Handles a source statement that is valid only as a whole. Returns the number of changes from `index` that
    /// are then applied, or 0 if the change `index` remains invalid.
    private int tryWithLaterChanges(MultiTableChunk changes, int index, int end, RowError error) throws SQLException {
        TargetTable table = writer.getTable(changes, index);
        if (changes.getOperation(index) == Operation.DELETE && table.isReferenced()) {
            // A segment deletes a parent after the later changes of its children.
            int maxCount = Math.min(end - index, Lookahead.MAX_CHANGE_COUNT);
            for (int count = 1; count < maxCount; ) {
                count = Math.min(2 * count, maxCount);
                if (tryRange(changes, index, index + count, false)) {
                    return count;
                }
            }
        } else if (error.kind() == RowError.Kind.MISSING_PARENT) {
            var lookahead = new Lookahead(writer, changes, index, end);
            MultiTableChunk sorted = lookahead.sortParentsFirst();
            if (sorted.size() > 1 && tryRange(sorted, 0, sorted.size(), false)) {
                return sorted.size();
            }
            return lookahead.isOverwritten() ? 1 : 0;
        }
        return 0;
    }

    /// Writes the changes `[start, end)`, or none of them.
    private boolean tryRange(MultiTableChunk changes, int start, int end, boolean describesError) throws SQLException {
        attemptSavepoints.setSavepoint();
        boolean isWritten = tryStatements(
                () -> writer.writeRange(changes, start, end)
                        .forEach((table, count) -> ignoredCounts.merge(table, count, Long::sum)),
                attemptSavepoints,
                describesError);
        attemptSavepoints.releaseSavepoint();
        if (isWritten && redoLog != null) {
            redoLog.addRange(changes, start, end);
        }
        return isWritten;
    }

    /// Runs `statements`. After a data error, it rolls back to `savepoints` and returns `false`.
    private boolean tryStatements(SqlRunnable statements, Savepoints savepoints, boolean describesError)
            throws SQLException {
        try {
            statements.run();
            return true;
        } catch (SQLException e) {
            if (!session.isDataError(e) || (redoLog != null && !redoLog.canRollBack())) {
                throw e;
            }
            TableWriter failedWriter = writer.getLastWriter();
            writer.discardPendingRows();
            transaction.rollBackAttempt(savepoints, e);
            if (describesError) {
                RowError error = e instanceof RowValidationException validationError
                        ? validationError.getRowError()
                        : failedWriter == null
                                ? new RowError(session.getConnector().formatError(e))
                                : failedWriter.describeRowError(e);
                lastError = error.withRow(OptionalInt.empty());
            }
            // The rollback may have dropped the writers' temporary tables.
            writer.closeWriters();
            return false;
        }
    }
}
