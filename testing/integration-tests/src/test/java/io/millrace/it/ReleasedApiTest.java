package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.linesOf;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Compares the public API with the names that release 0.1.0 documented. The files in `released-api` describe their
/// formats.
final class ReleasedApiTest {
    private static final String EXTENSIBLE_SUFFIX = " (extensible)";
    private static final String ABSTRACT_PREFIX = "abstract ";

    private final Map<String, List<String>> membersByType = readSections("0.1.0.txt");
    private final Map<String, List<String>> quotesByBreak = readSections("0.1.0-breaks.txt");

    @Test
    void onlyTheListedBreaksChangeReleasedNames() {
        var actualBreaks = new ArrayList<String>();
        membersByType.forEach((heading, members) -> actualBreaks.addAll(findBreaks(
                applyRenames(heading), members.stream().map(this::applyRenames).toList())));

        assertThat(membersByType).containsKey("core.Millrace");
        assertThat(actualBreaks)
                .as(
                        "Restore each released name, or list its break in released-api/0.1.0-breaks.txt with a changelog entry")
                .containsExactlyInAnyOrderElementsOf(quotesByBreak.keySet().stream()
                        .filter(entry -> !entry.startsWith("renamed "))
                        .toList());
    }

    @Test
    void everyBreakQuotesTheChangelog() throws IOException {
        String changelog = Files.readString(Path.of("../../CHANGELOG.md"));

        assertThat(quotesByBreak)
                .allSatisfy((entry, quotes) ->
                        assertThat(quotes).as(entry).isNotEmpty().allMatch(changelog::contains));
    }

    @Test
    void detectsRemovedNamesAndNewAbstractMethods() {
        assertThat(findBreaks("api.Missing", List.of())).containsExactly("removed api.Missing");
        assertThat(findBreaks("api.Plugin" + EXTENSIBLE_SUFFIX, List.of("abstract Set factories()")))
                .containsExactly("removed api.Plugin: Set factories()", "added api.Plugin: List factories()");
    }

    private static List<String> findBreaks(String heading, List<String> releasedMembers) {
        String typeName = heading.replace(EXTENSIBLE_SUFFIX, "");
        Optional<Class<?>> type = findPublicType(typeName);
        if (type.isEmpty()) {
            return List.of("removed " + typeName);
        }
        List<Member> members = listAccessibleMembers(type.get());
        Set<String> signatures =
                members.stream().map(ReleasedApiTest::formatSignature).collect(toSet());
        Stream<String> removals = releasedMembers.stream()
                .map(member -> member.replace(ABSTRACT_PREFIX, ""))
                .filter(signature -> !signatures.contains(signature))
                .map(signature -> "removed %s: %s".formatted(typeName, signature));
        Stream<String> additions = members.stream()
                .filter(member -> heading.endsWith(EXTENSIBLE_SUFFIX) && Modifier.isAbstract(member.getModifiers()))
                .map(ReleasedApiTest::formatSignature)
                .filter(signature -> !releasedMembers.contains(ABSTRACT_PREFIX + signature))
                .map(signature -> "added %s: %s".formatted(typeName, signature));
        return Stream.concat(removals, additions).distinct().toList();
    }

    private static Optional<Class<?>> findPublicType(String name) {
        try {
            Class<?> type = Class.forName("io.millrace." + name, false, ReleasedApiTest.class.getClassLoader());
            return Modifier.isPublic(type.getModifiers()) ? Optional.of(type) : Optional.empty();
        } catch (ClassNotFoundException _) {
            return Optional.empty();
        }
    }

    private static List<Member> listAccessibleMembers(Class<?> type) {
        return Stream.<Member[]>of(
                        type.getFields(), type.getDeclaredConstructors(), type.getMethods(), type.getDeclaredMethods())
                .flatMap(Arrays::stream)
                .filter(member ->
                        Modifier.isPublic(member.getModifiers()) || Modifier.isProtected(member.getModifiers()))
                .toList();
    }

    private static String formatSignature(Member member) {
        String prefix = Modifier.isStatic(member.getModifiers()) ? "static " : "";
        return prefix
                + switch (member) {
                    case Field field -> formatType(field.getType()) + " " + field.getName();
                    case Method method ->
                        formatType(method.getReturnType()) + " " + method.getName() + formatParameters(method);
                    default -> "new" + formatParameters((Constructor<?>) member);
                };
    }

    private static String formatParameters(Executable executable) {
        return Stream.of(executable.getParameterTypes())
                .map(ReleasedApiTest::formatType)
                .collect(joining(", ", "(", ")"));
    }

    private static String formatType(Class<?> type) {
        return type.getTypeName().replaceFirst("^io\\.millrace\\.|^javax?\\.([a-z]+\\.)+", "");
    }

    private String applyRenames(String line) {
        String result = line;
        for (String entry : quotesByBreak.keySet()) {
            String[] words = entry.split(" ", -1);
            if (words[0].equals("renamed")) {
                result = result.replaceAll(Pattern.quote(words[1]) + "\\b", Matcher.quoteReplacement(words[2]));
            }
        }
        return result;
    }

    /// Returns the indented lines of a resource, keyed by the unindented line that precedes them.
    private static Map<String, List<String>> readSections(String name) {
        var sections = new LinkedHashMap<String, List<String>>();
        for (String line : linesOf(ReleasedApiTest.class.getResource("/released-api/" + name), UTF_8)) {
            if (line.startsWith(" ")) {
                sections.lastEntry().getValue().add(line.strip());
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                sections.put(line, new ArrayList<>());
            }
        }
        return sections;
    }
}
