package io.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/// Doclint is not used for this, because it would also require a tag for each parameter.
final class JavadocTest {
    private final List<String> undocumentedMembers = new ArrayList<>();

    @Test
    void everyPublicTypeMethodAndConstantHasAComment() throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        try (var files = compiler.getStandardFileManager(null, null, UTF_8);
                Stream<Path> tree = Files.walk(Path.of("src/main/java"))) {
            var sources = files.getJavaFileObjectsFromPaths(
                    tree.filter(Files::isRegularFile).toList());
            var task = (JavacTask) compiler.getTask(null, files, null, null, null, sources);
            assertThat(task.parse())
                    .isNotEmpty()
                    .allSatisfy(unit -> unit.getTypeDecls()
                            .forEach(type -> collectUndocumentedMembers(
                                    Trees.instance(task), new TreePath(new TreePath(unit), type), "", false)));
        }

        assertThat(undocumentedMembers).isEmpty();
    }

    private void collectUndocumentedMembers(Trees trees, TreePath path, String owner, boolean isInInterface) {
        Map.Entry<CharSequence, ModifiersTree> member = switch (path.getLeaf()) {
            case ClassTree type -> Map.entry(type.getSimpleName(), type.getModifiers());
            case MethodTree method -> Map.entry(method.getName(), method.getModifiers());
            case VariableTree field -> Map.entry(field.getName(), field.getModifiers());
            default -> throw new AssertionError(path.getLeaf());
        };
        Set<Modifier> flags = member.getValue().getFlags();
        if (flags.contains(Modifier.PRIVATE) || !(isInInterface || flags.contains(Modifier.PUBLIC))) {
            return;
        }
        String name = owner + "." + member.getKey();
        if (trees.getDocComment(path) == null
                && !member.getValue().toString().contains("@Override")
                && !name.endsWith("<init>")) {
            undocumentedMembers.add(name);
        }
        if (path.getLeaf() instanceof ClassTree type) {
            type.getMembers()
                    .forEach(inner -> collectUndocumentedMembers(
                            trees, new TreePath(path, inner), name, type.getKind() == Tree.Kind.INTERFACE));
        }
    }
}
