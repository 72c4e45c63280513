package io.millrace.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/// Reads the code blocks of `docs/mirroring.md`.
final class MirroringPage {
    private MirroringPage() {}

    /// Returns the first block in `language` after `heading`.
    static String readBlock(String heading, String language) {
        try {
            Matcher block = Pattern.compile(
                            "(?s)# %s\n.*?```%s\n(.*?)\n```".formatted(Pattern.quote(heading), language))
                    .matcher(Files.readString(Path.of("../../docs/mirroring.md")));
            assertThat(block.find())
                    .as("a %s block after '%s'", language, heading)
                    .isTrue();
            return block.group(1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /// Returns the connector settings after `heading`.
    static Map<String, String> readSettings(String heading) {
        return JsonMapper.shared().readValue(readBlock(heading, "json"), new TypeReference<Map<String, String>>() {});
    }
}
