package io.millrace.format.avro;

import static io.millrace.format.avro.AvroFixture.createFormat;
import static io.millrace.format.avro.AvroFixture.decodeRows;
import static io.millrace.format.avro.AvroFixture.encodeValues;
import static io.millrace.format.avro.AvroFixture.formatRecord;
import static io.millrace.format.avro.AvroFixture.parseHex;
import static io.millrace.format.avro.AvroFixture.toJson;
import static io.millrace.format.avro.AvroFixture.writeSchemaFile;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

final class TypesTest {
    private static final String UUID = "123e4567-e89b-12d3-a456-426614174000";

    @TempDir
    private static Path directory;

    static Stream<Arguments> listPrimitiveTypes() {
        return Stream.of(
                createCase("'null'", null, ColumnTypes.TEXT),
                createCase("'boolean'", "boolean true", ColumnTypes.BOOLEAN, parseHex("01")),
                createCase("'int'", "long -2147483648", ColumnTypes.INT32, Integer.MIN_VALUE),
                createCase("'long'", "long -9223372036854775808", ColumnTypes.INT64, Long.MIN_VALUE),
                createCase("'float'", "float 0.1", ColumnTypes.FLOAT, parseHex("cdcccc3d")),
                createCase("'double'", "double NaN", ColumnTypes.DOUBLE, parseHex("000000000000f87f")),
                createCase("'string'", "text 東京", ColumnTypes.TEXT, "東京"),
                createCase("'bytes'", "bytes \\x00ff", ColumnTypes.BINARY, 2, parseHex("00ff")),
                createCase("{'type':'fixed','name':'F','size':1}", "bytes \\x7f", ColumnTypes.BINARY, parseHex("7f")),
                createCase("{'type':'enum','name':'E','symbols':['A','B']}", "text B", ColumnTypes.TEXT, 1));
    }

    static Stream<Arguments> listLogicalTypes() {
        String fixed = "{'type':'fixed','name':'F','size':%d,'logicalType':%s}";
        return Stream.of(
                createCase(
                        "{'type':'bytes','logicalType':'decimal','precision':6,'scale':2}",
                        "decimal -12.34",
                        new Type.Decimal(6, 2),
                        2,
                        parseHex("fb2e")),
                createCase(
                        fixed.formatted(9, "'decimal','precision':20"),
                        "decimal 18446744073709551616",
                        new Type.Decimal(20, 0),
                        parseHex("01 0000000000000000")),
                createCase(
                        formatLogical("bytes", "big-decimal"),
                        "decimal -1.234",
                        Type.Decimal.UNLIMITED,
                        4,
                        2,
                        parseHex("fb2e"),
                        3),
                createCase(formatLogical("string", "uuid"), "text " + UUID, ColumnTypes.UUID, UUID),
                createCase(
                        fixed.formatted(16, "'uuid'"),
                        "text " + UUID,
                        ColumnTypes.UUID,
                        parseHex(UUID.replace("-", ""))),
                createCase(formatLogical("int", "date"), "date 1969-12-31", ColumnTypes.DATE, -1),
                createCase(formatLogical("int", "time-millis"), "time 01:00:00.001", new Type.Time(3), 3_600_001),
                createCase(formatLogical("long", "time-micros"), "time 00:00:01.000001", new Type.Time(6), 1_000_001),
                createTimestampCase("timestamp-millis", "instant 1969-12-31 23:59:59.999+00:00", 3),
                createTimestampCase("timestamp-micros", "instant 1969-12-31 23:59:59.999999+00:00", 6),
                createTimestampCase("timestamp-nanos", "instant 1969-12-31 23:59:59.999999999+00:00", 6),
                createTimestampCase("local-timestamp-millis", "timestamp 1969-12-31 23:59:59.999", 3),
                createTimestampCase("local-timestamp-micros", "timestamp 1969-12-31 23:59:59.999999", 6),
                createTimestampCase("local-timestamp-nanos", "timestamp 1969-12-31 23:59:59.999999999", 6),
                createCase(
                        fixed.formatted(12, "'duration'"),
                        "text 4294967295 months 2 days 00:00:01.5",
                        ColumnTypes.INTERVAL,
                        parseHex("ffffffff 02000000 dc050000")));
    }

    static Stream<Arguments> listInvalidLogicalTypes() {
        String fixed = "{'type':'fixed','name':'F','size':1,'logicalType':%s}";
        return Stream.of(
                createCase(formatLogical("long", "fortnight"), "long 5", ColumnTypes.INT64, 5),
                createCase(formatLogical("long", "date"), "long 5", ColumnTypes.INT64, 5),
                createCase(formatLogical("int", "timestamp-millis"), "long 5", ColumnTypes.INT32, 5),
                createCase(formatLogical("bytes", "decimal"), "bytes \\x41", ColumnTypes.BINARY, "A"),
                createCase(
                        fixed.formatted("'decimal','precision':3"), "bytes \\x41", ColumnTypes.BINARY, parseHex("41")),
                createCase(
                        fixed.formatted("'decimal','precision':1,'scale':2"),
                        "bytes \\x41",
                        ColumnTypes.BINARY,
                        parseHex("41")),
                createCase(fixed.formatted("'uuid'"), "bytes \\x41", ColumnTypes.BINARY, parseHex("41")),
                createCase(fixed.formatted("'duration'"), "bytes \\x41", ColumnTypes.BINARY, parseHex("41")));
    }

    static Stream<Arguments> listSemanticTypes() {
        String decimal =
                "{'type':'bytes','connect.name':'org.apache.kafka.connect.data.Decimal','connect.parameters':{'scale':'2','connect.decimal.precision':'6'}}";
        return Stream.of(
                createCase(decimal, "decimal -12.34", new Type.Decimal(6, 2), 2, parseHex("fb2e")),
                createCase(
                        "{'type':'int','connect.name':'io.debezium.time.Date'}",
                        "date 2024-01-05",
                        ColumnTypes.DATE,
                        19727),
                createCase(
                        "[{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'},'null']",
                        "timestamp 1970-01-01 00:00:01.5",
                        new Type.Timestamp(6, false),
                        0,
                        1_500_000),
                createCase(
                        formatRecord("io.debezium.data.VariableScaleDecimal", "scale", "'int'", "value", "'bytes'"),
                        "decimal 3.14159",
                        Type.Decimal.UNLIMITED,
                        5,
                        3,
                        parseHex("04cb2f")),
                createCase(
                        "{'type':'int','connect.name':'com.example.Unknown','logicalType':'date'}",
                        "date 1970-01-02",
                        ColumnTypes.DATE,
                        1));
    }

    static Stream<Arguments> listComplexTypes() {
        String array = "{'type':'array','items':['null','long']}";
        String map = "{'type':'map','values':'string'}";
        String list = formatRecord("Node", "next", "['null','Node']");
        return Stream.of(
                createCase("['null','int']", null, ColumnTypes.INT32, 0),
                createCase("['int','null']", null, ColumnTypes.INT32, 1),
                createCase("['int','long']", "long 3", ColumnTypes.INT64, 0, 3),
                createCase("['null','int','double']", "long 3", ColumnTypes.DOUBLE, 1, 3),
                createCase("['long','string']", "text a", ColumnTypes.TEXT, 1, "a"),
                createCase("[%s,%s]".formatted(array, map), "text {}", ColumnTypes.JSON, 1, 0),
                createCase(array, "text [1,null,3]", ColumnTypes.JSON, -2, 3, 1, 1, 0, 1, 1, 3, 0),
                createCase(map, toJson("text {'a':'x','b':'y'}"), ColumnTypes.JSON, 1, "a", "x", -1, 4, "b", "y", 0),
                createCase(list, toJson("text {'next':{'next':null}}"), ColumnTypes.JSON, 1, 0));
    }

    @ParameterizedTest
    @MethodSource({
        "listPrimitiveTypes",
        "listLogicalTypes",
        "listInvalidLogicalTypes",
        "listSemanticTypes",
        "listComplexTypes"
    })
    void readsAndSkipsValueAndReportsItsType(String type, String expectedValue, Type expectedType, byte[] value) {
        Avro avro = writeSchemaFile(directory, formatRecord("shop.Row", "value", type, "id", "'int'"));
        byte[] message = encodeValues(value, 7);
        Decoder decoder = createFormat(avro).open(new RecordingFields(List.of("id")));
        decoder.decode(message, 0, message.length);

        assertThat(decodeRows(avro, List.of("value", "id"), message)).containsExactly(Row.of(expectedValue, "long 7"));
        assertThat(decodeRows(avro, List.of("id"), message)).containsExactly(Row.of("long 7"));
        assertThat(decoder.getSchema().map(TypesTest::removeAnnotations))
                .contains(new RowSchema(
                        "shop.Row",
                        List.of(
                                new RowSchema.Field(
                                        "value", expectedType, type.matches("'null'|\\['null'.*|.*,'null']")),
                                new RowSchema.Field("id", ColumnTypes.INT32, false))));
    }

    private static Arguments createCase(String type, String expectedValue, Type expectedType, Object... encoding) {
        return Arguments.of(type, expectedValue, expectedType, encodeValues(encoding));
    }

    private static Arguments createTimestampCase(String logicalType, String expectedValue, int digits) {
        var type = new Type.Timestamp(digits, expectedValue.startsWith("instant"));
        return createCase(formatLogical("long", logicalType), expectedValue, type, -1);
    }

    private static String formatLogical(String baseType, String logicalType) {
        return "{'type':'%s','logicalType':'%s'}".formatted(baseType, logicalType);
    }

    private static RowSchema removeAnnotations(RowSchema schema) {
        return new RowSchema(
                schema.name(),
                schema.fields().stream()
                        .map(field -> new RowSchema.Field(field.name(), field.type(), field.isNullable()))
                        .toList());
    }
}
