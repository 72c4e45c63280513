package io.millrace.sandbox;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;

/// Downloads and unpacks Debian packages without installing them, which requires no root privileges.
final class DebianPackages {
    private DebianPackages() {}

    /// Unpacks `packageName` and its missing dependencies into `root`. Does nothing if `root` exists, because it is
    /// created atomically.
    static void unpackOnce(String packageName, Path root) throws IOException {
        if (Files.exists(root)) {
            return;
        }
        Path cache = Files.createDirectories(requireNonNull(root.getParent()));
        Path workDirectory = Files.createTempDirectory(cache, "download-");
        try {
            // Under root, apt's downloads and the unpacked executables run as other users.
            Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rwxr-xr-x"));
            Files.setPosixFilePermissions(workDirectory, PosixFilePermissions.fromString("rwxr-xr-x"));
            Path unpacked = workDirectory.resolve("root");
            for (Path archive : SystemUtils.listDirectory(downloadArchives(packageName, workDirectory))) {
                if (archive.toString().endsWith(".deb")) {
                    SystemUtils.runCommand("dpkg-deb", "--extract", archive.toString(), unpacked.toString());
                }
            }
            moveIntoCache(unpacked, root);
        } finally {
            SystemUtils.deleteRecursively(workDirectory);
        }
    }

    /// Returns the directory that contains the downloaded archives.
    private static Path downloadArchives(String packageName, Path workDirectory) throws IOException {
        Path archives = workDirectory.resolve("archives");
        Files.createDirectories(archives.resolve("partial"));
        Files.createDirectories(workDirectory.resolve("lists/partial"));
        Path settings = Files.writeString(workDirectory.resolve("apt.conf"), formatAptConfig(workDirectory));
        SystemUtils.runCommand("apt-get", "-c", settings.toString(), "update");
        SystemUtils.runCommand("apt-get", "-c", settings.toString(), "install", "--download-only", packageName);
        return archives;
    }

    /// Keeps the system's sources, keys and list of installed packages, and disables its hooks and locks.
    private static String formatAptConfig(Path workDirectory) {
        return """
            Dir::State::Lists "%1$s/lists";
            Dir::Cache "%1$s";
            Debug::NoLocking "true";
            APT::Install-Recommends "false";
            APT::Get::Assume-Yes "true";
            quiet "2";
            #clear APT::Update::Pre-Invoke;
            #clear APT::Update::Post-Invoke;
            #clear APT::Update::Post-Invoke-Success;
            """.formatted(workDirectory);
    }

    /// Atomically renames `unpacked` to `root`, unless another process has created `root` first.
    static void moveIntoCache(Path unpacked, Path root) throws IOException {
        try {
            Files.move(unpacked, root, StandardCopyOption.ATOMIC_MOVE);
        } catch (FileSystemException e) {
            boolean isAlreadyCached = Files.exists(root);
            if (!isAlreadyCached) {
                throw e;
            }
        }
    }
}
