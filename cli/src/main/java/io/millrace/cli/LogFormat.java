package io.millrace.cli;

import io.millrace.api.ErrorCode;
import io.millrace.core.runtime.LogEntry;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/// The format of everything that a command prints to standard error.
enum LogFormat {
    TEXT,
    JSON;

    static final String OPTION_NAME = "--log-format";

    private static final DateTimeFormatter JSON_TIME_FORMAT =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    /// Finds the format before `arguments` are parsed, so that it also applies to a usage error.
    static LogFormat findFormat(List<String> arguments) {
        boolean isJson = IntStream.range(0, arguments.size())
                .anyMatch(index -> arguments.get(index).equalsIgnoreCase(OPTION_NAME + "=json")
                        || (index > 0
                                && arguments.get(index - 1).equals(OPTION_NAME)
                                && arguments.get(index).equalsIgnoreCase("json")));
        return isJson ? JSON : TEXT;
    }

    /// Returns `value` as JSON on one line. It is printable ASCII, so that [ConsoleOutput] does not escape it.
    static String formatJson(Object value) {
        return JsonMapper.shared()
                .writer()
                .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                .writeValueAsString(value)
                .replace("\177", "\\u007F");
    }

    String formatEntry(LogEntry entry, boolean isTerminal) {
        String message = RemediationFormatter.SQL.formatMessage(entry.reason(), entry.remediations());
        return switch (this) {
            case TEXT -> formatTextEntry(entry, message, isTerminal);
            case JSON -> formatJsonEntry(entry, message);
        };
    }

    /// The value of the option, which picocli accepts and lists.
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /// On a terminal, continuation lines have no prefix, so that the user can copy their statements.
    private static String formatTextEntry(LogEntry entry, String message, boolean isTerminal) {
        String jobPrefix = entry.job().isEmpty() ? "" : entry.job() + ": ";
        if (isTerminal) {
            return jobPrefix + message;
        }
        String prefix = entry.time().truncatedTo(ChronoUnit.SECONDS) + " " + jobPrefix;
        return prefix + message.replace("\n", "\n" + prefix);
    }

    private static String formatJsonEntry(LogEntry entry, String message) {
        var fields = new LinkedHashMap<String, @Nullable String>();
        fields.put("time", JSON_TIME_FORMAT.format(entry.time()));
        fields.put("level", entry.level().name());
        fields.put("job", entry.job().isEmpty() ? null : entry.job());
        fields.put("event", entry.event());
        fields.put(
                "error_code",
                entry.errorCode() == ErrorCode.NONE ? null : entry.errorCode().name());
        fields.put("message", message);
        return formatJson(fields);
    }
}
