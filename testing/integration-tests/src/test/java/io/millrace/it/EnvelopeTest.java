package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.source.MessageMetadata;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.StubSchemaRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Loads change events that the tests write into real databases. In JSON, a single quote stands for a double quote.
final class EnvelopeTest {
    private static final String CREATE_JOB =
            "CREATE ROUTINE LOAD j ON t %s FROM STREAM (TYPE = 'memory', FORMAT = (%s))";

    @TempDir
    private Path directory;

    @Test
    void loadsAvroEventsWithKeyChange() {
        try (var registry = StubSchemaRegistry.start();
                var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            int schemaId = registry.register("AVRO", toJson("""
                    {'type':'record','name':'Envelope','fields':[
                      {'name':'before','type':['null',{'type':'record','name':'Value','fields':[
                        {'name':'day','type':{'type':'int','connect.name':'io.debezium.time.Date'}},
                        {'name':'v','type':'string'}]}]},
                      {'name':'after','type':['null','Value']},
                      {'name':'source','type':{'type':'record','name':'Source','fields':[
                        {'name':'ts_ms','type':'long'},{'name':'sequence','type':'string'}]}},
                      {'name':'op','type':'string'}]}"""));
            fixture.execute("CREATE TABLE t (day DATE PRIMARY KEY, v TEXT, changed BIGINT)");
            fixture.execute(CREATE_JOB.formatted(
                    "COLUMNS (day, v, changed = envelope_field('source.ts_ms'))",
                    "TYPE = 'AVRO', ENVELOPE = 'DEBEZIUM', schema_registry_url = '%s'".formatted(registry.getUrl())));
            List<String> events = List.of(
                    "00" + "0202" + encodeAvro("a") + "0e" + encodeAvro("[null,\"1\"]") + encodeAvro("c"),
                    "00" + "0204" + encodeAvro("b") + "0e" + encodeAvro("[null,\"2\"]") + encodeAvro("c"),
                    "0204" + encodeAvro("") + "00" + "0e" + encodeAvro("[null,\"3\"]") + encodeAvro("d"),
                    "00" + "0206" + encodeAvro("__debezium_unavailable_value") + "10" + encodeAvro("[null,\"4\"]")
                            + encodeAvro("c"));
            for (String event : events) {
                Map<String, ByteBuffer> headers = event.equals(events.getLast())
                        ? Map.of("__debezium.oldkey", UTF_8.encode("{\"day\":1}"))
                        : Map.of();
                fixture.memorySource.appendMessage(
                        "s",
                        new MessageMetadata("p.s.t", null, null, null, null, headers, false),
                        StubSchemaRegistry.addPrefix(schemaId, HexFormat.of().parseHex(event)));
            }

            fixture.load();

            assertThat(fixture.selectRows()).containsExactly("1970-01-04|a|8");
        }
    }

    @ParameterizedTest
    @CsvSource({"000000000000f87f, NaN", "000000000000f0ff, -Infinity"})
    void avroEventKeepsNonFiniteDouble(String littleEndianBits, String expectedValue) {
        try (var registry = StubSchemaRegistry.start();
                var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            int schemaId = registry.register("AVRO", toJson("""
                    {'type':'record','name':'Envelope','fields':[
                      {'name':'after','type':{'type':'record','name':'Value','fields':[
                        {'name':'ratio','type':['null','double']}]}},
                      {'name':'op','type':'string'}]}"""));
            fixture.execute("CREATE TABLE t (ratio DOUBLE PRECISION)");
            fixture.execute(CREATE_JOB.formatted(
                    "",
                    "TYPE = 'AVRO', ENVELOPE = 'DEBEZIUM', schema_registry_url = '%s'".formatted(registry.getUrl())));
            byte[] event = HexFormat.of().parseHex("02" + littleEndianBits + encodeAvro("c"));
            fixture.memorySource.appendMessage(
                    "s", MessageMetadata.NONE, StubSchemaRegistry.addPrefix(schemaId, event));

            fixture.load();

            assertThat(fixture.selectRows()).containsExactly(expectedValue);
        }
    }

    @Test
    void protobufEventsNeedTimeUnit() throws IOException {
        Path schema = Files.writeString(directory.resolve("event.proto"), """
                syntax = "proto3";
                message Envelope {
                  Value before = 1; Value after = 2; string op = 3;
                  message Value { int32 id = 1; optional int64 at = 2; }
                }""");
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP)");
            String format = "TYPE = 'PROTOBUF', ENVELOPE = 'DEBEZIUM', message_type = 'Envelope', schema_file = '%s'"
                    .formatted(schema);
            fixture.execute(CREATE_JOB.formatted("", format));
            for (String event : List.of("1205080110e8071a0163", "120208021a0163", "0a0208021a0164")) {
                fixture.memorySource.append("s", HexFormat.of().parseHex(event));
            }
            assertThat(fixture.loadUntilFailure()).contains("time_unit");

            fixture.execute(
                    "ALTER ROUTINE LOAD FOR j FROM STREAM (FORMAT = (time_unit = 'milliseconds')); RESUME ROUTINE LOAD FOR j");
            fixture.load();

            assertThat(fixture.selectRows()).containsExactly("1|1970-01-01 00:00:01");
            fixture.execute(CREATE_JOB
                    .replace("j ON t", "k ON created")
                    .formatted("PROPERTIES ('create_tables' = 'true')", format));
            assertThatThrownBy(() -> fixture.getMillrace().catchUp("k")).hasMessageContaining("infer_column_types");
        }
    }

    /// Each case has the schema of a field, its value, the column's type and the stored text.
    @ParameterizedTest
    @CsvSource({"POSTGRES, true", "POSTGRES, false", "MARIADB, true", "MARIADB, false"})
    void loadsDebeziumValuesExactly(TestDatabase database, boolean hasSchema) {
        String cases = database == TestDatabase.POSTGRES ? """
                'type':'bytes' | 'AP8Q' | bytea | \\x00ff10
                'type':'string','name':'io.debezium.data.Json' | '\\'text\\'' | jsonb | "text"
                'type':'int64','name':'io.debezium.time.MicroDuration' | -93784000001 | interval | -26:03:04.000001
                'type':'string','name':'io.debezium.time.Interval' | 'P1Y2M3DT4H5M6.5S' | interval | 1 year 2 mons 3 days 04:05:06.5
                'type':'bytes','name':'io.debezium.data.Bits','parameters':{'length':'12'} | 'AQI=' | bit(12) | 001000000001
                'type':'boolean' | true | bit(1) | 1
                'type':'string','name':'io.debezium.data.Json' | '{\\'a\\':\\'b\\\\\\'\\',\\'c\\':null}' | hstore | "a"=>"b\\"", "c"=>NULL
                'type':'int16' | 1 | boolean | true
                'type':'int32','name':'io.debezium.time.Date' | -2147472691 | date | -infinity
                'type':'int64','name':'io.debezium.time.MicroTimestamp' | 9223372036825200000 | timestamp | infinity
                'type':'string','name':'io.debezium.time.ZonedTimestamp' | 'infinity' | timestamptz | infinity
                'type':'string','name':'io.debezium.time.ZonedTime' | '10:00:01.5Z' | timetz | 10:00:01.5+00
                'type':'int64','name':'io.debezium.time.MicroTime' | 86400000000 | time | 24:00:00
                'type':'double' | '-Infinity' | float8 | -Infinity
                'type':'string' | 'NAN' | numeric | NaN
                'type':'array','items':{'type':'string'} | ['b,c',null,''] | text[] | {"b,c",NULL,""}
                'type':'array','items':{'type':'bytes'} | ['AP8Q'] | bytea[] | {"\\\\x00ff10"}
                'type':'array','items':{'type':'int32','name':'io.debezium.time.Timestamp'} | [1500] | timestamp(3)[] | {"1970-01-01 00:00:01.5"}
                'type':'array','items':{'type':'string','name':'io.debezium.data.Json'} | ['[1]','\\'a\\''] | jsonb[] | {[1],"\\"a\\""}
                'type':'array','items':{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}} | ['+y4='] | numeric(4,2)[] | {-12.34}
                'type':'struct','name':'io.debezium.data.geometry.Point','fields':[{'field':'x','type':'double'},{'field':'y','type':'double'}] | {'x':1.5,'y':2} | point | (1.5,2)
                """ : """
                'type':'int64' | -1 | bigint unsigned | 18446744073709551615
                'type':'int16' | 5 | tinyint(1) | 5
                'type':'boolean' | true | tinyint(1) | 1
                'type':'int64','name':'io.debezium.time.MicroTime' | -360123123456 | time(6) | -100:02:03.123456
                'type':'int64','name':'io.debezium.time.MicroTime' | 1000000 | time | 00:00:01
                'type':'int64','name':'io.debezium.time.Timestamp' | 1709168523000 | datetime | 2024-02-29 01:02:03
                'type':'int32','name':'io.debezium.time.Year' | 2024 | year | 2024
                'type':'bytes','name':'io.debezium.data.Bits','parameters':{'length':'16'} | 'YmE=' | bit(16) | ab
                'type':'string' | '{\\'a\\': 1}' | json | {"a": 1}
                'type':'string','name':'io.debezium.data.EnumSet' | '' | set('x','y') |\s
                """;
        List<String[]> rows = parseCases(cases);
        String payload = "{'op':'c','source':{'connector':'%s'},'after':{%s}}"
                .formatted(
                        database == TestDatabase.POSTGRES ? "postgresql" : "mariadb", joinCases(rows, "'c%d':%s", 1));
        String schema = "{'type':'struct','fields':[{'field':'after','type':'struct','fields':[%s]}]}"
                .formatted(joinCases(rows, "{'field':'c%d',%s}", 0));

        assertLoadsCases(
                database,
                rows,
                "ENVELOPE = 'DEBEZIUM'"
                        + (hasSchema
                                ? ""
                                : ", time_unit = 'by_precision', decimal_encoding = 'base64', binary_encoding = 'base64'"),
                hasSchema ? "{'schema':%s,'payload':%s}".formatted(schema, payload) : payload);
    }

    /// Each case has the value of Canal, that of Maxwell, the column's type and the stored text.
    @ParameterizedTest
    @CsvSource({"POSTGRES, CANAL", "POSTGRES, MAXWELL", "MARIADB, CANAL", "MARIADB, MAXWELL"})
    void loadsMySqlValuesExactly(TestDatabase database, String envelope) {
        List<String[]> rows = parseCases(database == TestDatabase.POSTGRES ? """
                '\\u0000ÿ\\u0010' | 'AP8Q' | bytea | \\x00ff10
                '5' | 5 | bit(4) | 0101
                '1' | 1 | boolean | true
                '{\\'a\\':1}' | {'a':1} | jsonb | {"a": 1}
                '-100:02:03' | '-100:02:03' | interval | -100:02:03
                """ : """
                '18446744073709551615' | 18446744073709551615 | bigint unsigned | 18446744073709551615
                '0000-00-00 00:00:00' | '0000-00-00 00:00:00' | datetime | 0000-00-00 00:00:00
                'x,z' | ['x','z'] | set('x','y','z') | x,z
                '24930' | 24930 | bit(16) | ab
                '-100:02:03' | '-100:02:03' | time | -100:02:03
                '\\\\x41' | 'XHg0MQ==' | varbinary(8) | \\x41
                """);
        String event = envelope.equals("CANAL")
                ? "{'type':'INSERT','table':'t','data':[{%s}]}".formatted(joinCases(rows, "'c%d':%s", 0))
                : "{'type':'insert','table':'t','data':{%s}}".formatted(joinCases(rows, "'c%d':%s", 1));

        assertLoadsCases(database, rows, "ENVELOPE = '%s'".formatted(envelope), event);
    }

    private void assertLoadsCases(TestDatabase database, List<String[]> rows, String formatOptions, String event) {
        try (var fixture = new MillraceFixture(database.createDatabase(directory))) {
            if (database == TestDatabase.POSTGRES) {
                fixture.execute("CREATE EXTENSION hstore");
            }
            fixture.execute("CREATE TABLE t (%s)".formatted(joinCases(rows, "c%d %s", 2)));
            fixture.execute(CREATE_JOB.formatted("", "TYPE = 'JSON', " + formatOptions));

            fixture.load(toJson(event));

            String cast = database == TestDatabase.POSTGRES ? "CAST(c%d AS text)" : "CAST(c%d AS char)";
            assertThat(fixture.queryRows("SELECT %s FROM t".formatted(joinCases(rows, cast, 0))))
                    .containsExactly(rows.stream().map(row -> row[3]).collect(Collectors.joining("|")));
        }
    }

    private static List<String[]> parseCases(String text) {
        return text.lines().map(line -> line.split(" \\| ", -1)).toList();
    }

    /// Joins `template` for each case, formatted with the case's index and its part `partIndex`.
    private static String joinCases(List<String[]> rows, String template, int partIndex) {
        return IntStream.range(0, rows.size())
                .mapToObj(index -> template.formatted(index, rows.get(index)[partIndex]))
                .collect(Collectors.joining(","));
    }

    /// Returns a short ASCII string in Avro's encoding, in hexadecimal.
    private static String encodeAvro(String text) {
        return HexFormat.of().toHexDigits((byte) (2 * text.length()))
                + HexFormat.of().formatHex(text.getBytes(UTF_8));
    }

    private static String toJson(String text) {
        return text.replace('\'', '"');
    }
}
