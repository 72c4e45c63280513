package io.millrace.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import io.millrace.api.format.Origin;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import io.millrace.toolkit.ByteSearch;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

final class RandomInputTest {
    private static final String SEED = "1";

    record Document(String delimiter, String lineEnd, int fieldCount, String text) {}

    @Property(seed = SEED)
    void matchesUnivocityOnWellFormedText(@ForAll("generateDocuments") Document document) {
        CsvFixture csv = CsvFixture.RFC_4180.with("FIELD_DELIMITER", document.delimiter());

        assertThat(csv.decode(document.fieldCount(), document.text()).getRows())
                .isEqualTo(parseWithUnivocity(document));
    }

    @Property(seed = SEED)
    void rawBytesOfAnyRowDecodeToItAgain(
            @ForAll("generateDialects") CsvFixture csv, @ForAll("generateRandomText") String text) {
        RecordingFields recorded = csv.decode(2, text);
        byte[][] raw = recorded.getOrigins().stream().map(Origin::raw).toArray(byte[][]::new);

        assertThat(csv.decode(2, raw).getRows()).isEqualTo(recorded.getRows());
    }

    @Property(seed = SEED)
    void rowsAreIndependentOfTheEncoding(
            @ForAll("generateDialects") CsvFixture csv, @ForAll("generateRandomText") String text) {
        RecordingFields recorded = csv.with("ENCODING", "GB18030").decode(2, text.getBytes(Charset.forName("GB18030")));

        assertThat(recorded.getRows()).isEqualTo(csv.decode(2, text).getRows());
    }

    @Property(seed = SEED)
    void byteSearchMatchesLinearScan(@ForAll byte[] bytes, @ForAll byte target, @ForAll byte other) {
        var search = new ByteSearch(target, ByteSearch.NO_BYTE, other, ByteSearch.NO_BYTE);
        int endIndex = bytes.length * 7 / 8;
        for (int startIndex = 0; startIndex <= endIndex; startIndex++) {
            int expected = startIndex;
            while (expected < endIndex && bytes[expected] != target && bytes[expected] != other) {
                expected++;
            }
            assertThat(search.find(bytes, startIndex, endIndex)).isEqualTo(expected);
        }
    }

    @Provide
    Arbitrary<Document> generateDocuments() {
        Arbitrary<String> unquoted = generateText("a", "Z", "0", " ", "#", "\\", "'", "é", "東", "😀");
        Arbitrary<String> quoted = generateText("a", " ", ",", "\t", "||", "\"\"", "\n", "\r\n", "\r", "\\", "é", "😀")
                .map(text -> '"' + text + '"');
        return Combinators.combine(
                        Arbitraries.of(",", "\t", "||"),
                        Arbitraries.of("\n", "\r\n"),
                        Arbitraries.integers().between(2, 6))
                .flatAs((delimiter, lineEnd, fieldCount) -> Arbitraries.oneOf(unquoted, quoted)
                        .list()
                        .ofSize(fieldCount)
                        .map(row -> String.join(delimiter, row) + lineEnd)
                        .list()
                        .ofMinSize(1)
                        .ofMaxSize(5)
                        .map(lines -> new Document(delimiter, lineEnd, fieldCount, String.join("", lines))));
    }

    @Provide
    Arbitrary<CsvFixture> generateDialects() {
        return Combinators.combine(
                        Arbitraries.of(CsvFixture.COMMAS, CsvFixture.QUOTED, CsvFixture.RFC_4180),
                        Arbitraries.of(",", "|", "||"),
                        Arbitraries.of("\n", "\r\n", "|\n"),
                        Arbitraries.of("TRIM_SPACE", "SKIP_BLANK_LINES", "allow_missing_columns"))
                .as((csv, field, line, flag) -> csv.with("FIELD_DELIMITER", field)
                        .with("LINE_DELIMITER", line)
                        .with(flag, "TRUE"));
    }

    @Provide
    Arbitrary<String> generateRandomText() {
        return generateText("a", "N", " ", ",", "|", "\"", "\\", "\n", "\r", "\uFEFF", "誠", "😀");
    }

    private static Arbitrary<String> generateText(String... tokens) {
        return Arbitraries.of(tokens).list().ofMaxSize(24).map(list -> String.join("", list));
    }

    private static List<Row> parseWithUnivocity(Document document) {
        var settings = new CsvParserSettings();
        settings.getFormat().setDelimiter(document.delimiter());
        settings.getFormat().setLineSeparator(document.lineEnd());
        settings.setNormalizeLineEndingsWithinQuotes(false);
        settings.setCommentProcessingEnabled(false);
        settings.trimValues(false);
        settings.setNullValue("");
        settings.setEmptyValue("");
        settings.setReadInputOnSeparateThread(false);
        settings.setInputBufferSize(8192);
        return new CsvParser(settings)
                .parseAll(new StringReader(document.text())).stream()
                        .map(Row::of)
                        .toList();
    }
}
