package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.assertThatParseError;
import static io.millrace.sql.ParserTestUtils.parseJob;
import static io.millrace.sql.ParserTestUtils.parseStatement;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.SchemaEvolution;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The statements of jobs that load many tables, or change events.
class MultiTableStatementTest {
    @Test
    void mirrorStatementParsesAndRoundTrips() {
        Job job = parseJob("""
                CREATE ROUTINE LOAD mirror
                PROPERTIES ('create_tables' = 'true', 'schema_evolution' = 'add_columns')
                FROM STREAM ('bootstrap.servers' = 'kafka:9092', 'kafka_topic_pattern' = 'shop[.].*', 'kafka_offsets' = 'OFFSET_BEGINNING',
                    FORMAT = (TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'));""");

        assertThat(job.table()).isEqualTo(new TableName(null, ""));
        assertThat(job.findEnvelope()).contains(EnvelopeType.DEBEZIUM);
        assertThat(job.properties().get(JobOptions.CREATE_TABLES)).isTrue();
        assertThat(job.properties().get(JobOptions.SCHEMA_EVOLUTION)).isEqualTo(SchemaEvolution.ADD_COLUMNS);
        assertThat(job.source().settings().getValues("kafka_topic_pattern")).containsExactly("shop[.].*");
        assertThat(parseJob(StatementFormatter.formatCreate(job))).isEqualTo(job);
    }

    @ParameterizedTest
    @CsvSource({"shop.j, shop", "j ON shop.*, shop", "other.j ON shop.*, shop", "`shop.j`,"})
    void schemaIsThatOfOnOrElseOfTheJobName(String head, String expectedSchema) {
        assertThat(parseJob("CREATE ROUTINE LOAD " + head + " FROM STREAM ()").table())
                .isEqualTo(new TableName(expectedSchema, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            FROM KAFKA ()                                                        | true
            ON t FROM KAFKA ()                                                   | false
            FROM STREAM ()                                                       | false
            ROUTE BY kind FROM KAFKA ()                                          | false
            PROPERTIES ('TABLE_PREFIX' = 'false') FROM KAFKA ()                  | false
            PROPERTIES ('format' = 'json', 'envelope' = 'debezium') FROM KAFKA () | false
            FROM KAFKA (FORMAT = (TYPE = JSON, envelope = CANAL))                | false
            """)
    void dorisStatementWithoutOnReadsTheTablePrefix(String body, boolean expected) {
        assertThat(parseJob("CREATE ROUTINE LOAD j " + body).properties().get(JobOptions.TABLE_PREFIX))
                .isEqualTo(expected);
    }

    @Test
    void envelopePropertyIsTheFormatOptionAndDisablesTheOpField() {
        Job job = parseJob(
                "CREATE ROUTINE LOAD j ON t PROPERTIES ('format' = 'json', 'envelope' = 'debezium') FROM KAFKA ()");

        assertThat(job.findEnvelope()).contains(EnvelopeType.DEBEZIUM);
        assertThat(job.properties().get(JobOptions.IMPLICIT_OP)).isFalse();
    }

    @Test
    void dorisTableNameKeysAreIgnoredWithAWarning() {
        var create = (Statement.Create) parseStatement(
                "CREATE ROUTINE LOAD j FROM KAFKA ('kafka_topic' = 'a,b', 'kafka_table_name_location' = 'key')");

        assertThat(create.job().source().settings()).isEqualTo(Settings.NONE.with("kafka_topic", "a,b"));
        assertThat(create.warnings()).singleElement().asString().startsWith("kafka_table_name_location has no effect");
    }

    @Test
    void alterKeepsReplacesOrRemovesRouteBy() {
        Job job = parseJob("CREATE ROUTINE LOAD j ROUTE BY route FROM STREAM ()");

        assertThat(applyAlter(job, "PARALLEL 2").routeBy()).isEqualTo(Expressions.parse("route"));
        assertThat(applyAlter(job, "ROUTE BY lower(kind)").routeBy()).isEqualTo(Expressions.parse("lower(kind)"));
        assertThat(applyAlter(job, "ROUTE BY NULL").routeBy()).isNull();
    }

    @Test
    void columnsWithAnAsteriskRemovesTheClause() {
        Job job = parseJob("CREATE ROUTINE LOAD j ON t COLUMNS (a, b = a + 1) FROM STREAM ()");

        assertThat(applyAlter(job, "COLUMNS (*)"))
                .isEqualTo(parseJob("CREATE ROUTINE LOAD j ON t FROM STREAM ()").withFormatSettings(Settings.NONE));
    }

    @Test
    void secondRouteByIsRejected() {
        assertThatParseError("CREATE ROUTINE LOAD j ROUTE BY a, ROUTE BY b FROM STREAM ()")
                .contains("duplicate");
    }

    private static Job applyAlter(Job job, String clauses) {
        return ((Statement.Alter) parseStatement("ALTER ROUTINE LOAD FOR j " + clauses))
                .update()
                .applyClauses(job);
    }
}
