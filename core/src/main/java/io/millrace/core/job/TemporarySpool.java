package io.millrace.core.job;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The spool directories of this process's in-memory homes. They are deleted at exit or, if the process is killed, by
/// the next process that creates one. The files cannot be unlinked earlier, because an outlet opens them by path.
final class TemporarySpool {
    private static final String PREFIX = "millrace-spool-";
    private static final String LOCK_FILE = "lock";

    /// A pid alone is not unique among containers.
    private static final String PROCESS_PREFIX = "%s%d-%d-"
            .formatted(
                    PREFIX,
                    ProcessHandle.current().pid(),
                    ProcessHandle.current()
                            .info()
                            .startInstant()
                            .map(Instant::toEpochMilli)
                            .orElse(0L));

    /// The channel must stay reachable, because closing it releases the lock.
    private record LockedDirectory(Path path, FileChannel lockChannel) {}

    private static @Nullable LockedDirectory root;

    private TemporarySpool() {}

    static synchronized Path createDirectory() throws IOException {
        if (root == null) {
            root = createRoot();
            deleteAtExit(root.path());
            deleteAbandonedRoots(root.path());
        }
        return Files.createTempDirectory(root.path(), "home-");
    }

    private static LockedDirectory createRoot() throws IOException {
        while (true) {
            Path directory = Files.createTempDirectory(PROCESS_PREFIX);
            FileChannel channel = openLockFile(directory);
            var _ = channel.lock();
            // Another process may have deleted the directory before it was locked.
            if (Files.exists(directory.resolve(LOCK_FILE))) {
                return new LockedDirectory(directory, channel);
            }
            channel.close();
        }
    }

    private static FileChannel openLockFile(Path directory) throws IOException {
        return FileChannel.open(directory.resolve(LOCK_FILE), CREATE, WRITE);
    }

    /// The JVM deletes the files after all shutdown hooks, in which jobs may still send their batches.
    private static void deleteAtExit(Path directory) {
        Runnable registerFiles = () -> {
            try (Stream<Path> paths = Files.walk(directory)) {
                paths.forEach(path -> path.toFile().deleteOnExit());
            } catch (IOException | UncheckedIOException _) {
                // The next process deletes the remaining files.
            }
        };
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(registerFiles, "millrace-spool-cleanup"));
        } catch (IllegalStateException _) {
            // The JVM is already exiting, so the next process deletes the directory.
        }
    }

    private static void deleteAbandonedRoots(Path ownRoot) throws IOException {
        try (DirectoryStream<Path> roots = Files.newDirectoryStream(ownRoot.resolveSibling("."), PREFIX + "*")) {
            for (Path otherRoot : roots) {
                // Closing any channel of a file releases this process's lock on it, also that of another class loader.
                if (!String.valueOf(otherRoot.getFileName()).startsWith(PROCESS_PREFIX)) {
                    deleteIfAbandoned(otherRoot, Files.getOwner(ownRoot));
                }
            }
        } catch (AccessDeniedException _) {
            // The temporary directory may be writable without being readable.
        }
    }

    private static void deleteIfAbandoned(Path directory, UserPrincipal owner) {
        try {
            if (Files.isDirectory(directory, NOFOLLOW_LINKS)
                    && Files.getOwner(directory, NOFOLLOW_LINKS).equals(owner)) {
                try (FileChannel channel = openLockFile(directory)) {
                    if (channel.tryLock() != null) {
                        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
                    }
                }
            }
        } catch (IOException _) {
            // Another process is deleting the directory.
        }
    }
}
