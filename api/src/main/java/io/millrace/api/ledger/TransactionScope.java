package io.millrace.api.ledger;

import io.millrace.api.sink.TableName;
import org.jspecify.annotations.Nullable;

/// Describes what a transaction is for, so that a target can select a connection, timeouts or a read-only mode. A
/// target may ignore it.
///
/// @param jobId the job whose records are written, or 0 if there is no single one
/// @param table the only table that a [Purpose#BATCH] writes, or `null`
public record TransactionScope(
        Purpose purpose, long jobId, @Nullable TableName table) {
    /// The operations that use a transaction.
    public enum Purpose {
        /// Reads records, and never commits.
        READ,
        /// Inserts a job. It is the first write to a new ledger.
        CREATE_JOB,
        /// Changes a job, and may wait for its batches.
        UPDATE_JOB,
        /// Claims splits of a job, and may wait for its batches. All workers of the job do so at once.
        CLAIM_SPLITS,
        /// Renews or releases leases.
        UPDATE_LEASES,
        /// Deletes any number of rejects.
        PURGE_REJECTS,
        /// Commits progress for rows that are sent to an [io.millrace.api.sink.Outlet] afterwards. The commit must be
        /// durable even if the target commits asynchronously by default.
        STAGED_BATCH,
        /// Commits rows with their progress and rejects.
        BATCH
    }

    /// The scope of a transaction that writes no rows, or writes several tables.
    public TransactionScope(Purpose purpose, long jobId) {
        this(purpose, jobId, null);
    }
}
