package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.data.Type;
import io.millrace.api.format.Guesser;
import io.millrace.api.sink.Column;
import io.millrace.testkit.MemoryInput;
import io.millrace.testkit.RecordingFields;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/// A file produces the same rows with and without a table.
final class CsvDetectorTest {
    private static final List<Column> NO_TABLE = List.of();
    private static final List<Column> TABLE =
            List.of(createColumn("id", Type.Int.ofBits(32)), createColumn("name", Type.Text.UNLIMITED));
    private static final List<List<Column>> BOTH_MODES = List.of(TABLE, NO_TABLE);

    static Stream<Arguments> listReadableFiles() {
        return Stream.of(
                // Quotes
                arguments("id\tname\n1\t\"Harbour\n2\tTrain\n3\tRemix 12\"\n", "1|\"Harbour / 2|Train / 3|Remix 12\""),
                arguments("id\tname\n1\t\"Heroes\n2\tLow\n", "1|\"Heroes / 2|Low"),
                arguments("id\tname\n1\t\"Heroes\"\n2\tLow\n", "1|\"Heroes\" / 2|Low"),
                arguments("id\tname\n1\t\"a\"\n2\t\"b\"\n", "1|\"a\" / 2|\"b\""),
                arguments("id\tname\n1\t\"a, b\"\n2\tc\n", "1|\"a, b\" / 2|c"),
                arguments("id\tname\r\n1\t\"a, b\"\r\n2\tc\r\n", "1|a, b / 2|c"),
                arguments("id\tname\n" + "1\t\"a\"\n".repeat(10), "1|a / ".repeat(9) + "1|a"),
                arguments("id\tname\n1\t\"Big\" Al\n2\tLow\n", "1|\"Big\" Al / 2|Low"),
                arguments("id\tname\n1\t\"a \"\"b\"\"\"\n2\tLow\n", "1|a \"b\" / 2|Low"),
                arguments("id\tname\n1\t\"a\tb\"\n2\t\"c\"\n3\td\n", "1|a\tb / 2|c / 3|d"),
                arguments("id\tname\n1\t\"a\nb\"\n2\tc\n", "1|a\nb / 2|c"),
                arguments("\"id\"\t\"name\"\n1\t\"a\"\n2\tb\n", "1|a / 2|b"),
                arguments("id,name\n1,\"a\nb,c\"\n2,d\n", "1|a\nb,c / 2|d"),
                arguments("id,name\n1,'tis\n2,12\"\n3,dogs'\n", "1|'tis / 2|12\" / 3|dogs'"),
                arguments("id,name\n1,\"Ann\"\n2,\"Bo\"\n3,\"Cy\n", "1|Ann / 2|Bo / invalid"),
                arguments("id,name\n1,\"Harbour\n2,Train\n3,Remix 12\"\n4,a\n", "invalid / 4|a"),
                arguments("id,name\n1,\"a\n2,b\"\n3,\"c,d\"\n", "1|a\n2,b / 3|c,d"),
                // NULL and empty text
                arguments("id,name\n1,\n2,\"\"\n,\n3, \n", "1|NULL / 2| / NULL|NULL / 3| "),
                arguments("id,name\n1,a\n  \n,\n2,b\0\0\n", "1|a / 2|b\0\0"),
                arguments("id,name\r\n1,a\r\n,\r\n,\r\n", "1|a"),
                arguments("id,name\n1,\\N\n2,\\.\n3,NULL\n4,C:\\new\n", "1|\\N / 2|\\. / 3|NULL / 4|C:\\new"),
                arguments("id,name\n1,\\N\n\\N,b\n", "1|NULL / NULL|b"),
                arguments("id\tname\n1\t\\N\n2\tb\n", "1|NULL / 2|b"),
                // Preambles and headers
                arguments("Report,\n,\nid,name\n1,a\n", "1|a"),
                arguments("Author,Ann\nExported:,2024-01-05\n\nid,name\n1,a\n2,b\n", "1|a / 2|b"),
                arguments("sep=;\nID;Name\n1;a\n2;b\n", "1|a / 2|b"),
                arguments("id,name\n1,a\n\uFEFF\"id\",\"name\"\r\n2,b\nid,name", "1|a / 2|b"),
                arguments("id,name\n1,a\n2,b\nname,id\n3,c\n", "1|a / 2|b / invalid / 3|c"));
    }

    @ParameterizedTest
    @MethodSource("listReadableFiles")
    void readsTheExpectedRowsInBothModes(String text, String expectedRows) {
        for (List<Column> columns : BOTH_MODES) {
            assertThat(String.join(" / ", readRows(text.getBytes(UTF_8), columns)))
                    .as("with %d columns", columns.size())
                    .isEqualTo(expectedRows);
        }
    }

    static Stream<Arguments> listAmbiguousFiles() {
        return Stream.of(
                arguments("id\n1\n2\nid,name\n3,a\n4,b\n5,c\n", "Line 4 ('id, name') is a second header"),
                arguments("\0\1\2\3\0\0\0\0", "binary data"),
                arguments("i\0d\0,\0n\0", "ENCODING = 'UTF-16LE'"));
    }

    @ParameterizedTest
    @MethodSource("listAmbiguousFiles")
    void reportsTheCauseInBothModes(String text, String expectedMessage) {
        for (List<Column> columns : BOTH_MODES) {
            assertThatThrownBy(() -> readRows(text.getBytes(UTF_8), columns))
                    .isInstanceOf(InvalidJobException.class)
                    .hasMessageContaining(expectedMessage);
        }
    }

    @Test
    void rowsAboveAHeaderAreNotSkippedAsAPreamble() {
        assertThatThrownBy(() -> readRows("1,a\n2,b\nid,name\n3,c\n".getBytes(UTF_8), TABLE))
                .hasMessageContainingAll("Line 3", "line 1 above it may be a data row", "SKIP_HEADER = 2");
    }

    @Test
    void secondHeaderBeyondTheSampleIsReported() {
        byte[] file = ("id,name\n" + "1,a\n".repeat(1000) + "id,name,note\n2,b,c\n").getBytes(UTF_8);

        assertThat(decodeFile(file, TABLE).get(1000).toString()).contains("second header, 'id,name,note'");
    }

    @Test
    void aStrayQuoteBeyondTheSampleMergesNoRows() {
        String text = "\uFEFFid\tname\n" + "1\t%s\n".formatted("x".repeat(1000)).repeat(1100) + "2\t\"a\n3\tb\"";

        for (byte[] file : List.of(text.getBytes(UTF_8), text.getBytes(UTF_16LE))) {
            assertThat(readRows(file, TABLE)).hasSize(1102).endsWith("2|\"a", "3|b\"");
        }
    }

    @Test
    void anUnnamedLastFieldGetsAColumnIfAnyRowHasAValue() {
        String text = "id,name,\n" + "1,%s,\n".formatted("x".repeat(1000)).repeat(1100);

        assertThat(detectFormat(text.getBytes(UTF_8), NO_TABLE).columns()).containsExactly("id", "name");
        assertThat(detectFormat((text + "2,b,late\n").getBytes(UTF_8), NO_TABLE).columns())
                .containsExactly("id", "name", "c3");
    }

    @Test
    void aFileWithOneColumnKeepsEveryLine() {
        List<Column> table = TABLE.subList(1, 2);

        assertThat(readRows("name\na\tb\n\n\"\"\n\"\\.\"\n \nname\n\uFEFFc\n\"d,\n1\"\n\n".getBytes(UTF_8), table))
                .containsExactly("a\tb", "NULL", "", "\\.", " ", "name", "\uFEFFc", "d,\n1", "NULL");
        assertThat(readRows("name\nSmith, Jo\n".getBytes(UTF_8), table)).containsExactly("Smith, Jo");
    }

    @Test
    void trailingEmptyLinesOfOneColumnAreSkippedUnlessTheFileIsAnExport() {
        List<Column> table = TABLE.subList(1, 2);

        assertThat(readRows("Name\r\na\r\nb\r\n\r\n\r\n".getBytes(UTF_8), table))
                .containsExactly("a", "b");
        assertThat(readRows("Name\r\na\r\n\r\nb\r\n".getBytes(UTF_8), table)).containsExactly("a", "NULL", "b");
        assertThat(readRows("name\na\n\n".getBytes(UTF_8), table)).containsExactly("a", "NULL");
    }

    @Test
    void aRepeatedHeaderAmongTextIsSkippedUnlessTheFileIsAnExport() {
        List<Column> table =
                List.of(createColumn("name", Type.Text.UNLIMITED), createColumn("city", Type.Text.UNLIMITED));

        assertThat(readRows("Name,City\na,b\nName,City\nc,d\n".getBytes(UTF_8), table))
                .containsExactly("a|b", "c|d");
        assertThat(detectFormat("name,city\na,b\nname,city\n".getBytes(UTF_8), table)
                        .warnings())
                .singleElement()
                .asString()
                .contains("equals the header", "SKIP_REPEATED_HEADER");
    }

    @Test
    void aRowOfAnExportMayEqualItsNumericHeader() {
        List<Column> table = List.of(createColumn("1", Type.Int.ofBits(32)), createColumn("2", Type.Int.ofBits(32)));

        assertThat(readRows("1,2\n1,2\n3,4\n".getBytes(UTF_8), table)).containsExactly("1|2", "3|4");
    }

    @Test
    void anEmptyFieldIsEmptyTextInARequiredTextColumn() {
        List<Column> table = List.of(
                new Column("id", Type.Int.ofBits(32), "", false, Column.Fill.NULL),
                new Column("name", Type.Text.UNLIMITED, "", false, Column.Fill.NULL));

        assertThat(readRows("id,name\n1,\n,\n".getBytes(UTF_8), table)).containsExactly("1|");
    }

    @Test
    void aRowOfTextMayEqualTheHeaderWhoseNamesNeedQuotes() {
        List<Column> table = Stream.of("a\r\nb", " c", " C")
                .map(name -> createColumn(name, Type.Text.UNLIMITED))
                .toList();

        assertThat(readRows("\"a\r\nb\", c, C\n\"a\r\nb\", c, C\n x, y, z\n,,\n".getBytes(UTF_8), table))
                .containsExactly("a\r\nb| c| C", " x| y| z", "NULL|NULL|NULL");
    }

    @Test
    void aHeaderMatchesTheColumnsThatWereDerivedFromIt() {
        byte[] file = ",Price (€),a b,a_b,a b\n0,1,2,3,4\n".getBytes(UTF_8);
        List<String> names = detectFormat(file, NO_TABLE).columns();

        assertThat(names).containsExactly("c1", "price", "a_b", "a_b_2", "a_b_3");
        assertThat(readRows(
                        file,
                        names.stream()
                                .map(name -> createColumn(name, Type.Int.ofBits(32)))
                                .toList()))
                .containsExactly("0|1|2|3|4");
    }

    @Test
    void aHeaderIsRecognizedAlthoughOneNameIsAlsoAValue() {
        byte[] file = "Name,Year,Guest\nAda,1963,Full\nBen,1970,Guest\n".getBytes(UTF_8);

        assertThat(detectFormat(file, NO_TABLE).columns()).containsExactly("name", "year", "guest");
    }

    private static Column createColumn(String name, Type type) {
        return new Column(name, type, "", true, Column.Fill.NULL);
    }

    private static Guesser.DetectedFormat detectFormat(byte[] file, List<Column> columns) {
        return ((Guesser) CsvFixture.DEFAULTS.createFormat())
                .guess(MemoryInput.ofFile(file), columns, Settings.NONE)
                .orElseThrow();
    }

    private static List<RecordingFields.Row> decodeFile(byte[] file, List<Column> columns) {
        Guesser.DetectedFormat detectedFormat = detectFormat(file, columns);
        return RecordingFields.decodeStream(
                        new CsvFixture(detectedFormat.settings()).createFormat(),
                        detectedFormat.columns(),
                        file,
                        file.length)
                .getRows();
    }

    private static List<String> readRows(byte[] file, List<Column> columns) {
        return decodeFile(file, columns).stream()
                .map(row -> row instanceof RecordingFields.ValidRow validRow
                        ? validRow.values().stream()
                                .map(field -> requireNonNullElse(field, "NULL"))
                                .collect(joining("|"))
                        : "invalid")
                .toList();
    }
}
