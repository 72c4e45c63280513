package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.format.Format;
import io.millrace.api.format.Origin;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class HeaderTest {
    private static final List<String> NAMES = List.of("id", "unit_price");
    private static final List<Row> ROWS = List.of(Row.of("1", "é\n2"), Row.of("3", "4"));
    private static final CsvFixture BY_NAME = CsvFixture.RFC_4180.with("PARSE_HEADER", "true");

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "GB18030", "latin1", "UTF-16", "x-UTF-16LE-BOM"})
    void fieldsAreMappedByNameInMessagesStreamsAndRejects(String encoding) {
        byte[] text = """
                A "title
                \r
                Unit Price,other," ID"\r
                "é
                2",x,1\r
                , ,""
                Unit Price,other," ID"\r
                4,y,3""".getBytes(Charset.forName(encoding));
        Format format = BY_NAME.with("SKIP_HEADER", "1")
                .with("SKIP_EMPTY_ROWS", "true")
                .with("ENCODING", encoding.startsWith("x-") ? "UTF-16" : encoding)
                .createFormat();

        RecordingFields singleMessage = RecordingFields.decodeMessages(format, NAMES, text);

        assertThat(singleMessage.getOrigins()).extracting(Origin::line).containsExactly(4, 8);
        for (RecordingFields recorded : List.of(singleMessage, RecordingFields.decodeStream(format, NAMES, text, 3))) {
            assertThat(recorded.getRows()).isEqualTo(ROWS);
            assertThat(recorded.getOrigins())
                    .flatMap(origin -> RecordingFields.replayRow(format, NAMES, origin))
                    .isEqualTo(ROWS);
        }
    }

    @Test
    void eachMessageHasItsOwnHeader() {
        assertThat(RecordingFields.decodeMessages(
                                BY_NAME.createFormat(),
                                NAMES,
                                toBytes("id,unit_price\n3,4"),
                                toBytes("id,unit_price"),
                                toBytes("x,unit_price,id\n,4,3"))
                        .getRows())
                .containsExactly(ROWS.getLast(), ROWS.getLast());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id                | is missing the column 'unit_price'
            id,unit_price,ID  | names the column 'id' twice
            id;unit_price     | matches no column
            """)
    void mismatchedHeaderIsRejected(String header, String expectedReason) {
        byte[] text = toBytes(header + "\n1,2\n");

        assertThat(RecordingFields.decodeMessages(BY_NAME.createFormat(), NAMES, text)
                        .getRows())
                .singleElement()
                .asString()
                .contains(expectedReason);
        assertThatThrownBy(() -> RecordingFields.decodeStream(BY_NAME.createFormat(), NAMES, text, 3))
                .hasMessageContaining(expectedReason);
    }

    @Test
    void messageWithOnlySkippedLinesIsInvalid() {
        assertThat(CsvFixture.COMMAS.with("SKIP_HEADER", "1").decode(2, "1,2").getRows())
                .singleElement()
                .asString()
                .contains("SKIP_HEADER");
    }

    @Test
    void aMissingQuoteMergesNoRowsUnderStrictQuotes() {
        assertThat(CsvFixture.RFC_4180
                        .with("STRICT_QUOTES", "true")
                        .decode(2, "1,\"a\n2,\"b\"\n3,\"c\"\"\"")
                        .getRows())
                .satisfiesExactly(
                        row -> assertThat(row).asString().contains("unescaped quote"),
                        row -> assertThat(row).isEqualTo(Row.of("3", "c\"")));
    }

    private static byte[] toBytes(String text) {
        return text.getBytes(UTF_8);
    }
}
