package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Remediation;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Decodes messages in an encoding other than UTF-8. They are transcoded before they are scanned, so that a byte of a
/// multi-byte character is never mistaken for a delimiter.
final class TranscodingDecoder implements Decoder, Origin {
    private final Charset encoding;
    private final Fields out;
    private final CsvDecoder utf8Decoder;
    private Transcoder transcoder;
    private byte @Nullable [] streamHeader;

    TranscodingDecoder(Charset encoding, CsvDialect dialect, Fields out) {
        this.encoding = encoding;
        this.out = out;
        transcoder = new Transcoder(encoding);
        utf8Decoder = new CsvDecoder(dialect, new EncodingValidatingFields());
    }

    @Override
    public void decode(byte[] bytes, int startIndex, int endIndex) {
        transcoder.open(bytes, startIndex, endIndex);
        utf8Decoder.decode(transcoder.getText(), 0, transcoder.getLength());
        transcoder.close();
    }

    @Override
    public void follow(byte[] header) {
        streamHeader = header;
        utf8Decoder.follow(new String(header, encoding).getBytes(UTF_8));
        transcoder = new Transcoder(CharsetResolver.resolveByteOrder(header, encoding));
    }

    @Override
    public int line() {
        return utf8Decoder.line();
    }

    @Override
    public byte[] raw() {
        byte[] row = transcoder.copyOriginalRange(utf8Decoder.getRowStart(), utf8Decoder.getRowEnd());
        if (utf8Decoder.head() != null) {
            return row;
        }
        byte[] byteOrderMark = transcoder.copyOriginalPrefix(0);
        return ByteBuffer.allocate(byteOrderMark.length + row.length)
                .put(byteOrderMark)
                .put(row)
                .array();
    }

    @Override
    public byte @Nullable [] head() {
        return streamHeader != null || utf8Decoder.head() == null
                ? streamHeader
                : transcoder.copyOriginalPrefix(utf8Decoder.getHeaderEnd());
    }

    @Override
    public String hint() {
        return utf8Decoder.hint();
    }

    private int findInvalidByte() {
        return transcoder.findInvalidByte(utf8Decoder.getRowStart(), utf8Decoder.getRowEnd());
    }

    private void rejectInvalidEncoding() {
        int index = findInvalidByte();
        String bytes = ByteSequence.HEX.formatHex(transcoder.copyOriginalRange(index, index + 1));
        out.badRow(
                this,
                "The row is not valid %s: it contains %s.".formatted(encoding, bytes),
                List.of(CsvError.SET_ENCODING));
    }

    /// Forwards rows with their origin in the original message, and rejects those that are invalid in the encoding.
    private final class EncodingValidatingFields implements Fields {
        @Override
        public List<String> names() {
            return out.names();
        }

        @Override
        public void text(int fieldIndex, byte[] utf8, int startIndex, int endIndex) {
            out.text(fieldIndex, utf8, startIndex, endIndex);
        }

        @Override
        public void setCanonical(int fieldIndex, byte[] ascii, int startIndex, int endIndex) {
            out.setCanonical(fieldIndex, ascii, startIndex, endIndex);
        }

        @Override
        public void setSourceRange(int fieldIndex, byte[] message, int startIndex, int endIndex) {
            out.setSourceRange(fieldIndex, message, startIndex, endIndex);
        }

        @Override
        public boolean isText(int fieldIndex) {
            return out.isText(fieldIndex);
        }

        @Override
        public void endRow(Origin utf8Origin) {
            if (findInvalidByte() < 0) {
                out.endRow(TranscodingDecoder.this);
            } else {
                rejectInvalidEncoding();
            }
        }

        @Override
        public void badRow(Origin utf8Origin, String reason) {
            badRow(utf8Origin, reason, List.of());
        }

        @Override
        public void badRow(Origin utf8Origin, String reason, List<Remediation> remediations) {
            if (findInvalidByte() < 0) {
                out.badRow(TranscodingDecoder.this, reason, remediations);
            } else {
                rejectInvalidEncoding();
            }
        }
    }
}
