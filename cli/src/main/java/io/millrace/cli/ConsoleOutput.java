package io.millrace.cli;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.JobLogContext;
import io.millrace.core.runtime.LogEntry;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;

/// Prints results to standard output, and all other messages to standard error. It escapes control characters, so
/// that data cannot inject terminal escape sequences. Thread-safe.
final class ConsoleOutput {
    private static final String ERASE_LINE = "\r\033[K";
    private static final int MAX_STATUS_LINE_LENGTH = 79;

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean isTerminal;
    private final LogFormat logFormat;
    private String statusLine = "";

    /// @param isTerminal whether `err` is a terminal
    ConsoleOutput(PrintWriter out, PrintWriter err, boolean isTerminal, LogFormat logFormat) {
        this.out = out;
        this.err = err;
        this.isTerminal = isTerminal && logFormat == LogFormat.TEXT;
        this.logFormat = logFormat;
    }

    boolean isTerminal() {
        return isTerminal;
    }

    boolean isJson() {
        return logFormat == LogFormat.JSON;
    }

    void printResult(String text) {
        printLine(out, text);
    }

    void printMessage(String text) {
        printMessage(System.Logger.Level.INFO, "message", ErrorCode.NONE, text);
    }

    /// Prints `entry`, unless it is for debugging.
    void logEntry(LogEntry entry) {
        if (entry.level() != System.Logger.Level.DEBUG) {
            printLine(err, logFormat.formatEntry(entry, isTerminal));
        }
    }

    /// Prints `text` as a log entry of the current thread's job.
    void logMessage(System.Logger.Level level, String event, String text) {
        logEntry(createEntry(level, event, ErrorCode.NONE, text));
    }

    /// Prints `event` if it is a warning or a transient failure.
    void printWarningOrRetry(JobEvent event) {
        if (event instanceof JobEvent.Warning warning) {
            printMessage(warning.text());
        }
        printRetry(event);
    }

    /// Prints `event` if it is a transient failure.
    void printRetry(JobEvent event) {
        if (event instanceof JobEvent.TransientErrorChanged(String _, String reason) && !reason.isEmpty()) {
            printMessage("Retrying: " + reason);
        }
    }

    void printError(MillraceException error, RemediationFormatter formatter) {
        String jobPrefix =
                JobLogContext.findJobName().map("Job %s: "::formatted).orElse("");
        printError(error.getErrorCode(), "Error: " + jobPrefix + formatter.formatMessage(error));
    }

    void printError(ErrorCode errorCode, String text) {
        printMessage(System.Logger.Level.ERROR, "error", errorCode, text);
    }

    void printRejectsHint(String jobName) {
        printMessage(
                "To list the rejected rows, run with the same target: millrace sql -e 'SHOW ROUTINE LOAD ERRORS FOR %s'"
                        .formatted(Job.quoteName(jobName)));
    }

    /// Replaces the status line at the bottom of a terminal. Does nothing without a terminal.
    synchronized void setStatusLine(String line) {
        if (!isTerminal) {
            return;
        }
        String escaped = Wording.escapeControlCharacters(line);
        statusLine = escaped.substring(0, Math.min(escaped.length(), MAX_STATUS_LINE_LENGTH));
        err.append(ERASE_LINE).append(statusLine).flush();
    }

    /// As text, a message has neither a time nor a job.
    private void printMessage(System.Logger.Level level, String event, ErrorCode errorCode, String text) {
        printLine(err, isJson() ? logFormat.formatEntry(createEntry(level, event, errorCode, text), false) : text);
    }

    private static LogEntry createEntry(System.Logger.Level level, String event, ErrorCode errorCode, String text) {
        return new LogEntry(
                Instant.now(), level, JobLogContext.findJobName().orElse(""), event, errorCode, text, List.of());
    }

    private synchronized void printLine(PrintWriter stream, String text) {
        if (!statusLine.isEmpty()) {
            err.append(ERASE_LINE).flush();
        }
        stream.append(Wording.escapeControlCharacters(text)).append('\n').flush();
        err.append(statusLine).flush();
    }
}
