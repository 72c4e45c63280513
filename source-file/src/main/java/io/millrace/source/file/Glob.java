package io.millrace.source.file;

import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// A pattern for the absolute paths of files.
final class Glob {
    private static final Pattern METACHARACTER = Pattern.compile("[\\\\*?\\[\\]{}]");
    private static final Pattern LITERAL_PREFIX = Pattern.compile("(?:[^\\\\*?\\[{]|\\\\.)*+");

    private final String pattern;
    private final PathMatcher matcher;
    /// The directory above the first wildcard, or the file itself if there is no wildcard.
    private final Path base;

    private final int maxDepth;

    /// @throws IllegalArgumentException if `rawPattern` is not a valid glob
    Glob(String rawPattern) {
        pattern = toAbsolutePattern(rawPattern);
        try {
            // As in a shell, a/**/b also matches a/b.
            matcher = FileSystems.getDefault().getPathMatcher("glob:" + pattern.replace("/**/", "/{,**/}"));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("expected a path or a glob such as data/*.csv", e);
        }
        String literal = LITERAL_PREFIX
                .matcher(pattern)
                .results()
                .findFirst()
                .orElseThrow()
                .group();
        int baseEnd = literal.equals(pattern) ? pattern.length() : literal.lastIndexOf('/') + 1;
        base = Path.of(pattern.substring(0, baseEnd).replaceAll("\\\\(.)", "$1"));
        String wildcardPart = pattern.substring(baseEnd);
        maxDepth = wildcardPart.contains("**")
                ? Integer.MAX_VALUE
                : wildcardPart.isEmpty()
                        ? 0
                        : 1 + (int) wildcardPart.chars().filter(c -> c == '/').count();
    }

    /// Makes `rawPattern` absolute, so that it selects the same files in a process with another working directory.
    static String toAbsolutePattern(String rawPattern) {
        if (rawPattern.startsWith("${")) {
            return rawPattern;
        }
        boolean isInHome = rawPattern.startsWith("~/");
        Path baseDirectory = Path.of(escape(System.getProperty(isInHome ? "user.home" : "user.dir")));
        try {
            return baseDirectory
                    .resolve(rawPattern.substring(isInHome ? 2 : 0))
                    .normalize()
                    .toString();
        } catch (IllegalArgumentException _) {
            // Parsing the option reports the invalid path.
            return rawPattern;
        }
    }

    /// Returns the pattern that matches only `path`.
    static String escape(String path) {
        return METACHARACTER.matcher(path).replaceAll("\\\\$0");
    }

    /// The directory above the first wildcard, or the file itself.
    Path getBase() {
        return base;
    }

    boolean matches(Path file) {
        return matcher.matches(file);
    }

    /// The path, if the pattern has no wildcard.
    Optional<Path> getLiteralPath() {
        return maxDepth == 0 ? Optional.of(base) : Optional.empty();
    }

    /// Returns the matching files, sorted by name. As in a shell, a wildcard skips names that start with a dot.
    List<Path> listFiles() {
        if (!Files.exists(base)) {
            return List.of();
        }
        try (Stream<Path> tree = Files.walk(base, maxDepth, FileVisitOption.FOLLOW_LINKS)) {
            return tree.filter(file -> matches(file) && Files.isRegularFile(file) && !isHidden(file))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            // A file may be deleted while its directory is listed.
            throw new OutageException("Cannot list the files of %s (%s).".formatted(this, e.getMessage()), e);
        }
    }

    @Override
    public String toString() {
        return Wording.escapeControlCharacters(pattern);
    }

    private boolean isHidden(Path file) {
        return ("/" + base.relativize(file)).contains("/.")
                && !pattern.substring(pattern.lastIndexOf('/')).startsWith("/.");
    }
}
