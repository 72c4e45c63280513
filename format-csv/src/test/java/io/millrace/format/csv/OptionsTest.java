package io.millrace.format.csv;

import static io.millrace.format.csv.CsvFixture.COMMAS;
import static io.millrace.format.csv.CsvFixture.DEFAULTS;
import static io.millrace.format.csv.CsvFixture.QUOTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Plugin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

final class OptionsTest {
    static List<Arguments> listInvalidSettings() {
        return List.of(
                arguments(DEFAULTS.with("FIELD_DELIMITER", ""), "FIELD_DELIMITER: expected at least one character"),
                arguments(DEFAULTS.with("LINE_DELIMITER", ""), "LINE_DELIMITER: expected at least one character"),
                arguments(
                        COMMAS.with("LINE_DELIMITER", "\\x2C"),
                        "FIELD_DELIMITER ',' is the same as LINE_DELIMITER '\\x2C', which is ambiguous."
                                + " Change one of them."),
                arguments(DEFAULTS.with("FIELD_DELIMITER", ",\n"), "',\\n' contains LINE_DELIMITER '\\n'"),
                arguments(QUOTED.with("FIELD_DELIMITER", "\",\""), "contains FIELD_OPTIONALLY_ENCLOSED_BY '\"'"),
                arguments(QUOTED.with("LINE_DELIMITER", "\"\n"), "LINE_DELIMITER '\"\\n' contains FIELD_OPTIONALLY"),
                arguments(DEFAULTS.with("FIELD_DELIMITER", "\\t"), "FIELD_DELIMITER '\\t' contains ESCAPE '\\'"),
                arguments(
                        DEFAULTS.with("ESCAPE", "\\\\"),
                        "ESCAPE '\\\\' is longer than one byte in UTF-8. Specify one ASCII character, or '' for none."),
                arguments(DEFAULTS.with("FIELD_OPTIONALLY_ENCLOSED_BY", "“"), "'“' is longer than one byte"),
                arguments(DEFAULTS.with("ENCODING", "utf9"), "'utf9' for ENCODING: expected a character set such as"),
                arguments(DEFAULTS.with("ENCODING", "no such!"), "for ENCODING"),
                arguments(DEFAULTS.with("ENCODING", ""), "for ENCODING"),
                arguments(DEFAULTS.with("ENCODING", "x-JISAutoDetect"), "for ENCODING"),
                arguments(
                        DEFAULTS.with("ENCODING", "GBK").with("FIELD_DELIMITER", "\\xD5"),
                        "The bytes '\\xD5' in FIELD_DELIMITER are not valid GBK."),
                arguments(DEFAULTS.with("TRIM_SPACE", "yes"), "expected TRUE or FALSE"),
                arguments(DEFAULTS.with("FIELD_DELIMETER", ","), "Did you mean 'FIELD_DELIMITER'?"));
    }

    @ParameterizedTest
    @MethodSource("listInvalidSettings")
    void invalidSettingsAreRejected(CsvFixture csv, String message) {
        assertThatThrownBy(csv::createFormat)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(message);
    }

    @Test
    void serviceLoaderFindsTheFormat() {
        assertThat(ServiceLoader.load(Plugin.class))
                .flatExtracting(Plugin::factories)
                .extracting(Factory::name)
                .contains("csv");
    }

    @Test
    void documentationDescribesEveryOptionAsDeclared() throws IOException {
        List<String> documentation = Files.readAllLines(Path.of("../docs/csv.md"));

        for (Option<?> option : CsvOptions.ALL) {
            assertThat(documentation)
                    .filteredOn(line -> line.startsWith("| `" + option.name() + "` |"))
                    .singleElement()
                    .asString()
                    .contains(option.help());
        }
    }
}
