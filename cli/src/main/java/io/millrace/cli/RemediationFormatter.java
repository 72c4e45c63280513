package io.millrace.cli;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.envelope.EnvelopeOptions;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.JobOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Formats errors for a command, with each [Remediation] in terms that the command accepts.
enum RemediationFormatter {
    /// Commands that execute statements. Only the options of the process itself are shown as flags.
    SQL,
    LOAD,
    INFER,
    JOB_FILE;

    /// A flag, and the placeholder that is shown if the user has to choose the value.
    private record Flag(String name, String valueLabel) {}

    private static final Map<String, Flag> PROCESS_FLAGS = Map.of(
            "home", new Flag("--home", "DIR"),
            "ledger_schema", new Flag("--ledger-schema", "SCHEMA"));
    private static final Map<String, Flag> FORMAT_FLAGS = Map.ofEntries(
            Map.entry("columns", new Flag("--columns", "NAMES")),
            Map.entry("field_delimiter", new Flag("--field-delimiter", "TEXT")),
            Map.entry("field_optionally_enclosed_by", new Flag("--quote", "CHAR")),
            Map.entry("encoding", new Flag("--encoding", "NAME")),
            Map.entry("skip_header", new Flag("--skip-header", "N")),
            Map.entry("null_if", new Flag("--null-if", "TEXT")),
            Map.entry("date_format", new Flag("--date-format", "FORMAT")),
            Map.entry("timestamp_format", new Flag("--timestamp-format", "FORMAT")),
            Map.entry("decimal_separator", new Flag("--decimal-separator", "CHAR")),
            Map.entry("json_root", new Flag("--json-root", "PATH")),
            Map.entry("jsonpaths", new Flag("--jsonpaths", "PATHS")));
    private static final Map<String, Flag> LOAD_FLAGS = Map.of(
            "max_error_number", new Flag("--max-errors", "N"),
            "timezone", new Flag("--timezone", "ZONE"));
    private static final Map<String, Flag> INFER_FLAGS = Map.of(
            "schema_registry_url",
            new Flag("--schema-registry-url", "URL"),
            "schema_registry_user and schema_registry_password",
            new Flag("--schema-registry-user", "REFERENCE --schema-registry-password REFERENCE"),
            "schema_registry_token",
            new Flag("--schema-registry-token", "REFERENCE"),
            "schema_id_type",
            new Flag("--schema-id-type", "TYPE"),
            "schema_file",
            new Flag("--schema-file", "FILE"),
            "message_type",
            new Flag("--message-type", "NAME"));
    private static final Map<String, String> JOB_FILE_CHANGES = Map.of(
            "max_error_number",
            "raise errorLimit.record",
            "max_filter_ratio",
            "raise errorLimit.percentage",
            "null_if",
            "set nullFormat");

    String formatMessage(MillraceException error) {
        String message = formatMessage(error.getReason(), error.getRemediations());
        // These flags exist only in the command, so no remediation can refer to them.
        return switch (error.getErrorCode()) {
            case DRIVER_NOT_FOUND -> message + " To add a plugin directory, add --plugins DIR.";
            case TABLE_NOT_FOUND ->
                this == LOAD ? message + " To create the table from the files, add --create." : message;
            default -> message;
        };
    }

    String formatMessage(String reason, List<Remediation> remediations) {
        return formatMessage(reason, remediations, this == JOB_FILE ? "add --resume" : "run the command again");
    }

    /// Formats the error that ended the job of a file load or a job file, including how to continue.
    ///
    /// @param resumeInstruction how the user resumes the job, such as `add --resume`
    String formatJobFailure(MillraceException error, String resumeInstruction) {
        var remediations = new ArrayList<>(error.getRemediations());
        ErrorCode errorCode = error.getErrorCode();
        // A status that release 0.1.0 stored has an error code but no remediations.
        if (remediations.isEmpty() && errorCode == ErrorCode.INVALID_ROW) {
            remediations.add(Remediation.of(Action.SKIP_ROW, "To skip the row", ""));
        } else if (remediations.isEmpty() && errorCode == ErrorCode.UNRESOLVED_BATCH) {
            remediations.add(Remediation.of(Action.RESOLVE_BATCH, "After checking the target", ""));
        } else if (errorCode == ErrorCode.ERROR_LIMIT_EXCEEDED) {
            remediations.add(
                    Remediation.setOption("To allow more invalid rows", JobOptions.MAX_ERROR_NUMBER.name(), ""));
        }
        if (remediations.stream()
                .map(Remediation::action)
                .noneMatch(Set.of(Action.RESUME, Action.REWIND_SPLITS)::contains)) {
            remediations.add(Remediation.of(Action.RESUME, "To resume", ""));
        }
        return formatMessage(Wording.joinSentences(error.getReason()), remediations, resumeInstruction);
    }

    private String formatMessage(String reason, List<Remediation> remediations, String resumeInstruction) {
        return Remediation.formatMessage(
                reason, remediations, remediation -> formatSentence(remediation, resumeInstruction));
    }

    /// Returns an empty string if the command has no use for `remediation`.
    private String formatSentence(Remediation remediation, String resumeInstruction) {
        String statement = remediation.formatSentence();
        if (this == SQL && remediation.formatStatements().isPresent()) {
            return statement;
        }
        UnaryOperator<String> instruct = instruction -> "%s, %s.".formatted(remediation.purpose(), instruction);
        String addFlag = this == SQL ? "run the job file with " : "add ";
        return switch (remediation.action()) {
            case SET_OPTION ->
                formatOption(remediation.subject(), remediation.argument())
                        .map(instruct)
                        .orElse(statement);
            case SKIP_ROW ->
                this == JOB_FILE
                        ? "To reject invalid rows instead, raise errorLimit in the job file."
                        : "To reject invalid rows instead, add --max-errors N.";
            case REWIND_SPLITS, RESET, RESTART_RUN ->
                instruct.apply(this == LOAD ? "specify only this file and add --again" : addFlag + "--restart");
            case START_RUN -> instruct.apply("omit --resume and any --assume");
            case RESUME_RUN -> instruct.apply(this == LOAD ? "add --keep-progress" : addFlag + "--resume");
            case RESOLVE_BATCH, RESOLVE_STEP -> instruct.apply(addFlag + "--assume done or --assume not-done");
            case FORCE_REPLAY, FORCE_DROP, PAUSE, STOP, RUN_STATEMENTS, CREATE_OR_REPLACE, SET_FILE_ROOT -> statement;
            case USE_SERVER -> instruct.apply("send the statements with millrace sql --url SERVER");
            case RESUME -> instruct.apply(resumeInstruction);
            // The command itself reports how to list rejected rows, and its job cannot be altered.
            case SHOW_REJECTS, ADVANCE_SPLITS, ALTER -> "";
        };
    }

    /// Returns how this command sets the option `name` to the SQL `literal`, if that differs from SQL.
    private Optional<String> formatOption(String name, String literal) {
        String key = name.toLowerCase(Locale.ROOT);
        if (PROCESS_FLAGS.containsKey(key) || this == SQL) {
            return formatFlag(PROCESS_FLAGS.get(key), literal);
        } else if (this == JOB_FILE) {
            return Optional.ofNullable(JOB_FILE_CHANGES.get(key)).map("%s in the job file"::formatted);
        } else if (key.equals("parse_header")) {
            return Optional.of(
                    literal.isEmpty()
                            ? "add --header or --no-header"
                            : Boolean.parseBoolean(literal) ? "add --header" : "add --no-header");
        }
        String assignment = name + "=" + (literal.isEmpty() ? "VALUE" : toShellArgument(literal));
        return formatFlag(FORMAT_FLAGS.get(key), literal)
                .or(() -> formatFlag((this == LOAD ? LOAD_FLAGS : INFER_FLAGS).get(key), literal))
                .or(() -> Optional.of("add -o " + assignment).filter(_ -> isFormatOption(name)));
    }

    private static Optional<String> formatFlag(@Nullable Flag flag, String literal) {
        return flag == null
                ? Optional.empty()
                : Optional.of("add %s %s"
                        .formatted(flag.name(), literal.isEmpty() ? flag.valueLabel() : toShellArgument(literal)));
    }

    private static boolean isFormatOption(String name) {
        Stream<Option<?>> pluginOptions = new PluginRegistry(List.of(), true, _ -> {})
                .listFactories().stream()
                        .filter(factory -> factory.kind() == Format.class)
                        .flatMap(factory -> factory.options().stream());
        return Stream.of(ValueFormatOptions.OPTIONS.stream(), EnvelopeOptions.ALL.stream(), pluginOptions)
                .flatMap(options -> options)
                .anyMatch(option -> option.matchesKey(name));
    }

    /// Converts a SQL literal to an argument for a POSIX shell.
    private static String toShellArgument(String literal) {
        String value = literal.matches("(?s)'.*'")
                ? literal.substring(1, literal.length() - 1).replace("''", "'").replace("\\\\", "\\")
                : literal;
        return value.matches("\\w[\\w/:-]*") ? value : "'" + value.replace("'", "'\\''") + "'";
    }
}
