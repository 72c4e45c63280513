package io.millrace.sql;

import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.TokenSource;

/// A token stream that limits the parser's lookahead. `interval - ...` may start an interval or subtract from a column,
/// and the time to resolve that ambiguity grows superlinearly with the lookahead.
final class BoundedLookaheadTokenStream extends CommonTokenStream {
    private static final int MAX_LOOKAHEAD_TOKENS = 40;

    private final StatementParser parser;

    /// The token index at which the current lookahead started, or -1 outside a lookahead.
    private int decisionIndex = -1;

    BoundedLookaheadTokenStream(TokenSource lexer, StatementParser parser) {
        super(lexer);
        this.parser = parser;
    }

    @Override
    public int mark() {
        decisionIndex = index();
        return super.mark();
    }

    @Override
    public void release(int marker) {
        decisionIndex = -1;
    }

    @Override
    public void consume() {
        if (decisionIndex >= 0 && index() - decisionIndex > MAX_LOOKAHEAD_TOKENS) {
            throw parser.createSyntaxError(
                    get(decisionIndex),
                    "the expression is ambiguous. Quote a column name with backticks, or put the quantity of an INTERVAL in parentheses.");
        }
        super.consume();
    }
}
