package io.millrace.format.json;

import static io.millrace.format.json.Formats.createFormat;
import static io.millrace.format.json.Formats.toJsonBytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Guesser;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.RowSchema;
import io.millrace.api.sink.Column;
import io.millrace.schema.row.FieldSelection;
import io.millrace.testkit.MemoryInput;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests messages in the `schema` and `payload` wrapper of Connect's `JsonConverter`.
final class WrapperTest {
    private static final String DATE = "'type':'int32','name':'io.debezium.time.Date'";
    private static final String DECIMAL =
            "'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}";
    private static final String VARIABLE_DECIMAL =
            "'type':'struct','name':'io.debezium.data.VariableScaleDecimal','fields':[{'type':'int32','field':'scale'},{'type':'bytes','field':'value'}]";
    private static final String ROW_FIELDS =
            "'type':'struct','name':'Row','fields':[{'type':'int64','field':'id'},{%s,'optional':true,'field':'day'}]"
                    .formatted(DATE);
    private static final String ROW_SCHEMA = "{" + ROW_FIELDS + "}";
    private static final String EVENT = wrapPayload(
            "{'type':'struct','fields':[{%s,'field':'after'},{'type':'array','items':%s,'field':'rows'}]}"
                    .formatted(ROW_FIELDS, ROW_SCHEMA),
            "{'after':{'id':1,'day':19727},'rows':[{'id':1,'day':19727},{'id':2,'day':-1}]}");
    private static final String MESSAGE = wrapPayload(ROW_SCHEMA, "{'id':1,'day':19727}");
    private static final List<String> NAMES = List.of("id", "day");
    private static final Row TYPED_ROW = Row.of("text 1", "date 2024-01-05");
    private static final Row PLAIN_ROW = Row.of("text 1", "text 19727");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            DECIMAL | '+y4='   | decimal -12.34
            DECIMAL | '1215'   | decimal -26589.51
            DECIMAL | '\\u002by4=' | decimal -12.34
            DECIMAL | 12.30    | decimal 12.30
            DECIMAL | 1E+3     | decimal 1000
            DECIMAL | 12345678901234567890 | decimal 12345678901234567890
            DECIMAL | null     |
            DECIMAL | 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==' | placeholder
            VARIABLE | {'value':'BMsv','other':[1],'scale':5} | decimal 3.14159
            DATE | -1 | date 1969-12-31
            'type':'bytes' | 'AP8=' | bytes \\x00ff
            'type':'int32','name':'org.apache.kafka.connect.data.Time'      | 1500    | time 00:00:01.5
            'type':'int64','name':'org.apache.kafka.connect.data.Timestamp' | -500    | instant 1969-12-31 23:59:59.5+00:00
            'type':'int64','name':'io.debezium.time.MicroTimestamp'         | 1000001 | timestamp 1970-01-01 00:00:01.000001
            'type':'int64','name':'io.debezium.time.MicroTimestamp'         | -9223372036832400000 | text -infinity
            'type':'int64','name':'com.example.Other'                       | 7       | text 7
            'type':'string','default':'x'                                   | null    |
            'type':'array','items':{DECIMAL}                                | ['+y4=', null] | text [-12.34,null]
            'type':'array','items':{'type':'double'}                        | [1.0, 2.50]    | text [1.0, 2.50]
            'type':'map','keys':{'type':'string'},'values':{DATE}           | {'a\\n':0}     | text {"a\\n":"1970-01-01"}
            'type':'map','keys':{DATE},'values':{VARIABLE}                  | [[1,{'scale':0,'value':'AQ=='}]] | text [["1970-01-02",1]]
            'type':'struct','fields':[{'type':'string','name':'io.debezium.data.Json','field':'j'}] | {'j':'[1]','s':'[1]','x':[-0.0,1.10,true]} | text {"j":[1],"s":"[1]","x":[-0.0,1.10,true]}
            """)
    void valueGetsTheTypeOfItsSchema(String type, String value, String expected) {
        assertThat(decodeMessages(Settings.NONE, List.of("v"), wrapField(type, value)))
                .containsExactly(Row.of(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            DECIMAL  | '12.34'        | is not Base64, but its schema has the type bytes. The error is in the field 'v'.
            DECIMAL  | ''             | A decimal has 0 bytes
            DECIMAL  | 1e99999999999  | is out of range
            DECIMAL  | '\\ud800'      | not valid Unicode
            DATE     | 99999999999    | is out of range
            VARIABLE | {'scale':5}    | no value for its member 'value'
            'type':'bytes','name':'org.apache.kafka.connect.data.Decimal' | 'AQ==' | without the parameter 'scale'
            """)
    void valueThatContradictsItsSchemaIsAnInvalidRow(String type, String value, String reason) {
        assertThat(decodeMessages(Settings.NONE, List.of("v"), wrapField(type, value), wrapField("DATE", "0")))
                .satisfiesExactly(
                        row -> assertThat(row).asString().contains(reason),
                        row -> assertThat(row).isEqualTo(Row.of("date 1970-01-01")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"{'payload':PAYLOAD,'schema':SCHEMA}", " {\n 'schema' : SCHEMA ,\n 'payload' : PAYLOAD\n}\n"})
    void layoutOfTheWrapperDoesNotMatter(String layout) {
        String message = layout.replace("SCHEMA", ROW_SCHEMA).replace("PAYLOAD", "{'id':1,'day':19727}");

        assertThat(decodeMessages(Settings.NONE, NAMES, message, message)).containsExactly(TYPED_ROW, TYPED_ROW);
    }

    @Test
    void eachDocumentIsReadByItsOwnSchema() {
        String plain = "{'id':1,'day':19727}";
        String untyped = wrapPayload(ROW_SCHEMA.replace("time.Date", "time.Year"), plain);

        assertThat(decodeMessages(
                        Settings.NONE,
                        NAMES,
                        MESSAGE + untyped + MESSAGE + plain,
                        MESSAGE,
                        wrapPayload("null", plain),
                        MESSAGE))
                .containsExactly(TYPED_ROW, PLAIN_ROW, TYPED_ROW, PLAIN_ROW, TYPED_ROW, PLAIN_ROW, TYPED_ROW);
    }

    @Test
    void alternatingSchemasAreEachCompiledOnce() {
        var planCount = new AtomicInteger();
        var scanner = new JsonScanner();
        Function<ValueSchema, RowPlan> planner = schema -> {
            planCount.incrementAndGet();
            return RowPlan.forKeys(schema, new Fields.Discarding(NAMES));
        };
        var reader = new WrapperReader(WrapperPolicy.of(FieldSelection.BY_NAME, NAMES), planner, scanner);

        for (int tableIndex : new Random(1).ints(5000, 0, 200).toArray()) {
            String schema = "{\"name\":\"t%d\"}".formatted(tableIndex);
            byte[] message = "{\"schema\":%s,\"payload\":1}".formatted(schema).getBytes(UTF_8);
            scanner.reset(message, 0, message.length);
            assertThat(reader.readWrapper().header()).asString(UTF_8).contains(schema);
        }

        assertThat(planCount).hasValue(200);
    }

    @Test
    void pathsStartAtThePayload() {
        Row secondRow = Row.of("text 2", "date 1969-12-31");

        assertThat(decodeMessages(Settings.NONE.with("json_root", "$.after"), NAMES, EVENT))
                .containsExactly(TYPED_ROW);
        assertThat(decodeMessages(Settings.NONE.with("json_root", "$.rows"), NAMES, EVENT))
                .containsExactly(TYPED_ROW, secondRow);
        assertThat(decodeMessages(Settings.NONE.with("jsonpaths", "$.after.id", "$.rows[0].day"), NAMES, EVENT))
                .containsExactly(TYPED_ROW);
        assertThat(decodeMessages(Settings.NONE.with("json_root", "$.before"), NAMES, EVENT))
                .singleElement()
                .asString()
                .contains("no value at json_root");
    }

    @Test
    void jobThatNamesTheKeysOfTheWrapperReadsPlainJson() {
        String payload = "text {\"id\":1,\"day\":19727}";

        assertThat(decodeMessages(Settings.NONE.with("json_root", "$.payload.after"), NAMES, EVENT))
                .containsExactly(PLAIN_ROW);
        assertThat(decodeMessages(Settings.NONE.with("jsonpaths", "$.payload.id", "$.payload.day"), NAMES, MESSAGE))
                .containsExactly(PLAIN_ROW);
        assertThat(decodeMessages(Settings.NONE.with("jsonpaths", "$", "$.id"), NAMES, MESSAGE))
                .containsExactly(Row.of("text " + MESSAGE.replace('\'', '"'), "absent"));
        assertThat(decodeMessages(Settings.NONE, List.of("id", "PAYLOAD"), MESSAGE))
                .containsExactly(Row.of("absent", payload));
        assertThat(decodeMessages(Settings.NONE, List.of("schema", "payload"), MESSAGE))
                .containsExactly(Row.of("text " + ROW_SCHEMA.replace('\'', '"'), payload));
    }

    @Test
    void columnNamedPayloadIsAFieldOfThePayloadIfTheSchemaDeclaresItAndAnotherColumn() {
        String outbox = MESSAGE.replace("day", "payload");

        assertThat(decodeMessages(Settings.NONE, List.of("id", "payload"), outbox))
                .containsExactly(TYPED_ROW);
        assertThat(decodeMessages(Settings.NONE, List.of("loaded_at", "payload"), outbox))
                .containsExactly(Row.of("absent", "text {\"id\":1,\"payload\":19727}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'schema':null,'payload':{'id':2},'id':1}",
                "{'payload':{'id':2},'id':1}",
                "{'schema':'a','id':1}"
            })
    void objectWithOtherKeysIsNoWrapper(String message) {
        assertThat(decodeMessages(Settings.NONE, NAMES, message)).containsExactly(Row.of("text 1", "absent"));
    }

    @Test
    void truncatedWrapperIsOneInvalidRow() {
        for (int length = 1; length < MESSAGE.length(); length++) {
            assertThat(decodeMessages(Settings.NONE, NAMES, MESSAGE, MESSAGE.substring(0, length)))
                    .satisfiesExactly(
                            row -> assertThat(row).isEqualTo(TYPED_ROW),
                            row -> assertThat(row).asString().contains("not valid JSON"));
        }
    }

    @Test
    void nullPayloadIsATombstoneOnlyIfItIsTheEntireValue() {
        String wrapper = wrapPayload(ROW_SCHEMA, "null");
        byte[] bytes = toJsonBytes(wrapper + "\n" + MESSAGE);
        var recorded = new RecordingFields(NAMES);
        Decoder decoder = createFormat(Settings.NONE).open(recorded);

        decoder.decode(bytes, 0, wrapper.length() + 1);
        assertThat(decoder.isTombstone()).isTrue();
        assertThat(recorded.getRows()).isEmpty();

        decoder.decode(bytes, 0, bytes.length);
        assertThat(decoder.isTombstone()).isFalse();
        assertThat(recorded.getTypedRows())
                .containsExactly(new RecordingFields.InvalidRow("The wrapper's payload is null."), TYPED_ROW);
        assertThat(decodeKey(Settings.NONE, List.of("id"), wrapper))
                .singleElement()
                .asString()
                .contains("payload is null");
    }

    @Test
    void keyHasTypesUnlessTheValuesAreReadAsPlainJson() {
        assertThat(decodeKey(Settings.NONE.with("json_root", "$.after"), NAMES, MESSAGE))
                .containsExactly(TYPED_ROW);
        assertThat(decodeKey(Settings.NONE.with("json_root", "$.payload"), NAMES, MESSAGE))
                .containsExactly(PLAIN_ROW);
        assertThat(decodeKey(Settings.NONE, List.of("day"), wrapPayload("{" + DATE + "}", "19727")))
                .containsExactly(Row.of("date 2024-01-05"));
    }

    @Test
    void schemaOfTheRowsIsReported() {
        var types = new ArrayList<Type>();
        Decoder decoder = createFormat(Settings.NONE.with("json_root", "$.after"))
                .open(new Fields.Discarding(List.of("id")) {
                    @Override
                    public void addUnmappedField(String name, Type type) {
                        types.add(type);
                    }
                });
        byte[] wrapped = toJsonBytes(EVENT);
        byte[] plain = toJsonBytes("{'after':{'id':1}}");

        decoder.decode(wrapped, 0, wrapped.length);
        assertThat(decoder.getSchema())
                .contains(new RowSchema(
                        "Row",
                        List.of(
                                new RowSchema.Field("id", Type.Int.ofBits(64), false),
                                new RowSchema.Field(
                                        "day", new Type.Date(), true, "io.debezium.time.Date", null, false))));
        assertThat(types).containsExactly(new Type.Date());

        decoder.decode(plain, 0, plain.length);
        assertThat(decoder.getSchema()).isEmpty();
    }

    @Test
    void detectorFindsTheColumnsOfThePayload() {
        var detector = (Guesser) createFormat(Settings.NONE);
        var input = MemoryInput.ofMessages(toJsonBytes(MESSAGE));
        List<Column> wrapperColumns = Stream.of("schema", "payload", "days")
                .map(name -> new Column(name, Type.Text.UNLIMITED, "TEXT", true, Column.Fill.NULL))
                .toList();

        assertThat(detector.guess(input, List.of(), Settings.NONE).orElseThrow().columns())
                .isEqualTo(NAMES);
        assertThat(detector.guess(input, wrapperColumns, Settings.NONE)
                        .orElseThrow()
                        .columns())
                .containsExactly("schema", "payload", "days");
    }

    private static String wrapField(String type, String value) {
        String fieldType = type.replace("VARIABLE", VARIABLE_DECIMAL)
                .replace("DECIMAL", DECIMAL)
                .replace("DATE", DATE);
        return wrapPayload(
                "{'type':'struct','fields':[{%s,'field':'v'}]}".formatted(fieldType), "{'v':%s}".formatted(value));
    }

    private static String wrapPayload(String schema, String payload) {
        return "{'schema':%s,'payload':%s}".formatted(schema, payload);
    }

    private static List<Row> decodeMessages(Settings settings, List<String> names, String... messages) {
        return Formats.decodeAndReplay(
                createFormat(settings),
                names,
                MessageContext.NONE,
                Stream.of(messages).map(Formats::toJsonBytes).toArray(byte[][]::new));
    }

    private static List<Row> decodeKey(Settings settings, List<String> names, String key) {
        return Formats.decodeKey(createFormat(settings), names, MessageContext.NONE, toJsonBytes(key));
    }
}
