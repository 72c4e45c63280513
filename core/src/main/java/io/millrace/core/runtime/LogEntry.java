package io.millrace.core.runtime;

import io.millrace.api.ErrorCode;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.List;

/// One entry of the log of jobs. It contains no secret.
///
/// @param job the name of the job, or an empty string if the entry concerns a database or the process
/// @param event a stable lowercase identifier of what has happened, such as `paused`
/// @param reason the message without the `remediations`
public record LogEntry(
        Instant time,
        Level level,
        String job,
        String event,
        ErrorCode errorCode,
        String reason,
        List<Remediation> remediations) {
    public LogEntry {
        remediations = List.copyOf(remediations);
    }

    /// Creates an entry that has no error code and no remediations.
    public LogEntry(Instant time, Level level, String job, String event, String reason) {
        this(time, level, job, event, ErrorCode.NONE, reason, List.of());
    }

    /// Returns the job, the event, the error code and the message on one line, with control characters escaped.
    public String formatLine() {
        String message = Remediation.formatMessage(reason, remediations).strip().replaceAll("\\s*\n\\s*", " ");
        return Wording.escapeControlCharacters("%s%s [event=%s%s]"
                .formatted(
                        job.isEmpty() ? "" : job + ": ",
                        message,
                        event,
                        errorCode == ErrorCode.NONE ? "" : " error_code=" + errorCode));
    }
}
