package io.millrace.core.expression;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/// The syntax tree of an expression, which is evaluated for each row.
public sealed interface Expression {
    static Expression call(Operator operator, Expression... arguments) {
        return new OperatorCall(operator, List.of(arguments));
    }

    static Expression function(String name, Expression... arguments) {
        return new FunctionCall(name, List.of(arguments));
    }

    /// Returns the names of the fields and columns that this expression references.
    default Stream<String> getReferencedNames() {
        return this instanceof ColumnReference(String name)
                ? Stream.of(name)
                : arguments().stream().flatMap(Expression::getReferencedNames);
    }

    /// Returns the names of the functions that this expression calls.
    default Stream<String> getCalledFunctionNames() {
        Stream<String> nestedNames = arguments().stream().flatMap(Expression::getCalledFunctionNames);
        return this instanceof FunctionCall call ? Stream.concat(Stream.of(call.name()), nestedNames) : nestedNames;
    }

    /// Returns the child expressions.
    default List<Expression> arguments() {
        return List.of();
    }

    /// A reference to a source field or a column.
    record ColumnReference(String name) implements Expression {}

    /// A string, which is coerced to a number, a date or a time if the other operand has that type.
    record StringLiteral(String value) implements Expression {}

    /// A number. `TRUE` is 1 and `FALSE` is 0.
    record NumericLiteral(BigDecimal value) implements Expression {
        public static final NumericLiteral TRUE = new NumericLiteral(BigDecimal.ONE);
        public static final NumericLiteral FALSE = new NumericLiteral(BigDecimal.ZERO);
    }

    record NullLiteral() implements Expression {}

    /// A call of a built-in function, or of a plugin's.
    record FunctionCall(String name, List<Expression> arguments) implements Expression {
        public FunctionCall {
            name = name.toLowerCase(Locale.ROOT);
            arguments = List.copyOf(arguments);
        }
    }

    record OperatorCall(Operator operator, List<Expression> arguments) implements Expression {
        public OperatorCall {
            arguments = List.copyOf(arguments);
            if (!operator.acceptsArgumentCount(arguments.size())) {
                throw new IllegalArgumentException(
                        "%s does not accept %d arguments".formatted(operator, arguments.size()));
            }
        }
    }
}
