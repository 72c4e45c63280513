package io.millrace.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.envelope.EnvelopeOptions;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.JobOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.junit.jupiter.api.Test;

/// Checks that the manual matches the code.
final class DocumentationTest {
    private static final Path ROOT = Path.of("../..");

    @Test
    void everyOptionIsDocumented() throws IOException {
        var manual = new StringBuilder();
        for (Path page : listPages()) {
            manual.append(Files.readString(page));
        }
        Stream<List<Option<?>>> declared = Stream.concat(
                new PluginRegistry().listFactories().stream().map(Factory::options),
                Stream.of(JobOptions.ALL, ValueFormatOptions.OPTIONS, EnvelopeOptions.ALL));

        assertThat(declared.flatMap(List::stream)
                        .map(Option::name)
                        .filter(name -> !ConsumerConfig.configNames().contains(name)))
                .isNotEmpty()
                .allSatisfy(name ->
                        assertThat(manual.toString()).as(name).containsAnyOf("`" + name + "`", "'" + name + "'"));
    }

    /// After a change of the functions, copy the file that this test writes.
    @Test
    void functionReferenceMatchesDeclarations() throws IOException {
        var page = new StringBuilder(
                "# Functions\n\nA function returns NULL if an argument is NULL, unless stated otherwise. [Expressions](expressions.md) has the rules for types,\nformats and limits.\n");
        FunctionRegistry.GROUPS.forEach((heading, functions) -> {
            page.append("\n## %s\n\n| Function | Aliases | Result |\n|---|---|---|\n".formatted(heading));
            functions.forEach(function -> page.append("| `%s` | %s | %s |\n"
                    .formatted(
                            function.getUsage(),
                            function.getNames().stream()
                                    .skip(1)
                                    .map("`%s`"::formatted)
                                    .collect(joining(", ")),
                            function.help())));
        });

        assertThat(ROOT.resolve("docs/functions.md"))
                .hasSameTextualContentAs(Files.writeString(Path.of("target/functions.md"), page));
    }

    @Test
    void everyLinkResolves() throws IOException {
        for (Path page : listPages()) {
            for (MatchResult link : Pattern.compile("]\\((?!http)([^)#]*)#?([^)]*)\\)")
                    .matcher(Files.readString(page))
                    .results()
                    .toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));

                assertThat(target).as("a link in %s", page).exists();
                assertThat(listAnchors(target))
                        .as("a link in %s to %s", page, target)
                        .contains(link.group(2));
            }
        }
    }

    private static List<String> listAnchors(Path page) throws IOException {
        return Stream.concat(
                        Stream.of(""),
                        Files.readAllLines(page).stream()
                                .filter(line -> line.startsWith("#"))
                                .map(line -> line.replaceAll("[^\\w -]", "")
                                        .strip()
                                        .replace(' ', '-')
                                        .toLowerCase(Locale.ROOT)))
                .toList();
    }

    static List<Path> listPages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(ROOT.resolve("README.md")),
                            docs.filter(page -> page.toString().endsWith(".md")))
                    .toList();
        }
    }
}
