package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Predicate;
import java.util.stream.IntStream;

/// A `LIKE` pattern that is matched against the bytes of UTF-8 text.
public final class LikePattern {
    private static final int ANY_SEQUENCE = 256;
    private static final int ANY_CHARACTER = 257;

    private final int[] tokens;

    /// @param escape the escape character, or -1 for none
    LikePattern(byte[] pattern, int escape) {
        IntStream.Builder parsed = IntStream.builder();
        for (int i = 0; i < pattern.length; i++) {
            int next = pattern[i] & 0xFF;
            if (next == escape && i + 1 < pattern.length) {
                parsed.add(pattern[++i] & 0xFF);
            } else {
                parsed.add(next == '%' ? ANY_SEQUENCE : next == '_' ? ANY_CHARACTER : next);
            }
        }
        tokens = parsed.build().toArray();
    }

    /// Compiles `pattern`, whose escape character is the backslash.
    public static Predicate<String> of(String pattern) {
        var compiled = new LikePattern(pattern.getBytes(UTF_8), '\\');
        return text -> compiled.matches(text.getBytes(UTF_8));
    }

    /// A mismatch backtracks only to the last `%`, so no pattern takes exponential time.
    boolean matches(byte[] text) {
        int tokenIndex = 0;
        int index = 0;
        int backtrackTokenIndex = -1;
        int backtrackIndex = 0;
        while (index < text.length) {
            int expected = tokenIndex < tokens.length ? tokens[tokenIndex] : -1;
            if (expected == ANY_SEQUENCE) {
                backtrackTokenIndex = ++tokenIndex;
                backtrackIndex = index;
            } else if (expected == ANY_CHARACTER || expected == (text[index] & 0xFF)) {
                index = expected == ANY_CHARACTER ? skipCharacter(text, index) : index + 1;
                tokenIndex++;
            } else if (backtrackTokenIndex >= 0) {
                backtrackIndex = skipCharacter(text, backtrackIndex);
                index = backtrackIndex;
                tokenIndex = backtrackTokenIndex;
            } else {
                return false;
            }
        }
        while (tokenIndex < tokens.length && tokens[tokenIndex] == ANY_SEQUENCE) {
            tokenIndex++;
        }
        return tokenIndex == tokens.length;
    }

    private static int skipCharacter(byte[] text, int index) {
        int next = index + 1;
        while (next < text.length && (text[next] & 0xC0) == 0x80) {
            next++;
        }
        return next;
    }
}
