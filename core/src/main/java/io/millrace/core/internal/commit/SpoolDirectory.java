package io.millrace.core.internal.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Home;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/// The files of one job's staged batches.
record SpoolDirectory(Path directory, String prefix) {
    /// Returns the spool directory of a job. `jobId` is unique only within its ledger.
    static SpoolDirectory of(Home home, String ledgerDescription, long jobId) {
        try {
            return new SpoolDirectory(
                    home.createSpoolDirectory(),
                    "%s-%d-".formatted(UUID.nameUUIDFromBytes(ledgerDescription.getBytes(UTF_8)), jobId));
        } catch (IOException e) {
            throw createException(e);
        }
    }

    static OutageException createException(IOException e) {
        return new OutageException("Cannot write a staged batch to the spool directory (%s).".formatted(e), e);
    }

    String createFile() throws IOException {
        return String.valueOf(Files.createTempFile(directory, prefix, "").getFileName());
    }

    /// Returns the path for a `name` from the ledger, sanitized so that it stays inside the directory.
    Path resolveFile(String name) {
        return directory.resolve(name.replaceAll("[^\\w-]", "_"));
    }

    /// Forces a file to disk, so that it survives a power failure.
    void syncFile(String name) throws IOException {
        try (FileChannel channel = FileChannel.open(resolveFile(name), StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }

    /// If the deletion fails, [#deleteOrphanedFiles] removes the file at the next start.
    void deleteFile(String name) {
        var _ = resolveFile(name).toFile().delete();
    }

    void deleteAllFiles() {
        listFileNames().forEach(this::deleteFile);
    }

    private List<String> listFileNames() {
        return Stream.of(requireNonNullElse(directory.toFile().list(), new String[0]))
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    /// Deletes all files of the job. `claim` must cover all its splits, and none of them may have a pending commit.
    void deleteOrphanedFiles(Ledger ledger, SplitClaim claim) {
        List<String> names = listFileNames();
        // A split that was added after the claim, as by a first replay, may own a file.
        if (!names.isEmpty()
                && ledger.readProgress(claim.jobId()).size() == claim.progress().size()) {
            // The commit succeeds only if the claim is still valid, so that no later writer owns any of the files.
            var _ = ledger.commit(claim, claim.progress(), List.of(), List.of());
            names.forEach(this::deleteFile);
        }
    }
}
