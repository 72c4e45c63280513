package io.millrace.server.mysql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.millrace.sql.MySqlStrings;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/// The tokens of a MySQL statement, without its comments. After a mismatch it has no more tokens, and [#isMatched]
/// returns `false`, so that a parser needs to check only once.
final class TokenCursor {
    private static final Pattern TOKEN = Pattern.compile("""
            (?sx) (?<skipped> \\s++ | (?:--|\\#)[^\\n]*+ | /\\*.*?\\*/ )
            | '(?:[^'\\\\]|\\\\.|'')*+' | "(?:[^"\\\\]|\\\\.|"")*+" | `(?:[^`]|``)*+`
            | @@[\\w.]++ | [\\p{L}\\p{N}_$]++ | := | .""");

    private final String sql;
    private final List<MatchResult> tokens;
    private int index;
    private boolean hasFailed;

    TokenCursor(String sql) {
        this.sql = sql;
        tokens = TOKEN.matcher(sql)
                .results()
                .filter(token -> token.group("skipped") == null)
                .toList();
    }

    boolean hasNext() {
        return !hasFailed && index < tokens.size();
    }

    /// Returns whether all tokens were consumed without a mismatch.
    boolean isMatched() {
        return !hasFailed && index == tokens.size();
    }

    /// Records a mismatch unless `condition` holds.
    void require(boolean condition) {
        hasFailed |= !condition;
    }

    /// Returns the next token without consuming it, or an empty string.
    String peekToken() {
        return hasNext() ? tokens.get(index).group() : "";
    }

    String readToken() {
        String token = peekToken();
        require(!token.isEmpty());
        index++;
        return token;
    }

    /// Consumes the first of the `alternatives` that follows, each a sequence of tokens that are separated by spaces.
    boolean skipAny(String... alternatives) {
        int start = index;
        for (String alternative : alternatives) {
            if (Splitter.on(' ').splitToStream(alternative).allMatch(this::skipToken)) {
                return true;
            }
            index = start;
        }
        return false;
    }

    boolean isAtString() {
        return peekToken().length() > 1 && "'\"".indexOf(peekToken().charAt(0)) >= 0;
    }

    /// Reads an identifier or a string, and returns it without quotes.
    String readName() {
        if (isAtString()) {
            return MySqlStrings.decodeLiteral(readToken());
        }
        String token = readToken();
        if (token.length() > 1 && token.startsWith("`")) {
            return token.substring(1, token.length() - 1).replace("``", "`");
        }
        require(token.matches("[\\p{L}\\p{N}_$]+"));
        return token;
    }

    int readCount() {
        Integer count = Ints.tryParse(readToken());
        require(count != null);
        return requireNonNullElse(count, 0);
    }

    int getIndex() {
        return index;
    }

    /// Returns the source text of the tokens that were consumed since `startIndex`.
    String getTextSince(int startIndex) {
        return hasFailed || index == startIndex
                ? ""
                : sql.substring(
                        tokens.get(startIndex).start(), tokens.get(index - 1).end());
    }

    private boolean skipToken(String expected) {
        boolean isMatch = peekToken().equalsIgnoreCase(expected);
        index += isMatch ? 1 : 0;
        return isMatch;
    }
}
