package io.millrace.datagen;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.sink.Outlet.Fate;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/// Appends each batch to a file exactly once.
///
/// A hidden journal in the same directory has a record for each batch: its label, start offset and end offset. The
/// record is written before the batch, and its final line feed after the batch. A record without the line feed
/// therefore marks an interrupted append, which the next operation truncates.
///
/// @param isExclusive whether a modification by anything else is an error
record OutputFile(Path path, boolean isExclusive) {
    private static final int RECORD_BYTES = 36 + 1 + 19 + 1 + 19 + 1;

    private interface JournalOperation<T> {
        T apply(FileChannel journal) throws IOException;
    }

    private record JournalRecord(String label, long startOffset, long endOffset) {}

    /// Throws [InvalidJobException] unless `path` is a regular file or can be created as one.
    void checkPath() {
        Path directory = getDirectory();
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new InvalidJobException(
                    "The output path %s is not a directory. Specify a directory in path, and the file name in fileName."
                            .formatted(directory));
        } else if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new InvalidJobException(
                    "The output file %s exists, and is not a regular file. Choose another name.".formatted(path));
        }
    }

    /// Replaces the file with an empty one.
    void recreateFile() {
        var _ = withJournal(journal -> {
            journal.truncate(0);
            Files.deleteIfExists(path);
            return Files.createFile(path);
        });
    }

    void deleteJournal() {
        try {
            Files.deleteIfExists(getJournalPath());
        } catch (IOException e) {
            throw createFailure(e);
        }
    }

    /// Returns the journal's size, which is a lower bound on the offset of any future batch's record.
    long getJournalSize() {
        return withJournal(FileChannel::size);
    }

    Fate findLoadState(String label, long journalOffset) {
        return withJournal(journal -> findLoadState(journal, label, journalOffset));
    }

    /// Appends the content of `batch`, unless the journal has its label.
    void appendBatch(String label, long journalOffset, Path batch) {
        var _ = withJournal(journal -> {
            if (findLoadState(journal, label, journalOffset) == Fate.LOADED) {
                return false;
            }
            try (FileChannel output = FileChannel.open(path, CREATE, WRITE)) {
                long startOffset = output.size();
                writeJournal(
                        journal,
                        String.format(
                                Locale.ROOT, "%36s %19d %19d", label, startOffset, startOffset + Files.size(batch)));
                Files.copy(batch, Channels.newOutputStream(output.position(startOffset)));
                output.force(false);
            }
            writeJournal(journal, "\n");
            return true;
        });
    }

    private static Fate findLoadState(FileChannel journal, String label, long journalOffset) throws IOException {
        for (long offset = journalOffset; offset < journal.size(); offset += RECORD_BYTES) {
            if (readRecord(journal, offset).label().equals(label)) {
                return Fate.LOADED;
            }
        }
        return journalOffset <= journal.size() ? Fate.ABSENT : Fate.FORGOTTEN;
    }

    /// Runs `operation` under a lock, after undoing an interrupted append.
    private <T> T withJournal(JournalOperation<T> operation) {
        // A file lock excludes other processes, but throws if this process already has it.
        synchronized (OutputFile.class) {
            try {
                Files.createDirectories(getDirectory());
                try (FileChannel journal = FileChannel.open(getJournalPath(), CREATE, READ, WRITE);
                        FileLock _ = journal.lock()) {
                    undoInterruptedAppend(journal);
                    return operation.apply(journal);
                }
            } catch (IOException e) {
                throw createFailure(e);
            }
        }
    }

    private void undoInterruptedAppend(FileChannel journal) throws IOException {
        long completeBytes = journal.size() - journal.size() % RECORD_BYTES;
        if (journal.size() - completeBytes == RECORD_BYTES - 1) {
            try (FileChannel output = FileChannel.open(path, CREATE, WRITE)) {
                output.truncate(readRecord(journal, completeBytes).startOffset())
                        .force(false);
            }
        }
        journal.truncate(completeBytes);
    }

    /// Throws [MillraceException] if the file is exclusive and its size differs from what the journal records.
    void checkUnchanged() {
        boolean isChanged = isExclusive
                && (!Files.exists(path)
                        || withJournal(journal -> journal.size() > 0
                                && Files.size(path)
                                        != readRecord(journal, journal.size() - RECORD_BYTES)
                                                .endOffset()));
        if (isChanged) {
            throw new MillraceException(
                    ErrorCode.GENERIC_ERROR,
                    "The output file %s was modified or deleted during this run.".formatted(path),
                    Remediation.of(Remediation.Action.RESTART_RUN, "To write the file again", ""));
        }
    }

    private static JournalRecord readRecord(FileChannel journal, long offset) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(RECORD_BYTES);
        journal.read(bytes, offset);
        String[] fields = new String(bytes.array(), US_ASCII).trim().split(" +", -1);
        return new JournalRecord(fields[0], Long.parseLong(fields[1]), Long.parseLong(fields[2]));
    }

    private static void writeJournal(FileChannel journal, String text) throws IOException {
        Channels.newOutputStream(journal.position(journal.size())).write(text.getBytes(US_ASCII));
        journal.force(false);
    }

    private Path getDirectory() {
        return requireNonNullElse(path.toAbsolutePath().getParent(), path);
    }

    private Path getJournalPath() {
        return path.resolveSibling("." + path.getFileName() + ".millrace-journal");
    }

    private MillraceException createFailure(IOException e) {
        return new MillraceException("Cannot write to %s (%s).".formatted(path, e), e);
    }
}
