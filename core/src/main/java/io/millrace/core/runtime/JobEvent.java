package io.millrace.core.runtime;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import java.util.List;

/// An event of a job that runs in this process.
public sealed interface JobEvent {
    /// The name of the job, or an empty string if the event concerns a whole database.
    String job();

    /// The job's [ExecutionState] has changed.
    ///
    /// @param reason the cause of the change without the `remediations`, or an empty string
    record StateChanged(
            String job, ExecutionState state, ErrorCode errorCode, String reason, List<Remediation> remediations)
            implements JobEvent {
        public StateChanged {
            remediations = List.copyOf(remediations);
        }

        /// A change that no error has caused.
        public StateChanged(String job, ExecutionState state, String reason) {
            this(job, state, ErrorCode.NONE, reason, List.of());
        }

        /// Returns the change to the state that the ledger stores as `status`, which must not be `RUNNING`.
        public static StateChanged of(String job, JobRecord.Status status) {
            return new StateChanged(
                    job,
                    switch (status.state()) {
                        case RUNNING -> throw new IllegalArgumentException("status is RUNNING");
                        case PAUSED -> ExecutionState.PAUSED;
                        case HALTED -> ExecutionState.FAILED;
                        case STOPPED -> ExecutionState.STOPPED;
                    },
                    status.errorCode(),
                    status.reason(),
                    status.remediations());
        }

        /// Returns a change that `error` has caused.
        public static StateChanged of(String job, ExecutionState state, MillraceException error) {
            return new StateChanged(job, state, error.getErrorCode(), error.getReason(), error.getRemediations());
        }

        /// Returns the reason followed by the remediations as statements.
        public String formatMessage() {
            return Remediation.formatMessage(reason, remediations);
        }

        /// Returns an exception with the error code, reason and remediations of this event.
        public MillraceException toException() {
            return new MillraceException(errorCode, reason, remediations, null);
        }
    }

    /// A batch was committed.
    record Committed(String job, LoadCounters batch) implements JobEvent {}

    /// An invalid row was rejected by the last committed batch.
    record Rejected(String job, Reject reject) implements JobEvent {}

    /// A transient failure is being retried or, if `reason` is empty, is no longer retried.
    record TransientErrorChanged(String job, String reason) implements JobEvent {}

    /// The retries of a transient failure have ended with a success, as opposed to a timeout or the end of the job.
    record Recovered(String job) implements JobEvent {}

    /// An attempt had a transient failure and will be repeated. Unlike [TransientErrorChanged], it is emitted for each
    /// attempt.
    record Retried(String job) implements JobEvent {}

    /// A message for the user that does not indicate a failure.
    ///
    /// @param reason the message without the `remediations`
    record Warning(String job, String reason, List<Remediation> remediations) implements JobEvent {
        public Warning {
            remediations = List.copyOf(remediations);
        }

        /// A warning that requires no action.
        public Warning(String job, String reason) {
            this(job, reason, List.of());
        }

        /// Returns the reason followed by the remediations as statements.
        public String text() {
            return remediations.isEmpty()
                    ? reason
                    : Wording.escapeControlCharacters(Remediation.formatMessage(reason, remediations));
        }
    }
}
