package com.example.plugin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.api.Wording;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Origin;
import java.net.URLDecoder;

/// One URL-encoded row on each line, as in a web form: `id=7&name=Ada+L`. A missing field is NULL.
final class FormFormat implements Format {
    /// Latin-1 preserves each byte. Core validates the UTF-8.
    private record Line(int line, String text) implements Origin {
        @Override
        public byte[] raw() {
            return text.getBytes(ISO_8859_1);
        }
    }

    @Override
    public Decoder open(Fields out) {
        return (bytes, start, end) -> {
            String[] lines = new String(bytes, start, end - start, ISO_8859_1).split("\r?\n", -1);
            for (int i = 0; i < lines.length; i++) {
                if (!lines[i].isEmpty()) {
                    decodeLine(new Line(i + 1, lines[i]), out);
                }
            }
        };
    }

    private static void decodeLine(Line line, Fields out) {
        try {
            for (String pair : line.text().split("&", -1)) {
                int equalsIndex = pair.indexOf('=');
                int fieldIndex = equalsIndex < 0 ? -1 : out.names().indexOf(pair.substring(0, equalsIndex));
                if (fieldIndex < 0) {
                    out.badRow(line, "The pair %s matches none of the job's columns.".formatted(Wording.quote(pair)));
                    return;
                }
                byte[] value = URLDecoder.decode(pair.substring(equalsIndex + 1), ISO_8859_1)
                        .getBytes(ISO_8859_1);
                out.text(fieldIndex, value, 0, value.length);
            }
        } catch (IllegalArgumentException _) {
            out.badRow(line, "A % is not followed by two hexadecimal digits. Write a literal % as %25.");
            return;
        }
        out.endRow(line);
    }
}
