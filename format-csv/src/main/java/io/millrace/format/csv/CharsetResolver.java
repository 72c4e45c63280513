package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.nio.charset.Charset;
import java.util.Locale;

/// Resolves character set names and byte order marks.
final class CharsetResolver {
    private CharsetResolver() {}

    /// Returns the character set of the rest of a stream, according to any byte order mark in `firstBytes`.
    static Charset resolveByteOrder(byte[] firstBytes, Charset encoding) {
        boolean isLittleEndian = firstBytes.length >= 2 && firstBytes[0] == (byte) 0xFF && firstBytes[1] == (byte) 0xFE;
        return encoding.equals(UTF_16) && isLittleEndian ? UTF_16LE : encoding;
    }

    /// Resolves `name` as in MySQL and OceanBase, or else as in Java.
    ///
    /// @throws IllegalArgumentException if `name` is not a supported character set
    static Charset resolveName(String name) {
        String javaName = switch (name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "")) {
            case "utf8", "utf8mb3", "utf8mb4" -> "UTF-8";
            case "utf16le" -> "UTF-16LE";
            case "utf16be" -> "UTF-16BE";
            case "gb180302022" -> "GB18030";
            // Java's latin1 is ISO-8859-1, which has control codes where MySQL's has € and curly quotes.
            case "latin1" -> "windows-1252";
            default -> name.strip();
        };
        Charset charset = Charset.forName(javaName, null);
        // The two decode-only character sets detect or switch the encoding while decoding.
        if (charset == null || !charset.canEncode()) {
            throw new IllegalArgumentException(
                    "expected a character set such as UTF8MB4, GBK, GB18030, latin1 or UTF-16");
        }
        return charset;
    }
}
