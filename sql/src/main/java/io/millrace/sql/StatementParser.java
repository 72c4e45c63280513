package io.millrace.sql;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.sql.grammar.RoutineLoadLexer;
import io.millrace.sql.grammar.RoutineLoadParser;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/// Runs the ANTLR parser on one statement, and reports errors with their position in the script.
final class StatementParser extends BaseErrorListener {
    /// Allows about 80 levels of parentheses, which every later recursive traversal can handle.
    private static final int MAX_RULE_DEPTH = 500;

    /// The parse tree uses several hundred bytes per character.
    private static final int MAX_STATEMENT_LENGTH = 1 << 20;

    private final ScriptSource source;
    private final ScriptSplitter.StatementRange range;
    private final RoutineLoadParser parser;
    private final ExpectedTokensErrorStrategy errorStrategy = new ExpectedTokensErrorStrategy();

    StatementParser(ScriptSource source, ScriptSplitter.StatementRange range) {
        this.source = source;
        this.range = range;
        if (range.end() - range.start() > MAX_STATEMENT_LENGTH) {
            throw source.createSyntaxError(
                    range.unterminatedOffset() < 0 ? range.start() : range.unterminatedOffset(),
                    "the statement is longer than %d MiB. Check its quotes and its semicolon, or shorten its lists."
                            .formatted(MAX_STATEMENT_LENGTH >> 20));
        }
        var lexer = new RoutineLoadLexer(CharStreams.fromString(source.getSubstring(range.start(), range.end())));
        parser = new RoutineLoadParser(new BoundedLookaheadTokenStream(lexer, this)) {
            @Override
            public void enterRule(ParserRuleContext context, int state, int rule) {
                if (context.depth() > MAX_RULE_DEPTH) {
                    throw createSyntaxError(getCurrentToken(), "the expression is nested too deeply. Simplify it.");
                }
                super.enterRule(context, state, rule);
            }
        };
        parser.setErrorHandler(errorStrategy);
        parser.removeErrorListeners();
        parser.addErrorListener(this);
    }

    RoutineLoadParser.StatementContext parseStatement() {
        return parser.singleStatement().statement();
    }

    RoutineLoadParser.ExpressionContext parseExpression() {
        return parser.standaloneExpression().expression();
    }

    InvalidJobException createSyntaxError(Token token, String reason) {
        return source.createSyntaxError(getOffset(token), reason);
    }

    InvalidJobException createSyntaxError(ParserRuleContext context, String reason) {
        return createSyntaxError(context.getStart(), reason);
    }
    /// Returns an error for a `node` that is syntactically valid, but whose value is invalid or not supported.
    InvalidJobException createValidationError(ParserRuleContext node, String reason) {
        return new InvalidJobException(source.formatError(getOffset(node.getStart()), reason));
    }

    /// Adds the position of `node` to `error`, and keeps its code and remediations.
    InvalidJobException createValidationError(ParserRuleContext node, InvalidJobException error) {
        return new InvalidJobException(
                error.getErrorCode(),
                source.formatError(getOffset(node.getStart()), error.getReason()),
                error.getRemediations().toArray(Remediation[]::new));
    }

    @Override
    public void syntaxError(
            Recognizer<?, ?> recognizer,
            Object symbol,
            int line,
            int column,
            String message,
            @Nullable RecognitionException e) {
        var token = (Token) symbol;
        // After a lookahead, the parser knows only the tokens that were expected where the lookahead started.
        boolean isAfterLookahead = e instanceof NoViableAltException noViableAlt
                && noViableAlt.getStartToken().getTokenIndex() != token.getTokenIndex();
        IntervalSet expected = isAfterLookahead ? new IntervalSet() : errorStrategy.getExpectedTokensAtError(parser);
        int offset = getOffset(token);
        throw source.createSyntaxError(
                offset,
                SyntaxErrorFormatter.formatReason(
                        token, expected, source.getSubstring(range.start(), offset), source.isSecret(offset)));
    }

    private int getOffset(Token token) {
        return token.getType() == Token.EOF
                ? range.start()
                        + source.getSubstring(range.start(), range.end())
                                .stripTrailing()
                                .length()
                : source.getText().offsetByCodePoints(range.start(), token.getStartIndex());
    }
}
