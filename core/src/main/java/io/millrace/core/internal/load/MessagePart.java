package io.millrace.core.internal.load;

import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// Some bytes of `message` as a message of their own, with the same metadata.
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record MessagePart(Message message, ByteBuffer value, byte @Nullable [] head) implements Message {
    @Override
    public Position position() {
        return message.position();
    }

    @Override
    public String location() {
        return message.location();
    }

    @Override
    public MessageMetadata envelope() {
        return message.envelope();
    }

    @Override
    public @Nullable String getTopic() {
        return message.getTopic();
    }

    @Override
    public @Nullable ByteBuffer findHeader(String name) {
        return message.findHeader(name);
    }
}
