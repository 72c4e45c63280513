package io.millrace.datax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.internal.SecretRedactor;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.job.Home;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/// Derives the names and the comments by which the ledger distinguishes the runs of job files. None depends on a secret
/// or on the directory of the file.
///
/// @param variables the variables that select the rows or the output file, with their values
record RunIdentity(Settings source, WriterConfig writer, SortedMap<String, String> variables) {
    private static final int MAX_NAME_LENGTH = 48;
    private static final List<String> ROW_OPTIONS = List.of("table", "where", "querySql", "path");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(?:env|file):[^{}]++}");
    private static final Pattern SECRET_NAME = Pattern.compile(SecretRedactor.SECRET_PREFIX);

    /// SQL Server encloses a value that contains a semicolon in braces.
    private static final Pattern SECRET_PARAMETER =
            Pattern.compile("[?&;]\\w*" + SecretRedactor.SECRET_PREFIX + "=(?:\\{(?:[^}]++|}})*+})?[^&;]*");

    /// Returns the name of a run that is identified only by `name` and the writer's table.
    String formatBaseName(String name) {
        return formatName(name, "");
    }

    /// Returns the prefix of the names of all runs of `name` into the same table or output file.
    String formatGroupName(String name) {
        return formatName(name, writer.findOutputFile().orElse(""));
    }

    /// Returns the name of a run that is also identified by the variables and references that select its rows.
    String formatSelectionName(String name) {
        var selection = new TreeMap<>(variables);
        selection.keySet().removeIf(SECRET_NAME.asPredicate());
        selection.putAll(resolveReferences(ROW_OPTIONS));
        String text = selection.entrySet().stream().map(String::valueOf).collect(joining("\0"));
        return selection.isEmpty() ? formatBaseName(name) : formatGroupName(name) + ":" + computeHash(text, 13);
    }

    /// Identifies the reader's databases, because the ledger stores no URL, and the values of its references. Resuming
    /// a run with other values would mix two selections.
    String formatComment() {
        String urls = formatUrls(url -> SECRET_PARAMETER.matcher(url).replaceAll(""));
        SortedMap<String, String> references = resolveReferences(ROW_OPTIONS);
        references.putAll(resolveReferences(List.of("column")));
        return "From " + computeHash(urls + (references.isEmpty() ? "" : references), 36);
    }

    /// Returns the comment that release 0.1.0 stored with its runs.
    String formatLegacyComment() {
        return "From " + computeHash(formatUrls(url -> url), 36);
    }

    private String formatName(String name, String outputFile) {
        String identity = String.join(
                "\n", name, String.valueOf(writer.table()), writer.datasource().orElse(""));
        String sanitizedName = name.replaceAll("[^\\w.@-]", "_");
        return "run:%s:%s"
                .formatted(
                        sanitizedName.substring(0, Math.min(sanitizedName.length(), MAX_NAME_LENGTH)),
                        computeHash(identity + outputFile, 8));
    }

    /// Returns the reader's URLs without their logins, after applying `mapper` to each.
    private String formatUrls(UnaryOperator<String> mapper) {
        return source.values().getOrDefault("url", List.of()).stream()
                .map(mapper)
                .map(url -> url.replaceAll("(?i)[?&;]\\w*(user|username|password|pwd)=[^&;]*", "")
                        .replaceFirst("^.*@", ""))
                .collect(joining("\n"));
    }

    /// Returns the value of each reference in the reader's `options`, unless its name is that of a secret.
    private SortedMap<String, String> resolveReferences(List<String> options) {
        var values = new TreeMap<String, String>();
        for (String name : options) {
            Option<String> option = Option.text(name);
            source.values().getOrDefault(name, List.of()).stream()
                    .flatMap(text -> REFERENCE.matcher(text).results())
                    .map(MatchResult::group)
                    .filter(SECRET_NAME.asPredicate().negate())
                    .forEach(reference -> values.put(
                            reference,
                            new SecretResolver(Home.inMemory())
                                    .resolve(Settings.NONE.with(name, reference), List.of(option))
                                    .get(option)));
        }
        return values;
    }

    private static String computeHash(String text, int length) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, length);
    }
}
