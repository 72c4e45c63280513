package io.millrace.sql;

import io.millrace.core.expression.Expression;

/// Parses expressions for jobs that are built with the Java API.
public final class Expressions {
    private Expressions() {}

    /// Parses a SQL expression, such as `amount > 0`.
    ///
    /// @throws io.millrace.api.InvalidJobException with the position of a syntax error
    public static Expression parse(String text) {
        var range = new ScriptSplitter.StatementRange(0, text.length(), true, ScriptSplitter.Terminator.NONE, -1, -1);
        var parser = new StatementParser(new ScriptSource(text), range);
        return new ExpressionAstBuilder(parser, new LiteralParser(parser)).build(parser.parseExpression());
    }
}
