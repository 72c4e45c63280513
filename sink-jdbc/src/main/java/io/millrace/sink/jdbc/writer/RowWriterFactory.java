package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.Optional;

/// The part of a dialect that creates the writers of rows. Thread-safe.
public interface RowWriterFactory {
    /// Creates a writer for the session's open transaction.
    RowWriter createWriter(JdbcSession session, WritePlan plan) throws SQLException;

    /// Creates an updater for the session's open transaction, which already has a writer for `plan`.
    RowUpdater createUpdater(JdbcSession session, WritePlan plan) throws SQLException;

    /// Creates a writer that also handles omitted columns and, in mode `REPLACE`, deletions and unchanged values.
    ///
    /// @param hasCascadeCycle see [ChangeWriter#ChangeWriter]
    default RowWriter createChangeWriter(
            JdbcSession session, WritePlan plan, ChangeWriter.SqlBooleanSupplier hasCascadeCycle) throws SQLException {
        RowWriter writer = new OmittedColumnsWriter(this, session, plan);
        return plan.mode() == WriteMode.REPLACE
                ? new ChangeWriter(plan, writer, new PartialRowWriter(this, session, plan), hasCascadeCycle)
                : writer;
    }

    /// Returns the factory for one transaction, which may create many writers that each get few rows.
    default RowWriterFactory createMultiTableFactory() {
        return this;
    }

    /// Checks that the database accepts the statements for `plan`, without changing any row.
    void validatePlan(JdbcSession session, WritePlan plan) throws SQLException;

    /// Implements [io.millrace.api.sink.Sink#describeWriteMethod].
    String describeWriteMethod(JdbcSession session, WritePlan plan);

    /// Implements [io.millrace.api.sink.SinkWriter#findSuspectRows]. An error must leave the transaction usable.
    ///
    /// @param cause the error of the last failed attempt
    default BitSet findSuspectRows(
            JdbcSession session, WritePlan plan, Chunk chunk, int startRow, int endRow, SQLException cause)
            throws SQLException {
        return new BitSet();
    }

    /// Returns the column whose value in `rows` has caused `cause`, for an error that names none. An error must
    /// leave the
    /// transaction usable.
    default Optional<String> findInvalidColumn(JdbcSession session, WritePlan plan, Chunk rows, SQLException cause)
            throws SQLException {
        return Optional.empty();
    }

    /// Returns whether the writers implement [WritePlan#partitions].
    default boolean supportsPartitions() {
        return false;
    }

    /// Returns the placeholder for a parameter that is bound as a string and compared as a value of `column`.
    default String formatTextParameter(Column column) {
        return "?";
    }
}
