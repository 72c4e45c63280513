package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.parseCondition;
import static io.millrace.sql.ParserTestUtils.parseJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.math.BigDecimal;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

final class StatementFormatterTest {
    private static final String SEED = "20240105";

    @Property(seed = SEED, tries = 500)
    void formattedStatementParsesToSameJob(@ForAll("generateJobs") Job job) {
        assertThat(parseJob(StatementFormatter.formatCreate(job)))
                .as(() -> StatementFormatter.formatCreate(job))
                .isEqualTo(job);
    }

    @Property(seed = SEED, tries = 500)
    void mutatedStatementParsesOrFailsWithMessage(
            @ForAll("generateJobs") Job job,
            @ForAll @IntRange(max = 9999) int position,
            @ForAll("generateStrings") String replacement) {
        String sql = StatementFormatter.formatCreate(job);
        int index = position % sql.length();
        try {
            assertThat(Script.parse(sql.substring(0, index) + replacement + sql.substring(index + 1))
                            .entries())
                    .isNotEmpty();
        } catch (InvalidJobException e) {
            assertThat(e.getMessage()).containsAnyOf("Line ", "NUL", "Invalid job name");
        }
    }

    @Example
    void conditionAtLimitsRoundTrips() {
        assertThat(List.of(
                        "a" + " + a".repeat(60),
                        "NOT ".repeat(60) + "a",
                        "." + "1".repeat(100),
                        "9".repeat(100) + "e1000"))
                .allSatisfy(condition -> assertThat(
                                parseCondition(StatementFormatter.formatExpression(parseCondition(condition))))
                        .isEqualTo(parseCondition(condition)));
    }

    @Provide
    Arbitrary<Job> generateJobs() {
        Arbitrary<String> name = Arbitraries.oneOf(
                Arbitraries.of("from", "NULL", "escape"),
                Arbitraries.strings().withChars("aZ1 .`'\"\\;#é").ofMinLength(1).ofMaxLength(5));
        Arbitrary<List<String>> names = name.list().ofMaxSize(3);
        Arbitrary<Job> baseJobs = Combinators.combine(
                        name.filter(text -> !text.isBlank()),
                        Combinators.combine(name.injectNull(0.5), Arbitraries.oneOf(name, Arbitraries.just("")))
                                .as(TableName::new),
                        generatePluginConfigs("kafka"),
                        generatePluginConfigs("csv"),
                        generateStrings())
                .as((job, table, source, format, comment) -> Job.builder(job, table)
                        .source(source)
                        .format(format)
                        .comment(comment)
                        .build());
        Arbitrary<Settings> properties = Arbitraries.of(
                Settings.NONE,
                Settings.NONE.with("desired_concurrent_number", "3").with("timezone", "+08:00"));
        return Combinators.combine(
                        baseJobs,
                        names,
                        names,
                        Arbitraries.of(WriteMode.class),
                        generateExpressions(name, 3).injectNull(0.1),
                        properties)
                .as((baseJob, columns, partitions, mode, where, jobProperties) -> baseJob.toBuilder()
                        .columns(columns)
                        .partitions(partitions)
                        .mode(mode)
                        .where(where)
                        .routeBy(mode == WriteMode.INSERT ? null : where)
                        .precedingFilter(columns.isEmpty() ? null : where)
                        .deleteOn(partitions.isEmpty() ? null : where)
                        .computedColumns(
                                where == null
                                        ? List.of()
                                        : partitions.stream()
                                                .map(column -> new ComputedColumn(column, where))
                                                .toList())
                        .properties(jobProperties)
                        .build());
    }

    @Provide
    Arbitrary<String> generateStrings() {
        return Arbitraries.of(
                        "a", "n", "0", " ", "'", "\"", "\\", "%", ";", "--", "/*", "\t", "\r", "\n", "\0", "\1", "\177",
                        "é", "😀")
                .list()
                .ofMaxSize(5)
                .map(parts -> String.join("", parts));
    }

    private Arbitrary<PluginConfig> generatePluginConfigs(String type) {
        Arbitrary<String> keys = Arbitraries.of("ESCAPE", "NULL_IF", "format", "null", "from", "1", "a.b", "it's");
        return Arbitraries.maps(keys, generateStrings().list().ofMaxSize(2))
                .ofMaxSize(4)
                .map(values -> new PluginConfig(type, new Settings(values)));
    }

    private Arbitrary<Expression> generateExpressions(Arbitrary<String> names, int depth) {
        Arbitrary<Expression> leaves = Arbitraries.oneOf(
                names.map(Expression.ColumnReference::new),
                generateStrings().map(Expression.StringLiteral::new),
                Combinators.combine(Arbitraries.longs(), Arbitraries.integers().between(-30, 30))
                        .as((digits, scale) -> new Expression.NumericLiteral(BigDecimal.valueOf(digits, scale))),
                Arbitraries.just(new Expression.NullLiteral()));
        if (depth == 0) {
            return leaves;
        }
        Arbitrary<Expression> calls = Combinators.combine(
                        Arbitraries.of(Operator.class).filter(operator -> operator != Operator.CAST),
                        generateExpressions(names, depth - 1).list().ofSize(4),
                        Arbitraries.integers().between(2, 3))
                .as((operator, arguments, variadicCount) -> new Expression.OperatorCall(
                        operator,
                        arguments.subList(
                                0,
                                switch (operator) {
                                    case NOT, NEGATE, IS_NULL -> 1;
                                    case BETWEEN, CASE -> 3;
                                    case SWITCH -> 4;
                                    case AND, OR, IN, LIKE -> variadicCount;
                                    default -> 2;
                                })));
        Arbitrary<Expression> functions = Combinators.combine(
                        Arbitraries.of("if", "left", "replace", "regexp", "date_add"),
                        generateExpressions(names, depth - 1).list().ofMaxSize(3))
                .as(Expression.FunctionCall::new);
        Arbitrary<Expression> casts = generateExpressions(names, depth - 1)
                .map(value -> Expression.call(Operator.CAST, value, new Expression.StringLiteral("DECIMAL(9,2)")));
        return Arbitraries.oneOf(leaves, calls, calls, functions, casts);
    }
}
