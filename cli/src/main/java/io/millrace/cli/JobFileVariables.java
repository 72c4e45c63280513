package io.millrace.cli;

import io.millrace.api.InvalidJobException;
import io.millrace.datax.JobFile;
import io.millrace.sql.Script;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/// The options that define the variables of a job file.
final class JobFileVariables {
    private static final Pattern DEFINITION =
            Pattern.compile("(?:^|\\s)-D\\s*([^\\s=]+)=(?:'([^']*)'|\"([^\"]*)\"|(.*?)(?=\\s+-D|\\s*$))");

    @Option(names = "-D", paramLabel = "NAME=VALUE", description = "A value for a job file's $NAME.")
    private Map<String, String> variables = new LinkedHashMap<>();

    @Option(
            names = {"-p", "--params"},
            paramLabel = "TEXT",
            preprocessor = ParamsPreprocessor.class,
            description = "Variables in DataX syntax: -p \"-Da=1 -Db=2\".")
    private List<String> parameters = new ArrayList<>();

    /// Prefixes the value of `-p` with a space, so that picocli does not parse it as the option `-D`.
    static final class ParamsPreprocessor implements CommandLine.IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // picocli's interface requires Stack.
        public boolean preprocess(
                java.util.Stack<String> arguments,
                CommandLine.Model.CommandSpec command,
                CommandLine.Model.ArgSpec option,
                Map<String, Object> info) {
            if (!arguments.isEmpty()) {
                arguments.push(" " + arguments.pop());
            }
            return false;
        }
    }

    boolean isEmpty() {
        return variables.isEmpty() && parameters.isEmpty();
    }

    /// Reads a job file, and prints its warnings.
    JobFile readJobFile(Path path, ConsoleOutput output) {
        Map<String, String> values = collectValues();
        JobFile file = ScriptFiles.read(path, bytes -> new JobFile(Script.decodeUtf8(bytes), values));
        file.getWarnings().forEach(warning -> output.printMessage("Warning: " + warning));
        return file;
    }

    private Map<String, String> collectValues() {
        var all = new LinkedHashMap<String, String>();
        for (String text : parameters) {
            List<MatchResult> definitions = DEFINITION.matcher(text).results().toList();
            if (definitions.isEmpty() && !text.isBlank()) {
                throw new InvalidJobException("-p must contain variable definitions, as in -p \"-Da=1 -Db=2\".");
            }
            definitions.forEach(definition -> all.put(
                    definition.group(1),
                    Stream.of(definition.group(2), definition.group(3), definition.group(4))
                            .filter(Objects::nonNull)
                            .findFirst()
                            .orElseThrow()));
        }
        all.putAll(variables);
        return all;
    }
}
