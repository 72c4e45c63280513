package io.millrace.core.internal.load;

import io.millrace.api.format.Origin;
import io.millrace.api.source.MessageMetadata;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// A copy of a row's [Origin], which itself is valid only during the decoder's call.
record RawRowSnapshot(int line, ByteBuffer raw, @Nullable ByteBuffer header, String hint) {
    static RawRowSnapshot of(Origin origin) {
        byte[] header = origin.head();
        return new RawRowSnapshot(
                origin.line(),
                ByteBuffer.wrap(origin.raw()),
                header == null ? null : ByteBuffer.wrap(header),
                origin.hint());
    }

    /// Returns this row of a message that starts after `lineCount` lines of another.
    RawRowSnapshot shiftLine(int lineCount) {
        return lineCount == 0 ? this : new RawRowSnapshot(line + lineCount, raw, header, hint);
    }

    String renderText(RowRenderer renderer, MessageMetadata metadata) {
        return renderer.renderRow(
                MessageMetadata.copyBytes(raw), header == null ? null : MessageMetadata.copyBytes(header), metadata);
    }
}
