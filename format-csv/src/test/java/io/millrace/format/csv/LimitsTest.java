package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Settings;
import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Guesser;
import io.millrace.api.sink.Column;
import io.millrace.testkit.MemoryInput;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class LimitsTest {
    private static final List<Column> COLUMNS = Stream.of("c1", "c2")
            .map(name -> new Column(name, Type.Text.UNLIMITED, "TEXT", true, Column.Fill.NULL))
            .toList();
    private static final Guesser DETECTOR = (Guesser) CsvFixture.DEFAULTS.createFormat();

    @Test
    void aHeaderMayHaveTenThousandFields() {
        CsvFixture csv = CsvFixture.COMMAS.with("PARSE_HEADER", "TRUE");
        String remainingFields = ",x".repeat(Fields.MAX_FIELD_COUNT - 1);

        assertThat(csv.decode(1, "c1" + remainingFields + "\n1" + remainingFields)
                        .getRows())
                .containsExactly(Row.of("1"));
        assertThat(csv.decode(1, "c1,x" + remainingFields + "\n1").getRows())
                .singleElement()
                .asString()
                .contains("more than 10,000 fields.", "set FIELD_DELIMITER");
    }

    @Test
    void detectionRejectsAFileWithTooManyFields() {
        byte[] content = ("c1,c2" + ",".repeat(Fields.MAX_FIELD_COUNT) + "\n").getBytes(UTF_8);

        assertThatThrownBy(() -> DETECTOR.guess(MemoryInput.ofFile(content), COLUMNS, Settings.NONE))
                .hasMessageStartingWith("Line 1 has more than 10,000 fields");
        assertThatThrownBy(() -> DETECTOR.guess(MemoryInput.ofFile(content), List.of(), Settings.NONE))
                .hasMessageContaining("more than 10,000 fields");
    }

    @Test
    void fieldLimitAppliesOnlyToTheDetectedDelimiter() {
        byte[] content = ("c1\tc2\n1\t" + "0,".repeat(2 * Fields.MAX_FIELD_COUNT)).getBytes(UTF_8);

        assertThat(DETECTOR.guess(MemoryInput.ofFile(content), COLUMNS, Settings.NONE)
                        .orElseThrow()
                        .settings()
                        .values())
                .containsEntry("FIELD_DELIMITER", List.of("\t"));
    }

    /// The text is transcoded in chunks, whose boundaries fall on each byte of a character in turn.
    @ParameterizedTest
    @ValueSource(strings = {"GB18030", "UTF-16"})
    void longRecordsSurviveTranscoding(String encoding) {
        String value = "a😀".repeat(10_000);
        byte[] file = (value + "\n" + value + "\n").getBytes(Charset.forName(encoding));

        assertThat(RecordingFields.decodeStream(
                                CsvFixture.DEFAULTS.with("ENCODING", encoding).createFormat(),
                                List.of("c1"),
                                file,
                                30_001)
                        .getRows())
                .containsExactly(Row.of(value), Row.of(value));
    }
}
