package io.millrace.core.internal.order;

import io.millrace.api.source.MessageMetadata;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// Copies the values of one topic for their queues, and shares their common prefix. Most of a JSON event is the schema
/// at its start, which the garbage collector would otherwise have to move for every waiting message.
final class MessageCopier {
    /// Limits the memory that a topic retains while its queues are empty.
    private static final int MAX_TEMPLATE_BYTES = 16 << 10;

    private static final byte[] NO_BYTES = {};

    private byte[] template = NO_BYTES;

    /// A value that consists of a possibly shared prefix and its own suffix.
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record ValueCopy(byte[] template, int prefixLength, byte[] suffix) {
        ByteBuffer toBuffer() {
            return toBuffer(NO_BYTES);
        }

        /// Returns a view of the value. If it has two parts, it concatenates them in `scratch` if they fit.
        ByteBuffer toBuffer(byte[] scratch) {
            if (prefixLength == 0) {
                return ByteBuffer.wrap(suffix);
            }
            int length = prefixLength + suffix.length;
            return ByteBuffer.wrap(length <= scratch.length ? scratch : new byte[length])
                    .put(template, 0, prefixLength)
                    .put(suffix)
                    .flip();
        }
    }

    @Nullable
    ValueCopy copyValue(@Nullable ByteBuffer value) {
        if (value == null) {
            return null;
        }
        int mismatchIndex = value.mismatch(ByteBuffer.wrap(template));
        int prefixLength = mismatchIndex < 0 ? template.length : mismatchIndex;
        if (2 * prefixLength > template.length) {
            ByteBuffer suffix = value.slice(value.position() + prefixLength, value.remaining() - prefixLength);
            return new ValueCopy(template, prefixLength, MessageMetadata.copyBytes(suffix));
        }
        byte[] bytes = MessageMetadata.copyBytes(value);
        template = bytes.length <= MAX_TEMPLATE_BYTES ? bytes : NO_BYTES;
        return new ValueCopy(NO_BYTES, 0, bytes);
    }
}
