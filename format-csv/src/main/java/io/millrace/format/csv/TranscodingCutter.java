package io.millrace.format.csv;

import io.millrace.api.format.Cutter;
import java.nio.charset.Charset;
import java.util.Arrays;

/// Finds record boundaries in a stream that is not UTF-8, by transcoding it and mapping the boundaries back.
final class TranscodingCutter implements Cutter {
    private final Charset encoding;
    private final Cutter utf8Cutter;
    private Transcoder transcoder;

    TranscodingCutter(Charset encoding, Cutter utf8Cutter) {
        this.encoding = encoding;
        this.utf8Cutter = utf8Cutter;
        transcoder = new Transcoder(encoding);
    }

    @Override
    public void head(byte[] firstBytes, boolean isEntireStream, Pieces out) {
        transcoder.open(firstBytes, 0, firstBytes.length);
        utf8Cutter.head(
                Arrays.copyOf(transcoder.getText(), transcoder.getLength()),
                isEntireStream,
                (end, lineCount) -> out.add(transcoder.advanceCursor(end), lineCount));
        transcoder = new Transcoder(CharsetResolver.resolveByteOrder(firstBytes, encoding));
    }

    @Override
    public void cut(byte[] bytes, int startIndex, int endIndex, Pieces out) {
        transcoder.open(bytes, startIndex, endIndex);
        utf8Cutter.cut(
                transcoder.getText(),
                0,
                transcoder.getLength(),
                (end, lineCount) -> out.add(startIndex + transcoder.advanceCursor(end), lineCount));
    }
}
