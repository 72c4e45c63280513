package io.millrace.api;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/// An action that resolves an error. It is data, so that each front end can render it in its own terms: as a statement,
/// a flag or a button. Remediations are stored with the status of a failed job.
///
/// @param purpose what the action achieves, as the start of a sentence without punctuation, such as `To skip the file`
/// @param subject the name of the option for [Action#SET_OPTION], otherwise the job's name as [Context#job] returns it
/// @param argument what the [Action] requires, or an empty string
public record Remediation(Action action, String purpose, String subject, String argument) {
    /// The kinds of remediation. The constants are persisted by name.
    public enum Action {
        /// Sets an option. The argument is the value as a SQL literal, or empty if the user has to choose it.
        SET_OPTION,
        /// Resumes the job after the user has fixed the cause.
        RESUME,
        /// Rejects the invalid rows of the message that blocks the job, and resumes the job.
        SKIP_ROW,
        /// Lists the job's rejected rows.
        SHOW_REJECTS,
        /// Replays the job's rejected rows although they may overwrite newer rows.
        FORCE_REPLAY,
        /// Drops the job together with its rejected rows or its pending batch.
        FORCE_DROP,
        /// Moves splits back and resumes the job. The argument is the `FROM` clause with the new positions.
        REWIND_SPLITS,
        /// Moves splits forward and resumes the job. The argument is the `FROM` clause with the new positions.
        ADVANCE_SPLITS,
        /// Alters the job and resumes it. The argument is the clauses of the `ALTER`.
        ALTER,
        /// Discards the job's progress and resumes the job.
        RESET,
        /// Declares whether the target has loaded the batch that is in doubt, and resumes the job.
        RESOLVE_BATCH,
        /// Pauses the job.
        PAUSE,
        /// Stops the job.
        STOP,
        /// Runs the statements in the argument, which no front end can replace with a flag or a button.
        RUN_STATEMENTS,
        /// Repeats a `CREATE` with `OR REPLACE`. The argument is the kind of object, such as `DATASOURCE`.
        CREATE_OR_REPLACE,
        /// Starts the server with a directory whose files its clients may access.
        SET_FILE_ROOT,
        /// Continues the unfinished run of a batch job.
        RESUME_RUN,
        /// Starts a new run of a batch job that has no unfinished run.
        START_RUN,
        /// Abandons the unfinished run of a batch job and starts a new run.
        RESTART_RUN,
        /// Declares whether the interrupted `preSql` or `postSql` statement of a batch job completed.
        RESOLVE_STEP,
        /// Sends the statements to the Millrace server that has the database's file open.
        USE_SERVER
    }

    /// A remediation whose `action` requires no argument.
    public static Remediation of(Action action, String purpose, String job) {
        return new Remediation(action, purpose, job, "");
    }

    /// Sets the option `name` to `literal`, or to a value that the user chooses if `literal` is empty.
    public static Remediation setOption(String purpose, String name, String literal) {
        return new Remediation(Action.SET_OPTION, purpose, name, literal);
    }

    /// Returns `reason` followed by a sentence for each remediation, for users of SQL and of the Java API.
    public static String formatMessage(String reason, List<Remediation> remediations) {
        return formatMessage(reason, remediations, Remediation::formatSentence);
    }

    /// Like [#formatMessage(String, List)], in the terms of a front end.
    ///
    /// @param formatter returns the sentence for a remediation, or an empty string to omit it
    public static String formatMessage(
            String reason, List<Remediation> remediations, Function<Remediation, String> formatter) {
        var message = new StringBuilder(reason);
        boolean endsWithStatement = false;
        for (Remediation remediation : remediations) {
            String sentence = formatter.apply(remediation);
            if (!sentence.isEmpty()) {
                message.append(endsWithStatement ? ". " : " ").append(sentence);
                endsWithStatement = !sentence.endsWith(".");
            }
        }
        return message.toString();
    }

    /// Returns this remediation as a sentence. One that ends with a statement has no period, so that the statement can
    /// be copied up to the end of the line.
    public String formatSentence() {
        return formatStatements()
                .map(text -> purpose + ": " + text)
                .orElseGet(() -> purpose + ", " + formatInstruction() + ".");
    }

    /// Returns the statements that perform this remediation, or an empty `Optional` if it is not a statement.
    public Optional<String> formatStatements() {
        String job = " ROUTINE LOAD FOR " + subject;
        return switch (action) {
            case RESUME -> Optional.of("RESUME" + job);
            case SKIP_ROW -> Optional.of("RESUME" + job + " SKIP ERROR");
            case SHOW_REJECTS -> Optional.of("SHOW ROUTINE LOAD ERRORS FOR " + subject);
            case FORCE_REPLAY -> Optional.of("REPLAY ROUTINE LOAD ERRORS FOR " + subject + " FORCE");
            case REWIND_SPLITS, ADVANCE_SPLITS, ALTER -> Optional.of("ALTER" + job + " " + argument + "; RESUME" + job);
            case RESET -> Optional.of("ALTER" + job + " RESET; RESUME" + job);
            case RESOLVE_BATCH ->
                Optional.of("RESUME" + job + " ASSUME LOADED, or RESUME" + job + " ASSUME NOT LOADED");
            case FORCE_DROP -> Optional.of("DROP" + job + " FORCE");
            case PAUSE -> Optional.of("PAUSE" + job);
            case STOP -> Optional.of("STOP" + job);
            case RUN_STATEMENTS -> Optional.of(argument);
            case SET_OPTION,
                    CREATE_OR_REPLACE,
                    SET_FILE_ROOT,
                    START_RUN,
                    RESUME_RUN,
                    RESTART_RUN,
                    RESOLVE_STEP,
                    USE_SERVER -> Optional.empty();
        };
    }

    private String formatInstruction() {
        return switch (action) {
            case CREATE_OR_REPLACE -> "use CREATE OR REPLACE " + argument;
            case SET_FILE_ROOT -> "start the server with a file root";
            case START_RUN -> "begin the batch run without resuming";
            case RESUME_RUN -> "resume the batch run";
            case RESTART_RUN -> "restart the batch run";
            case RESOLVE_STEP -> "resume the batch run and declare whether the statement completed";
            case USE_SERVER -> "send the statements to that server";
            default -> "set " + subject + (argument.isEmpty() ? "" : " = " + argument);
        };
    }
}
