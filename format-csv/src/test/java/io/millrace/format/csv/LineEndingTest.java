package io.millrace.format.csv;

import static io.millrace.format.csv.CsvFixture.RFC_4180;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.millrace.api.Wording;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/// Decodes one table with each line ending and byte order mark that editors and spreadsheets write.
final class LineEndingTest {
    private static final List<String> LINES = List.of("\"1\",Zoë", "2,\"Smith, \"\"Jo\"\"\"", "3,", "4,\"C:\\\"");
    private static final List<Row> TABLE =
            List.of(Row.of("1", "Zoë"), Row.of("2", "Smith, \"Jo\""), Row.of("3", ""), Row.of("4", "C:\\"));

    @TestFactory
    List<DynamicTest> lineEndsAndByteOrderMarksMakeNoDifference() {
        var tests = new ArrayList<DynamicTest>();
        for (String encoding : List.of("UTF-8", "UTF-16LE", "GB18030")) {
            for (String byteOrderMark : List.of("", "\uFEFF")) {
                for (String lineEnd : List.of("\n", "\r\n")) {
                    tests.add(createDecodingTest(encoding, byteOrderMark + String.join(lineEnd, LINES)));
                    tests.add(createDecodingTest(encoding, byteOrderMark + String.join(lineEnd, LINES) + lineEnd));
                }
            }
        }
        return tests;
    }

    @Test
    void windowsFileMayBeSentLineByLine() {
        String file = "\uFEFF" + String.join("\r\n", LINES) + "\r\n";
        byte[][] messages =
                Stream.of(file.split("\n")).map(line -> line.getBytes(UTF_8)).toArray(byte[][]::new);

        assertThat(RFC_4180.decode(2, messages).getRows()).isEqualTo(TABLE);
    }

    private static DynamicTest createDecodingTest(String encoding, String file) {
        CsvFixture csv = RFC_4180.with("ENCODING", encoding);
        byte[] content = file.getBytes(Charset.forName(encoding));
        return dynamicTest(
                encoding + " " + Wording.quote(file),
                () -> assertThat(csv.decode(2, content).getRows()).isEqualTo(TABLE));
    }
}
