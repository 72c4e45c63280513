package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.format.Decoder;
import io.millrace.api.format.MessageContext;
import io.millrace.api.source.MessageMetadata;
import java.nio.ByteBuffer;

/// Reads the buffers of a message without changing their positions.
final class ByteBuffers {
    private ByteBuffers() {}

    static void decodeBuffer(Decoder decoder, ByteBuffer buffer, MessageContext context) {
        if (buffer.hasArray()) {
            decoder.decode(
                    buffer.array(),
                    buffer.arrayOffset() + buffer.position(),
                    buffer.arrayOffset() + buffer.limit(),
                    context);
        } else {
            decoder.decode(MessageMetadata.copyBytes(buffer), 0, buffer.remaining(), context);
        }
    }

    static String decodeText(ByteBuffer buffer) {
        return new String(MessageMetadata.copyBytes(buffer), UTF_8);
    }
}
