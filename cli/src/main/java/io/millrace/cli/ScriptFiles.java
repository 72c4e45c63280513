package io.millrace.cli;

import io.millrace.api.InvalidJobException;
import io.millrace.sql.Script;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;

/// Reads scripts from files and from standard input.
final class ScriptFiles {
    private static final Pattern DATA_FILE_NAME = Pattern.compile("(?i).*\\.(csv|tsv|jsonl|ndjson)(\\.gz)?");

    private ScriptFiles() {}

    static boolean isJobFile(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).matches(".*\\.(json|job)");
    }

    /// Reads and parses a file, or standard input for `-`.
    static Script read(Path file) {
        if (DATA_FILE_NAME.matcher(file.toString()).matches()) {
            throw new InvalidJobException(
                    "%s has the extension of a data file, not of a script. To load it, run: millrace load FILE --table TABLE"
                            .formatted(file));
        }
        return read(file, Script::parse);
    }

    static <T> T read(Path file, Function<byte[], T> parser) {
        try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            return parser.apply(readLimitedBytes(in));
        } catch (NoSuchFileException e) {
            throw new InvalidJobException("File %s does not exist.".formatted(file.toAbsolutePath()), e);
        } catch (IOException e) {
            throw new InvalidJobException("Cannot read %s (%s).".formatted(file, e), e);
        } catch (InvalidJobException e) {
            throw new InvalidJobException(file + ": " + e.getReason(), e.getRemediations(), e);
        }
    }

    /// Reads at most one byte beyond the size limit, so that an oversized file is rejected without being read
    /// completely.
    static byte[] readLimitedBytes(InputStream in) throws IOException {
        return in.readNBytes(Script.MAX_BYTES + 1);
    }
}
