package io.millrace.cli;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.sink.Sink;
import io.millrace.core.Millrace;
import io.millrace.core.MillraceBuilder;
import io.millrace.core.job.Home;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.LogEntry;
import io.millrace.server.ApiToken;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/// The options of all commands, which select the target, the home directory and the plugins.
final class CommonOptions {
    static final String VERBOSE = "--verbose";

    @Option(
            names = "--target",
            paramLabel = "JDBC_URL",
            scope = ScopeType.INHERIT,
            description =
                    "The database to load. Default: MILLRACE_TARGET, or else a SQLite file in the home directory.")
    private @Nullable String target;

    @Option(
            names = "--home",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description =
                    "The directory for secrets, datasources and the API token. Default: MILLRACE_HOME, or else ~/.millrace.")
    private @Nullable String home;

    @Option(
            names = "--ledger-schema",
            paramLabel = "SCHEMA",
            scope = ScopeType.INHERIT,
            description =
                    "The schema of the ledger: the tables in the target that store jobs, progress and rejected rows. Default: MILLRACE_LEDGER_SCHEMA, or else the search path.")
    private @Nullable String ledgerSchema;

    @Option(
            names = "--plugins",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description =
                    "A directory with jars of plugins, JDBC drivers and Kafka login modules, in addition to the home directory's plugins.")
    private List<Path> pluginDirectories = new ArrayList<>();

    @Option(
            names = VERBOSE,
            scope = ScopeType.INHERIT,
            description =
                    "Show the logs of libraries, such as Kafka's client, and the stack trace of an internal error.")
    @SuppressWarnings("UnusedVariable") // Main reads this flag before the arguments are parsed.
    private boolean isVerbose;

    private final Map<String, String> environment;

    CommonOptions(Map<String, String> environment) {
        this.environment = environment;
    }

    /// Prints a warning for each plugin jar that cannot be used.
    void validatePlugins(ConsoleOutput output) {
        for (Path directory : pluginDirectories) {
            if (!Files.isDirectory(directory)) {
                throw new InvalidJobException(
                        "--plugins must be a directory of jars, but %s is not a directory.".formatted(directory));
            }
        }
        PluginDirectoryValidator.validateDirectories(
                Stream.concat(
                                pluginDirectories.stream(),
                                Stream.of(getHomeDirectory().resolve("plugins")))
                        .toList(),
                output::printMessage);
    }

    Path getHomeDirectory() {
        return findValue(home, "MILLRACE_HOME")
                .map(Path::of)
                .orElseGet(() -> Path.of(findValue(null, "HOME").orElse(System.getProperty("user.home")), ".millrace"))
                .toAbsolutePath();
    }

    Home getHome() {
        return Home.at(getHomeDirectory());
    }

    /// Returns the API token from the environment or the home directory.
    Optional<ApiToken> findToken() {
        return findValue(null, "MILLRACE_TOKEN").map(ApiToken::of).or(() -> ApiToken.readFrom(getHome()));
    }

    /// Returns the token that permits only `SHOW` and the metrics.
    Optional<ApiToken> findReadToken() {
        return findValue(null, "MILLRACE_READ_TOKEN").map(ApiToken::of);
    }

    /// Returns the URL of the target, unless it is the default.
    Optional<String> findTarget() {
        return findValue(target, "MILLRACE_TARGET");
    }

    Map<String, String> getTargetOptions() {
        return findValue(ledgerSchema, "MILLRACE_LEDGER_SCHEMA")
                .map(schema -> Map.of("ledger_schema", schema))
                .orElse(Map.of());
    }

    /// Opens the target, and prints its description.
    Millrace openTarget(ConsoleOutput output, Consumer<JobEvent> listener) {
        return openTarget(output, listener, _ -> {}, Settings.NONE);
    }

    /// Like [#openTarget(ConsoleOutput, Consumer)], and passes the log of the jobs to `logger`.
    Millrace openTarget(ConsoleOutput output, Consumer<JobEvent> listener, Consumer<LogEntry> logger) {
        return openTarget(output, listener, logger, Settings.NONE);
    }

    /// Opens the database of `targetSettings`, or the default target if they are empty, and prints its description.
    Millrace openTarget(
            ConsoleOutput output, Consumer<JobEvent> listener, Consumer<LogEntry> logger, Settings targetSettings) {
        validatePlugins(output);
        MillraceBuilder builder = Millrace.builder(
                        targetSettings.find(Sink.URL).or(this::findTarget).orElseGet(this::createDefaultTarget))
                .home(getHome())
                .listener(event -> {
                    if (!(event instanceof JobEvent.Warning && event.job().isEmpty())) {
                        listener.accept(event);
                    }
                })
                // Every command reports a warning that concerns no job, such as a plugin that is skipped.
                .logger(entry -> {
                    if (entry.job().isEmpty() && entry.event().equals("warning") && !output.isJson()) {
                        output.printMessage(Remediation.formatMessage(entry.reason(), entry.remediations()));
                    } else {
                        logger.accept(entry);
                    }
                });
        targetSettings.values().forEach((key, texts) -> builder.targetOption(key, texts.getFirst()));
        getTargetOptions().forEach(builder::targetOption);
        Millrace millrace = builder.open();
        output.printMessage(
                "Target: " + millrace.getDatasources().getTargetSink().description());
        return millrace;
    }

    private String createDefaultTarget() {
        getHome().createIfAbsent();
        return "jdbc:sqlite:" + getHomeDirectory().resolve("millrace.db");
    }

    private Optional<String> findValue(@Nullable String optionValue, String variable) {
        return Optional.ofNullable(optionValue)
                .or(() -> Optional.ofNullable(environment.get(variable)).filter(value -> !value.isEmpty()));
    }
}
