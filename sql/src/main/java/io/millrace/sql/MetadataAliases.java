package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Wording;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.sql.grammar.RoutineLoadParser.MetadataContext;
import io.millrace.sql.grammar.RoutineLoadParser.MetadataItemContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/// The aliases of StarRocks's `INCLUDE METADATA`. In the expressions of the statement, each is replaced by a call of a
/// `message_` function, so the job does not store them.
final class MetadataAliases {
    /// StarRocks's function for the value of a key in a map, for which `map[key]` is short.
    static final String ELEMENT_AT = "element_at";

    private static final Map<String, String> FUNCTIONS_BY_KEY = Map.of(
            "KEY",
            "message_key",
            "TOPIC",
            "message_topic",
            "PARTITION",
            "message_partition",
            "OFFSET",
            "message_offset",
            "TIMESTAMP_MS",
            "message_timestamp_ms",
            "HEADERS",
            "message_headers");
    private static final Expression HEADERS = Expression.function("message_headers");

    private record Alias(Expression value, MetadataItemContext node) {}

    private final StatementParser parser;
    private final Map<String, Alias> aliases = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> referencedNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    MetadataAliases(StatementParser parser, LiteralParser literals, List<MetadataContext> clauses) {
        this.parser = parser;
        for (MetadataItemContext item : clauses.stream()
                .flatMap(clause -> clause.metadataItem().stream())
                .toList()) {
            String function = FUNCTIONS_BY_KEY.get(item.word().getText().toUpperCase(Locale.ROOT));
            if (function == null) {
                throw parser.createSyntaxError(
                        item, "expected KEY, TOPIC, PARTITION, OFFSET, TIMESTAMP_MS or HEADERS.");
            }
            String name = literals.parseName(item.name() == null ? item.word() : item.name());
            if (aliases.put(name, new Alias(Expression.function(function), item)) != null) {
                throw parser.createValidationError(
                        item,
                        "the alias %s is specified twice. Rename one of them with AS.".formatted(Wording.quote(name)));
            }
        }
    }

    /// Returns `expression` with the aliases replaced. `element_at` of the headers becomes `message_header`.
    Expression expandAliases(Expression expression) {
        List<Expression> arguments =
                expression.arguments().stream().map(this::expandAliases).toList();
        return switch (expression) {
            case Expression.ColumnReference(String name)
            when aliases.containsKey(name) -> {
                referencedNames.add(name);
                yield requireNonNull(aliases.get(name)).value();
            }
            case Expression.FunctionCall(String name, var _)
            when name.equals(ELEMENT_AT)
                    && arguments.size() == 2
                    && arguments.getFirst().equals(HEADERS) ->
                Expression.function("message_header", arguments.getLast());
            case Expression.FunctionCall(String name, var _) -> new Expression.FunctionCall(name, arguments);
            case Expression.OperatorCall(Operator operator, var _) -> new Expression.OperatorCall(operator, arguments);
            default -> expression;
        };
    }

    /// Rejects an alias that is also one of `columnNames`, and warns of each alias that has not been expanded.
    void validateAliases(List<String> columnNames, Consumer<String> warnings) {
        aliases.forEach((name, alias) -> {
            if (columnNames.stream().anyMatch(name::equalsIgnoreCase)) {
                throw parser.createValidationError(
                        alias.node(),
                        "the alias %s is also a name in COLUMNS. Rename it with AS.".formatted(Wording.quote(name)));
            } else if (!referencedNames.contains(name)) {
                warnings.accept(
                        "The alias %s of INCLUDE METADATA has no effect, because no expression of this statement references it. To load it, assign it to a column in COLUMNS."
                                .formatted(Wording.quote(name)));
            }
        });
    }
}
