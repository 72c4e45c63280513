package io.millrace.api.format;

import io.millrace.api.data.Type;
import java.util.Optional;

/// Decodes messages on one thread.
public interface Decoder extends AutoCloseable {
    /// Decodes the complete message in `bytes[start, end)`, without modifying or retaining the bytes. No state carries
    /// over between messages.
    ///
    /// It never throws for malformed input, which it reports as an [invalid row][Fields#badRow].
    void decode(byte[] bytes, int start, int end);

    /// Like [#decode(byte\[\], int, int)], for a decoder that reads the message's topic or headers. The runtime
    /// calls this method.
    ///
    /// @throws io.millrace.api.OutageException if a service that decoding needs is unavailable. No row of the
    ///     message has been emitted, and the message is decoded again later
    default void decode(byte[] bytes, int start, int end, MessageContext context) {
        decode(bytes, start, end);
    }

    /// Returns whether the last message has no rows because it encodes a null value. It is then handled as a tombstone.
    default boolean isTombstone() {
        return false;
    }

    /// Returns the schema of the last message, if the format has schemas and that schema is known.
    default Optional<RowSchema> getSchema() {
        return Optional.empty();
    }

    /// Returns the type that the last row's schema declares for the field `fieldIndex`, if a path selects that field.
    default Optional<Type> findDeclaredType(int fieldIndex) {
        return Optional.empty();
    }

    /// Releases the decoder's resources. No method is called afterwards.
    @Override
    default void close() {}

    /// Sets the [header][Cutter#head] of the stream that the following messages belong to. The decoder may retain
    /// `header`, which may be empty.
    default void follow(byte[] header) {}
}
