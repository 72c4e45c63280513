package io.millrace.core.internal.envelope;

import static io.millrace.testkit.MemoryTable.integerColumn;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.data.Type;
import io.millrace.api.ledger.Reject;
import io.millrace.core.job.JobUpdate;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.testkit.MemoryTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Loads Debezium's JSON without schemas.
final class UntypedValueTest extends EnvelopeTestBase {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            date            |                                          | 19727                       | 2024-01-05
            date            |                                          | '2024-01-05Z'               | 2024-01-05
            timestamp(3)    | time_unit:by_precision                   | 1704448800123               | 2024-01-05 10:00:00.123
            timestamp(6)    | time_unit:by_precision                   | -500000                     | 1969-12-31 23:59:59.5
            timestamp(6)    | time_unit:microseconds, U.c=milliseconds | 1704448800123               | 2024-01-05 10:00:00.123
            timestamp(6)    | time_unit:c=nanoseconds, x.c=milliseconds| 1500000000                  | 1970-01-01 00:00:01.5
            timestamp(6)    |                                          | '2024-01-05T10:00:01.5Z'    | 2024-01-05 10:00:01.5
            time(0)         | time_unit:by_precision                   | -108000000000               | -30:00:00
            interval        | time_unit:milliseconds                   | 93784000000                 | 26:03:04
            interval        | time_unit:c=milliseconds                 | 93784500                    | 26:03:04.5
            numeric(10,0)   | decimal_encoding:string                  | '1215'                      | 1215
            numeric(10,0)   | decimal_encoding:base64                  | '1215'                      | -2658951
            numeric(12,2)   | decimal_encoding:base64                  | '+y4='                      | -12.34
            numeric(12,2)   | decimal_encoding:base64(1)               | '+y4='                      | -123.40
            numeric(12,2)   |                                          | 12.5                        | 12.50
            numeric         |                                          | {'scale':5,'value':'BMsv'}  | 3.14159
            numeric         |                                          | 'NEGATIVE_INFINITY'         | -Infinity
            double          |                                          | 'NaN'                       | NaN
            bigint unsigned |                                          | -1                          | 18446744073709551615
            bytea           | binary_encoding:base64                   | 'AP8Q'                      | \\x00ff10
            bytea           | binary_encoding:base64-url-safe          | '-_8='                      | \\xfbff
            bytea           | binary_encoding:hex                      | ''                          | \\x
            bit(10)         |                                          | 'AQI='                      | 1000000001
            bit(1)          |                                          | true                        | 1
            jsonb           |                                          | '[1, true]'                 | [1, true]
            citext          |                                          | ''                          | ~~
            date[]          |                                          | [19727,null]                | ["2024-01-05",null]
            numeric(4,2)[]  | decimal_encoding:base64                  | ['+y4=']                    | [-12.34]
            """)
    void convertsValue(String typeName, String option, String value, String expected) {
        MemoryTable target = createTarget(typeName);
        createJob(createBuilder("u", "debezium", option == null ? new String[0] : option.split(":", -1)));

        loadMessages(createEvent(value));

        assertThat(target.formatRows()).containsExactly("1," + expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            timestamp(6)  |                           | 1      | time_unit
            timestamp(6)  | time_unit:x=milliseconds  | 1      | time_unit
            time(0)       |                           | 1      | time_unit
            interval      |                           | 1      | time_unit
            interval[]    |                           | [1]    | time_unit
            numeric(10,0) |                           | '1215' | decimal_encoding
            double        |                           | '1215' | decimal_encoding
            numeric       | decimal_encoding:base64   | '1215' | decimal_encoding
            bytea         |                           | 'AP8Q' | binary_encoding
            """)
    void ambiguousValuePausesDespiteErrorLimit(String typeName, String option, String value, String expectedOption) {
        MemoryTable target = createTarget(typeName);
        createJob(createBuilder("u", "debezium", option == null ? new String[0] : option.split(":", -1))
                .maxErrors(10));

        MillraceException error = loadUntilPause(createEvent(value));

        assertThat(error.getReason())
                .containsPattern("The message at \\w+ \\d+ of '[^']+' cannot be decoded")
                .contains("column 'c' of table 'u'");
        assertThat(error.getRemediations()).extracting(Remediation::subject).contains(expectedOption);
        assertThat(target.getRows()).isEmpty();
        assertThat(listRejects()).isEmpty();
    }

    @Test
    void pausedJobContinuesWithTheOption() {
        MemoryTable target = createTarget("numeric(10,0)");
        createJob(createBuilder("u", "debezium"));
        var _ = loadUntilPause(createEvent("'1215'"));

        millrace.alter(
                "j", JobUpdate.of(Settings.NONE, Settings.NONE, Settings.NONE.with("decimal_encoding", "base64")));
        millrace.lifecycle().resume("j", false);
        loadMessages();

        assertThat(target.formatRows()).containsExactly("1,-2658951");
    }

    @Test
    void valueInAnotherEncodingIsInvalid() {
        createTarget("bytea");
        createJob(createBuilder("u", "debezium", "binary_encoding", "hex").maxErrors(1));

        loadMessages(createEvent("'AP8Q'"));

        assertThat(listRejects())
                .singleElement()
                .extracting(Reject::reason)
                .asString()
                .contains("'AP8Q' is not in the encoding hex", "'c'");
    }

    private static String createEvent(String value) {
        return "{'op':'c','after':{'id':1,'c':%s},'source':{'connector':'mysql'}}".formatted(value);
    }

    private MemoryTable createTarget(String typeName) {
        Type type = switch (typeName) {
            case "date" -> new Type.Date();
            case "timestamp(3)" -> new Type.Timestamp(3, false);
            case "timestamp(6)" -> new Type.Timestamp(6, false);
            case "time(0)" -> TableDescription.createMySqlTimeType(0);
            case "numeric(10,0)" -> new Type.Decimal(10, 0);
            case "numeric(12,2)" -> new Type.Decimal(12, 2);
            case "numeric" -> new Type.Decimal(0, 0, true);
            case "double" -> ColumnTypes.DOUBLE;
            case "bigint unsigned" -> ColumnTypes.UINT64;
            case "bytea" -> ColumnTypes.BINARY;
            case "jsonb" -> ColumnTypes.JSON;
            default -> new Type.Other();
        };
        return sink.createTable("u", integerColumn("id"), createColumn("c", type, typeName))
                .setPrimaryKey("id");
    }
}
