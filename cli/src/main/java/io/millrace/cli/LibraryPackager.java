package io.millrace.cli;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// A step of the build, which copies the jars of its class path to a distribution, without the native libraries of
/// other platforms. Those are nearly half of their size.
final class LibraryPackager {
    /// The platforms of the archive. The libraries name them inconsistently.
    enum Platform {
        LINUX_X86_64("linux", "x86_64|amd64"),
        LINUX_AARCH64("linux(?!/android)", "aarch64|arm64"),
        MACOS_X86_64("mac|darwin|osx", "x86_64|amd64|universal"),
        MACOS_AARCH64("mac|darwin|osx", "aarch64|arm64|universal");

        private final Pattern pattern;

        Platform(String systemRegex, String architectureRegex) {
            pattern = Pattern.compile("(?i)(%s).*(%s)".formatted(systemRegex, architectureRegex));
        }

        boolean matchesName(String name) {
            return pattern.matcher(name).find();
        }
    }

    private static final Pattern NATIVE_LIBRARY = Pattern.compile(".*\\.(so(_\\w+)?|dll|dylib|jnilib)");

    private LibraryPackager() {}

    /// The arguments are the output directory, which is replaced; `host` or `portable`; and the command's own jar.
    /// On a host that is not a [Platform], all native libraries are kept.
    static void main(String[] arguments) throws IOException {
        Path outputDirectory = Path.of(arguments[0]);
        if (Files.exists(outputDirectory)) {
            MoreFiles.deleteRecursively(outputDirectory, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        Files.createDirectories(outputDirectory);
        String host = System.getProperty("os.name") + "/" + System.getProperty("os.arch");
        List<Platform> hostPlatforms = Stream.of(Platform.values())
                .filter(platform -> platform.matchesName(host))
                .toList();
        List<Platform> platforms = arguments[1].equals("host") ? hostPlatforms : List.of(Platform.values());
        String classPath = arguments[2] + File.pathSeparator + System.getProperty("java.class.path");
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            if (entry.endsWith(".jar")) {
                Path source = Path.of(entry);
                Path copy = Files.copy(source, outputDirectory.resolve(source.getFileName()));
                if (!hostPlatforms.isEmpty()) {
                    removeOtherPlatforms(copy, platforms);
                }
                // The ahead-of-time cache is valid only while the jars keep their modification times.
                Files.setLastModifiedTime(copy, Files.getLastModifiedTime(source));
            }
        }
    }

    /// Deletes the native libraries in `jar` that are for none of `platforms`.
    static void removeOtherPlatforms(Path jar, List<Platform> platforms) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(jar);
                Stream<Path> entries = Files.walk(zip.getPath("/"))) {
            for (Path entry : entries.toList()) {
                String name = entry.toString();
                if (NATIVE_LIBRARY.matcher(name).matches()
                        && platforms.stream().noneMatch(platform -> platform.matchesName(name))) {
                    Files.delete(entry);
                }
            }
        }
    }
}
