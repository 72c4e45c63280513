package io.millrace.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Wording;
import io.millrace.datax.JobFile;
import java.util.Map;

/// Parses job files. It does not plan a run, which would connect to their databases.
final class JobFileTarget {
    private JobFileTarget() {}

    static void checkJobFile(byte[] input) {
        var file = new JobFile(new String(input, UTF_8), Map.of("day", "2024-01-05", "odd", "\"'\\$day"));
        assertThat(file.getWarnings())
                .allSatisfy(warning ->
                        assertThat(Wording.escapeControlCharacters(warning)).isEqualTo(warning));
    }
}
