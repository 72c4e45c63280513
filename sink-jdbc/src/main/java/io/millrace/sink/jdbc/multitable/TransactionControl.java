package io.millrace.sink.jdbc.multitable;

import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.Savepoints;
import io.millrace.sink.jdbc.writer.RowWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BooleanSupplier;

/// The operations of the enclosing transaction that the writers of its rows need.
public interface TransactionControl {
    /// Registers tables before their first write, and outside any savepoint.
    void lockTables(List<WritePlan> plans) throws SQLException;

    /// Called before each write, and outside any savepoint. It enables deletion versions if the rows have the job's
    /// first versioned deletion.
    void prepareWrite(BooleanSupplier hasVersionedDeletion) throws SQLException;

    /// Returns `writer`, wrapped in a [io.millrace.sink.jdbc.writer.DeletionVersionWriter] if `plan` needs one.
    RowWriter addDeletionVersions(WritePlan plan, RowWriter writer) throws SQLException;

    /// Rolls back all rows, and begins the transaction again.
    void restartTransaction() throws SQLException;

    /// Undoes an attempt that has failed with `rowError`.
    void rollBackAttempt(Savepoints savepoints, SQLException rowError) throws SQLException;
}
