package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Plugin;
import io.millrace.api.Wording;
import io.millrace.toolkit.ServiceProviders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/// Reports problems with the jars that the launcher script has added to the class path. The JVM silently ignores a
/// corrupt jar, and a second jar with the same classes.
final class PluginDirectoryValidator {
    private static final List<Class<?>> SERVICES = List.of(Plugin.class, Driver.class);

    private PluginDirectoryValidator() {}

    /// Checks the jars in `directories` and in their direct subdirectories.
    static void validateDirectories(List<Path> directories, Consumer<String> warningListener) {
        List<Path> jars = directories.stream()
                .flatMap(directory -> findJars(directory, warningListener))
                .distinct()
                .toList();
        var jarsByProvider = new HashMap<String, Path>();
        for (Path jar : jars) {
            if (jar.toString().contains(File.pathSeparator)) {
                warningListener.accept("%s is ignored, because its path contains a colon. Rename it.".formatted(jar));
                continue;
            }
            try {
                for (String provider : readProviderNames(jar)) {
                    Path firstJar = jarsByProvider.putIfAbsent(provider, jar);
                    if (firstJar != null) {
                        warningListener.accept("%s is in both %s and %s, and only one is used. Remove the other."
                                .formatted(provider, firstJar, jar));
                    }
                }
            } catch (IOException e) {
                warningListener.accept(Wording.joinSentences(
                        "%s cannot be read as a jar, and is ignored".formatted(jar), e.getMessage()));
            }
        }
        if (!jars.isEmpty()) {
            var _ = ServiceProviders.load(Driver.class, warningListener);
        }
    }

    private static Stream<Path> findJars(Path directory, Consumer<String> warningListener) {
        List<Path> entries = listEntries(directory, warningListener);
        return Stream.concat(
                        entries.stream(),
                        entries.stream().flatMap(entry -> listEntries(entry, warningListener).stream()))
                .filter(file -> file.toString().endsWith(".jar"));
    }

    private static List<Path> listEntries(Path directory, Consumer<String> warningListener) {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory.toAbsolutePath().normalize())) {
            return files.filter(file -> !String.valueOf(file.getFileName()).startsWith("."))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            warningListener.accept("Directory %s cannot be read, and is ignored (%s).".formatted(directory, e));
            return List.of();
        }
    }

    private static List<String> readProviderNames(Path jar) throws IOException {
        var names = new ArrayList<String>();
        try (var file = new JarFile(jar.toFile())) {
            for (Class<?> service : SERVICES) {
                JarEntry entry = file.getJarEntry("META-INF/services/" + service.getName());
                if (entry != null) {
                    new String(file.getInputStream(entry).readAllBytes(), UTF_8)
                            .lines()
                            .map(line -> line.replaceFirst("#.*", "").strip())
                            .filter(name -> !name.isEmpty())
                            .distinct()
                            .forEach(names::add);
                }
            }
        }
        return names;
    }
}
