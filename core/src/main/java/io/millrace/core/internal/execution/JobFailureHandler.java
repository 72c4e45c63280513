package io.millrace.core.internal.execution;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.UnresolvedBatchException;
import io.millrace.core.internal.load.ErrorLimitExceededException;
import io.millrace.core.internal.load.SchemaChangeException;
import io.millrace.core.internal.tables.SchemaEvolver;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Scheduler;
import java.util.List;
import java.util.Optional;

/// Decides what happens to a job after a failure that a retry cannot resolve.
record JobFailureHandler(SchemaEvolver schemaEvolver, ErrorTranslator errorTranslator, Scheduler scheduler) {
    /// Returns the final state of an execution whose `failure` is not stored, because its retries have timed out or
    /// the ledger cannot be updated.
    JobEvent.StateChanged createExhaustedState(StoredJob job, RuntimeException failure) {
        MillraceException error = errorTranslator.translateLedgerFailure(job.datasource(), failure);
        return JobEvent.StateChanged.of(job.getName(), ExecutionState.RETRIES_EXHAUSTED, error);
    }

    /// Marks `job` as failed in the ledger. If it only needs a schema change that its policy allows, that change is
    /// applied instead, and the job restarts as a new revision.
    ///
    /// @return the stored status, or an empty `Optional` if the job has a new revision and so has not failed
    /// @throws OutageException if the call must be repeated
    Optional<JobRecord.Status> handleFailure(StoredJob job, Throwable failure) {
        if (failure instanceof SchemaChangeException change) {
            try {
                schemaEvolver.applyChange(job, change);
                return Optional.empty();
            } catch (OutageException e) {
                throw e;
            } catch (RuntimeException e) {
                return handleFailure(job, e);
            }
        }
        MillraceException error = errorTranslator.translateJobFailure(job, failure);
        Split blockedSplit = switch (error) {
            case ErrorLimitExceededException limitError -> limitError.getBlockedSplit();
            case UnresolvedBatchException batchError -> batchError.getSplit();
            default -> null;
        };
        // Both the reason and a generated statement can quote field names from the data.
        List<Remediation> remediations = error.getRemediations().stream()
                .map(remediation -> new Remediation(
                        remediation.action(),
                        remediation.purpose(),
                        remediation.subject(),
                        Wording.escapeControlCharacters(remediation.argument())))
                .toList();
        var status = new JobRecord.Status(
                JobRecord.State.HALTED,
                scheduler.instant(),
                error.getErrorCode(),
                Wording.escapeControlCharacters(error.getReason()),
                remediations,
                blockedSplit);
        return job.updateStatus(status) ? Optional.of(status) : Optional.empty();
    }
}
