package io.millrace.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Checks the Java blocks of the manual. A block that starts with `package` is a compilation unit, and any other is a
/// fragment of a file in `examples`. The plugin guide, `docs/plugin*.md`, has only compilation units.
final class JavaSnippetTest {
    private static final Path EXAMPLES = Path.of("../../examples");
    private static final Pattern BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern DECLARATION =
            Pattern.compile("(?sm)\\Apackage ([\\w.]+);.*?^(?:[a-z]+ )*?(?:class|record|interface|enum) (\\w+)");

    private record Snippet(Path page, String code) {
        boolean isCompilationUnit() {
            return code.startsWith("package ");
        }

        /// Returns the path of the compilation unit, relative to a source root.
        String getSourcePath() {
            Matcher declaration = DECLARATION.matcher(code);
            assertThat(declaration.find()).as("a top-level type in %s", this).isTrue();
            return "%s/%s.java".formatted(declaration.group(1).replace('.', '/'), declaration.group(2));
        }

        JavaFileObject toSourceFile() {
            return SimpleJavaFileObject.forSource(URI.create("string:///" + getSourcePath()), code);
        }
    }

    @Test
    void compilationUnitsCompileWithoutWarnings(@TempDir Path outputDirectory) throws IOException {
        List<JavaFileObject> sources = listSnippets().stream()
                .filter(Snippet::isCompilationUnit)
                .map(Snippet::toSourceFile)
                .toList();
        String sourcePath = listExamplePaths().stream()
                .filter(path -> path.endsWith("src/main/java"))
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
        List<String> options = List.of(
                "-Xlint:all,-classfile,-path",
                "-Werror",
                "-proc:none",
                "-sourcepath",
                sourcePath,
                "-d",
                outputDirectory.toString());
        var diagnostics = new StringWriter();

        boolean isSuccessful = ToolProvider.getSystemJavaCompiler()
                .getTask(diagnostics, null, null, options, null, sources)
                .call();

        assertThat(isSuccessful).as(diagnostics::toString).isTrue();
    }

    @Test
    void pluginGuideHasOnlyCompilationUnits() throws IOException {
        assertThat(listSnippets())
                .filteredOn(snippet -> snippet.page().getFileName().toString().startsWith("plugin"))
                .isNotEmpty()
                .allMatch(Snippet::isCompilationUnit);
    }

    @Test
    void compilationUnitEqualsTheExampleFileWithItsName() throws IOException {
        List<Path> examplePaths = listExamplePaths();
        for (Snippet snippet : listSnippets()) {
            if (snippet.isCompilationUnit()) {
                String sourcePath = snippet.getSourcePath();
                assertThat(examplePaths)
                        .filteredOn(path -> path.endsWith(sourcePath))
                        .allSatisfy(file ->
                                assertThat(file).as("in %s", snippet.page()).hasContent(snippet.code()));
            }
        }
    }

    @Test
    void fragmentsAreFromExamples() throws IOException {
        var exampleCode = new StringBuilder();
        for (Path file : listExamplePaths()) {
            if (file.toString().endsWith(".java")) {
                exampleCode.append(Files.readString(file).replaceAll("\\s", ""));
            }
        }

        assertThat(listSnippets())
                .filteredOn(snippet -> !snippet.isCompilationUnit())
                .isNotEmpty()
                .allMatch(snippet -> exampleCode.indexOf(snippet.code().replaceAll("\\s", "")) >= 0);
    }

    private static List<Snippet> listSnippets() throws IOException {
        var snippets = new ArrayList<Snippet>();
        for (Path page : DocumentationTest.listPages()) {
            BLOCK.matcher(Files.readString(page))
                    .results()
                    .forEach(block -> snippets.add(new Snippet(page, block.group(1))));
        }
        return snippets;
    }

    private static List<Path> listExamplePaths() throws IOException {
        try (Stream<Path> paths = Files.walk(EXAMPLES)) {
            return paths.toList();
        }
    }
}
