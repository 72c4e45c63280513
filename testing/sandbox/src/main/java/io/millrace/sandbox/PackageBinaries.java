package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// The executables of a Debian package.
///
/// @param libraryDirectories the directories of the shared libraries that are not installed on the system
record PackageBinaries(Path binDirectory, List<Path> libraryDirectories) {
    /// Servers do not start as root, so root runs them as this user.
    private static final String UNPRIVILEGED_USER = "nobody";

    /// Finds the directory of a package's executables in a file tree with the layout of `/`.
    interface Layout {
        Optional<Path> findBinDirectory(Path root) throws IOException;
    }

    /// Returns the installed executables. If there are none, downloads the Debian package once.
    static PackageBinaries of(String packageName, Layout layout) {
        return callUnchecked(
                "find package %s. Install it with 'sudo apt-get install %<s'. The automatic download failed"
                        .formatted(packageName),
                () -> {
                    Optional<Path> installed = layout.findBinDirectory(Path.of("/"));
                    return installed.isPresent()
                            ? new PackageBinaries(installed.get(), List.of())
                            : downloadPackage(packageName, layout);
                });
    }

    /// Makes `directory` writable for the user that runs the executables.
    static void grantOwnership(Path directory) {
        if (SystemUtils.isRoot()) {
            SystemUtils.runCommand("chown", "--recursive", UNPRIVILEGED_USER, directory.toString());
        }
    }

    /// Returns the command line that runs `executable`.
    List<String> buildCommand(String executable, String... arguments) {
        var command = new ArrayList<String>();
        if (SystemUtils.isRoot()) {
            command.addAll(List.of("setpriv", "--reuid=" + UNPRIVILEGED_USER, "--regid=nogroup", "--clear-groups"));
        }
        // An empty environment, so that the user's PGPORT, PGTZ or locale cannot change the server.
        command.addAll(List.of("env", "-i"));
        if (!libraryDirectories.isEmpty()) {
            command.add(libraryDirectories.stream().map(Path::toString).collect(joining(":", "LD_LIBRARY_PATH=", "")));
        }
        command.add(binDirectory.resolve(executable).toString());
        command.addAll(List.of(arguments));
        return command;
    }

    /// Runs `executable` in `directory` and waits for it to exit.
    void runExecutable(Path directory, String executable, String... arguments) {
        SystemUtils.runCommand(new ProcessBuilder(buildCommand(executable, arguments)).directory(directory.toFile()));
    }

    private static PackageBinaries downloadPackage(String packageName, Layout layout) throws IOException {
        Path root = getCacheDirectory().resolve(packageName);
        DebianPackages.unpackOnce(packageName, root);
        Path binDirectory = layout.findBinDirectory(root)
                .orElseThrow(() -> new IOException("no executable in " + root + "; delete that directory"));
        List<Path> libraryDirectories = Stream.concat(
                        SystemUtils.listDirectory(root.resolve("usr/lib")).stream(),
                        SystemUtils.listDirectory(root.resolve("lib")).stream())
                .filter(directory -> directory.getFileName().toString().contains("-linux-"))
                .toList();
        return new PackageBinaries(binDirectory, libraryDirectories);
    }

    /// The cache of root is outside its home directory, which [#UNPRIVILEGED_USER] cannot read.
    static Path getCacheDirectory() {
        return SystemUtils.isRoot()
                ? Path.of("/var/cache/millrace")
                : Path.of(System.getProperty("user.home"), ".cache", "millrace");
    }
}
