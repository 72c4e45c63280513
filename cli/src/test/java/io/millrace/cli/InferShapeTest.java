package io.millrace.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Column names, flattening and numeric timestamps in `millrace infer` and `millrace load`.
final class InferShapeTest {
    @TempDir
    Path directory;

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            {"eventId": 1, "HTTPStatus": 2, "_ownerID": 3} ; {"event_id":1,"http_status":2,"_owner_id":3}
            {"eventId": 1, "event_id": 2}                  ; {"eventid":1,"event_id":2}
            {"eventId": 1, "eventid": 2}                   ; {"event_id":1,"eventid":2}
            {"eventId": 1, "EventID": 2}                   ; {"event_id":1,"event_id_2":2}
            {"eventId": 1}/{"event_id": 2}                 ; {"event_id":1}/{"event_id":2}
            {"eventId": 1}/{"eventid": 2}                  ; {"eventid":1}/{"eventid":2}
            eventId,netPrice(€),Energy (kWh)/1,2,3         ; {"event_id":1,"net_price":2,"energy_kwh":3}
            eventId,event_id/1,2                           ; {"eventid":1,"event_id":2}
            """)
    void printedJobLoadsCamelCaseFields(String text, String expectedRows) throws IOException {
        var _ = inferAndLoad(writeFile("in", text));

        assertThat(selectRows()).containsExactly(expectedRows.split("/"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ID,id,netPrice(€)/1,2,3",
                "{\"ID\": 1, \"id\": 2, \"netPrice\": 3}",
            })
    void loadsTableWhoseColumnsAreOnlyLowercased(String text) throws IOException {
        fixture.execute("CREATE TABLE t (id INT, id_2 INT, netprice INT)");

        var _ = runCommand(0, "load", writeFile("in", text), "--create");

        assertThat(fixture.selectRows()).containsExactly("1|2|3");
    }

    @Test
    void createTablesAndAddColumnsUseTheSameNames() {
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t PROPERTIES ('create_tables' = 'true', 'schema_evolution' = 'add_columns')"
                        + MillraceFixture.FROM_JSON_MEMORY);

        fixture.load("{\"eventId\": 1, \"userId\": 2, \"user_id\": 3}", "{\"eventId\": 4, \"netPrice\": 5}");

        assertThat(selectRows())
                .containsExactly("{\"event_id\":1,\"userId\":2,\"user_id\":3}", "{\"event_id\":4,\"net_price\":5}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            32 ; {"a": {"bC": {"d": 1}, "e": [2]}}/{"a": null, "f": 3} ; {"a_b_c_d":1,"a_e":[2]}/{"f":3}
            1  ; {"a": {"bC": {"d": 1}}}                               ; {"a_b_c":{"d":1}}
            32 ; {"a": {"b": 1}, "a_b": 2}                             ; {"a_b_2":1,"a_b":2}
            32 ; {"a": {"b": 1}, "c": {"d": 2}}/{"a": [3]}             ; {"a":{"b":1},"c_d":2}/{"a":[3]}
            32 ; {"a": {"b": 1}, "c": "{\\"d\\":2}", "e": {}}          ; {"a_b":1,"c":"{\\"d\\":2}","e":{}}
            32 ; {"a.b": {"it's": 1, "\\"": 2}}                        ; {"a_b_it_s":1,"a_b_c1":2}
            32 ; {"a": {"'\\"": 1}, "b": {"c": 2}}                     ; {"a":{"'\\"":1},"b_c":2}
            32 ; {"a": 1}                                              ; {"a":1}
            """)
    void flatteningLosesNoValue(String depth, String text, String expectedRows) throws IOException {
        var _ = inferAndLoad(writeFile("in", text), "--flatten-depth", depth);

        assertThat(selectRows()).containsExactly(expectedRows.split("/"));
    }

    @Test
    void objectWithDataAsKeysIsNotFlattened() throws IOException {
        String text = IntStream.range(0, 300)
                .mapToObj("{\"a\": {\"b\": 1, \"counts\": {\"k%d\": 1}}}"::formatted)
                .collect(joining("/"));

        CliProcess.Result result = inferAndLoad(writeFile("in", text), "--flatten");

        assertThat(listColumns()).containsExactly("a_b bigint", "a_counts jsonb");
        assertThat(result.stderr()).contains("'$.a.counts' has more than 200 distinct keys");
    }

    @Test
    void flattenedAvroFieldsHaveTheirDeclaredTypes() throws IOException {
        Schema schema = new Schema.Parser().parse("""
                {"type": "record", "name": "Order", "fields": [
                  {"name": "note", "type": ["null", "int"], "default": null},
                  {"name": "text", "type": "string"},
                  {"name": "buyer", "type": {"type": "record", "name": "Buyer", "fields": [
                    {"name": "birthDay", "type": {"type": "int", "logicalType": "date"}},
                    {"name": "labels", "type": {"type": "map", "values": "string"}}]}}]}""");
        Path file = directory.resolve("in.avro");
        try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, file.toFile())) {
            writer.append(new GenericRecordBuilder(schema)
                    .set("text", "{\"a\":1}")
                    .set(
                            "buyer",
                            new GenericRecordBuilder(schema.getField("buyer").schema())
                                    .set("birthDay", 1)
                                    .set("labels", Map.of("x", "10:00"))
                                    .build())
                    .build());
        }

        var _ = runCommand(0, "load", file.toString(), "--create", "--flatten");

        assertThat(listColumns())
                .containsExactly("note bigint", "text text", "buyer_birth_day date", "buyer_labels_x text");
        assertThat(fixture.selectRows()).containsExactly("NULL|{\"a\":1}|1970-01-02|10:00");
    }

    @Test
    void flatteningLoadResumesAndReportsAMissingColumn() throws IOException {
        String first = writeFile("first.json", "{\"a\": {\"b\": 1}}");
        String second = writeFile("second.json", "{\"a_b\": 2, \"a\": {\"b\": 3}}");
        var _ = runCommand(0, "load", first, second, "--create", "--flatten");
        Files.writeString(Path.of(first), "{\"a\": {\"b\": 4}}\n", StandardOpenOption.APPEND);

        var _ = runCommand(0, "load", first, second, "--create", "--flatten");

        assertThat(fixture.selectRows()).containsExactly("1|NULL", "3|2", "4|NULL");
        String third = writeFile("third.json", "{\"a\": {\"b\": 5, \"c\": 6}}");
        assertThat(runCommand(2, "load", third, "--create", "--flatten").stderr())
                .contains("no column for 'a_c'");
        assertThat(runCommand(0, "load", third, "--flatten").stderr()).contains("not loaded: 'a_c'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            id,n/1,2        ; --flatten                 ; has no nested objects
            {"a": {"b": 1}} ; --flatten --jsonpaths $.a ; only one of the two
            {"a": {"b": 1}} ; --flatten-depth 33        ; from 0 to 32
            {"a": {"b": 1}} ; --flatten --columns a_c   ; Did you mean 'a_b'
            """)
    void invalidFlatteningIsAnError(String text, String flags, String expectedMessage) throws IOException {
        assertThat(runCommand(2, "infer", (writeFile("in", text) + " " + flags).split(" "))
                        .stderr())
                .contains(expectedMessage);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            epoch_millis     ; {"n": 5, "created": 1700000000000, "id": 1700000000000}
            epoch_seconds    ; {"n": 5, "created": 1700000000.0, "id": 1700000000}
            epoch_micros     ; {"n": 5, "created": "1700000000000000", "id": 1}
            epoch_seconds    ; n,created,id/5,1700000000,1700000000
            YYYYMMDDHH24MISS ; {"n": 20240105, "created": 20231114221320, "id": 1}
            """)
    void timestampFormatAppliesToPlausibleNumbers(String format, String text) throws IOException {
        CliProcess.Result result = inferAndLoad(writeFile("in", text), "--timestamp-format", format);

        assertThat(listColumns())
                .containsExactly(
                        "n bigint",
                        "created timestamp with%s time zone".formatted(format.startsWith("epoch") ? "" : "out"),
                        "id bigint");
        assertThat(fixture.queryRows("SELECT extract(epoch FROM created)::bigint FROM t"))
                .containsExactly("1700000000");
        assertThat(result.stderr()).contains("TIMESTAMP_FORMAT: 'created'.");
    }

    @Test
    void timestampNameAllowsOutliersAndAWrongUnitIsReported() throws IOException {
        String file = writeFile(
                "in",
                "{\"deletedAt\": 0, \"size\": 0, \"runTime\": 12}/{\"deletedAt\": 1700000000, \"size\": 1700000000}");

        assertThat(runCommand(0, "infer", file, "--timestamp-format", "epoch_millis")
                        .stderr())
                .contains("No column is inferred as a timestamp");
        var _ = inferAndLoad(file, "--timestamp-format", "epoch_seconds");

        assertThat(listColumns())
                .containsExactly("deleted_at timestamp with time zone", "size bigint", "run_time bigint");
    }

    private CliProcess.Result inferAndLoad(String file, String... flags) {
        CliProcess.Result result = runCommand(
                0, "infer", Stream.concat(Stream.of(file), Stream.of(flags)).toArray(String[]::new));
        fixture.execute(result.stdout());
        fixture.getMillrace().catchUp("load_t");
        return result;
    }

    private CliProcess.Result runCommand(int expectedExitCode, String command, String... arguments) {
        CliProcess.Result result = InProcessCli.runCommand(
                new CliProcess.Launcher(directory, fixture.url),
                Stream.concat(Stream.of(command, "--table", "t"), Stream.of(arguments))
                        .toArray(String[]::new));
        assertThat(result.exitCode()).as(result.stderr()).isEqualTo(expectedExitCode);
        return result;
    }

    /// Writes `text` with a line break for each slash, and returns the file's path.
    private String writeFile(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text.replace('/', '\n') + "\n")
                .toString();
    }

    private List<String> selectRows() {
        return fixture.queryRows("SELECT json_strip_nulls(to_json(t)) FROM t ORDER BY ctid");
    }

    private List<String> listColumns() {
        return fixture.queryRows("SELECT column_name || ' ' || data_type FROM information_schema.columns"
                + " WHERE table_name = 't' ORDER BY ordinal_position");
    }
}
