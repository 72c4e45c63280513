package io.millrace.cli;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.connect.ConnectorConfigGenerator;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "connect-config",
        description =
                "Print the configuration of a Kafka Connect connector for a script's job, as JSON. It requires a target. Literal secrets are replaced with references.",
        footer = {
            "  export MILLRACE_TARGET='jdbc:postgresql://db/shop?user=ann'",
            "  millrace connect-config orders.sql > orders.json",
            "  curl -X PUT --json @orders.json localhost:8083/connectors/orders/config"
        })
final class ConnectConfigCommand extends Subcommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "A .sql script, or - for standard input.")
    private Path file = Path.of("-");

    @Option(names = "--job", paramLabel = "NAME", description = "The job, if the script creates several.")
    private @Nullable String jobName;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description =
                    "The connector's name, which connect-standalone requires. A PUT request takes it from its URL.")
    private @Nullable String connectorName;

    @Override
    public void run() {
        if (ScriptFiles.isJobFile(file)) {
            throw new InvalidJobException(
                    "%s is a job file, but a connector runs a CREATE ROUTINE LOAD. Specify a .sql script."
                            .formatted(file));
        }
        List<Script.Entry> entries = ScriptFiles.read(file).entries();
        Statement.Create create = selectJob(entries);
        String target = commonOptions
                .findTarget()
                .orElseThrow(() -> new InvalidJobException(
                        "A connector has no default database. Specify its JDBC URL with --target or MILLRACE_TARGET."));
        commonOptions.validatePlugins(output);
        ConnectorConfigGenerator.Result result =
                ConnectorConfigGenerator.generateConfig(create, target, commonOptions.getTargetOptions());

        var config = new LinkedHashMap<String, String>();
        if (connectorName != null) {
            config.put("name", connectorName);
        }
        config.putAll(result.config());
        output.printResult(config.entrySet().stream()
                .map(entry -> "  %s: %s"
                        .formatted(LogFormat.formatJson(entry.getKey()), LogFormat.formatJson(entry.getValue())))
                .collect(Collectors.joining(",\n", "{\n", "\n}")));
        create.warnings().forEach(output::printMessage);
        result.notices().forEach(output::printMessage);
        entries.stream()
                .filter(entry -> !(entry.statement() instanceof Statement.Create))
                .forEach(entry -> output.printMessage(
                        "The connector does not run the statement on line %d. Run it beforehand, with millrace sql."
                                .formatted(entry.line())));
    }

    private Statement.Create selectJob(List<Script.Entry> entries) {
        List<Statement.Create> creates = entries.stream()
                .map(Script.Entry::statement)
                .filter(Statement.Create.class::isInstance)
                .map(Statement.Create.class::cast)
                .toList();
        if (creates.isEmpty()) {
            throw new InvalidJobException("The script has no CREATE ROUTINE LOAD, so there is no job for a connector.");
        }
        List<Statement.Create> matches = creates.stream()
                .filter(create -> jobName == null || create.job().name().equalsIgnoreCase(jobName))
                .toList();
        if (jobName != null && matches.isEmpty()) {
            List<String> names =
                    creates.stream().map(create -> create.job().name()).toList();
            throw new InvalidJobException("The script creates no job %s. %s"
                    .formatted(Wording.quote(jobName), Wording.formatSuggestion(jobName, names))
                    .strip());
        }
        if (matches.size() != 1) {
            throw new InvalidJobException(
                    "A connector runs one job, and the script creates %s. Select exactly one with --job."
                            .formatted(creates.stream()
                                    .map(create -> Wording.quote(create.job().name()))
                                    .collect(Collectors.joining(", "))));
        }
        return matches.getFirst();
    }
}
