package io.millrace.source.kafka;

import io.millrace.api.source.Feed;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.jspecify.annotations.Nullable;

/// Ends a poll once its values exceed `maxBytes`. The consumer limits a poll only by record count, and a fetch only by
/// compressed size. But if a deserializer throws, it returns the preceding records, and retries that record in the next
/// poll.
final class PollSizeLimiter extends ByteBufferDeserializer {
    private final long maxBytes;
    private long polledBytes;
    private IntConsumer memoryReserver = _ -> {};

    PollSizeLimiter(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    void beginPoll(Feed feed) {
        memoryReserver = feed::reserveMemory;
        polledBytes = 0;
    }

    /// The first value of a poll never exceeds the limit, so the consumer propagates only the feed's exceptions.
    @Override
    public @Nullable ByteBuffer deserialize(String topic, Headers headers, @Nullable ByteBuffer value) {
        if (polledBytes > maxBytes) {
            throw new SerializationException("The poll is full");
        }
        int sizeBytes = value == null ? 0 : value.remaining();
        memoryReserver.accept(sizeBytes);
        polledBytes += sizeBytes;
        return value;
    }

    /// The consumer logs this as an error.
    @Override
    public String toString() {
        return "(no error: Millrace has ended a poll at its limit of %d bytes)".formatted(maxBytes);
    }
}
