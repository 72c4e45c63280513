package io.millrace.sql;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Settings;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import io.millrace.sql.grammar.RoutineLoadLexer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CharStreams;
import org.jspecify.annotations.Nullable;

/// Formats a job as a `CREATE ROUTINE LOAD` statement that parses to the same job.
public final class StatementFormatter {
    private static final Pattern STRING_SEGMENT = Pattern.compile("[^\\p{Cntrl}&&[^\\t\\n\\r]]++|(\\p{Cntrl})");

    private StatementFormatter() {}

    /// Returns the statement for `job`. Secrets in its settings are not redacted.
    public static String formatCreate(Job job) {
        var lines = new ArrayList<String>();
        // The job name is quoted as one identifier. Otherwise the part before a dot would be parsed as the table's
        // schema.
        lines.add("CREATE ROUTINE LOAD " + quoteName(job.name()) + formatOnClause(job));
        formatCondition("ROUTE BY", job.routeBy()).ifPresent(lines::add);
        if (!job.columns().isEmpty() || !job.computedColumns().isEmpty()) {
            lines.add(formatColumns(job, StatementFormatter::quoteName).collect(joining(", ", "COLUMNS (", ")")));
        }
        if (!job.partitions().isEmpty()) {
            lines.add("PARTITION " + formatNames(job.partitions()));
        }
        if (job.mode() != WriteMode.INSERT) {
            lines.add(job.mode().name());
        }
        formatCondition("PRECEDING FILTER", job.precedingFilter()).ifPresent(lines::add);
        formatCondition("WHERE", job.where()).ifPresent(lines::add);
        formatCondition("DELETE ON", job.deleteOn()).ifPresent(lines::add);
        if (!job.properties().values().isEmpty()) {
            lines.add("PROPERTIES "
                    + formatList(formatSettings(job.properties(), StatementFormatter::formatString), "    "));
        }
        var sourceSettings = new ArrayList<>(formatPluginConfig(job.source(), StatementFormatter::formatString));
        sourceSettings.add(
                "FORMAT = " + formatList(formatPluginConfig(job.format(), StatementFormatter::formatKey), "        "));
        lines.add("FROM STREAM " + formatList(sourceSettings, "    "));
        if (!job.comment().isEmpty()) {
            lines.add("COMMENT " + formatString(job.comment()));
        }
        return String.join("\n", lines) + ";";
    }

    private static String formatOnClause(Job job) {
        TableName table = job.table();
        if (table.schema() == null) {
            return job.isMultiTable() ? "" : " ON " + quoteName(table.name());
        }
        return " ON " + quoteName(table.schema()) + "." + (job.isMultiTable() ? "*" : quoteName(table.name()));
    }

    /// Returns the items of the `COLUMNS` clause.
    static Stream<String> formatColumns(Job job, UnaryOperator<String> nameFormatter) {
        return Stream.concat(
                job.columns().stream().map(nameFormatter),
                job.computedColumns().stream()
                        .map(column -> nameFormatter.apply(column.name()) + " = " + formatExpression(column.value())));
    }

    private static Optional<String> formatCondition(String clause, @Nullable Expression condition) {
        return Optional.ofNullable(condition).map(expression -> clause + " " + formatExpression(expression));
    }

    static String formatExpression(Expression expression) {
        return switch (expression) {
            case Expression.ColumnReference(String name) -> quoteName(name);
            case Expression.StringLiteral(String value) -> formatString(value);
            case Expression.NumericLiteral(BigDecimal value) -> value.toString();
            case Expression.NullLiteral _ -> "NULL";
            case Expression.FunctionCall(String name, List<Expression> arguments) ->
                arguments.stream().map(StatementFormatter::formatExpression).collect(joining(", ", name + "(", ")"));
            case Expression.OperatorCall(Operator operator, List<Expression> arguments)
            when operator == Operator.CAST && arguments.getLast() instanceof Expression.StringLiteral(String type) ->
                "CAST(%s AS %s)".formatted(formatExpression(arguments.getFirst()), type);
            case Expression.OperatorCall(Operator operator, List<Expression> arguments)
            when operator == Operator.CASE || operator == Operator.SWITCH ->
                formatCase(arguments.stream()
                        .map(StatementFormatter::formatExpression)
                        .toList());
            // Without parentheses, it would be parsed as a negative literal.
            case Expression.OperatorCall(Operator operator, List<Expression> arguments)
            when operator == Operator.NEGATE
                    && arguments.getFirst() instanceof Expression.NumericLiteral(BigDecimal value) ->
                "-(" + value + ")";
            case Expression.OperatorCall(Operator operator, List<Expression> arguments) ->
                formatOperatorCall(
                        operator,
                        arguments.stream()
                                .map(argument -> argument instanceof Expression.OperatorCall
                                        ? "(" + formatExpression(argument) + ")"
                                        : formatExpression(argument))
                                .toList());
        };
    }

    private static String formatOperatorCall(Operator operator, List<String> arguments) {
        String first = arguments.getFirst();
        List<String> rest = arguments.subList(1, arguments.size());
        return switch (operator) {
            case NOT, NEGATE -> operator.getSymbol() + " " + first;
            case IS_NULL -> first + " IS NULL";
            case IN -> first + " IN (" + String.join(", ", rest) + ")";
            case BETWEEN -> first + " BETWEEN " + String.join(" AND ", rest);
            case LIKE -> first + " LIKE " + String.join(" ESCAPE ", rest);
            default -> String.join(" " + operator.getSymbol() + " ", arguments);
        };
    }

    private static String formatCase(List<String> parts) {
        boolean hasOperand = parts.size() % 2 == 0;
        var text = new StringBuilder(hasOperand ? "CASE " + parts.getFirst() : "CASE");
        for (int i = hasOperand ? 1 : 0; i + 1 < parts.size(); i += 2) {
            text.append(" WHEN ").append(parts.get(i)).append(" THEN ").append(parts.get(i + 1));
        }
        return text + " ELSE " + parts.getLast() + " END";
    }

    private static List<String> formatPluginConfig(PluginConfig config, UnaryOperator<String> keyFormatter) {
        return Stream.concat(
                        Stream.of("TYPE = " + formatString(config.type().toUpperCase(Locale.ROOT))),
                        formatSettings(config.settings(), keyFormatter).stream())
                .toList();
    }

    private static List<String> formatSettings(Settings settings, UnaryOperator<String> keyFormatter) {
        var formatted = new ArrayList<String>();
        settings.values().forEach((name, settingValues) -> {
            String values =
                    settingValues.stream().map(StatementFormatter::formatString).collect(joining(", "));
            formatted.add(keyFormatter.apply(name) + " = " + (settingValues.size() == 1 ? values : "(" + values + ")"));
        });
        return formatted;
    }

    private static String formatList(List<String> items, String indent) {
        return items.stream().map(item -> "\n" + indent + item).collect(joining(",", "(", ")"));
    }

    private static String formatNames(List<String> names) {
        return names.stream().map(StatementFormatter::quoteName).collect(joining(", ", "(", ")"));
    }

    /// Leaves `key` unquoted unless it would be lexed as another token, such as a number or the keyword `FORMAT`.
    private static String formatKey(String key) {
        int type = new RoutineLoadLexer(CharStreams.fromString(key)).nextToken().getType();
        return key.matches("\\w+") && (type == RoutineLoadLexer.WORD || type == RoutineLoadLexer.ESCAPE)
                ? key
                : formatString(key);
    }

    private static String quoteName(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /// Returns a string literal, or a `CONCAT` if `value` has control characters that have no escape sequence.
    private static String formatString(String value) {
        List<String> segments = STRING_SEGMENT
                .matcher(value)
                .results()
                .map(segment -> segment.group(1) == null
                        ? quoteString(segment.group())
                        : "X'%02X'".formatted((int) segment.group().charAt(0)))
                .toList();
        return segments.size() > 1
                ? "CONCAT(" + String.join(", ", segments) + ")"
                : segments.isEmpty() ? "''" : segments.getFirst();
    }

    private static String quoteString(String value) {
        return "'"
                + value.replace("\\", "\\\\")
                        .replace("'", "''")
                        .replace("\t", "\\t")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + "'";
    }
}
