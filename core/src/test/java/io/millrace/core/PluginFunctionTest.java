package io.millrace.core;

import static io.millrace.api.function.SqlFunction.declare;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.function.ParameterType;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.api.sink.TableName;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Expression.ColumnReference;
import io.millrace.core.expression.Expression.StringLiteral;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PluginFunctionTest extends MultiTableTestBase {
    private static final Expression INPUT = new ColumnReference("input");
    private static final SqlFunction REVERSE = declareTextFunction(
            arguments -> new StringBuilder(arguments.getString(0)).reverse().toString());

    static List<Arguments> listTypedValues() {
        return List.of(
                createTypeCase(ValueType.TEXT, "Zoë", "Zoë", "Zoë", a -> a.getString(0)),
                createTypeCase(ValueType.BINARY, "ab", new byte[] {'a', 'b'}, "ab", a -> a.getBytes(0)),
                createTypeCase(ValueType.BOOLEAN, "true", true, "1", a -> a.getBoolean(0)),
                createTypeCase(ValueType.INTEGER, "7", 7, "7", a -> (int) a.getLong(0)),
                createTypeCase(ValueType.DECIMAL, "1.25", new BigDecimal("1.25"), "1.25", a -> a.getDecimal(0)),
                createTypeCase(ValueType.REAL, "0.5", 0.5, "0.5", a -> a.getDouble(0)),
                createTypeCase(ValueType.DATE, "1969-01-05", LocalDate.of(1969, 1, 5), "1969-01-05", a -> a.getDate(0)),
                createTypeCase(ValueType.TIME, "09:30", LocalTime.of(9, 30), "09:30:00", a -> a.getTime(0)),
                createTypeCase(
                        ValueType.DATETIME,
                        "2024-01-05 10:00:00",
                        LocalDateTime.of(2024, 1, 5, 10, 0),
                        "2024-01-05 10:00:00",
                        a -> a.getDateTime(0)),
                createTypeCase(
                        ValueType.INSTANT,
                        "2024-01-05 10:00:00",
                        Instant.parse("2024-01-05T02:00:00Z"),
                        "2024-01-05 10:00:00",
                        a -> a.getInstant(0)));
    }

    @ParameterizedTest
    @MethodSource("listTypedValues")
    void convertsArgumentAndResult(
            ValueType type, String field, Object expectedArgument, String expectedText, SqlFunction.Body reader) {
        source.append("s", "1\t" + field);
        SqlFunction function = declare("Transform(value)", "")
                .withParameters(type)
                .returning(type, arguments -> {
                    assertThat(reader.apply(arguments)).isEqualTo(expectedArgument);
                    return reader.apply(arguments);
                });

        loadMessages(function, createTransformJob(INPUT).timezone(ZoneId.of("Asia/Shanghai")));

        assertThat(tableA.formatRows()).containsExactly("1," + expectedText);
    }

    @Test
    void nullReachesOnlyFunctionThatAcceptsIt() {
        source.append("s", "1\t\\N");
        SqlFunction function = declare("describe(value, ...)", "")
                .withParameters(ValueType.TEXT)
                .acceptingNulls()
                .returning(ValueType.TEXT, arguments -> arguments.isNull(0) + " " + arguments.getString(1));
        Expression call =
                Expression.function("describe", Expression.function("transform", INPUT), new StringLiteral("x"));

        try (Millrace instance =
                createBuilder().function(function).function(REVERSE).open()) {
            instance.create(createComputingJob(call).build());
            instance.catchUp("j");
        }

        assertThat(tableA.formatRows()).containsExactly("1,true x");
    }

    @ParameterizedTest
    @CsvSource({"true, 1", "false, 3"})
    void onlyNondeterministicCallWithConstantsVaries(boolean isDeterministic, int expectedValueCount) {
        source.append("s", "1", "1", "1");
        var counter = new AtomicLong();
        SqlFunction.Builder builder = declare("transform()", "");

        loadMessages(
                (isDeterministic ? builder : builder.nondeterministic())
                        .returning(ValueType.INTEGER, _ -> counter.incrementAndGet()),
                createTransformJob().columns("id"));

        assertThat(Set.copyOf(tableA.formatRows())).hasSize(expectedValueCount);
    }

    static List<Arguments> listInvalidRowCases() {
        return List.of(
                createBodyCase("For input string: \"x\"", a -> "" + Integer.parseInt(a.getString(0))),
                createBodyCase("unpaired surrogate", a -> a.getString(0).equals("x") ? "\uD800" : "2"),
                createBodyCase("longer than 16 MiB", a -> a.getString(0).equals("x") ? "x".repeat(17 << 20) : "2"));
    }

    @ParameterizedTest
    @MethodSource("listInvalidRowCases")
    void invalidValueRejectsOnlyItsRow(String expectedReason, SqlFunction.Body body) {
        source.append("s", "1\tx", "2\t2");

        loadMessages(
                declareTextFunction(body),
                createTransformJob(INPUT).maxErrors(1).property("strict_mode", "false"));

        assertThat(tableA.formatRows()).containsExactly("2,2");
        assertThat(millrace.rejects("j", 9).getFirst().reason()).contains("function 'transform'", expectedReason);
    }

    static List<Arguments> listPluginErrorCases() {
        return List.of(
                createBodyCase("returned a java.lang.Long, but declares the result type TEXT", _ -> 1L),
                createBodyCase(
                        "ArrayIndexOutOfBoundsException at io.millrace.core.PluginFunctionTest", a -> a.getString(1)),
                createBodyCase(
                        "declared nondeterministic()",
                        a -> a.getMessageMetadata().topic()),
                createBodyCase("StackOverflowError", _ -> {
                    throw new StackOverflowError();
                }),
                createBodyCase("IllegalStateException", _ -> {
                    throw new IllegalStateException("Login failed with password=hunter2");
                }));
    }

    @ParameterizedTest
    @MethodSource("listPluginErrorCases")
    void defectPausesJobAndRejectsNoRow(String expectedReason, SqlFunction.Body body) {
        source.append("s", "1\tx");

        MillraceException error = assertFails(
                ErrorCode.PLUGIN_ERROR,
                () -> loadMessages(
                        declareTextFunction(body), createTransformJob(INPUT).maxErrors(9)));

        assertThat(error.getMessage())
                .contains("function 'transform'", expectedReason)
                .doesNotContain("hunter2");
        assertThat(millrace.getCounters("j").read()).isZero();
    }

    @Test
    void outageIsRetriedWithoutDuplicates() {
        source.append("s", "1\tx", "2\ty");
        var callCount = new AtomicLong();

        loadMessages(
                declareTextFunction(arguments -> {
                    if (callCount.incrementAndGet() == 2) {
                        throw new OutageException("The lookup service is unavailable.");
                    }
                    return arguments.getString(0);
                }),
                createTransformJob(INPUT));

        assertThat(tableA.formatRows()).containsExactly("1,x", "2,y");
    }

    @Test
    void createValidatesArguments() {
        SqlFunction function = declare("transform(text, pattern)", "")
                .withParameters(ValueType.TEXT, ParameterType.parsedWith(Pattern::compile))
                .returning(
                        ValueType.BOOLEAN,
                        a -> a.get(1, Pattern.class).matcher(a.getString(0)).find());

        assertThatThrownBy(() -> loadMessages(function, createTransformJob(INPUT)))
                .hasMessageContaining("Usage: transform(text, pattern)");
        assertThatThrownBy(() -> loadMessages(function, createTransformJob(INPUT, new StringLiteral("("))))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("'(' is invalid: Unclosed group");
    }

    @Test
    void checkEvaluatesFunctionWithoutLoading() {
        source.append("s", "1\tabc");

        try (Millrace instance = createBuilder().function(REVERSE).open()) {
            assertThat(instance.check(createTransformJob(INPUT).build(), 9, 9).toString())
                    .contains("cba");
        }

        assertThat(tableA.formatRows()).isEmpty();
    }

    @Test
    void routesRows() {
        appendJson("events", "{'id':1,'input':'xb'}", "{'id':2,'input':'xa'}");

        loadMessages(
                declareTextFunction(arguments -> arguments.getString(0).substring(1)),
                createMultiTableBuilder().routeBy(Expression.function("transform", INPUT)));

        assertThat(tableA.formatRows()).containsExactly("2,NULL");
        assertThat(tableB.formatRows()).containsExactly("1,NULL");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void jobWithMissingFunctionPausesAndResumesWithIt(boolean isMultiTable) {
        source.appendToTopic("a", null, "1\tabc", "x\tdef");
        Job job = createTransformJob(INPUT)
                .table(TableName.of(isMultiTable ? "" : "a"))
                .maxErrors(9)
                .build();
        try (Millrace instance = createBuilder().function(REVERSE).open()) {
            instance.create(job);

            MillraceException error = assertPauses(ErrorCode.FUNCTION_NOT_FOUND);

            assertThat(error.getReason()).contains("'transform'");
            assertThat(listActions(error)).containsExactly(Remediation.Action.RESUME);
            assertThat(millrace.report("j").counters().read()).isZero();

            instance.lifecycle().resume("j", false);
            instance.catchUp("j");

            assertThat(tableA.formatRows()).containsExactly("1,cba");
            assertThatThrownBy(() -> millrace.lifecycle().replayRejects("j", false))
                    .hasMessageContaining("'transform'");
        }
    }

    @ParameterizedTest
    @CsvSource({"UPPER(), built-in", "other|ucase(), built-in", "cast(), keyword", "transform(), both"})
    void builderRefusesConflictingName(String signature, String expectedReason) {
        SqlFunction function = declare(signature, "").returning(ValueType.TEXT, _ -> "");

        assertThatThrownBy(() ->
                        createBuilder().function(REVERSE).function(function).open())
                .isInstanceOf(MillraceException.class)
                .hasMessageContainingAll("is refused", expectedReason);
    }

    private MillraceBuilder createBuilder() {
        return Millrace.builder(sink).plugin(() -> List.of(source.factory())).logger(logEntries::add);
    }

    private void loadMessages(SqlFunction function, Job.Builder job) {
        try (Millrace instance = createBuilder().function(function).open()) {
            instance.create(job.build());
            instance.catchUp("j");
        }
    }

    private static Job.Builder createTransformJob(Expression... arguments) {
        return createComputingJob(Expression.function("transform", arguments));
    }

    private static Job.Builder createComputingJob(Expression value) {
        return Job.builder("j", "a")
                .source("memory", Map.of())
                .columns("id", "input")
                .computedColumns(List.of(new ComputedColumn("v", value)));
    }

    private static SqlFunction declareTextFunction(SqlFunction.Body body) {
        return declare("transform(text)", "").withParameters(ValueType.TEXT).returning(ValueType.TEXT, body);
    }

    private static Arguments createTypeCase(
            ValueType type, String field, Object expectedArgument, String expectedText, SqlFunction.Body reader) {
        return arguments(type, field, expectedArgument, expectedText, reader);
    }

    private static Arguments createBodyCase(String expectedReason, SqlFunction.Body body) {
        return arguments(expectedReason, body);
    }
}
