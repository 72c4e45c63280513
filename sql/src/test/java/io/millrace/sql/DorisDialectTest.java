package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.assertThatParseError;
import static io.millrace.sql.ParserTestUtils.parseCondition;
import static io.millrace.sql.ParserTestUtils.parseJob;
import static io.millrace.sql.ParserTestUtils.parseStatement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.api.Settings;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the parsing of `FROM KAFKA` statements.
final class DorisDialectTest {
    private static final String FROM = " FROM KAFKA ('kafka_broker_list' = 'b:1', 'kafka_topic' = 't')";

    @Test
    void commasCommentsQuotesAndCaseDoNotAffectJob() {
        Job canonical = parseJob("""
                CREATE ROUTINE LOAD db.j ON t WITH MERGE COLUMNS TERMINATED BY "|", COLUMNS(k, `date`, `from`, v = k + 1),
                PRECEDING FILTER k > 0, WHERE v < 9, PARTITION (p), DELETE ON v = 5, ORDER BY `date`
                PROPERTIES ("max_error_number" = "3") FROM KAFKA ("kafka_topic" = "t", "property.group.id" = "g") COMMENT "c\"""");

        assertThat(parseJob("""
                create routine load `db`.`j` on `t` /* where */ with merge,
                order by date delete on v = 5 partitions p where v < 9, , preceding filter k > 0 -- odd
                columns (v = k + 1, k, date, from,) columns terminated by '|',
                properties ('MAX_ERROR_NUMBER' = 3,) # limit
                from kafka (, 'kafka_topic' = 't' 'PROPERTY.group.id' = 'g',), comment 'c';""")).isEqualTo(canonical);
        assertThat(parseJob(StatementFormatter.formatCreate(canonical))).isEqualTo(canonical);
    }

    @Test
    void kinesisUsesDorisDefaultsWithoutKafkaTranslations() {
        Job job = parseJob("""
                CREATE ROUTINE LOAD j ON t FROM KINESIS ("kinesis_stream" = "s", "property.kinesis_default_pos" = "LATEST",
                "property.kafka_default_offsets" = "OFFSET_END", "property.debug" = "all")""");

        assertThat(job.source().type()).isEqualTo("kinesis");
        assertThat(job.source().settings().values())
                .containsOnlyKeys("kinesis_stream", "kinesis_default_pos", "kafka_default_offsets", "debug");
        assertThat(job.properties())
                .isEqualTo(parseJob("CREATE ROUTINE LOAD j ON t" + FROM).properties());
        assertThat(parseJob(StatementFormatter.formatCreate(job))).isEqualTo(job);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "order",
                "end",
                "offset",
                "rows",
                "filter",
                "delete",
                "interval",
                "cast",
                "desc",
                "key",
                "timestamp",
                "comment",
                "format"
            })
    void nonReservedKeywordIsValidName(String name) {
        Job job = parseJob(
                "CREATE ROUTINE LOAD %s ON %<s COLUMNS (%<s, x = %<s + 1) WHERE %<s ORDER BY %<s".formatted(name)
                        + FROM);

        assertThat(job.computedColumns())
                .containsExactly(new ComputedColumn("x", parseCondition("`" + name + "` + 1")));
        assertThat(job.where()).isEqualTo(new Expression.ColumnReference(name));
    }

    @Test
    void unescapedQuotesInJsonPathsAreReported() {
        assertThatParseError("CREATE ROUTINE LOAD j ON t PROPERTIES (\"jsonpaths\" = \"[\"$.id\",\"$.p\"]\")" + FROM)
                .contains("Put jsonpaths in single quotes");
    }

    @Test
    void dorisDefaultsAreStoredExplicitly() {
        Job job = parseJob("CREATE ROUTINE LOAD j ON t" + FROM);

        assertThat(job.properties().values()).containsEntry("max_batch_rows", List.of("20000000"));
        assertThat(job.format().settings().values())
                .containsEntry("ESCAPE", List.of(""))
                .containsEntry("CSV_RULES", List.of("DORIS"));
        assertThat(parseJob("CREATE ROUTINE LOAD j ON t PROPERTIES ('trim_space' = 'true')" + FROM)
                        .format()
                        .settings()
                        .values())
                .containsEntry("CSV_RULES", List.of("STARROCKS"));
    }

    static Stream<Arguments> provideDelimiters() {
        return Stream.of(
                arguments("\"\\\\x01\"", "\\x01"),
                arguments("\"\\x01\"", "\\x01"),
                arguments("'\\\\x0102'", "\\x01\\x02"),
                arguments("'\\\\x01\\\\x02'", "\\x01\\x02"),
                arguments("'\\t'", "\t"),
                arguments("'\\\\t'", "\t"),
                arguments("'|+|'", "|+|"));
    }

    @ParameterizedTest
    @MethodSource("provideDelimiters")
    void delimiterIsParsedAsInDoris(String literal, String expected) {
        assertThat(parseJob("CREATE ROUTINE LOAD j ON t COLUMNS TERMINATED BY " + literal + FROM)
                        .format()
                        .settings()
                        .values())
                .containsEntry("FIELD_DELIMITER", List.of(expected));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "num_as_string",
                "fuzzy_parse",
                "read_json_by_line",
                "workload_group",
                "compute_group",
                "log_rejected_record_num",
                "task_consume_second",
                "task_timeout_second",
                "strip_outer_array"
            })
    void ignoredPropertyProducesWarning(String name) {
        var create = (Statement.Create)
                parseStatement("CREATE ROUTINE LOAD j ON t PROPERTIES ('%s' = 'true')".formatted(name) + FROM);

        assertThat(create.warnings()).singleElement().asString().contains(name, "no effect");
    }

    @Test
    void defaultOffsetAppliesToCreateButNotToAlter() {
        String fromClause = " FROM KAFKA ('property.kafka_default_offsets' = 'OFFSET_BEGINNING')";
        var alter = (Statement.Alter) parseStatement("ALTER ROUTINE LOAD FOR j" + fromClause);

        assertThat(parseJob("CREATE ROUTINE LOAD j ON t" + fromClause).source().settings())
                .isEqualTo(Settings.NONE.with("kafka_offsets", "OFFSET_BEGINNING"));
        assertThat(alter.update().source()).isEqualTo(Settings.NONE);
        assertThat(alter.warnings()).singleElement().asString().contains("no effect");
    }

    @Test
    void metadataAliasThatIsNotReferencedCausesAWarning() {
        var create = (Statement.Create)
                parseStatement("CREATE ROUTINE LOAD j ON t WHERE K = 'a', INCLUDE METADATA (KEY AS k, OFFSET)" + FROM);

        assertThat(create.job().where()).isEqualTo(Expressions.parse("message_key() = 'a'"));
        assertThat(create.warnings()).singleElement().asString().contains("'OFFSET'", "no effect");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            j ON t INCLUDE METADATA (MESSAGE_ID)                                     | expected KEY, TOPIC
            j ON t INCLUDE METADATA (KEY AS a, TOPIC AS A)                           | specified twice
            j ON t INCLUDE METADATA (KEY AS a) COLUMNS (a)                           | also a name in COLUMNS
            j ON t WITH MERGE                                                        | requires a DELETE ON
            j ON t PROPERTIES ('property.group.id' = 'g')                            | belongs in FROM KAFKA
            j ON t WITH APPEND DELETE ON a                                           | requires WITH MERGE
            j ON t TEMPORARY PARTITION (p)                                           | TEMPORARY PARTITION is not supported
            j ON t COLUMNS (a,, b)                                                   | unexpected ','
            j ON t PROPERTIES ('compression' = 'gz')                                 | not decompressed
            j ON t PROPERTIES ('unique_key_update_mode' = 'UPDATE_ALL')              | unique_key_update_mode = 'UPDATE_ALL' is not supported
            j ON t PROPERTIES ('partial_update_new_key_behavior' = 'ERROR')          | 'ERROR' is not supported
            j ON t PROPERTIES ('where' = 'a > 1')                                    | Use the WHERE clause
            j ON t PROPERTIES ('jsonpath' = '[]')                                    | Did you mean 'jsonpaths'?
            j ON t PROPERTIES ('max_batch_size' = '10737418241')                     | to 10737418240
            j ON t PARALLEL 2 PROPERTIES ('desired_concurrent_number' = '3')         | specified twice
            """)
    void unsupportedClauseOrPropertyIsRejected(String statement, String reason) {
        assertThatParseError("CREATE ROUTINE LOAD " + statement + FROM)
                .startsWith("Line 1, column ")
                .contains(reason);
    }
}
