package io.millrace.core.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.format.Origin;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// The origin of a row that is an entire message.
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record MessageOrigin(ByteBuffer bytes, byte @Nullable [] head) implements Origin {
    /// The origin of a tombstone that is filtered.
    static final MessageOrigin TOMBSTONE = new MessageOrigin(ByteBuffer.wrap("(a tombstone)".getBytes(UTF_8)), null);

    /// Returns the origin of the value of `message`, or of its key if it is a tombstone.
    static MessageOrigin of(Message message) {
        ByteBuffer value = message.value();
        return value == null
                ? new MessageOrigin(requireNonNullElse(message.envelope().key(), ByteBuffer.allocate(0)), null)
                : new MessageOrigin(value, message.head());
    }

    @Override
    public int line() {
        return 1;
    }

    @Override
    public byte[] raw() {
        return MessageMetadata.copyBytes(bytes);
    }
}
