package io.millrace.api.ledger;

import io.millrace.api.ErrorCode;
import io.millrace.api.Remediation;
import io.millrace.api.source.Split;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A job as the ledger stores it.
///
/// @param revision incremented by each change to the job
/// @param definition the current definition, which is opaque to the ledger and contains no secrets
/// @param original the definition that the `CREATE` statement specified, in the same encoding
/// @param lease the lease of the process that runs the job, if any
public record JobRecord(
        long id,
        String name,
        JobKind kind,
        long revision,
        Instant created,
        Status status,
        String definition,
        String original,
        @Nullable Lease lease) {

    /// Returns a copy with `newStatus`.
    public JobRecord withStatus(Status newStatus) {
        return new JobRecord(id, name, kind, revision, created, newStatus, definition, original, lease);
    }

    /// Returns a copy with `newLease`.
    public JobRecord withLease(@Nullable Lease newLease) {
        return new JobRecord(id, name, kind, revision, created, status, definition, original, newLease);
    }

    /// Returns a copy with another definition.
    public JobRecord withDefinition(String newDefinition, String newOriginal) {
        return new JobRecord(id, name, kind, revision, created, status, newDefinition, newOriginal, lease);
    }

    /// Returns the record that replaces this one when the job is deleted.
    public JobRecord toTombstone() {
        Status stopped = Status.of(State.STOPPED, status.since());
        return new JobRecord(id, "(deleted)", JobKind.TOMBSTONE, revision, created, stopped, "", "", null);
    }

    /// Whether a job should run. The constants are persisted by name.
    public enum State {
        /// Any process that polls the ledger may run the job.
        RUNNING,
        /// Paused by a user.
        PAUSED,
        /// Failed: the job is paused because of an error.
        HALTED,
        /// Stopped permanently. The job's name can be reused.
        STOPPED
    }

    /// A state and its cause.
    ///
    /// @param reason why the job is in this state, without the remediations, or an empty string
    /// @param blockedSplit the split whose next message or pending batch made the job fail, if any
    public record Status(
            State state,
            Instant since,
            ErrorCode errorCode,
            String reason,
            List<Remediation> remediations,
            @Nullable Split blockedSplit) {
        public Status {
            remediations = List.copyOf(remediations);
        }

        /// A status that has no remediations and blocks no split.
        public Status(State state, Instant since, ErrorCode errorCode, String reason) {
            this(state, since, errorCode, reason, List.of(), null);
        }

        /// Returns the reason followed by the remediations as statements.
        public String formatMessage() {
            return Remediation.formatMessage(reason, remediations);
        }

        /// Returns a status without a reason.
        public static Status of(State state, Instant since) {
            return new Status(state, since, ErrorCode.NONE, "");
        }

        /// Returns the status of a job that has loaded all of a bounded source.
        public static Status finished(Instant since) {
            return new Status(State.STOPPED, since, ErrorCode.NONE, "Finished.");
        }

        /// Returns whether the job finished, as opposed to being stopped by a user.
        public boolean isFinished() {
            return state == State.STOPPED && errorCode == ErrorCode.NONE;
        }

        /// Returns whether an error with `code` is blocking `split`.
        public boolean isBlocking(Split split, ErrorCode code) {
            return errorCode == code && split.equals(blockedSplit);
        }
    }
}
