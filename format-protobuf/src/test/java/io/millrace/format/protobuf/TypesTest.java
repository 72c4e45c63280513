package io.millrace.format.protobuf;

import static io.millrace.format.protobuf.SchemaFixture.getReason;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.RowSchema;
import io.millrace.api.sink.Column;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TypesTest {
    private static final String NESTED_TYPES = """
            enum Status { NEW = 0; PAID = 5; } message Item { string sku = 1; optional int32 count = 2; }
            message VariableScaleDecimal { int32 scale = 1; bytes value = 2; }
            """;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', nullValues = "NULL", textBlock = """
            int32                       | v: -2147483648                       | -2147483648
            sint32                      | v: -2147483648                       | -2147483648
            sfixed32                    | v: -1                                | -1
            uint32                      | v: 4294967295                        | 4294967295
            fixed32                     | v: 4294967295                        | 4294967295
            int64                       | v: -9223372036854775808              | -9223372036854775808
            sint64                      | v: -9223372036854775808              | -9223372036854775808
            sfixed64                    | v: -1                                | -1
            uint64                      | v: 18446744073709551615              | 18446744073709551615
            fixed64                     | v: 9223372036854775808               | 9223372036854775808
            float                       | v: 0.1                               | 0.1
            double                      | v: -inf                              | -Infinity
            bool                        | v: true                              | true
            string                      | v: 'Zoë'                             | Zoë
            bytes                       | v: '\\000\\377'                      | \\x00ff
            Status                      | v: PAID                              | PAID
            Status                      | v: 9                                 | 9
            Status                      | ~~                                   | NEW
            int32                       | ~~                                   | 0
            bool                        | ~~                                   | false
            string                      | ~~                                   | ~~
            optional int32              | ~~                                   | NULL
            optional int32              | v: 0                                 | 0
            Item                        | ~~                                   | NULL
            Item                        | v {}                                 | {"sku":"","count":null}
            repeated Status             | v: [PAID, 9]                         | ["PAID",9]
            repeated string             | ~~                                   | []
            map<sint64, Item>           | v { key: -1 }                        | {"-1":{"sku":"","count":null}}
            map<string, bool>           | ~~                                   | {}
            google.protobuf.Int64Value  | ~~                                   | NULL
            google.protobuf.Int64Value  | v {}                                 | 0
            google.protobuf.UInt64Value | v { value: 18446744073709551615 }    | 18446744073709551615
            google.protobuf.StringValue | v { value: 'a' }                     | a
            google.protobuf.BytesValue  | v { value: 'a' }                     | \\x61
            google.protobuf.BoolValue   | v {}                                 | false
            google.protobuf.DoubleValue | v { value: 1.5 }                     | 1.5
            google.protobuf.Timestamp   | v { seconds: -1 nanos: 5 }           | 1969-12-31 23:59:59.000000005+00:00
            google.protobuf.Duration    | v { seconds: -90000 nanos: -500000000 } | -25:00:00.5
            google.protobuf.Empty       | v {}                                 | {}
            google.protobuf.FieldMask   | v { paths: ['a.b', 'c'] }            | ["a.b","c"]
            google.protobuf.Value       | v { null_value: NULL_VALUE }         | NULL
            google.protobuf.Value       | v { number_value: -0.0 }             | -0.0
            google.protobuf.ListValue   | v { values [{ number_value: 2 }, { number_value: 2.5 }, {}] } | [2,2.5,null]
            google.protobuf.Struct      | v { fields { key: 'a' value { list_value { values { string_value: 'x' } } } } } | {"a":["x"]}
            google.protobuf.Any         | v { type_url: 'x/test.Event.Item' value: '\\n\\001a' } | {"type_url":"x/test.Event.Item","value":{"sku":"a","count":null}}
            google.protobuf.Any         | v { type_url: 'x/other' value: 'a' } | {"type_url":"x/other","value":"\\\\x61"}
            google.type.Date            | v { year: 2024 month: 2 day: 29 }    | 2024-02-29
            google.type.Date            | v { month: 2 day: 29 }               | 0000-02-29
            google.type.TimeOfDay       | v { hours: 9 seconds: 1 nanos: 1000 } | 09:00:01.000001
            google.type.TimeOfDay       | v { hours: 24 }                      | 24:00:00
            google.type.DateTime        | v { year: 2024 month: 7 day: 1 hours: 9 } | 2024-07-01 09:00:00
            google.type.DateTime        | v { year: 2024 month: 7 day: 1 hours: 9 utc_offset { seconds: 3600 } } | 2024-07-01 08:00:00+00:00
            google.type.DateTime        | v { year: 2024 month: 7 day: 1 hours: 9 time_zone { id: 'Europe/Paris' } } | 2024-07-01 07:00:00+00:00
            google.type.Decimal         | v { value: '-1.250e1' }              | -12.50
            google.type.Decimal         | v {}                                 | 0
            google.type.Money           | v { currency_code: 'EUR' units: 3 }  | {"currency_code":"EUR","units":3,"nanos":0}
            confluent.type.Decimal      | v { value: '\\373\\056' scale: 2 }   | -12.34
            confluent.type.Decimal      | v { scale: 2 }                       | 0.00
            VariableScaleDecimal        | v { scale: 5 value: '\\004\\313\\057' } | 3.14159
            """)
    void decodesEachType(String type, String message, String expected) {
        assertThat(createFixture(type).decode(message, "v")).isEqualTo(Row.of(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            google.protobuf.Timestamp | v { nanos: -1 }                    | Timestamp.nanos is -1
            google.protobuf.Timestamp | v { seconds: 1704456001123 }       | Timestamp.seconds is 1704456001123
            google.protobuf.Duration  | v { seconds: 1 nanos: -1 }         | Duration.nanos is -1
            google.type.TimeOfDay     | v { seconds: 60 }                  | seconds is 60
            google.type.TimeOfDay     | v { hours: 24 minutes: 1 }         | hours is 24
            google.type.DateTime      | v { year: 2023 month: 2 day: 29 }  | invalid date 2023-02-29
            google.type.DateTime      | v { year: 1 month: 1 day: 1 time_zone { id: 'Mars' } } | time zone 'Mars'
            google.type.Decimal       | v { value: '1,5' }                 | '1,5' is not a number
            """)
    void valueOutOfRangeIsAnInvalidRow(String type, String message, String expected) {
        assertThat(getReason(createFixture(type).decode(message, "v"))).contains(expected, "'v'");
    }

    @Test
    void numericColumnGetsTheNumberOfAnEnum() {
        var numbers = new ArrayList<Long>();
        var out = new Fields.Discarding(List.of("v")) {
            @Override
            public Optional<Column> getColumn(int fieldIndex) {
                return Optional.of(new Column("v", ColumnTypes.INT32, "INT", true, Column.Fill.NULL));
            }

            @Override
            public void setLong(int fieldIndex, long value) {
                numbers.add(value);
            }
        };
        SchemaFixture fixture = createFixture("Status");
        byte[] message = fixture.encode("v: PAID");

        fixture.createFormat().open(out).decode(message, 0, message.length);

        assertThat(numbers).containsExactly(5L);
    }

    @Test
    void reportsTheTypesOfTheFields() {
        var fixture = SchemaFixture.createProto3(directory, NESTED_TYPES + """
                uint64 id = 1;
                oneof contact { string email = 2; Item item = 3; }
                repeated int32 codes = 4;
                google.protobuf.Timestamp created = 5;
                google.protobuf.FloatValue score = 6;
                int32 rank = 7 [(confluent.field_meta).params = { key: "connect.type" value: "int16" }];
                confluent.type.Decimal total = 8 [(.confluent.field_meta) = {
                  params: [{ value: "10", key: "precision" }, { value: "2", key: "scale" }] }];
                confluent.type.Decimal ratio = 9;
                """);
        Decoder decoder = fixture.createFormat().open(new Fields.Discarding(List.of("id")));

        decoder.decode(new byte[0], 0, 0);

        assertThat(decoder.getSchema())
                .contains(new RowSchema(
                        "test.Event",
                        List.of(
                                new RowSchema.Field("id", ColumnTypes.UINT64, false),
                                new RowSchema.Field("email", ColumnTypes.TEXT, true),
                                new RowSchema.Field("item", ColumnTypes.JSON, true),
                                new RowSchema.Field("codes", ColumnTypes.JSON, false)
                                        .withItem(new RowSchema.Field("codes", ColumnTypes.INT32, false)),
                                new RowSchema.Field("created", new Type.Timestamp(6, true), true),
                                new RowSchema.Field("score", ColumnTypes.FLOAT, true),
                                new RowSchema.Field("rank", Type.Int.ofBits(16), false),
                                new RowSchema.Field("total", new Type.Decimal(10, 2), true),
                                new RowSchema.Field("ratio", Type.Decimal.UNLIMITED, true))));
    }

    private SchemaFixture createFixture(String type) {
        return SchemaFixture.createProto3(directory, NESTED_TYPES + type + " v = 1;");
    }
}
