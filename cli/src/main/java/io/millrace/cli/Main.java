package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.internal.SecretRedactor;
import io.millrace.core.runtime.JobLogContext;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/// The entry point of the `millrace` command.
@Command(
        name = "millrace",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.VersionProvider.class,
        description = "Routine Load for any SQL database.",
        footerHeading = "Examples:%n",
        footer = {
            "  millrace demo",
            "  millrace infer --brokers localhost:9092 --topic orders > orders.sql",
            "  millrace run orders.sql"
        },
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:success", "1:a job was paused or failed", "2:invalid arguments or statement"})
public final class Main {
    /// The exit code for a job that was paused or failed, or for an unreachable server.
    static final int EXIT_FAILURE = 1;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(arguments));
    }

    static int run(String... arguments) {
        // Millrace reports every failure itself, and a library's log may contain a URL or an argument with a password.
        LogManager.getLogManager().reset();
        CommandLine.tracer().setLevel(CommandLine.TraceLevel.OFF);
        PrintWriter out = createWriter(FileDescriptor.out);
        PrintWriter err = createWriter(FileDescriptor.err);
        ConsoleOutput output = createOutput(out, err, arguments);
        LibraryLogProvider.installProvider(output, isVerbose(arguments));
        if (output.isJson()) {
            System.setErr(new PrintStream(new LoggingOutputStream(output), true, UTF_8));
        }
        return createCommand(output, System.getenv(), isVerbose(arguments))
                .setOut(out)
                .setErr(err)
                .execute(arguments);
    }

    /// Executes a command with the specified streams and environment variables, and returns its exit code.
    static int run(PrintWriter out, PrintWriter err, Map<String, String> environment, String... arguments) {
        return createCommand(createOutput(out, err, arguments), environment, isVerbose(arguments))
                .setOut(out)
                .setErr(err)
                .execute(arguments);
    }

    private static ConsoleOutput createOutput(PrintWriter out, PrintWriter err, String... arguments) {
        return new ConsoleOutput(
                out, err, Boolean.getBoolean("millrace.terminal"), LogFormat.findFormat(List.of(arguments)));
    }

    private static CommandLine createCommand(ConsoleOutput output, Map<String, String> environment, boolean isVerbose) {
        var commonOptions = new CommonOptions(environment);
        var command = new CommandLine(new Main()).addMixin("common", commonOptions);
        for (Subcommand subcommand : List.of(
                new DemoCommand(),
                new RunCommand(),
                new LoadCommand(),
                new CheckCommand(),
                new InferCommand(),
                new ServeCommand(),
                new SqlCommand(),
                new ConnectConfigCommand(),
                new PluginsCommand(),
                new CompletionCommand())) {
            subcommand.output = output;
            subcommand.commonOptions = commonOptions;
            command.addSubcommand(subcommand);
        }
        return command.registerConverter(Path.class, Main::parsePath)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, _) -> handleUsageError(output, e))
                .setExecutionExceptionHandler(
                        (e, subcommand, _) -> handleExecutionError(output, e, subcommand.getCommand(), isVerbose));
    }

    private static boolean isVerbose(String... arguments) {
        return List.of(arguments).contains(CommonOptions.VERBOSE);
    }

    private static int handleUsageError(ConsoleOutput output, ParameterException e) {
        CommandLine command = e.getCommandLine();
        // picocli reports a required option as missing even if the cause is that its name is misspelled.
        ParameterException cause = e instanceof CommandLine.MissingParameterException
                        && !command.getUnmatchedArguments().isEmpty()
                ? new UnmatchedArgumentException(command, command.getUnmatchedArguments())
                : e;
        String message = cause instanceof UnmatchedArgumentException unmatched
                ? formatUnmatchedArgument(unmatched)
                : SecretRedactor.redactSuffix(requireNonNullElse(e.getMessage(), "")
                        // A KEY=VALUE argument without its = may contain a secret.
                        .replaceFirst("(?s)option (option .* format) but was .*", "$1"));
        // The usage of a subcommand is long enough to scroll the error out of a terminal.
        String usage = command.getParent() == null
                ? command.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing()
                : "For the options, run: %s --help"
                        .formatted(command.getCommandSpec().qualifiedName());
        output.printError(ErrorCode.SYNTAX_ERROR, message + "\n" + usage);
        return ExitCode.USAGE;
    }

    /// Shows only the name of a flag or a command. Any other argument may be a password, or a part of one.
    private static String formatUnmatchedArgument(UnmatchedArgumentException e) {
        String first = e.getUnmatched().getFirst();
        Matcher name = Pattern.compile(
                        e.getCommandLine().getParent() == null ? "--[\\w-]+|-\\w|[a-z]+" : "--[\\w-]+|-\\w")
                .matcher(first);
        List<String> suggestions = e.getSuggestions();
        return "%s is not expected here.%s"
                .formatted(
                        name.lookingAt()
                                ? Wording.quote(name.group() + (name.end() < first.length() ? "..." : ""))
                                : "An argument",
                        suggestions.isEmpty() ? "" : " Did you mean " + suggestions.getFirst() + "?");
    }

    /// Rejects URLs, because messages include file names and a URL may contain a password.
    private static Path parsePath(String argument) {
        if (argument.startsWith("jdbc:") || argument.contains("://")) {
            throw new CommandLine.TypeConversionException(
                    "expected a file, but got a URL. Specify a database URL with --target.");
        }
        return Path.of(argument);
    }

    private static int handleExecutionError(ConsoleOutput output, Exception e, Object command, boolean isVerbose) {
        if (e instanceof JobStatementException statement) {
            return JobLogContext.callForJob(
                    statement.getJobName(),
                    () -> handleExecutionError(output, statement.getFailure(), command, isVerbose));
        }
        if (!(e instanceof MillraceException failure)) {
            // The message is omitted, since it may contain a secret.
            output.printError(
                    ErrorCode.INTERNAL_ERROR,
                    "Error: Internal error (%s). This is a bug in Millrace.%s"
                            .formatted(
                                    e.getClass().getName(),
                                    isVerbose
                                            ? Stream.of(e.getStackTrace())
                                                    .map("\n    at %s"::formatted)
                                                    .collect(joining())
                                            : " Add --verbose to see the stack trace."));
            return EXIT_FAILURE;
        }
        output.printError(
                failure,
                command instanceof Subcommand subcommand
                        ? subcommand.getRemediationFormatter()
                        : RemediationFormatter.SQL);
        return e instanceof InvalidJobException ? ExitCode.USAGE : EXIT_FAILURE;
    }

    private static PrintWriter createWriter(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), false, UTF_8);
    }

    static final class VersionProvider implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Millrace " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
