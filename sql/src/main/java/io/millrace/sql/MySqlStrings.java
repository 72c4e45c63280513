package io.millrace.sql;

import java.util.function.UnaryOperator;

/// Converts MySQL's string literals, in which a backslash starts an escape sequence.
public final class MySqlStrings {
    private static final String CONTROL_ESCAPES = "0btnrZ";
    private static final String CONTROL_CHARACTERS = "\0\b\t\n\r\032";

    private MySqlStrings() {}

    /// Returns the value of `literal`, which includes its quotes.
    public static String decodeLiteral(String literal) {
        char quote = literal.charAt(0);
        var value = new StringBuilder();
        for (int index = 1; index < literal.length() - 1; index++) {
            char current = literal.charAt(index);
            if (current == '\\') {
                value.append(decodeEscape(literal.charAt(++index)));
            } else {
                value.append(current);
                index += current == quote ? 1 : 0;
            }
        }
        return value.toString();
    }

    /// Rewrites the single-quoted literals of a pass-through `statement` for a database without backslash escapes.
    public static String toStandardLiterals(String statement) {
        return replaceTokens(
                statement,
                "\\",
                token -> token.startsWith("'") ? "'" + decodeLiteral(token).replace("'", "''") + "'" : token);
    }

    /// Separates adjacent minus signs. A driver binds -1 in `n-?` as `n--1`, which other databases read as a
    /// comment.
    static String separateMinusSigns(String sql) {
        return replaceTokens(sql, "--", token -> token.equals("-") ? "- " : token);
    }

    /// Applies `replacer` to the [MySQL-specific tokens][ScriptSplitter#findMySqlTokens] of `sql`. The scan is
    /// skipped if `sql` does not contain `requiredText`.
    private static String replaceTokens(String sql, String requiredText, UnaryOperator<String> replacer) {
        if (!sql.contains(requiredText)) {
            return sql;
        }
        var result = new StringBuilder();
        int copiedLength = 0;
        for (ScriptSplitter.TextRange token : ScriptSplitter.findMySqlTokens(sql)) {
            result.append(sql, copiedLength, token.start())
                    .append(replacer.apply(sql.substring(token.start(), token.end())));
            copiedLength = token.end();
        }
        return result.append(sql, copiedLength, sql.length()).toString();
    }

    /// Returns whether a backslash before `character` is not one of MySQL's escape sequences.
    static boolean isUnknownEscape(char character) {
        return Character.isLetterOrDigit(character) && CONTROL_ESCAPES.indexOf(character) < 0;
    }

    /// Returns the value of a backslash followed by `character`. Unlike in MySQL, an unknown sequence is kept.
    static String decodeEscape(char character) {
        int controlIndex = CONTROL_ESCAPES.indexOf(character);
        if (controlIndex >= 0) {
            return CONTROL_CHARACTERS.substring(controlIndex, controlIndex + 1);
        }
        return character == '%' || character == '_' || isUnknownEscape(character)
                ? "\\" + character
                : String.valueOf(character);
    }
}
