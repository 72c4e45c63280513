package io.millrace.format.avro;

import static io.millrace.format.avro.AvroFixture.createFormat;
import static io.millrace.format.avro.AvroFixture.encodeValues;
import static io.millrace.format.avro.AvroFixture.formatRecord;
import static io.millrace.format.avro.AvroFixture.getReason;
import static io.millrace.format.avro.AvroFixture.parseHex;
import static io.millrace.format.avro.AvroFixture.toJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.MillraceException;
import io.millrace.api.Settings;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.Origin;
import io.millrace.testkit.MemoryInput;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ContainerFileTest {
    private static final String SCHEMA = formatRecord("Row", "id", "'int'", "name", "'string'");
    private static final List<String> NAMES = List.of("id", "name");
    private static final byte[] SYNC_MARKER = "0123456789abcdef".getBytes(UTF_8);
    private static final Format FORMAT = createFormat(Avro.containerFiles());

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
    void readsTheBlocksThatApacheAvroWrites(String codec) throws IOException {
        List<String> names = IntStream.range(0, 100)
                .mapToObj(id -> "x".repeat(id == 50 ? 300_000 : id))
                .toList();
        byte[] file = writeFile(
                codec,
                IntStream.range(0, 100)
                        .mapToObj(id -> encodeValues(id, names.get(id)))
                        .toList());

        for (int readSize : List.of(1, 100, file.length)) {
            assertThat(RecordingFields.decodeStream(FORMAT, NAMES, file, readSize)
                            .getRows())
                    .isEqualTo(IntStream.range(0, 100)
                            .mapToObj(id -> Row.of(Integer.toString(id), names.get(id)))
                            .toList());
        }
    }

    @Test
    void flippedBitInBzip2OrXzDataNeverChangesARow() throws IOException {
        for (String codec : List.of("bzip2", "xz")) {
            byte[] file = writeFile(codec, List.of(encodeValues(1, "abcabc")));
            int blockStart = writeFile(codec, List.of()).length;
            for (int index = blockStart + 2; index < file.length - SYNC_MARKER.length; index++) {
                byte[] corruptFile = file.clone();
                corruptFile[index] ^= (byte) (1 << (index % Byte.SIZE));

                assertThat(RecordingFields.decodeStream(FORMAT, NAMES, corruptFile, file.length)
                                .getRows())
                        .singleElement()
                        .matches(row -> row instanceof RecordingFields.InvalidRow || row.equals(Row.of("1", "abcabc")));
            }
        }
    }

    @Test
    void eachRecordIsRejectedReplayedAndRenderedOnItsOwn() throws IOException {
        byte[] file =
                writeFile("deflate", List.of(encodeValues(1, "a"), encodeValues(1L << 40, "b"), encodeValues(3, "c")));
        RecordingFields recorded = RecordingFields.decodeStream(FORMAT, NAMES, file, file.length);
        Origin last = recorded.getOrigins().getLast();

        assertThat(recorded.getRows()).hasSize(3).startsWith(Row.of("1", "a")).endsWith(Row.of("3", "c"));
        assertThat(getReason(recorded.getRows().get(1))).contains("out of range", "the field 'id'");
        assertThat(recorded.getOrigins()).extracting(Origin::line).containsExactly(1, 2, 3);
        assertRowsReplay(recorded);
        assertThat(FORMAT.renderAsJson(last.raw(), last.head(), MessageContext.NONE, false))
                .contains(toJson("{'id':3,'name':'c'}"));
    }

    static Stream<Arguments> listCorruptBlocks() {
        byte[] record = encodeValues(2, "b");
        return Stream.of(
                Arguments.of(encodeBlock(2, record), "Record 2 of 2 cannot be read. The message is truncated"),
                Arguments.of(encodeBlock(1, encodeValues(2, 50)), "the field 'name'"),
                Arguments.of(encodeBlock(1, encodeValues(record, record)), "3 bytes after its last record"),
                Arguments.of(encodeBlock(-1, record), "declares -1 records"),
                Arguments.of(encodeBlock(Long.MAX_VALUE, record), "expected 0 to 1000000"),
                Arguments.of(encodeValues(1, 2, record, SYNC_MARKER), "the sync marker is not at that offset"),
                Arguments.of(encodeValues(1, 4, record, SYNC_MARKER), "the sync marker is not at that offset"),
                Arguments.of(
                        encodeValues(1, Long.MAX_VALUE, record, SYNC_MARKER), "the sync marker is not at that offset"),
                Arguments.of(encodeValues(parseHex("ff".repeat(30)), SYNC_MARKER), "more than 10 bytes"));
    }

    @ParameterizedTest
    @MethodSource("listCorruptBlocks")
    void corruptBlockIsOneInvalidRowBetweenValidBlocks(byte[] block, String expectedReason) {
        byte[] file = encodeValues(
                encodeHeader(SCHEMA, "null"),
                encodeBlock(1, encodeValues(1, "a")),
                block,
                encodeBlock(1, encodeValues(3, "c")));

        for (int readSize : List.of(1, file.length)) {
            RecordingFields recorded = RecordingFields.decodeStream(FORMAT, NAMES, file, readSize);

            assertThat(recorded.getRows())
                    .hasSize(3)
                    .startsWith(Row.of("1", "a"))
                    .endsWith(Row.of("3", "c"));
            assertThat(getReason(recorded.getRows().get(1))).contains("The Avro block is invalid", expectedReason);
            assertThat(recorded.getOrigins().get(1).raw()).isEqualTo(block);
            assertRowsReplay(recorded);
        }
    }

    @Test
    void recordMayContainTheSyncMarker() {
        String marker = new String(SYNC_MARKER, UTF_8);
        byte[] file = encodeValues(
                encodeHeader(SCHEMA, "null"), encodeBlock(0, new byte[0]), encodeBlock(1, encodeValues(1, marker)));

        assertThat(RecordingFields.decodeStream(FORMAT, NAMES, file, 1).getRows())
                .containsExactly(Row.of("1", marker));
    }

    @Test
    void recordsBeyondTheBlocksOutputLimitAreInvalidRows() {
        String symbol = "A".repeat(1 << 16);
        String schema = formatRecord("Row", "name", "{'type':'enum','name':'Name','symbols':['" + symbol + "']}");
        byte[] file = encodeValues(encodeHeader(schema, "null"), encodeBlock(600, new byte[600]));

        List<Row> rows =
                RecordingFields.decodeStream(FORMAT, NAMES, file, file.length).getRows();

        assertThat(rows).hasSize(600);
        assertThat(rows.subList(0, 513)).allMatch(RecordingFields.ValidRow.class::isInstance);
        assertThat(rows.subList(513, 600)).allMatch(row -> getReason(row).contains("more than 32 MiB of JSON"));
    }

    @Test
    void itemLimitAppliesToTheWholeBlock() {
        byte[] record = encodeValues(600_000, 0);
        String schema = formatRecord("Row", "name", "{'type':'array','items':'null'}");

        assertThat(decodeReason(
                        encodeValues(encodeHeader(schema, "null"), encodeBlock(2, encodeValues(record, record)))))
                .contains("Record 2 of 2", "more items");
    }

    @Test
    void verifiesTheSnappyChecksum() throws IOException {
        byte[] file = writeFile("snappy", List.of(encodeValues(1, "a")));
        file[file.length - SYNC_MARKER.length - 1]++;

        assertThat(decodeReason(file)).contains("Its snappy data is corrupt", "CRC-32");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deflate", "snappy", "zstandard", "bzip2", "xz"})
    void corruptCompressedDataIsOneInvalidRow(String codec) {
        for (String data : List.of("", "07 ffffffffffffffff")) {
            assertThat(decodeReason(encodeValues(encodeHeader(SCHEMA, codec), encodeBlock(1, parseHex(data)))))
                    .startsWith("The Avro block is invalid");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"deflate", "snappy", "zstandard"})
    void decompressionBombIsOneInvalidRow(String codec) throws IOException {
        assertThat(decodeReason(writeFile(codec, List.of(new byte[Codec.MAX_BLOCK_BYTES + 1]))))
                .contains("larger than 32 MiB after decompression");
    }

    static Stream<Arguments> listUnreadableFiles() {
        byte[] header = encodeHeader(SCHEMA, "null");
        byte[] file = encodeValues(header, encodeBlock(1, encodeValues(1, "a")));
        return Stream.of(
                Arguments.of("id,name\n".getBytes(UTF_8), "not an Avro container file"),
                Arguments.of(
                        Arrays.copyOf(header, header.length - 1), "header of the Avro file is corrupt, or truncated"),
                Arguments.of(Arrays.copyOf(file, file.length - 1), "truncated: it ends after 20 bytes"),
                Arguments.of(encodeHeader(SCHEMA, "lz4"), "codec 'lz4' is not supported"),
                Arguments.of(encodeHeader("{'type':'record'}", "null"), "The Avro schema is invalid"));
    }

    @ParameterizedTest
    @MethodSource("listUnreadableFiles")
    void unreadableFileIsAnError(byte[] file, String expectedReason) {
        assertThatThrownBy(() -> RecordingFields.decodeStream(FORMAT, NAMES, file, file.length))
                .isInstanceOf(MillraceException.class)
                .hasMessageContaining(expectedReason);
    }

    @Test
    void fileWithoutBlocksHasNoRows() {
        for (byte[] file : List.of(new byte[0], encodeHeader(SCHEMA, "null"))) {
            assertThat(RecordingFields.decodeStream(FORMAT, NAMES, file, 1).getRows())
                    .isEmpty();
        }
    }

    @Test
    void detectsContainerFileAndItsColumns() {
        String schema = formatRecord("Row", "ID", "'int'", "Unit Price", "['null','int']");

        assertThat(detectFormat(schema).orElseThrow().columns()).containsExactly("id", "unit_price");
        assertThat(((Guesser) FORMAT).guess(MemoryInput.ofFile("Object\n".getBytes(UTF_8)), List.of(), Settings.NONE))
                .isEmpty();
    }

    @Test
    void detectsPathsForFieldsWithTheSameColumnName() {
        Guesser.DetectedFormat detected =
                detectFormat(formatRecord("Row", "id", "'int'", "ID", "'int'")).orElseThrow();

        assertThat(detected.columns()).hasSize(2).doesNotHaveDuplicates();
        assertThat(detected.settings().getValues("jsonpaths")).containsExactly("$.id", "$.ID");
    }

    private static Optional<Guesser.DetectedFormat> detectFormat(String schema) {
        byte[] file = encodeValues(encodeHeader(schema, "null"), encodeBlock(1, encodeValues(1, 0)));
        return ((Guesser) FORMAT).guess(MemoryInput.ofFile(file), List.of(), Settings.NONE);
    }

    private static void assertRowsReplay(RecordingFields recorded) {
        assertThat(recorded.getOrigins())
                .flatMap(origin -> RecordingFields.replayRow(FORMAT, NAMES, origin))
                .isEqualTo(recorded.getRows());
    }

    private static String decodeReason(byte[] file) {
        List<Row> rows =
                RecordingFields.decodeStream(FORMAT, NAMES, file, file.length).getRows();
        assertThat(rows).hasSize(1);
        return getReason(rows.getFirst());
    }

    private static byte[] writeFile(String codec, List<byte[]> records) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
            writer.setCodec(CodecFactory.fromString(codec))
                    .setSyncInterval(500)
                    .create(new Schema.Parser().parse(toJson(SCHEMA)), out, SYNC_MARKER);
            for (byte[] record : records) {
                writer.appendEncoded(ByteBuffer.wrap(record));
            }
        }
        return out.toByteArray();
    }

    private static byte[] encodeHeader(String schema, String codec) {
        return encodeValues(
                "Obj\1".getBytes(UTF_8), 2, "avro.codec", codec, "avro.schema", toJson(schema), 0, SYNC_MARKER);
    }

    private static byte[] encodeBlock(long recordCount, byte[] data) {
        return encodeValues(recordCount, data.length, data, SYNC_MARKER);
    }
}
