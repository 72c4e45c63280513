package io.millrace.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.millrace.sql.grammar.RoutineLoadLexer;
import io.millrace.sql.grammar.RoutineLoadParser.BytesContext;
import io.millrace.sql.grammar.RoutineLoadParser.TextContext;
import io.millrace.sql.grammar.RoutineLoadParser.ValueContext;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/// Parses identifiers, strings and numbers.
final class LiteralParser {
    private static final Pattern DORIS_HEX = Pattern.compile("(?i)['\"]((?:\\\\{1,2}x(?:\\p{XDigit}{2})++)++)['\"]");

    private final StatementParser parser;

    LiteralParser(StatementParser parser) {
        this.parser = parser;
    }

    String parseName(ParserRuleContext name) {
        Token token = name.getStart();
        String text = token.getText();
        return switch (token.getType()) {
            case RoutineLoadLexer.BACKTICKED, RoutineLoadLexer.STRING -> {
                if (text.length() == 2) {
                    throw parser.createSyntaxError(token, "a name cannot be empty.");
                }
                String quote = text.substring(0, 1);
                yield text.substring(1, text.length() - 1).replace(quote + quote, quote);
            }
            default -> text;
        };
    }

    int parseCount(Token number, int max) {
        if (!number.getText().matches("\\d{1,9}") || Integer.parseInt(number.getText()) > max) {
            throw parser.createSyntaxError(number, "expected an integer from 0 to %d.".formatted(max));
        }
        return Integer.parseInt(number.getText());
    }

    /// Non-ASCII bytes in a setting may be in any encoding, so a byte literal that has any is returned as
    /// `\xNN\xNN...`.
    String parseValue(ValueContext value) {
        return value.text() == null ? value.getText() : parseValue(value.text());
    }

    private String parseValue(TextContext text) {
        return isCharacterString(text)
                ? parseText(text)
                : HexFormat.of().withPrefix("\\x").withUpperCase().formatHex(parseBytes(text));
    }

    /// Parses a delimiter as Doris does: `\x0102` is two bytes and `\t` is a tab, with one backslash or two.
    String parseDelimiter(TextContext text) {
        Matcher hex = DORIS_HEX.matcher(text.getText());
        if (hex.matches()) {
            return hex.group(1).replaceAll("(?i)\\\\+x", "").replaceAll("..", "\\\\x$0");
        }
        return parseValue(text).replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r");
    }

    String parseText(ParserRuleContext text) {
        byte[] bytes = parseBytes(text);
        if (!Utf8.isWellFormed(bytes)) {
            throw parser.createSyntaxError(text, "the bytes are not valid UTF-8.");
        }
        return new String(bytes, UTF_8);
    }

    /// Decodes MySQL's escape sequences. Rejects an unknown one, whose backslash MySQL would silently drop.
    String parseString(Token token) {
        String text = token.getText();
        char quote = text.charAt(0);
        var result = new StringBuilder();
        for (int i = 1; i < text.length() - 1; i++) {
            char current = text.charAt(i);
            if (current == '\\') {
                result.append(unescape(text.charAt(++i), text.charAt(i + 1), token));
            } else if (current != '\r' || text.charAt(i + 1) != '\n') {
                result.append(current);
                i += current == quote ? 1 : 0;
            }
        }
        return result.toString();
    }

    private String unescape(char escapeChar, char nextChar, Token token) {
        if (MySqlStrings.isUnknownEscape(escapeChar) || (escapeChar == '0' && Character.isDigit(nextChar))) {
            throw parser.createSyntaxError(
                    token,
                    "the string has an invalid escape sequence. Write \\\\ for a backslash, and X'01' or CHAR(1) for a byte.");
        }
        return MySqlStrings.decodeEscape(escapeChar);
    }

    private boolean isCharacterString(TextContext text) {
        if (text.bytes() == null) {
            return text.text().stream().allMatch(this::isCharacterString);
        }
        return text.bytes().STRING() != null
                || new String(parseBytes(text), ISO_8859_1).chars().allMatch(c -> c < 0x80);
    }

    /// Returns the bytes of a `text` node or of one of its parts.
    private byte[] parseBytes(ParserRuleContext text) {
        var result = new ByteArrayOutputStream();
        switch (text) {
            case TextContext parts ->
                parts.getRuleContexts(ParserRuleContext.class).forEach(part -> result.writeBytes(parseBytes(part)));
            case BytesContext part
            when part.STRING() != null ->
                result.writeBytes(parseString(part.getStart()).getBytes(UTF_8));
            case BytesContext part
            when part.CHAR() != null -> part.NUMBER().forEach(code -> result.write(parseCount(code.getSymbol(), 255)));
            default -> {
                String literal = text.getText();
                String digits = literal.endsWith("'")
                        ? literal.substring(2, literal.length() - 1)
                        : "0".repeat(literal.length() % 2) + literal.substring(2);
                if (digits.length() % 2 != 0 || !digits.chars().allMatch(HexFormat::isHexDigit)) {
                    throw parser.createSyntaxError(text, "expected two hexadecimal digits for each byte, as in X'01'.");
                }
                result.writeBytes(HexFormat.of().parseHex(digits));
            }
        }
        return result.toByteArray();
    }
}
