package io.millrace.source.file;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.testkit.SourceContract;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

final class FileSourceContractTest extends SourceContract {
    @TempDir
    Path directory;

    @Override
    protected Factory<Source> factory() {
        return FilePlugin.FACTORY;
    }

    @Override
    protected Settings sample() {
        try {
            Files.writeString(directory.resolve("a.csv"), "a\nb\nc");
            Files.writeString(directory.resolve("b.csv"), "d\ne\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Settings.NONE.with("path", directory + "/*.csv").with("line_idle_timeout", "0");
    }
}
