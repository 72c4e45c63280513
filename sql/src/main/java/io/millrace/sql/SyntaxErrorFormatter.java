package io.millrace.sql;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Wording;
import io.millrace.sql.grammar.RoutineLoadLexer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.IntervalSet;

/// Formats the reason of a syntax error, with the expected tokens or a spelling suggestion.
final class SyntaxErrorFormatter {
    private static final IntervalSet STATEMENT_KEYWORDS = new IntervalSet(
            RoutineLoadLexer.CREATE,
            RoutineLoadLexer.ALTER,
            RoutineLoadLexer.DROP,
            RoutineLoadLexer.SHOW,
            RoutineLoadLexer.PAUSE,
            RoutineLoadLexer.RESUME,
            RoutineLoadLexer.STOP,
            RoutineLoadLexer.REPLAY,
            RoutineLoadLexer.PURGE);

    private SyntaxErrorFormatter() {}

    /// Explains why `token` is not valid after `precedingText`. If `isSecret`, the result omits the token's text.
    static String formatReason(Token token, IntervalSet expected, String precedingText, boolean isSecret) {
        String text = token.getText();
        if (token.getType() == RoutineLoadLexer.UNRECOGNIZED && "'\"`".contains(text)) {
            return "unterminated quote. Inside a string, escape a quote or a backslash by doubling it.";
        }
        if (token.getType() == RoutineLoadLexer.UNRECOGNIZED && "‘’“”".contains(text)) {
            return "unexpected typographic quote. Use an ASCII ' instead.";
        }
        // Doris's SHOW CREATE prints "["$.id"]".
        if (precedingText.matches("(?s).*\"\\[\\s*+\"\\$[^\"]*+")) {
            return "an unescaped quote terminates the string. Put jsonpaths in single quotes, or escape each inner quote with a backslash.";
        }
        if (STATEMENT_KEYWORDS.contains(token.getType()) && expected.contains(Token.EOF)) {
            return "a semicolon is missing before this statement.";
        }

        boolean canShowToken = token.getType() != Token.EOF && token.getType() != RoutineLoadLexer.STRING && !isSecret;
        List<String> alternatives = describeTokens(expected);
        String problem = token.getType() == Token.EOF
                ? "unexpected end of statement"
                : "unexpected " + (canShowToken ? Wording.quote(text) : "token");
        Optional<String> suggestion = canShowToken && token.getType() == RoutineLoadLexer.WORD
                ? Wording.findClosestName(
                        text,
                        alternatives.stream()
                                .filter(choice -> choice.matches("[A-Z]+"))
                                .toList())
                : Optional.empty();
        return problem + "."
                + suggestion
                        .map(" Did you mean %s?"::formatted)
                        .orElse(alternatives.isEmpty() ? "" : " Expected " + String.join(", ", alternatives) + ".");
    }

    private static List<String> describeTokens(IntervalSet expected) {
        boolean acceptsName = expected.contains(RoutineLoadLexer.WORD);
        boolean acceptsOperator = expected.contains(RoutineLoadLexer.DIV);
        return expected.toList().stream()
                .map(type -> switch (type) {
                    case Token.EOF -> "the end of the statement";
                    case RoutineLoadLexer.WORD, RoutineLoadLexer.BACKTICKED -> "a name";
                    case RoutineLoadLexer.STRING, RoutineLoadLexer.HEX, RoutineLoadLexer.CHAR -> "a string";
                    case RoutineLoadLexer.NUMBER -> "a number";
                    default ->
                        requireNonNullElse(RoutineLoadLexer.VOCABULARY.getLiteralName(type), "")
                                .replaceAll("^'([A-Z]+)'$", "$1");
                })
                // Most keywords are valid wherever a name is, so listing them would not help.
                .filter(choice -> !choice.isEmpty() && !(acceptsName && choice.matches("[A-Z]+")))
                .map(choice -> acceptsOperator && choice.matches("'[^,)]+'") ? "an operator" : choice)
                .distinct()
                .sorted(Comparator.comparing(choice -> choice.startsWith("the")))
                .toList();
    }
}
