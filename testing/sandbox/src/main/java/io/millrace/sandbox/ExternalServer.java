package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/// A server installation that replaces Debian's package in a sandbox. `testing/real-servers/run` installs it, and
/// passes its directory in a system property.
record ExternalServer(Path home) {
    static final Optional<ExternalServer> MYSQL = findInProperty("millrace.mysql.home");
    static final Optional<ExternalServer> POSTGRES = findInProperty("millrace.postgres.home");

    PackageBinaries getBinaries() {
        return new PackageBinaries(home.resolve("bin"), List.of());
    }

    /// Fills the empty `directory` from a template, which is saved from the first run of `initializer`. Initializing
    /// an emulated server takes minutes.
    void initializeFromTemplate(Path directory, Runnable initializer) {
        Path template = home.resolve("template");
        if (Files.exists(template)) {
            copyContents(template, directory);
            return;
        }
        initializer.run();
        Path copy = SystemUtils.createTempDirectory(home, "template");
        copyContents(directory, copy);
        callUnchecked("save " + template, () -> {
            DebianPackages.moveIntoCache(copy, template);
            return null;
        });
    }

    private static void copyContents(Path source, Path target) {
        SystemUtils.runCommand("cp", "--archive", "--no-target-directory", source.toString(), target.toString());
    }

    private static Optional<ExternalServer> findInProperty(String name) {
        return Optional.ofNullable(System.getProperty(name)).map(Path::of).map(ExternalServer::new);
    }
}
