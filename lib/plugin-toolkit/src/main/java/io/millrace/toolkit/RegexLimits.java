package io.millrace.toolkit;

import io.millrace.api.Wording;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Rejects regular expressions that would exhaust the heap or the stack in RE2/J, which expands every counted
/// repetition and recurses into every group without a limit.
public final class RegexLimits {
    private static final int MAX_ITEM_COUNT = 5000;
    private static final int MAX_DEPTH = 100;

    /// An escape, a character class, a counted repetition with its maximum count, or any other character.
    private static final Pattern ITEM = Pattern.compile("""
            (?sx) \\\\Q (?<quoted> .*? ) (?: \\\\E | \\z ) | \\\\[pPx]\\{[^}]*+} | \\\\.
                | \\[ \\^?+ ]?+ (?: \\[:\\^?[a-z]++:] | \\\\. | [^]] )*+ ]?
                | \\{ (?: \\d++ , )? (?<count> \\d{1,4} ) ,? } | .""");

    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[msU]*+i");
    private static final String CHARACTER = "(\\\\x\\{\\p{XDigit}++}|\\\\?.)";
    private static final Pattern RANGE = Pattern.compile("(?s)" + CHARACTER + "(?=(?:-(?!])" + CHARACTER + ")?)");

    /// Historic Cyrillic letters, for which case folding in RE2/J does not terminate.
    private static final int FIRST_UNFOLDABLE = 0x1C80;
    private static final int LAST_UNFOLDABLE = 0x1C88;

    private RegexLimits() {}

    /// Checks `pattern` before it is compiled.
    ///
    /// @throws IllegalArgumentException with the limit that `pattern` exceeds
    public static void checkPattern(String pattern) {
        var groupStarts = new ArrayDeque<Integer>();
        int size = 0;
        int lastStart = 0;
        boolean ignoresCase = IGNORES_CASE.matcher(pattern).find();
        for (Matcher item = ITEM.matcher(pattern); item.find(); ) {
            if (ignoresCase && hasUnfoldable(item.group())) {
                throw new IllegalArgumentException(
                        "expected no character from U+1C80 to U+1C88 with (?i). End the range before them, or use a class such as \\p{L}");
            }
            if (item.group("count") != null) {
                size += (size - lastStart) * Math.max(0, Integer.parseInt(item.group("count")) - 1);
            } else if (item.group().equals("(")) {
                groupStarts.push(size++);
            } else if (item.group().equals(")") && !groupStarts.isEmpty()) {
                lastStart = groupStarts.pop();
            } else if (item.group("quoted") != null) {
                size += item.group("quoted").length();
            } else {
                lastStart = "*+?".contains(item.group()) ? lastStart : size;
                size++;
            }
            if (size > MAX_ITEM_COUNT || groupStarts.size() > MAX_DEPTH) {
                throw new IllegalArgumentException(
                        "expected at most %s after expanding each {n}, in groups at most %d deep"
                                .formatted(Wording.formatCount(MAX_ITEM_COUNT, "item"), MAX_DEPTH));
            }
        }
    }

    private static boolean hasUnfoldable(String item) {
        return RANGE.matcher(item.replaceFirst("^\\[\\^?", "")).results().anyMatch(range -> {
            int first = parseCodePoint(range.group(1));
            int last = range.group(2) == null ? first : parseCodePoint(range.group(2));
            return Math.min(first, last) <= LAST_UNFOLDABLE && Math.max(first, last) >= FIRST_UNFOLDABLE;
        });
    }

    private static int parseCodePoint(String character) {
        return character.startsWith("\\x{")
                ? new BigInteger(character.substring(3, character.length() - 1), 16).intValue()
                : character.codePointBefore(character.length());
    }
}
