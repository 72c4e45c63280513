package io.millrace.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.MillraceException;
import io.millrace.core.internal.convert.InvalidValueException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/// Jazzer's entry point. The system properties `fuzz.target` and `fuzz.corpus` specify the target and its corpus
/// directory.
public final class Fuzzer {
    private static final FuzzTarget TARGET =
            FuzzTarget.valueOf(System.getProperty("fuzz.target").toUpperCase(Locale.ROOT));

    private Fuzzer() {}

    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of(System.getProperty("fuzz.corpus")));
        List<byte[]> seeds = TARGET.readSeeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(corpus.resolve("seed-" + i), seeds.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        try {
            TARGET.checkInput(input);
        } catch (MillraceException | InvalidValueException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }
}
