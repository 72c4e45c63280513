package io.millrace.sql;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import java.util.BitSet;

/// The text of a script. It formats error positions, with excerpts in which secrets are redacted.
final class ScriptSource {
    private static final int EXCERPT_RADIUS = 60;
    private static final int SECRET_SEARCH_DISTANCE = 10_000;

    private final String text;
    private int countedOffset;
    private int countedLineNumber = 1;

    ScriptSource(String text) {
        this.text = text;
    }

    String getText() {
        return text;
    }

    String getSubstring(int start, int end) {
        return text.substring(start, end);
    }

    /// Returns the 1-based line number of `offset`. Offsets usually increase, so counting resumes from the previous
    /// call.
    int getLineNumber(int offset) {
        if (offset < countedOffset) {
            countedOffset = 0;
            countedLineNumber = 1;
        }
        for (; countedOffset < offset; countedOffset++) {
            countedLineNumber += isLineEnd(countedOffset) ? 1 : 0;
        }
        return countedLineNumber;
    }

    /// Returns whether `offset` may be inside a secret.
    boolean isSecret(int offset) {
        return findSecretOffsets(offset).get(offset);
    }

    InvalidJobException createSyntaxError(int offset, String reason) {
        return new InvalidJobException(ErrorCode.SYNTAX_ERROR, formatError(offset, reason));
    }

    /// Returns `reason` with the line and column of `offset`, and an excerpt with a caret under `offset`.
    String formatError(int offset, String reason) {
        int start = findLineStart(offset);
        int end = findLineEnd(offset);
        BitSet secretOffsets = findSecretOffsets(offset).get(start, end);
        var redacted =
                new StringBuilder(getSubstring(start, end).replace('\t', ' ').replace('\uFEFF', ' '));
        secretOffsets.stream().forEach(index -> redacted.setCharAt(index, '*'));
        String line = redacted.toString();
        int column = offset - start;
        String before = Wording.escapeControlCharacters(
                line.substring(Math.max(0, column - EXCERPT_RADIUS), Math.min(column, line.length())));
        String after = Wording.escapeControlCharacters(
                line.substring(Math.min(column, line.length()), Math.min(line.length(), column + EXCERPT_RADIUS)));
        return "Line %d, column %d: %s\n  %s%s\n  %s^"
                .formatted(
                        getLineNumber(offset),
                        text.codePointCount(start, offset) + 1,
                        reason,
                        before,
                        after,
                        " ".repeat(before.codePointCount(0, before.length())));
    }

    /// Text far after `offset` cannot make it part of a secret, and searching all of it could take seconds.
    private BitSet findSecretOffsets(int offset) {
        return SecretRangeFinder.findSecretOffsets(
                new ScriptSource(getSubstring(0, Math.min(text.length(), offset + SECRET_SEARCH_DISTANCE))));
    }

    private int findLineStart(int offset) {
        return Math.max(text.lastIndexOf('\n', offset - 1), text.lastIndexOf('\r', offset - 1)) + 1;
    }

    int findLineEnd(int offset) {
        int end = offset;
        while (end < text.length() && text.charAt(end) != '\n' && text.charAt(end) != '\r') {
            end++;
        }
        return end;
    }

    private boolean isLineEnd(int offset) {
        return text.charAt(offset) == '\n' || (text.charAt(offset) == '\r' && !text.startsWith("\n", offset + 1));
    }
}
