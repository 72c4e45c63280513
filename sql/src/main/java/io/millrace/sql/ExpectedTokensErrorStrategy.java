package io.millrace.sql;

import org.antlr.v4.runtime.DefaultErrorStrategy;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/// Tracks all tokens that are valid at an error position. The parser reports only some of them, because it has skipped
/// the optional elements by the time it fails.
final class ExpectedTokensErrorStrategy extends DefaultErrorStrategy {
    private int tokenIndex = -1;
    private int state;
    private @Nullable ParserRuleContext context;

    @Override
    public void sync(Parser parser) {
        if (tokenIndex != parser.getInputStream().index()) {
            tokenIndex = parser.getInputStream().index();
            state = parser.getState();
            context = parser.getContext();
        }
        super.sync(parser);
    }

    IntervalSet getExpectedTokensAtError(Parser parser) {
        IntervalSet expected = parser.getExpectedTokens();
        return tokenIndex == parser.getInputStream().index()
                ? expected.or(parser.getATN().getExpectedTokens(state, context))
                : expected;
    }
}
