package io.millrace.cli;

import io.millrace.api.MillraceException;
import java.io.Serial;

/// Associates the failure of a script's statement with its job, so that the error's log entry names the job.
final class JobStatementException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final String jobName;
    private final MillraceException failure;

    JobStatementException(String jobName, MillraceException failure) {
        super(failure);
        this.jobName = jobName;
        this.failure = failure;
    }

    String getJobName() {
        return jobName;
    }

    MillraceException getFailure() {
        return failure;
    }
}
