package io.millrace.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.Wording;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.envelope.EnvelopeOptions;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.JobOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
        name = "plugins",
        description = "List the installed sources, formats, sinks and functions, with their options.",
        footer = "  millrace plugins --plugins my-jars")
final class PluginsCommand extends Subcommand implements Runnable {

    @Override
    public void run() {
        commonOptions.validatePlugins(output);
        var plugins = new PluginRegistry(List.of(), true, output::printMessage);
        for (Factory<?> factory : plugins.listFactories()) {
            printOptions(factory.kind().getSimpleName() + " " + factory.name(), factory.options());
        }
        for (FunctionDeclaration function : plugins.listFunctions()) {
            output.printResult("Function %s\n      %s\n".formatted(function.getUsage(), function.help()));
        }
        printOptions("Any format", ValueFormatOptions.OPTIONS);
        printOptions("Change events", EnvelopeOptions.ALL);
        printOptions("Job properties", JobOptions.ALL);
    }

    private void printOptions(String title, List<Option<?>> options) {
        output.printResult(title);
        // Pass-through options share one help text, and are listed together.
        Map<String, List<Option<?>>> byHelp =
                options.stream().collect(groupingBy(Option::help, LinkedHashMap::new, Collectors.toList()));
        byHelp.forEach((help, sameHelpOptions) -> output.printResult("  "
                + sameHelpOptions.stream().map(PluginsCommand::formatOption).collect(joining(", ")) + "\n      "
                + help));
        output.printResult("");
    }

    private static String formatOption(Option<?> option) {
        List<String> defaultValues = option.defaultValues();
        return option.name()
                + (defaultValues == null
                        ? ""
                        : " = "
                                + (defaultValues.isEmpty()
                                        ? "()"
                                        : defaultValues.stream()
                                                .map(Wording::quote)
                                                .collect(joining(", "))))
                + (option.isRequired() ? " (required)" : "")
                + (option.isSecret() ? " (secret)" : "");
    }
}
