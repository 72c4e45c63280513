package io.millrace.sandbox;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/// Finds the client programs of Debian packages.
public final class DebianExecutables {
    private DebianExecutables() {}

    /// Returns a command without arguments that runs `/usr/bin/NAME` of the package `name`, as the current user. If the
    /// package is not installed, it is downloaded once into a cache.
    public static ProcessBuilder buildCommand(String name) {
        return buildCommand(name, name);
    }

    /// Like [#buildCommand(String)], for an executable whose name is not that of its package.
    public static ProcessBuilder buildCommand(String packageName, String name) {
        PackageBinaries binaries = PackageBinaries.of(
                packageName,
                root -> Optional.of(root.resolve("usr/bin")).filter(bin -> Files.isExecutable(bin.resolve(name))));
        var command = new ProcessBuilder(binaries.binDirectory().resolve(name).toString());
        if (!binaries.libraryDirectories().isEmpty()) {
            command.environment()
                    .put(
                            "LD_LIBRARY_PATH",
                            binaries.libraryDirectories().stream()
                                    .map(Path::toString)
                                    .collect(joining(":")));
        }
        return command;
    }
}
