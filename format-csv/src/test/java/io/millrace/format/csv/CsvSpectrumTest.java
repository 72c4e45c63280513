package io.millrace.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testkit.RecordingFields.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Compares each file of [csv-spectrum](https://github.com/max-mapper/csv-spectrum) with its expected JSON.
@Tag("corpus")
final class CsvSpectrumTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "comma_in_quotes",
                "empty",
                "empty_crlf",
                "escaped_quotes",
                "json",
                "newlines",
                "newlines_crlf",
                "quotes_and_newlines",
                "simple",
                "simple_crlf",
                "utf8"
            })
    void rowsMatchTheExpectedJson(String name) throws IOException {
        Path directory = Path.of(System.getProperty("millrace.corpus", ""), "csv-spectrum");
        assertThat(directory).as("csv-spectrum under -Dmillrace.corpus").isDirectory();
        JsonNode objects = JsonMapper.shared().readTree(directory.resolve("json", name + ".json"));
        String[] header = objects.get(0).propertyNames().toArray(String[]::new);
        List<Row> expected = new ArrayList<>(List.of(Row.of(header)));
        for (JsonNode object : objects) {
            expected.add(Row.of(object.valueStream().map(JsonNode::asString).toArray(String[]::new)));
        }

        byte[] file = Files.readAllBytes(directory.resolve("csvs", name + ".csv"));

        assertThat(CsvFixture.RFC_4180.decode(header.length, file).getRows()).isEqualTo(expected);
    }
}
