package io.millrace.core;

import static io.millrace.core.expression.Expression.call;
import static io.millrace.core.expression.Expression.function;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.Type;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableAlterer;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.testkit.MemoryTable;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/// Loads typed fields into the column `result`, directly or through an expression of the fields `a` and `b`.
final class TypedFieldsTest extends RuntimeTestBase {
    private static final Expression A = new Expression.ColumnReference("a");
    private static final Expression B = new Expression.ColumnReference("b");

    private final Millrace millrace = openMillrace(new TypedTestFormat().createFactory());
    private final Job.Builder job = Job.builder("j", "typed")
            .source("memory", Map.of())
            .format("typed", Map.of())
            .timezone(ZoneId.of("+08:00"))
            .maxErrors(100);

    @Test
    void nonStrictModeCoercesOnlyFailedCastsToNull() {
        job.property("strict_mode", "false");

        assertThat(loadRows(Type.Int.ofBits(8), "long 127", "long 128", "decimal 1.5"))
                .containsExactly("127", "NULL");
        assertThat(formatRejects()).isEqualTo("column result: '1.5' is not an integer.");
    }

    @Test
    void columnIsWidenedForANumberButNotForBytes() {
        sink.createTable("typed", new Column("result", Type.Int.ofBits(8), "", true, Column.Fill.NULL));
        source.append("s", "bytes 393939", "long 999");
        var alterableSink = (Sink) Proxy.newProxyInstance(
                Sink.class.getClassLoader(),
                new Class<?>[] {Sink.class, TableAlterer.class},
                (_, method, arguments) -> method.getDeclaringClass() == TableAlterer.class
                        ? (method.getReturnType() == String.class ? "ALTER" : true)
                        : method.invoke(sink, arguments));
        try (Millrace checker = Millrace.builder(alterableSink)
                .plugin(() -> List.of(source.factory(), new TypedTestFormat().createFactory()))
                .open()) {
            DryRunResult result = checker.check(
                    job.property("schema_evolution", "add_columns").build(), 10, 10);

            assertThat(result.rowCounts())
                    .isEqualTo(Map.of(DryRunResult.Outcome.REJECTED, 1, DryRunResult.Outcome.WRITTEN, 1));
        }
    }

    @Test
    void eachMessageIsEvaluatedWithItsOwnTypes() {
        assertThat(computeRows(
                        new Type.Bool(),
                        call(Operator.GREATER, A, B),
                        "long 10,long 9",
                        "text 10,text 9",
                        "float 0.1,decimal 0.1",
                        "instant 2024-01-04T17:00:00Z,date 2024-01-05",
                        "bytes ff,text a",
                        "long 10,null",
                        "long 10,long 9"))
                .containsExactly("true", "false", "false", "true", "true", "NULL", "true");
    }

    @Test
    void nullFieldDoesNotTurnNumbersIntoText() {
        Expression condition = call(
                Operator.GREATER,
                function("ifnull", A, B),
                function("ifnull", A, new Expression.NumericLiteral(BigDecimal.TWO)));

        assertThat(computeRows(new Type.Bool(), condition, "null,long 10")).containsExactly("true");
    }

    @Test
    void computedColumnPassesItsTypeOn() {
        job.columns("a", "b")
                .computedColumns(List.of(
                        new ComputedColumn("c", function("coalesce", A, B)),
                        new ComputedColumn(
                                "result",
                                function(
                                        "date_add",
                                        new Expression.ColumnReference("c"),
                                        Expression.NumericLiteral.TRUE))));

        assertThat(loadRows(
                        new Type.Json(),
                        "null,date 2024-01-05",
                        "instant 2024-01-05T00:00:00Z,null",
                        "text 2024-01-05,null"))
                .containsExactly("\"2024-01-06\"", "\"2024-01-06T08:00:00\"", "\"2024-01-06T00:00:00\"");
    }

    @Test
    void renamedFieldKeepsItsNanoseconds() {
        assertThat(computeRows(new Type.Timestamp(9, false), A, "instant 2024-01-05T00:00:00.123456789Z"))
                .containsExactly("2024-01-05 08:00:00.123456789");
    }

    @Test
    void bytesStayBytes() {
        assertThat(computeRows(new Type.Binary(), function("coalesce", A, B), "null,bytes 00ff", "bytes ,text a"))
                .containsExactly("\\x00ff", "\\x");
    }

    @Test
    void typeErrorMakesOnlyTheRowsThatReachItInvalid() {
        Expression sum = function(
                "if", B, call(Operator.ADD, A, Expression.NumericLiteral.TRUE), Expression.NumericLiteral.FALSE);

        assertThat(computeRows(
                        Type.Int.ofBits(64),
                        sum,
                        "long 1,boolean true",
                        "date 2024-01-05,boolean false",
                        "date 2024-01-05,boolean true"))
                .containsExactly("2", "0");
        assertThat(formatRejects())
                .contains("the operator + cannot be applied to a date.")
                .endsWith("In this message, b is a boolean, a is a date.");
    }

    @Test
    void disjunctionOfBooleansIsValidForATextColumn() {
        assertThat(computeRows(Type.Text.UNLIMITED, call(Operator.OR, A, B), "boolean false,boolean true"))
                .containsExactly("1");
    }

    private List<String> computeRows(Type type, Expression expression, String... messages) {
        job.columns(expression.getReferencedNames().distinct().sorted().toList())
                .computedColumns(List.of(new ComputedColumn("result", expression)));
        return loadRows(type, messages);
    }

    private List<String> loadRows(Type type, String... messages) {
        MemoryTable target = sink.createTable("typed", new Column("result", type, "", true, Column.Fill.NULL));
        source.append("s", messages);
        millrace.create(job.build());
        millrace.catchUp("j");
        return target.formatRows();
    }

    private String formatRejects() {
        return millrace.rejects("j", 100).stream().map(Reject::reason).collect(joining("\n"));
    }
}
