package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.parseCondition;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.expression.EvaluationContext;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.ExpressionCompiler;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.convert.ValueConverter;
import io.millrace.core.internal.convert.ValueFormatOptions;
import java.time.ZoneId;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/// A row with a column of each type, on which expressions are evaluated.
final class SampleRow implements EvaluationContext {
    private static final ZoneId ZONE = ZoneId.of("Asia/Shanghai");

    private record SampleColumn(String name, Type type, String field) {}

    private static final List<SampleColumn> ROW = List.of(
            new SampleColumn("id", Type.Int.ofBits(64), "7"),
            new SampleColumn("big", Type.Int.ofBits(64), "9223372036854775807"),
            new SampleColumn("none", Type.Int.ofBits(64), ""),
            new SampleColumn("price", new Type.Decimal(10, 2), "0.10"),
            new SampleColumn("wide", Type.Decimal.UNLIMITED, "12345678901234567890.5"),
            new SampleColumn("ratio", new Type.Real(true), "0.1"),
            new SampleColumn("huge", new Type.Real(false), "1e308"),
            new SampleColumn("count", new Type.Real(false), "12000000"),
            new SampleColumn("paid", new Type.Bool(), "true"),
            new SampleColumn("name", Type.Text.UNLIMITED, "Zoë_1%"),
            new SampleColumn("code", Type.Text.UNLIMITED, "007.5"),
            new SampleColumn("truth", Type.Text.UNLIMITED, "true"),
            new SampleColumn(
                    "doc",
                    Type.Text.UNLIMITED,
                    "{\"a\": {\"b\": [1.50, \"x\\ny\", null]}, \"n\": 12345678901234567890.5}"),
            new SampleColumn("blank", Type.Text.UNLIMITED, ""),
            new SampleColumn("day", new Type.Date(), "2024-01-05"),
            new SampleColumn("clock", new Type.Time(6), "09:30"),
            new SampleColumn("local", new Type.Timestamp(6, false), "2024-01-05 10:00:00"),
            new SampleColumn("instant", new Type.Timestamp(6, true), "2024-01-05 02:00:00Z"));

    private final ExpressionCompiler compiler = new ExpressionCompiler(this);

    SampleRow() {
        var chunk = new Chunk(ROW.stream().map(SampleColumn::type).toList());
        for (int i = 0; i < ROW.size(); i++) {
            byte[] field = ROW.get(i).field().getBytes(UTF_8);
            new ValueConverter(ROW.get(i).type(), ZONE).convert(field, 0, field.length, chunk.vector(i), 0);
            compiler.defineColumn(ROW.get(i).name(), chunk, i);
        }
    }

    BooleanSupplier compileCondition(String text) {
        return compiler.compileCondition("WHERE", parseCondition(text));
    }

    /// Returns a supplier of the expression's value as text, or of `NULL` if the value is NULL.
    Supplier<String> compileValue(String text) {
        Runnable step = compiler.defineComputedValue(
                "result", Expression.function("ifnull", parseCondition(text), new Expression.StringLiteral("NULL")));
        return () -> {
            step.run();
            return compiler.compileToString("result").get();
        };
    }

    @Override
    public FunctionRegistry getFunctions() {
        return FunctionRegistry.BUILT_IN;
    }

    @Override
    public ValueFormatOptions getValueFormatOptions() {
        return new ValueFormatOptions(Settings.NONE, ZONE);
    }

    @Override
    public MessageMetadata getMessageMetadata() {
        return MessageMetadata.NONE;
    }

    @Override
    public boolean tryCoerceToNull() {
        return false;
    }
}
