package io.millrace.core.job;

import static java.util.Objects.requireNonNull;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Stores each value in a file that is replaced atomically, so that processes can share the home without a lock.
final class DirectoryHome implements Home {
    private static final String FORMAT_KEY = "format";
    private static final int FORMAT_VERSION = 1;
    private static final Pattern KEY_PATTERN = Pattern.compile("([\\w-]+/)?[\\w-]+");

    private final Path root;

    DirectoryHome(Path root) {
        this.root = root;
        String format = get(FORMAT_KEY).orElse("1").strip();
        if (!format.matches("\\d{1,9}") || Integer.parseInt(format) > FORMAT_VERSION) {
            throw new MillraceException(
                    "Home directory %s has format version %s, but this Millrace supports versions up to %d. Upgrade Millrace."
                            .formatted(root, Wording.quote(format), FORMAT_VERSION));
        }
    }

    @Override
    public Optional<String> get(String key) {
        try {
            return Optional.of(Files.readString(resolveKey(key)));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw createException(e);
        }
    }

    @Override
    public Optional<Path> findDirectory() {
        return Optional.of(root);
    }

    @Override
    public void createIfAbsent() {
        if (get(FORMAT_KEY).isEmpty()) {
            writeAtomically(FORMAT_KEY, FORMAT_VERSION + "\n");
        }
    }

    @Override
    public Path createSpoolDirectory() throws IOException {
        createIfAbsent();
        return Files.createDirectories(resolveKey("spool"), getOwnerOnlyAttributes());
    }

    @Override
    public void put(String key, String value) {
        createIfAbsent();
        writeAtomically(key, value);
    }

    private void writeAtomically(String key, String value) {
        try {
            Path directory =
                    Files.createDirectories(requireNonNull(resolveKey(key).getParent()), getOwnerOnlyAttributes());
            // A temporary file is created with owner-only permissions.
            Path temporaryFile = Files.createTempFile(directory, ".", ".tmp");
            Files.writeString(temporaryFile, value, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(temporaryFile, resolveKey(key), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw createException(e);
        }
    }

    @Override
    public void remove(String key) {
        try {
            Files.deleteIfExists(resolveKey(key));
        } catch (IOException e) {
            throw createException(e);
        }
    }

    @Override
    public List<String> listNames(String directory) {
        if (!Files.isDirectory(resolveKey(directory))) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(resolveKey(directory))) {
            return files.map(file -> String.valueOf(file.getFileName()))
                    .filter(KEY_PATTERN.asMatchPredicate())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw createException(e);
        }
    }

    private Path resolveKey(String key) {
        if (!KEY_PATTERN.matcher(key).matches()) {
            throw new InvalidJobException("Invalid key %s for the home directory.".formatted(Wording.quote(key)));
        }
        return root.toAbsolutePath().resolve(key);
    }

    private FileAttribute<?>[] getOwnerOnlyAttributes() {
        return root.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))
                }
                : new FileAttribute<?>[0];
    }

    private MillraceException createException(IOException e) {
        return new MillraceException(
                ErrorCode.GENERIC_ERROR,
                "Cannot access home directory %s (%s). Fix its permissions.".formatted(root, e),
                List.of(Remediation.setOption("To use another directory", "home", "")),
                e);
    }
}
