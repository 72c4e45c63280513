package io.millrace.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.StubSchemaRegistry;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// `SHOW ROUTINE LOAD ERRORS` reports the position of the invalid field in a rejected row.
final class InvalidFieldLocatorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            FIELD_DELIMITER = ','                                     | x,x                    | x,[x]
            FIELD_DELIMITER = ','                                     | a,                     | a,[]
            FIELD_DELIMITER = ','                                     | a,1,2                  | a,1,2
            FIELD_DELIMITER = ','                                     | é,x                    | [\\xE9],x
            FIELD_DELIMITER = ',', ENCODING = 'latin1'                | a,x                    | a,[x]
            FIELD_DELIMITER = ',', FIELD_OPTIONALLY_ENCLOSED_BY = '"' | "a,b","c"              | "a,b","[c]"
            FIELD_DELIMITER = ',', PARSE_HEADER = TRUE                | id,name~x,x            | [x],x
            TYPE = 'JSON'                                             | {"id":"x","name":"x"}  | {"id":"[x]","name":"x"}
            FIELD_DELIMITER = ','                                     | \\N,\\N                  | \\N,[\\N]
            FIELD_DELIMITER = ',', NULL_IF = 'n/a'                    | n/a,n/a                | n/a,[n/a]
            FIELD_DELIMITER = ',', FIELD_OPTIONALLY_ENCLOSED_BY = '"' | a,"b""c"               | a,"[b""c]"
            TYPE = 'JSON'                                             | {"name":null,"id":null} | {"name":null,"id":[null]}
            TYPE = 'JSON'                                             | {"id":"\\u00e9x"}       | {"id":"[\\u00e9x]"}
            TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'                      | {"op":"c","after":{"id":null}} | {"op":"c","after":{"id":[null]}}
            TYPE = 'JSON'                                             | {"name":"a","id":1.5}  | {"name":"a","id":[1.5]}
            TYPE = 'JSON', schema_registry_url = 'REGISTRY'           | ^^^^é{"id":"x"}        | {"id":"[x]"}
            TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'                      | {"op":"c","before":{"id":1.5},"after":{"id":1.5}} | {"op":"c","before":{"id":1.5},"after":{"id":[1.5]}}
            TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'                      | {"schema":{"type":"struct","fields":[{"field":"op","type":"string"},{"field":"after","type":"struct","fields":[{"field":"id","type":"string"}]}]},"payload":{"op":"c","after":{"id":"x"}}} | {"op":"c","after":{"id":"[x]"}}
            TYPE = 'JSON', ENVELOPE = 'MAXWELL'                       | {"type":"insert","table":"x","data":{"id":"x"}} | {"type":"insert","table":"x","data":{"id":"[x]"}}
            """)
    void reportsPositionOfInvalidField(String format, String message, String expected, @TempDir Path directory) {
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
                var registry = StubSchemaRegistry.start()) {
            registry.setResponse(
                    "/schemas/ids/" + (int) 'é',
                    StubSchemaRegistry.Response.of(200, "{\"schemaType\": \"JSON\", \"schema\": \"{}\"}"));
            fixture.execute("""
                    CREATE TABLE t (name TEXT, id INT NOT NULL);
                    CREATE ROUTINE LOAD j ON t PROPERTIES ('max_error_number' = '1')
                    FROM STREAM (TYPE = 'memory', FORMAT = (%s))""".formatted(format.replace("REGISTRY", registry.getUrl())));
            fixture.memorySource.append(
                    "s", message.replace('~', '\n').replace('^', '\0').getBytes(ISO_8859_1));
            fixture.load();

            Map<String, String> reject = fixture.showJob("SHOW ROUTINE LOAD ERRORS FOR j");
            var row = new StringBuilder(reject.get("Row"));
            if (reject.get("FieldStart") != null) {
                int start = Integer.parseInt(reject.get("FieldStart")) - 1;
                row.insert(start + Integer.parseInt(reject.get("FieldLength")), ']')
                        .insert(start, '[');
            }
            assertThat(row).hasToString(expected);
        }
    }
}
