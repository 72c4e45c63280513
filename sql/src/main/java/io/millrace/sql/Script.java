package io.millrace.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.core.internal.config.SecretResolver;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;

/// A sequence of statements, each with its starting line number.
public record Script(List<Entry> entries) {
    /// The maximum size of a script.
    public static final int MAX_BYTES = 16 << 20;

    private static final int MAX_STATEMENT_COUNT = 250_000;

    public Script {
        entries = List.copyOf(entries);
    }

    /// A statement and its position in the script.
    ///
    /// @param isVertical whether the statement ends in `\G`, which requests one line of output per column
    public record Entry(int line, Statement statement, boolean isVertical) {}

    /// Parses all statements, so that a syntax error anywhere is reported before the first statement runs.
    ///
    /// @throws InvalidJobException with the line, the column and an excerpt that marks the error
    public static Script parse(String text) {
        return parse(text, false);
    }

    /// Like [#parse(String)], but the strings of pass-through statements also have MySQL's backslash escapes, which
    /// drivers use to bind parameters. See [MySqlStrings#toStandardLiterals].
    public static Script parseMySql(String text) {
        return parse(MySqlStrings.separateMinusSigns(text), true);
    }

    private static Script parse(String text, boolean hasMySqlStrings) {
        checkLength(text.length());
        if (text.indexOf('\0') >= 0) {
            throw new InvalidJobException(
                    ErrorCode.SYNTAX_ERROR,
                    "The script contains NUL characters, so it may be UTF-16. Save it as UTF-8.");
        }
        var source = new ScriptSource(ScriptSplitter.stripPrompts(text));
        var entries = new ArrayList<Entry>();
        for (var splitter = new ScriptSplitter(source, hasMySqlStrings); splitter.hasNext(); ) {
            ScriptSplitter.StatementRange range = splitter.next();
            if (entries.size() == MAX_STATEMENT_COUNT) {
                throw source.createSyntaxError(
                        range.start(),
                        "the script has more than %s. Split it here."
                                .formatted(Wording.formatCount(MAX_STATEMENT_COUNT, "statement")));
            }
            if (!range.isMillraceStatement() && range.nestedStatementOffset() >= 0) {
                throw source.createSyntaxError(
                        range.nestedStatementOffset(), "a semicolon is missing before this statement.");
            }
            // Otherwise all later statements, including their passwords, would be sent to the database.
            if (!range.isMillraceStatement() && range.unterminatedOffset() >= 0) {
                throw source.createSyntaxError(range.unterminatedOffset(), "unterminated quote or comment.");
            }
            if (!range.isMillraceStatement()
                    && SecretResolver.containsReference(source.getSubstring(range.start(), range.end()))) {
                throw source.createSyntaxError(
                        range.start(),
                        "this statement is passed through to the target unchanged, so a reference such as ${env:NAME} would not be resolved. Specify the literal value.");
            }
            entries.add(new Entry(
                    source.getLineNumber(range.start()),
                    range.isMillraceStatement()
                            ? new StatementAstBuilder(source, range).build()
                            : new Statement.PassThrough(source.getSubstring(range.start(), range.end())),
                    range.terminator() == ScriptSplitter.Terminator.VERTICAL));
        }
        return new Script(entries);
    }

    /// Like [#parse(String)], for UTF-8 bytes.
    public static Script parse(byte[] utf8) {
        return parse(decodeUtf8(utf8));
    }

    /// Decodes a script, and rejects one that is too long or is not valid UTF-8.
    public static String decodeUtf8(byte[] utf8) {
        checkLength(utf8.length);
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(utf8)).toString();
        } catch (CharacterCodingException _) {
            throw new InvalidJobException(ErrorCode.SYNTAX_ERROR, "The script is not valid UTF-8. Save it as UTF-8.");
        }
    }

    /// Returns whether `text` may contain a literal secret, in which case it must not be stored.
    public static boolean mayContainSecret(String text) {
        return SecretRangeFinder.SECRET_KEY.matcher(text).find();
    }

    /// Returns whether `text` ends with a terminator outside any string or comment, so that a shell can execute it.
    public static boolean isComplete(String text) {
        boolean isTerminated = true;
        for (var splitter = new ScriptSplitter(new ScriptSource(text), false); splitter.hasNext(); ) {
            isTerminated = splitter.next().terminator() != ScriptSplitter.Terminator.NONE;
        }
        return isTerminated;
    }

    private static void checkLength(int length) {
        if (length > MAX_BYTES) {
            throw new InvalidJobException(
                    ErrorCode.SYNTAX_ERROR, "The script is longer than %d MiB. Split it.".formatted(MAX_BYTES >> 20));
        }
    }
}
