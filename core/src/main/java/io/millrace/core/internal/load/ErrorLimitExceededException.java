package io.millrace.core.internal.load;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import io.millrace.api.Wording;
import io.millrace.api.source.Split;
import io.millrace.core.job.Job;
import java.io.Serial;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Invalid rows exceed the job's error limits, so the job must pause. The error code is one of:
/// - [ErrorCode#INVALID_ROW]: the next message of the blocked split has an invalid row;
/// - [ErrorCode#MISSING_DEPENDENCY]: a row is valid, but its parent row or its partition does not exist yet;
/// - [ErrorCode#TABLE_NOT_FOUND]: the table of a row does not exist;
/// - [ErrorCode#ERROR_LIMIT_EXCEEDED]: there is no single message that could be skipped.
public final class ErrorLimitExceededException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient @Nullable Split blockedSplit;

    private ErrorLimitExceededException(
            ErrorCode errorCode, String reason, List<Remediation> remediations, @Nullable Split blockedSplit) {
        super(errorCode, reason, remediations, null);
        this.blockedSplit = blockedSplit;
    }

    /// Creates the error for a limit that rows which are already rejected exceed.
    static ErrorLimitExceededException forRejectedRows(String jobName, String violation) {
        return new ErrorLimitExceededException(
                ErrorCode.ERROR_LIMIT_EXCEEDED,
                violation.isEmpty() ? "The job has rejected rows, but max_error_number is 0." : violation,
                List.of(
                        createRemediation(Action.SHOW_REJECTS, "To list the rejected rows", jobName),
                        createRemediation(Action.RESUME, "To resume", jobName)),
                null);
    }

    /// Creates the error for a `message` that exceeds a limit. All earlier messages are committed.
    static ErrorLimitExceededException forMessage(
            String jobName, BufferedMessage message, List<InvalidRow> invalidRows, String violation) {
        if (invalidRows.isEmpty()) {
            return forRejectedRows(jobName, violation);
        }
        InvalidRow row = selectReportedRow(invalidRows);
        return new ErrorLimitExceededException(
                Objects.requireNonNullElse(
                        row.pauseCode(),
                        row.hasMissingDependency() ? ErrorCode.MISSING_DEPENDENCY : ErrorCode.INVALID_ROW),
                Wording.joinSentences(row.formatLocatedReason(message), violation),
                listRemediations(
                        jobName,
                        row,
                        createRemediation(
                                Action.SKIP_ROW, "To reject this message's invalid rows and resume", jobName)),
                message.split());
    }

    /// Creates the error for a `message` of an atomic split that exceeds a limit. The split is rolled back.
    static ErrorLimitExceededException forAtomicSplit(
            String jobName, BufferedMessage message, List<InvalidRow> invalidRows, String violation) {
        InvalidRow row = invalidRows.isEmpty() ? null : selectReportedRow(invalidRows);
        Remediation resume =
                createRemediation(Action.RESUME, "To resume after fixing the rows or raising the error limit", jobName);
        return new ErrorLimitExceededException(
                row != null && row.hasMissingDependency()
                        ? ErrorCode.MISSING_DEPENDENCY
                        : ErrorCode.ERROR_LIMIT_EXCEEDED,
                Wording.joinSentences(
                        row == null ? null : row.formatLocatedReason(message),
                        violation,
                        "Split %s is atomic and was rolled back."
                                .formatted(Wording.quote(message.split().id()))),
                row == null ? List.of(resume) : listRemediations(jobName, row, resume),
                null);
    }

    /// Returns the split whose next message has the invalid row, or `null` if no message can be skipped.
    public @Nullable Split getBlockedSplit() {
        return blockedSplit;
    }

    /// Prefers a row with a missing dependency, because skipping the message would also reject that valid row.
    private static InvalidRow selectReportedRow(List<InvalidRow> invalidRows) {
        return invalidRows.stream()
                .filter(row -> row.hasMissingDependency() || row.pauseCode() != null)
                .findFirst()
                .orElse(invalidRows.getFirst());
    }

    private static List<Remediation> listRemediations(String jobName, InvalidRow row, Remediation forInvalidData) {
        return switch (row.kind()) {
            case INVALID_DATA ->
                Stream.concat(row.remediations().stream(), Stream.of(forInvalidData))
                        .toList();
            case MISSING_PARENT ->
                List.of(createRemediation(Action.RESUME, "To resume after creating the parent row", jobName));
            case MISSING_PARTITION ->
                List.of(createRemediation(Action.RESUME, "To resume after creating the partition", jobName));
        };
    }

    private static Remediation createRemediation(Action action, String purpose, String jobName) {
        return Remediation.of(action, purpose, Job.quoteName(jobName));
    }
}
