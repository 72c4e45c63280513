package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.MillraceException;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.sql.Script;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/// Reads statements from a terminal, with history, completion and multi-line input.
final class SqlShell {
    private static final String HISTORY_FILE = "history";
    private static final Pattern EXIT_COMMAND = Pattern.compile("(?i)\\s*(exit|quit|\\\\q)\\s*;?\\s*");
    private static final Pattern HELP_COMMAND = Pattern.compile("(?i)\\s*(help|\\\\[h?])\\s*;?\\s*");
    private static final String HELP_TEXT = """
            CREATE [OR REPLACE] ROUTINE LOAD [IF NOT EXISTS] job [ON table | ROUTE BY ...] [PARALLEL n] [COLUMNS (...)]
                [COLUMNS TERMINATED BY ...] [PARTITION (...)] [IGNORE | REPLACE] [PRECEDING FILTER ...] [WHERE ...]
                [WITH APPEND | MERGE | DELETE] [DELETE ON ...] [ORDER BY column] [PROPERTIES (...)]
                FROM STREAM ('bootstrap.servers' = ..., 'kafka_topic' = ..., FORMAT = (...))
                | FROM KAFKA ('kafka_broker_list' = ..., 'kafka_topic' = ...)
                | FROM KINESIS ('aws.region' = ..., 'kinesis_stream' = ...) [COMMENT ...];
            ALTER ROUTINE LOAD FOR job [RESET] [clauses] [PROPERTIES (...)] [FROM STREAM | KAFKA | KINESIS (...)];
            ALTER ROUTINE LOAD FOR job ADD COLUMN name [PATH '$.a.b' | = expression];
            PAUSE | RESUME | STOP ROUTINE LOAD FOR job;
            DROP ROUTINE LOAD [IF EXISTS] FOR job [FORCE];
            PAUSE | RESUME ALL ROUTINE LOAD;
            RESUME ROUTINE LOAD FOR job SKIP ERROR | ASSUME [NOT] LOADED;
            SHOW [ALL] ROUTINE LOAD [FOR job | LIKE pattern];
            SHOW ROUTINE LOAD TASK [FOR job];
            SHOW ROUTINE LOAD TABLES | PARTITIONS FOR job;
            SHOW CREATE ROUTINE LOAD FOR job;
            SHOW | PURGE ROUTINE LOAD ERRORS FOR job;
            REPLAY ROUTINE LOAD ERRORS FOR job [FORCE];
            CREATE DATASOURCE name ('url' = ..., 'user' = ..., 'password' = ...);
            DROP DATASOURCE name;
            SHOW DATASOURCES;
            Any other statement is sent to the target. End a statement with \\G for vertical output. Type exit to quit.""";

    private final ConsoleOutput output;
    private final CommonOptions commonOptions;
    private final Consumer<String> executor;
    private final Optional<Runnable> canceller;
    private final Supplier<List<String>> jobNames;

    /// @param canceller cancels the running statement; if it is empty, Ctrl-C exits the shell
    SqlShell(
            ConsoleOutput output,
            CommonOptions commonOptions,
            Consumer<String> executor,
            Optional<Runnable> canceller,
            Supplier<List<String>> jobNames) {
        this.output = output;
        this.commonOptions = commonOptions;
        this.executor = executor;
        this.canceller = canceller;
        this.jobNames = jobNames;
    }

    void run() throws IOException {
        try (Terminal terminal =
                TerminalBuilder.builder().encoding(UTF_8).dumb(true).build()) {
            LineReader reader = createLineReader(terminal);
            canceller.ifPresent(cancel -> terminal.handle(Terminal.Signal.INT, _ -> cancel.run()));
            output.printMessage("End a statement with a semicolon. Type help for the statements, and exit to quit.");
            for (String line = readInput(reader); !EXIT_COMMAND.matcher(line).matches(); line = readInput(reader)) {
                try {
                    if (HELP_COMMAND.matcher(line).matches()) {
                        output.printMessage(HELP_TEXT);
                    } else {
                        executor.accept(line);
                    }
                } catch (MillraceException e) {
                    output.printError(e, RemediationFormatter.SQL);
                }
            }
        }
    }

    private LineReader createLineReader(Terminal terminal) {
        Home home = commonOptions.getHome();
        if (home.get(HISTORY_FILE).isEmpty()) {
            home.put(HISTORY_FILE, "");
        }
        var wordParser = new DefaultParser().escapeChars(null).quoteChars(new char[0]);
        return LineReaderBuilder.builder()
                .terminal(terminal)
                .parser((line, cursor, context) -> {
                    if (context == Parser.ParseContext.ACCEPT_LINE && !isCompleteInput(line)) {
                        throw new EOFError(-1, cursor, "The statement is incomplete");
                    }
                    return wordParser.parse(line, cursor, context);
                })
                .completer((_, line, candidates) ->
                        listCompletions(line).map(Candidate::new).forEach(candidates::add))
                .history(new DefaultHistory() {
                    @Override
                    public void add(Instant time, String line) {
                        if (!Script.mayContainSecret(line)) {
                            super.add(time, line);
                        }
                    }
                })
                .variable(
                        LineReader.HISTORY_FILE,
                        commonOptions.getHomeDirectory().resolve(HISTORY_FILE))
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "       -> ")
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .build();
    }

    /// Returns job names after `FOR`, and keywords anywhere else.
    private Stream<String> listCompletions(ParsedLine line) {
        if (line.wordIndex() == 0 || !line.words().get(line.wordIndex() - 1).equalsIgnoreCase("FOR")) {
            return Pattern.compile("[A-Z]{2,}")
                    .matcher(HELP_TEXT)
                    .results()
                    .map(MatchResult::group)
                    .distinct();
        }
        try {
            return jobNames.get().stream().map(Job::quoteName);
        } catch (MillraceException _) {
            // The error is reported when the statement is executed.
            return Stream.empty();
        }
    }

    private static boolean isCompleteInput(String line) {
        return EXIT_COMMAND.matcher(line).matches()
                || HELP_COMMAND.matcher(line).matches()
                || Script.isComplete(line);
    }

    private static String readInput(LineReader reader) {
        try {
            return reader.readLine("millrace> ");
        } catch (UserInterruptException _) {
            return "";
        } catch (EndOfFileException _) {
            return "exit";
        }
    }
}
