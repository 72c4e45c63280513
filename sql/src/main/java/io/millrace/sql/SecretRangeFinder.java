package io.millrace.sql;

import io.millrace.api.internal.SecretRedactor;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Finds the ranges of a script that may contain a secret. The syntax may be invalid, so it prefers false positives.
final class SecretRangeFinder {
    /// A name that suggests a secret, or a dotted key, which is passed to a client library and may be any secret.
    static final Pattern SECRET_KEY = Pattern.compile("""
            (?ix) (?: %s
                    | (?: [._]key | \\bpass | ur[il] ) \\b [\\w.]*+
                    | key (?= ['"]?+ \\s*+ = )
                    | ['"] (?! bootstrap\\.servers ['"] ) [\\w-]++ \\. [\\w.-]++ (?= ['"] \\s*+ = ) )
                  ['"]?+ (?: \\h*+ = )?+""".formatted(SecretRedactor.SECRET_PREFIX));

    private static final Pattern BEFORE_VALUE = Pattern.compile(
            "(?:" + ScriptSplitter.SKIPPABLE + "|=)*+(?<word>\\w*+)\\s*+(?<opening>['\"(])?", Pattern.DOTALL);
    private static final int MAX_VALUE_DISTANCE = 2000;

    private SecretRangeFinder() {}

    /// Returns the offsets from the end of each secret key to the end of the line on which its value ends.
    static BitSet findSecretOffsets(ScriptSource source) {
        String text = source.getText();
        var offsets = new BitSet();
        Matcher key = SECRET_KEY.matcher(text);
        Matcher value = BEFORE_VALUE.matcher(text);
        int lineEnd = 0;
        for (int offset = 0; key.find(offset); ) {
            offset = key.end();
            int end = offset;
            if (value.region(offset, Math.min(text.length(), offset + MAX_VALUE_DISTANCE))
                    .lookingAt()) {
                if (value.group("opening") != null) {
                    end = findClosingOffset(text, value.start("opening"));
                    offset = end;
                } else if (text.substring(key.start(), value.end()).contains("=")) {
                    end = value.end("word");
                }
            }
            if (end > lineEnd) {
                int start = Math.max(key.end(), lineEnd);
                lineEnd = source.findLineEnd(end);
                offsets.set(start, lineEnd);
            }
        }
        return offsets;
    }

    /// Returns the offset after the string or the parenthesized list that starts at `start`.
    private static int findClosingOffset(String text, int start) {
        int depth = 0;
        char quote = 0;
        for (int offset = start; offset < text.length(); offset++) {
            char next = text.charAt(offset);
            if (quote == 0) {
                quote = next == '\'' || next == '"' ? next : 0;
                depth += next == '(' ? 1 : next == ')' ? -1 : 0;
            } else if (next == '\\' || (next == quote && text.startsWith(String.valueOf(quote), offset + 1))) {
                offset++;
            } else if (next == quote) {
                quote = 0;
            }
            if (quote == 0 && depth == 0) {
                return offset + 1;
            }
        }
        return text.length();
    }
}
