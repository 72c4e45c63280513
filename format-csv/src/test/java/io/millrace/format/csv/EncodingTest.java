package io.millrace.format.csv;

import static io.millrace.format.csv.CsvFixture.COMMAS;
import static io.millrace.format.csv.CsvFixture.DEFAULTS;
import static io.millrace.format.csv.CsvFixture.QUOTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.InvalidRow;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class EncodingTest {
    private static final HexFormat HEX = HexFormat.ofDelimiter(" ").withUpperCase();

    @ParameterizedTest(name = "{0} written as {1}")
    @CsvSource(textBlock = """
            UTF8MB4,      UTF-8,          é東😀
            utf8,         UTF-8,          é東😀
            utf-8,        UTF-8,          é東😀
            gbk,          GBK,            誠東
            GB18030,      GB18030,        誠😀
            gb18030_2022, GB18030,        誠😀
            latin1,       windows-1252,   é€“”
            Latin-1,      windows-1252,   é€“”
            ISO-8859-1,   ISO-8859-1,     é\u0081þ
            UTF-16,       UTF-16,         é東😀
            UTF-16,       UTF-16BE,       é東😀
            utf16,        x-UTF-16LE-BOM, é東😀
            utf16le,      UTF-16LE,       é東😀\uFFFD
            utf16le,      x-UTF-16LE-BOM, é東😀
            utf16be,      UTF-16BE,       é東😀
            utf16be,      UTF-16,         é東😀
            utf32,        x-UTF-32LE-BOM, é東😀
            Shift_JIS,    Shift_JIS,      表ソ
            ISO-2022-JP,  ISO-2022-JP,    東京
            KOI8-R,       KOI8-R,         да
            """)
    void decodesRowsAndKeepsTheirRawBytes(String name, String actualEncoding, String text) {
        CsvFixture csv = QUOTED.with("ENCODING", name);
        List<Row> expected = List.of(Row.of("1", text), Row.of(text, "a,\n" + text), Row.of(text, null));

        String message = "1,%1$s\r\n%1$s,\"a,\n%1$s\"\n%1$s,\\N".formatted(text);
        RecordingFields recorded = csv.decode(2, message.getBytes(Charset.forName(actualEncoding)));
        byte[][] raw = recorded.getOrigins().stream().map(Origin::raw).toArray(byte[][]::new);

        assertThat(recorded.getRows()).isEqualTo(expected);
        assertThat(recorded.getOrigins()).extracting(Origin::line).containsExactly(1, 2, 4);
        assertThat(csv.decode(2, raw).getRows()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            gbk;     ,; D5 5C 2C 61;       誠
            gbk;     |; 96 7C 7C 61;       東
            gb18030; 9; 94 39 FC 36 39 61; 😀
            utf16be; ,; 4E 2C 00 2C 00 61; 丬
            """)
    void partOfACharacterIsNeverADelimiterOrAnEscape(String encoding, String delimiter, String bytes, String text) {
        CsvFixture csv = DEFAULTS.with("ENCODING", encoding).with("FIELD_DELIMITER", delimiter);

        assertThat(csv.decode(2, HEX.parseHex(bytes)).getRows()).containsExactly(Row.of(text, "a"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            utf8,    \\xFE,      61 FE 62
            latin1,  \\xFE,      61 FE 62
            gbk,     \\xA3\\xAC, 61 A3 AC 62
            utf16le, \\x01,      61 00 01 00 62 00
            utf16be, \\x00\\x09, 00 61 00 09 00 62
            """)
    void hexDelimiterIsAsciiOrInTheEncoding(String encoding, String delimiter, String bytes) {
        CsvFixture csv = DEFAULTS.with("ENCODING", encoding).with("FIELD_DELIMITER", delimiter);

        assertThat(csv.decode(2, HEX.parseHex(bytes)).getRows()).containsExactly(Row.of("a", "b"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            GBK,          61 0A,       78 D5,       0A 62,       \\xD5
            GBK,          61 0A,       FF 2C 78,    0A 62,       \\xFF
            GB18030,      61 0A,       78 81,       0A 62,       \\x81
            GB18030,      61 0A,       81 30,       0A 62,       \\x81
            windows-1252, 61 0A,       E9 81 E9,    0A 62,       \\x81
            US-ASCII,     61 0A,       C3 A9,       0A 62,       \\xC3
            UTF-16BE,     00 61 00 0A, D8 3D,       00 0A 00 62, \\xD8\\x3D
            UTF-16LE,     61 00 0A 00, 78 00 00 DC, 0A 00 62 00, \\x00\\xDC
            """)
    void invalidBytesRejectOnlyTheirRow(String encoding, String before, String row, String after, String invalidBytes) {
        byte[] message = HEX.parseHex(String.join(" ", before, row, after));
        String reason =
                "The row is not valid %s: it contains %s. To decode another character set, such as latin1, set ENCODING."
                        .formatted(encoding, invalidBytes);

        RecordingFields recorded = COMMAS.with("ENCODING", encoding).decode(1, message);

        assertThat(recorded.getRows()).containsExactly(Row.of("a"), new InvalidRow(reason), Row.of("b"));
        assertThat(HEX.formatHex(recorded.getOrigins().get(1).raw())).isEqualTo(row);
    }

    @Test
    void truncatedCharacterAtTheEndOfTheMessageIsInvalid() {
        RecordingFields recorded = COMMAS.with("ENCODING", "utf16").decode(1, HEX.parseHex("FF FE 61 00 0A 00 62"));

        assertThat(recorded.getRows()).hasSize(2).startsWith(Row.of("a")).last().isInstanceOf(InvalidRow.class);
        assertThat(HEX.formatHex(recorded.getOrigins().getLast().raw())).isEqualTo("FF FE 62");
    }

    @Test
    void byteOrderMarkIsNotReportedAsInvalid() {
        RecordingFields recorded = COMMAS.with("ENCODING", "utf16").decode(1, HEX.parseHex("FE FF D8 3D 00 61"));

        assertThat(recorded.getRows()).singleElement().asString().contains("it contains \\xD8\\x3D.");
    }

    @ParameterizedTest
    @CsvSource({"UTF-8", "latin1"})
    void quotedEmptyFieldIsAValueInEveryEncoding(String encoding) {
        var emptyValueIndexes = new ArrayList<Integer>();
        var fields = new Fields.Discarding(List.of("unquoted", "quoted")) {
            @Override
            public boolean isText(int fieldIndex) {
                return true;
            }

            @Override
            public void setCanonical(int fieldIndex, byte[] ascii, int startIndex, int endIndex) {
                emptyValueIndexes.add(fieldIndex);
            }
        };
        CsvFixture csv = QUOTED.with("ENCODING", encoding).with("UNQUOTED_EMPTY_AS_NULL", "TRUE");

        csv.createFormat().open(fields).decode(new byte[] {',', '"', '"'}, 0, 3);

        assertThat(emptyValueIndexes).containsExactly(1);
    }

    @Test
    void eachUtf16MessageHasItsOwnByteOrder() {
        RecordingFields recorded = COMMAS.with("ENCODING", "utf16")
                .decode(1, HEX.parseHex("FF FE 61 00"), HEX.parseHex("00 62"), HEX.parseHex("FE FF 00 63"));

        assertThat(recorded.getRows()).containsExactly(Row.of("a"), Row.of("b"), Row.of("c"));
    }
}
