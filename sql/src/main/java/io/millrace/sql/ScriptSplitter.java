package io.millrace.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Splits a script into statements. Millrace statements use MySQL's quoting rules. Pass-through statements use those of
/// standard SQL, with PostgreSQL's dollar quotes and SQLite's trigger bodies.
final class ScriptSplitter {
    static final String SKIPPABLE = "(?:[\\s\\p{Z}\\uFEFF\\u200B]++|(?:--|#)[^\\r\\n]*+|/\\*.*?\\*/)";
    private static final String PROMPT = "(?i:millrace|obclient|mysql)[^>\\n;]{0,80}>";
    private static final Pattern STATEMENT_SEPARATOR = Pattern.compile(SKIPPABLE + "|;|" + PROMPT, Pattern.DOTALL);
    private static final Pattern LEADING_PROMPT = Pattern.compile(SKIPPABLE + "*+" + PROMPT, Pattern.DOTALL);
    private static final Pattern CONTINUATION = Pattern.compile("(?m)^( ++)->");

    /// In a pass-through statement `#` does not start a comment, so lookahead past a `#` stops at a possible
    /// terminator.
    private static final Pattern FIRST_WORD =
            Pattern.compile("([\\p{L}\\p{N}_$]++)(?:(?!#[^;\\\\\\r\\n]*+[;\\\\])" + SKIPPABLE + ")*+", Pattern.DOTALL);

    private static final Pattern BACKSLASH_ESCAPE_OPTION = Pattern.compile("(?i)ESCAPE\\s*+=?\\s*+'\\\\'(?!')");
    private static final Pattern MILLRACE_STATEMENT_START = Pattern.compile("""
            (?ix) (?: CREATE | ALTER | DROP | SHOW | PAUSE | RESUME | STOP | REPLAY | PURGE ) \\s++
                  (?: OR \\s++ REPLACE \\s++ | ALL \\s++ )? (?: CREATE \\s++ )?
                  (?: ROUTINE \\s++ LOAD \\b | (?<! (?: ALTER | DROP ) \\s{1,80} ) DATASOURCES? \\b )""");
    private static final Pattern DOLLAR_TAG = Pattern.compile("\\$([A-Za-z_]\\w*+)?\\$");
    private static final Pattern DOUBLE_MINUS = Pattern.compile("--\\S");
    private static final int MAX_LEADING_WORDS = 6;

    enum Terminator {
        NONE,
        SEMICOLON,
        /// `\G`, which requests one line of output per column.
        VERTICAL
    }

    /// The offsets of a statement, without its terminator.
    ///
    /// @param nestedStatementOffset the start of a Millrace statement inside a pass-through statement, or -1
    /// @param unterminatedOffset the start of a quote or comment that is never closed, or -1
    record StatementRange(
            int start,
            int end,
            boolean isMillraceStatement,
            Terminator terminator,
            int nestedStatementOffset,
            int unterminatedOffset) {}

    record TextRange(int start, int end) {}

    private final String text;
    private final boolean hasMySqlStrings;
    private Consumer<TextRange> mySqlTokenListener = _ -> {};
    private int offset;
    private int unterminatedOffset = -1;

    /// @param hasMySqlStrings whether strings have backslash escapes in pass-through statements too
    ScriptSplitter(ScriptSource source, boolean hasMySqlStrings) {
        text = source.getText();
        this.hasMySqlStrings = hasMySqlStrings;
    }

    /// Returns the tokens of `sql` that other databases may read differently: each terminated single-quoted literal,
    /// and the first sign of each `--` that no whitespace follows. A doubled quote separates two literals.
    static List<TextRange> findMySqlTokens(String sql) {
        var tokens = new ArrayList<TextRange>();
        var splitter = new ScriptSplitter(new ScriptSource(sql), true);
        splitter.mySqlTokenListener = tokens::add;
        while (splitter.hasNext()) {
            var _ = splitter.next();
        }
        return tokens;
    }

    /// Removes a byte order mark and, if `text` starts with a shell prompt, the continuation prompts `->`.
    static String stripPrompts(String text) {
        String stripped = text.startsWith("\uFEFF") ? text.substring(1) : text;
        return LEADING_PROMPT.matcher(stripped).lookingAt()
                ? CONTINUATION.matcher(stripped).replaceAll("$1  ")
                : stripped;
    }

    boolean hasNext() {
        while (skipMatch(STATEMENT_SEPARATOR)) {
            // Skips whitespace, comments and the prompts of a pasted shell session.
        }
        return offset < text.length();
    }

    StatementRange next() {
        int start = offset;
        List<String> words = peekLeadingWords();
        boolean isMillraceStatement = StatementClassifier.isMillraceStatement(words);
        boolean mayHaveBody = !isMillraceStatement
                && words.contains("CREATE")
                && !Collections.disjoint(words, Set.of("TRIGGER", "FUNCTION", "PROCEDURE"));
        int depth = 0;
        int nestedStatementOffset = -1;
        while (offset < text.length()) {
            char next = text.charAt(offset);
            if ((next == ';' && depth <= 0) || text.regionMatches(true, offset, "\\G", 0, 2)) {
                int end = offset;
                offset += next == ';' ? 1 : 2;
                return new StatementRange(
                        start,
                        end,
                        isMillraceStatement,
                        next == ';' ? Terminator.SEMICOLON : Terminator.VERTICAL,
                        nestedStatementOffset,
                        -1);
            }
            if (Character.isLetter(next) || next == '_') {
                nestedStatementOffset =
                        nestedStatementOffset < 0 && offset > start && matchesAt(MILLRACE_STATEMENT_START, offset)
                                ? offset
                                : nestedStatementOffset;
                // After a dot, as in `new.end`, a keyword is a column name.
                boolean isQualified = offset > start && text.charAt(offset - 1) == '.';
                String word = consumeWord(isMillraceStatement);
                depth += !mayHaveBody || isQualified
                        ? 0
                        : switch (word) {
                            case "BEGIN", "CASE" -> 1;
                            case "END" -> -1;
                            default -> 0;
                        };
            } else {
                consumeSymbol(next, isMillraceStatement);
            }
        }
        return new StatementRange(
                start, offset, isMillraceStatement, Terminator.NONE, nestedStatementOffset, unterminatedOffset);
    }

    private List<String> peekLeadingWords() {
        var words = new ArrayList<String>();
        Matcher word = FIRST_WORD.matcher(text).region(offset, text.length());
        while (words.size() < MAX_LEADING_WORDS && word.lookingAt()) {
            // If a semicolon is missing, the words of the next statement must not affect the classification.
            if (!words.isEmpty()
                    && !words.getFirst().equals("SHOW")
                    && matchesAt(MILLRACE_STATEMENT_START, word.start())) {
                break;
            }
            words.add(word.group(1).toUpperCase(Locale.ROOT));
            word.region(word.end(), text.length());
        }
        return words;
    }

    private String consumeWord(boolean isMillraceStatement) {
        if (isMillraceStatement && skipMatch(BACKSLASH_ESCAPE_OPTION)) {
            return "";
        }
        int start = offset;
        while (offset < text.length()
                && (Character.isLetterOrDigit(text.charAt(offset)) || "_$".indexOf(text.charAt(offset)) >= 0)) {
            offset++;
        }
        String word = text.substring(start, offset).toUpperCase(Locale.ROOT);
        if (word.equals("E") && text.startsWith("'", offset)) {
            consumeQuoted('\'', true);
        }
        return word;
    }

    private void consumeSymbol(char next, boolean isMillraceStatement) {
        int start = offset;
        if (next == '\'' || next == '"' || next == '`') {
            consumeQuoted(next, (isMillraceStatement || hasMySqlStrings) && next != '`');
            if (next == '\'' && unterminatedOffset != start) {
                mySqlTokenListener.accept(new TextRange(start, offset));
            }
        } else if (hasMySqlStrings && next == '-' && matchesAt(DOUBLE_MINUS, offset)) {
            mySqlTokenListener.accept(new TextRange(start, ++offset));
        } else if (text.startsWith("--", offset) || (isMillraceStatement && next == '#')) {
            while (offset < text.length() && text.charAt(offset) != '\n' && text.charAt(offset) != '\r') {
                offset++;
            }
        } else if (text.startsWith("/*", offset)) {
            skipPast("*/", offset + 2);
        } else if (!isMillraceStatement && next == '$' && matchesAt(DOLLAR_TAG, offset)) {
            int end = text.indexOf('$', offset + 1) + 1;
            skipPast(text.substring(offset, end), end);
        } else {
            offset++;
        }
    }

    private void consumeQuoted(char quote, boolean hasEscapes) {
        int quoteOffset = offset;
        for (offset++; offset < text.length() && text.charAt(offset) != quote; offset++) {
            offset += hasEscapes && text.charAt(offset) == '\\' ? 1 : 0;
        }
        unterminatedOffset = offset < text.length() ? unterminatedOffset : quoteOffset;
        offset = Math.min(text.length(), offset + 1);
    }

    private void skipPast(String delimiter, int start) {
        int delimiterOffset = text.indexOf(delimiter, start);
        unterminatedOffset = delimiterOffset < 0 ? offset : unterminatedOffset;
        offset = delimiterOffset < 0 ? text.length() : delimiterOffset + delimiter.length();
    }

    private boolean matchesAt(Pattern pattern, int position) {
        return pattern.matcher(text).region(position, text.length()).lookingAt();
    }

    private boolean skipMatch(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(offset, text.length());
        boolean isMatch = matcher.lookingAt();
        offset = isMatch ? matcher.end() : offset;
        return isMatch;
    }
}
