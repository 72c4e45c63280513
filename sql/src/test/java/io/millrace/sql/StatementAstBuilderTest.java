package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.assertThatParseError;
import static io.millrace.sql.ParserTestUtils.parseJob;
import static io.millrace.sql.ParserTestUtils.parseStatement;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.CreateMode;
import io.millrace.sql.grammar.RoutineLoadLexer;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

final class StatementAstBuilderTest {
    @Test
    void createAcceptsEveryClause() {
        Job job = parseJob("""
                CREATE ROUTINE LOAD paid ON shop.orders
                PARALLEL = 3, COLUMNS (id, `unit price`, "Note",) PARTITION (p1) REPLACE WHERE id > -1
                PROPERTIES (timezone = '+08:00')
                FROM STREAM (
                    TYPE = 'KAFKA', bootstrap.servers = 'broker:9092', 'kafka_topic' = "orders",
                    'max_batch_rows' = 200000,
                    FORMAT = (TYPE = 'CSV', FIELD_DELIMITER = ',', TRIM_SPACE = TRUE, ESCAPE = '\\'))
                COMMENT 'Paid orders'""");

        assertThat(job)
                .isEqualTo(Job.builder("paid", new TableName("shop", "orders"))
                        .columns(List.of("id", "unit price", "Note"))
                        .partitions(List.of("p1"))
                        .mode(WriteMode.REPLACE)
                        .where(Expression.call(
                                Operator.GREATER,
                                new Expression.ColumnReference("id"),
                                new Expression.NumericLiteral(BigDecimal.valueOf(-1))))
                        .property("desired_concurrent_number", "3")
                        .property("timezone", "+08:00")
                        .property("max_batch_rows", "200000")
                        .source("kafka", Map.of("bootstrap.servers", "broker:9092", "kafka_topic", "orders"))
                        .format("csv", Map.of("FIELD_DELIMITER", ",", "TRIM_SPACE", "TRUE", "ESCAPE", "\\"))
                        .comment("Paid orders")
                        .build());
    }

    static Stream<Arguments> provideStatements() {
        Job minimalJob = Job.builder("j", "t").source("kafka", Map.of()).build();
        return Stream.of(
                arguments(
                        "create routine load j on t from stream ()",
                        new Statement.Create(minimalJob, CreateMode.FAIL, List.of())),
                arguments(
                        "CREATE OR REPLACE ROUTINE LOAD j ON t FROM STREAM ()",
                        new Statement.Create(minimalJob, CreateMode.REPLACE, List.of())),
                arguments(
                        "CREATE ROUTINE LOAD IF NOT EXISTS j ON t IGNORE FROM STREAM ()",
                        new Statement.Create(
                                minimalJob.toBuilder().mode(WriteMode.IGNORE).build(),
                                CreateMode.IF_NOT_EXISTS,
                                List.of())),
                arguments("ALTER ROUTINE LOAD FOR j RESET", createAlter("j", JobUpdate.RESET)),
                arguments(
                        "ALTER ROUTINE LOAD j PROPERTIES ('max_error_number' = 5)",
                        createAlter(
                                "j",
                                JobUpdate.of(
                                        Settings.of(Map.of("max_error_number", "5")), Settings.NONE, Settings.NONE))),
                arguments(
                        "ALTER ROUTINE LOAD FOR j FROM STREAM ('kafka_offsets' = '7')",
                        createAlter(
                                "j",
                                JobUpdate.of(Settings.NONE, Settings.of(Map.of("kafka_offsets", "7")), Settings.NONE))),
                arguments("PAUSE ROUTINE LOAD FOR db.j", new Statement.Pause("db.j")),
                arguments("PAUSE ALL ROUTINE LOAD", new Statement.Pause(null)),
                arguments("RESUME ROUTINE LOAD j", new Statement.Resume("j", false)),
                arguments("RESUME ROUTINE LOAD FOR skip SKIP ERROR", new Statement.Resume("skip", true)),
                arguments("RESUME ALL ROUTINE LOAD", new Statement.Resume(null, false)),
                arguments("STOP ROUTINE LOAD FOR `a``; b`", new Statement.Stop("a`; b")),
                arguments("DROP ROUTINE LOAD j", new Statement.Drop("j", false, false)),
                arguments("DROP ROUTINE LOAD IF EXISTS FOR db.force FORCE", new Statement.Drop("db.force", true, true)),
                arguments("STOP ROUTINE LOAD FOR 订单_1", new Statement.Stop("订单_1")),
                arguments("REPLAY ROUTINE LOAD ERRORS FOR j", new Statement.Replay("j", false)),
                arguments("REPLAY ROUTINE LOAD ERRORS FOR j FORCE", new Statement.Replay("j", true)),
                arguments("PURGE ROUTINE LOAD ERRORS FOR j", new Statement.Purge("j")),
                arguments("SHOW ROUTINE LOAD", new Statement.ShowJobs(false, null, null, null, ShowFilter.ALL)),
                arguments("SHOW ALL ROUTINE LOAD FOR j", new Statement.ShowJobs(true, "j", null, null, ShowFilter.ALL)),
                arguments(
                        "SHOW ROUTINE LOAD LIKE 'a\\_%'",
                        new Statement.ShowJobs(false, null, "a\\_%", null, ShowFilter.ALL)),
                arguments("SHOW ROUTINE LOAD TASK", new Statement.ShowTasks(null)),
                arguments("SHOW ROUTINE LOAD TASK FOR j", new Statement.ShowTasks("j")),
                arguments("SHOW ROUTINE LOAD TASK WHERE JobName = \"j\"", new Statement.ShowTasks("j")),
                arguments("SHOW CREATE ROUTINE LOAD FOR j", new Statement.ShowCreate("j")),
                arguments("SHOW ROUTINE LOAD ERRORS FOR j", new Statement.ShowErrors("j", null, 100)),
                arguments("SHOW ROUTINE LOAD ERRORS FOR j LIMIT 5", new Statement.ShowErrors("j", null, 5)),
                arguments(
                        "CREATE DATASOURCE d PROPERTIES (url = 'u')",
                        new Statement.CreateDatasource("d", Settings.NONE.with("url", "u"), CreateMode.FAIL)),
                arguments("DROP DATASOURCE d", new Statement.DropDatasource("d", false)),
                arguments("DROP DATASOURCE IF EXISTS d", new Statement.DropDatasource("d", true)),
                arguments("SHOW DATASOURCES", new Statement.ShowDatasources()));
    }

    private static Statement createAlter(String job, JobUpdate update) {
        return new Statement.Alter(job, update, FormatProperties.NONE, List.of());
    }

    @ParameterizedTest
    @MethodSource("provideStatements")
    void statementIsParsed(String sql, Statement expected) {
        assertThat(parseStatement(sql)).isEqualTo(expected);
    }

    @Test
    void jobNameThatIsKeywordIsQuoted() {
        List<String> keywords = IntStream.rangeClosed(1, RoutineLoadLexer.VOCABULARY.getMaxTokenType())
                .mapToObj(RoutineLoadLexer.VOCABULARY::getDisplayName)
                .filter(name -> name.matches("'[A-Z]+'"))
                .map(name -> name.replace("'", "").toLowerCase(Locale.ROOT))
                .toList();

        assertThat(keywords)
                .contains("in")
                .allSatisfy(name -> assertThat(Script.parse("STOP ROUTINE LOAD FOR " + Job.quoteName(name))
                                .entries()
                                .getFirst()
                                .statement())
                        .isEqualTo(new Statement.Stop(name)));
    }

    @Test
    void jobSchemaIsDefaultTableSchema() {
        assertThat(parseJob("CREATE ROUTINE LOAD a.j ON t FROM STREAM ()").table())
                .isEqualTo(new TableName("a", "t"));
        assertThat(parseJob("CREATE ROUTINE LOAD a.j ON b.t FROM STREAM ()").table())
                .isEqualTo(new TableName("b", "t"));
    }

    static Stream<Arguments> provideLiterals() {
        return Stream.of(
                arguments("'it''s \\'a\\' \"b\"'", List.of("it's 'a' \"b\"")),
                arguments("'\\t\\n\\r\\0\\b\\Z\\\\'", List.of("\t\n\r\0\b\032\\")),
                arguments("'a\r\nb'", List.of("a\nb")),
                arguments("'; -- # /*'", List.of("; -- # /*")),
                arguments("X'01'", List.of("\1")),
                arguments("0x1", List.of("\1")),
                arguments("x'7cfe'", List.of("\\x7C\\xFE")),
                arguments("CHAR(9)", List.of("\t")),
                arguments("chr(13, 10)", List.of("\r\n")),
                arguments("CONCAT('é', X'01', CHAR(9))", List.of("é\1\t")),
                arguments("ISO-8859-1", List.of("ISO-8859-1")),
                arguments("-1.5", List.of("-1.5")),
                arguments("('NA', '',)", List.of("NA", "")),
                arguments("()", List.of()));
    }

    @ParameterizedTest
    @MethodSource("provideLiterals")
    void literalIsDecoded(String literal, List<String> expected) {
        Job job = parseJob("CREATE ROUTINE LOAD j ON t FROM STREAM (FORMAT (v = " + literal + "))");

        assertThat(job.format().settings().values()).containsEntry("v", expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            FROM STREAM (a = X'1')                       | two hexadecimal digits
            FROM STREAM (a = X'zz')                      | two hexadecimal digits
            FROM STREAM (a = CHAR(256))                  | from 0 to 255
            FROM STREAM (a = '\\x01')                    | invalid escape sequence
            FROM STREAM (a = '\\001')                    | invalid escape sequence
            FROM STREAM (a = 1, 'A' = 2)                 | 'A' is specified twice
            FROM STREAM (FORMAT (FORMAT ()))             | FORMAT is allowed only directly inside
            FROM STREAM ('max_batch_rows' = '199999')    | of at least 200000
            FROM STREAM ('max_batch_size' = 1073741825)  | from 104857600 to 1073741824
            FROM STREAM () COMMENT X'FF'                 | not valid UTF-8
            PARALLEL 0 FROM STREAM ()                    | from 1 to 1024
            IGNORE REPLACE FROM STREAM ()                | duplicate or conflicting clause
            COLUMNS ('') FROM STREAM ()                  | a name cannot be empty
            PARALLEL 2                                   | the source is missing
            FROM STRAEM ()                               | expected STREAM, KAFKA or KINESIS
            """)
    void invalidClauseIsRejectedWithItsPosition(String body, String reason) {
        assertThatParseError("CREATE ROUTINE LOAD j ON t\n" + body)
                .startsWith("Line 2, column ")
                .contains(reason);
    }
}
