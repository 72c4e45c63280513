package io.millrace.core.expression;

/// The operator of an [Expression.OperatorCall]. The constants are persisted by name.
public enum Operator {
    OR("OR", 2, Integer.MAX_VALUE),
    AND("AND", 2, Integer.MAX_VALUE),
    NOT("NOT", 1, 1),
    EQUAL("=", 2, 2),
    /// Null-safe equality.
    SAME("<=>", 2, 2),
    NOT_EQUAL("<>", 2, 2),
    LESS("<", 2, 2),
    AT_MOST("<=", 2, 2),
    GREATER(">", 2, 2),
    AT_LEAST(">=", 2, 2),
    /// The arguments are a value, then the list.
    IN("IN", 2, Integer.MAX_VALUE),
    BETWEEN("BETWEEN", 3, 3),
    /// The arguments are a value, a pattern, and optionally an escape character other than the backslash.
    LIKE("LIKE", 2, 3),
    IS_NULL("IS NULL", 1, 1),
    ADD("+", 2, 2),
    SUBTRACT("-", 2, 2),
    MULTIPLY("*", 2, 2),
    DIVIDE("/", 2, 2),
    /// Integer division.
    QUOTIENT("DIV", 2, 2),
    REMAINDER("%", 2, 2),
    NEGATE("-", 1, 1),
    /// Searched `CASE`. The arguments are pairs of a condition and a result, then the `ELSE` result.
    CASE("CASE", 3, Integer.MAX_VALUE),
    /// Simple `CASE`. The arguments are a value, pairs of a comparand and a result, then the `ELSE` result.
    SWITCH("CASE", 4, Integer.MAX_VALUE),
    /// The arguments are a value and a string literal with the name of the type.
    CAST("CAST", 2, 2);

    private final String symbol;
    private final int minArgumentCount;
    private final int maxArgumentCount;

    Operator(String symbol, int minArgumentCount, int maxArgumentCount) {
        this.symbol = symbol;
        this.minArgumentCount = minArgumentCount;
        this.maxArgumentCount = maxArgumentCount;
    }

    /// Returns the operator's SQL syntax.
    public String getSymbol() {
        return symbol;
    }

    boolean acceptsArgumentCount(int argumentCount) {
        boolean hasPairs = this == CASE || this == SWITCH;
        return argumentCount >= minArgumentCount
                && argumentCount <= maxArgumentCount
                && (!hasPairs || (argumentCount - minArgumentCount) % 2 == 0);
    }
}
