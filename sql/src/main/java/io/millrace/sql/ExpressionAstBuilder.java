package io.millrace.sql;

import static java.util.stream.Collectors.joining;

import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.sql.grammar.RoutineLoadLexer;
import io.millrace.sql.grammar.RoutineLoadParser.CallContext;
import io.millrace.sql.grammar.RoutineLoadParser.CaseExpressionContext;
import io.millrace.sql.grammar.RoutineLoadParser.CastContext;
import io.millrace.sql.grammar.RoutineLoadParser.ComparisonContext;
import io.millrace.sql.grammar.RoutineLoadParser.ConstantContext;
import io.millrace.sql.grammar.RoutineLoadParser.ExpressionContext;
import io.millrace.sql.grammar.RoutineLoadParser.FactorContext;
import io.millrace.sql.grammar.RoutineLoadParser.GroupContext;
import io.millrace.sql.grammar.RoutineLoadParser.IntervalContext;
import io.millrace.sql.grammar.RoutineLoadParser.IsContext;
import io.millrace.sql.grammar.RoutineLoadParser.LiteralContext;
import io.millrace.sql.grammar.RoutineLoadParser.MatchesContext;
import io.millrace.sql.grammar.RoutineLoadParser.NegationContext;
import io.millrace.sql.grammar.RoutineLoadParser.NumberContext;
import io.millrace.sql.grammar.RoutineLoadParser.ProductContext;
import io.millrace.sql.grammar.RoutineLoadParser.RangeContext;
import io.millrace.sql.grammar.RoutineLoadParser.ReferenceContext;
import io.millrace.sql.grammar.RoutineLoadParser.SumContext;
import io.millrace.sql.grammar.RoutineLoadParser.UnaryContext;
import io.millrace.sql.grammar.RoutineLoadParser.WordContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;

/// Converts the parse tree of an expression to an [Expression].
final class ExpressionAstBuilder {
    private static final int MAX_DEPTH = 60;
    private static final int MAX_PRECISION = 100;
    private static final int MAX_SCALE = 1000;
    private static final Pattern NUMBER = Pattern.compile("[\\d.]{1,200}([eE][+-]?\\d{1,4})?");
    private static final Set<String> TYPED_LITERALS = Set.of("DATE", "TIME", "TIMESTAMP");

    private static final Set<String> NILADIC_FUNCTIONS = Set.of("CURRENT_DATE", "CURRENT_TIMESTAMP");
    private static final Set<String> INTERVAL_FUNCTIONS = Set.of("date_add", "date_sub", "adddate", "subdate");

    private final StatementParser parser;
    private final LiteralParser literals;

    ExpressionAstBuilder(StatementParser parser, LiteralParser literals) {
        this.parser = parser;
        this.literals = literals;
    }

    Expression build(ExpressionContext context) {
        Expression expression = visitExpression(context);
        if (!isWithinDepth(expression, MAX_DEPTH)) {
            throw parser.createSyntaxError(
                    context, "the expression is more than %d operators deep. Simplify it.".formatted(MAX_DEPTH));
        }
        return expression;
    }

    private static boolean isWithinDepth(Expression expression, int depth) {
        return expression.arguments().stream().allMatch(argument -> depth > 0 && isWithinDepth(argument, depth - 1));
    }

    private Expression visitExpression(ExpressionContext context) {
        return combineOperands(
                Operator.OR,
                context.conjunction(),
                conjunction -> combineOperands(Operator.AND, conjunction.negation(), this::visitNegation));
    }

    private static <T> Expression combineOperands(
            Operator operator, List<T> operands, Function<T, Expression> visitor) {
        List<Expression> arguments = operands.stream().map(visitor).toList();
        return arguments.size() == 1 ? arguments.getFirst() : new Expression.OperatorCall(operator, arguments);
    }

    private Expression visitNegation(NegationContext context) {
        if (context.NOT() != null) {
            return Expression.call(Operator.NOT, visitNegation(context.negation()));
        }
        Expression left = visitSum(context.sum());
        return switch (context.predicate()) {
            case ComparisonContext predicate ->
                Expression.call(toOperator(predicate.operator), left, visitSum(predicate.sum()));
            case IsContext predicate -> negateIf(predicate.NOT() != null, createIsPredicate(left, predicate.keyword));
            case MatchesContext predicate ->
                negateIf(predicate.NOT() != null, Expression.function("regexp", left, visitSum(predicate.sum())));
            case RangeContext predicate -> {
                Operator operator = predicate.IN() != null
                        ? Operator.IN
                        : predicate.LIKE() != null ? Operator.LIKE : Operator.BETWEEN;
                List<Expression> arguments = Stream.concat(
                                Stream.of(left), predicate.sum().stream().map(this::visitSum))
                        .toList();
                yield negateIf(predicate.NOT() != null, new Expression.OperatorCall(operator, arguments));
            }
            case null, default -> left;
        };
    }

    private static Expression createIsPredicate(Expression value, Token keyword) {
        if (keyword.getType() == RoutineLoadLexer.NULL) {
            return Expression.call(Operator.IS_NULL, value);
        }
        var expectedNegation = new Expression.NumericLiteral(
                keyword.getType() == RoutineLoadLexer.TRUE ? BigDecimal.ZERO : BigDecimal.ONE);
        return Expression.call(Operator.SAME, Expression.call(Operator.NOT, value), expectedNegation);
    }

    private static Expression negateIf(boolean isNegated, Expression condition) {
        return isNegated ? Expression.call(Operator.NOT, condition) : condition;
    }

    private Expression visitSum(SumContext context) {
        List<ProductContext> products = context.product();
        Expression result = visitProduct(products.getFirst());
        for (int i = 0; i < context.operators.size(); i++) {
            Operator operator = toOperator(context.operators.get(i));
            ProductContext next = products.get(i + 1);
            result = unwrap(next) instanceof IntervalContext interval
                    ? createIntervalCall(operator == Operator.ADD ? "date_add" : "date_sub", result, interval)
                    : Expression.call(operator, result, visitProduct(next));
        }
        return result;
    }

    private Expression visitProduct(ProductContext context) {
        List<FactorContext> factors = context.factor();
        Expression result = visitFactor(factors.getFirst());
        for (int i = 0; i < context.operators.size(); i++) {
            result = Expression.call(toOperator(context.operators.get(i)), result, visitFactor(factors.get(i + 1)));
        }
        return result;
    }

    /// Skips the rule nodes that have a single rule node as their child.
    private static ParseTree unwrap(ParseTree tree) {
        return tree.getChildCount() == 1 && tree.getChild(0) instanceof ParserRuleContext child ? unwrap(child) : tree;
    }

    private Expression createIntervalCall(String function, Expression time, IntervalContext interval) {
        return Expression.function(
                function,
                time,
                visitSum(interval.sum()),
                new Expression.StringLiteral(interval.WORD().getText()));
    }

    private Expression visitCall(CallContext call) {
        String name = call.function().getText().toLowerCase(Locale.ROOT);
        List<ExpressionContext> argumentNodes = call.expression();
        if (INTERVAL_FUNCTIONS.contains(name)
                && argumentNodes.size() == 2
                && unwrap(argumentNodes.getLast()) instanceof IntervalContext interval) {
            return createIntervalCall(name, visitExpression(argumentNodes.getFirst()), interval);
        }
        List<Expression> arguments =
                argumentNodes.stream().map(this::visitExpression).toList();
        // SHOW CREATE formats a string with control characters as a CONCAT of literals.
        if (name.equals("concat")
                && argumentNodes.size() > 1
                && arguments.stream().allMatch(Expression.StringLiteral.class::isInstance)) {
            return new Expression.StringLiteral(arguments.stream()
                    .map(text -> ((Expression.StringLiteral) text).value())
                    .collect(joining()));
        }
        return new Expression.FunctionCall(name, arguments);
    }

    private Expression visitCase(CaseExpressionContext caseNode) {
        var arguments = new ArrayList<Expression>();
        if (caseNode.operand != null) {
            arguments.add(visitExpression(caseNode.operand));
        }
        caseNode.whenClause()
                .forEach(branch -> branch.expression().forEach(part -> arguments.add(visitExpression(part))));
        arguments.add(
                caseNode.elseResult == null ? new Expression.NullLiteral() : visitExpression(caseNode.elseResult));
        return new Expression.OperatorCall(caseNode.operand == null ? Operator.CASE : Operator.SWITCH, arguments);
    }

    private Expression visitCast(CastContext cast) {
        String typeName = cast.word().stream()
                .map(WordContext::getText)
                .collect(joining(" "))
                .toUpperCase(Locale.ROOT);
        String typeArguments = cast.NUMBER().isEmpty()
                ? ""
                : cast.NUMBER().stream().map(ParseTree::getText).collect(joining(",", "(", ")"));
        return Expression.call(
                Operator.CAST,
                visitExpression(cast.expression()),
                new Expression.StringLiteral(typeName + typeArguments));
    }

    private Expression visitFactor(FactorContext context) {
        return switch (context) {
            case UnaryContext unary ->
                switch (unary.sign.getText()) {
                    case "-" ->
                        unary.factor() instanceof NumberContext digits
                                ? new Expression.NumericLiteral(
                                        parseNumber(digits).negate())
                                : Expression.call(Operator.NEGATE, visitFactor(unary.factor()));
                    case "!" -> Expression.call(Operator.NOT, visitFactor(unary.factor()));
                    default -> visitFactor(unary.factor());
                };
            case GroupContext group -> visitExpression(group.expression());
            case LiteralContext literal -> new Expression.StringLiteral(literals.parseText(literal.bytes()));
            case CaseExpressionContext caseNode -> visitCase(caseNode);
            case CastContext cast -> visitCast(cast);
            case CallContext call -> visitCall(call);
            case IntervalContext interval ->
                throw parser.createSyntaxError(
                        interval, "INTERVAL is allowed only after + or -, or in date_add or date_sub.");
            case ConstantContext constant ->
                constant.NULL() != null
                        ? new Expression.NullLiteral()
                        : new Expression.NumericLiteral(constant.TRUE() != null ? BigDecimal.ONE : BigDecimal.ZERO);
            case ReferenceContext reference -> visitReference(reference);
            default -> new Expression.NumericLiteral(parseNumber(context));
        };
    }

    /// The limits apply to the value and not to its text, so that the output of `SHOW CREATE` parses again.
    private BigDecimal parseNumber(FactorContext context) {
        BigDecimal value = NUMBER.matcher(context.getText()).matches() ? new BigDecimal(context.getText()) : null;
        if (value == null || value.precision() > MAX_PRECISION || Math.abs(value.scale()) > MAX_SCALE) {
            throw parser.createSyntaxError(
                    context,
                    "the number has too many digits. The maximum precision is %d, and the maximum absolute scale is %d."
                            .formatted(MAX_PRECISION, MAX_SCALE));
        }
        return value;
    }

    private Expression visitReference(ReferenceContext context) {
        String name = literals.parseName(context.column());
        if (context.subscript != null) {
            return Expression.function(
                    MetadataAliases.ELEMENT_AT,
                    new Expression.ColumnReference(name),
                    visitExpression(context.subscript));
        }
        if (context.STRING() == null) {
            boolean isFunction = NILADIC_FUNCTIONS.contains(context.getText().toUpperCase(Locale.ROOT));
            return isFunction ? Expression.function(name) : new Expression.ColumnReference(name);
        }
        if (!TYPED_LITERALS.contains(name.toUpperCase(Locale.ROOT))) {
            throw parser.createSyntaxError(context.STRING().getSymbol(), "an operator is missing before this string.");
        }
        return new Expression.StringLiteral(
                literals.parseString(context.STRING().getSymbol()));
    }

    private static Operator toOperator(Token token) {
        String symbol = switch (token.getText().toUpperCase(Locale.ROOT)) {
            case "!=" -> "<>";
            case "MOD" -> "%";
            case String other -> other;
        };
        return Stream.of(Operator.values())
                .filter(operator -> operator.getSymbol().equals(symbol))
                .findFirst()
                .orElseThrow();
    }
}
