package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.api.Wording;
import io.millrace.schema.value.InvalidMessageException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/// How a string represents bytes.
enum BinaryEncoding {
    BASE64,
    BASE64_URL_SAFE,
    HEX;

    /// @throws InvalidMessageException if `text[start, end)` is not in this encoding
    byte[] decodeText(byte[] text, int start, int end) {
        try {
            return switch (this) {
                case BASE64 -> Base64.getDecoder().decode(Arrays.copyOfRange(text, start, end));
                case BASE64_URL_SAFE -> Base64.getUrlDecoder().decode(Arrays.copyOfRange(text, start, end));
                case HEX -> HexFormat.of().parseHex(new String(text, start, end - start, US_ASCII));
            };
        } catch (IllegalArgumentException _) {
            throw new InvalidMessageException("The value %s is not in the encoding %s."
                    .formatted(Wording.quote(text, start, end), name().toLowerCase(Locale.ROOT)));
        }
    }
}
