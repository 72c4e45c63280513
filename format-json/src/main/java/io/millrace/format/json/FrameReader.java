package io.millrace.format.json;

import io.millrace.api.format.MessageContext;
import io.millrace.schema.registry.FrameResolver;
import io.millrace.schema.registry.Framing;
import io.millrace.schema.registry.SchemaType;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.toolkit.ByteWords;
import java.util.function.Function;

/// Reads the schema registry framing of messages. Their schema may declare encrypted or encoded values, so a job
/// without a registry rejects a prefix, and warns about a header. Not thread-safe.
final class FrameReader {
    private static final int PREFIX_LENGTH = 1 + Integer.BYTES;
    private static final int LONG_PREFIX_LENGTH = 1 + Long.BYTES;

    /// The magic bytes of Confluent's and Glue's prefixes, which start no JSON text, are less than this.
    private static final int MAGIC_BYTE_LIMIT = 4;

    /// A producer frames all of its messages alike, so a sample keeps the header lookups off the hot path.
    private static final int HEADER_CHECK_INTERVAL = 256;

    private static final byte[] NO_BYTES = {};

    private final JsonFormat format;
    private final boolean isKey;
    private final FrameResolver<RowPlan> resolver;
    private final BinaryInput in = new BinaryInput();
    private int payloadStart;
    private int messageCount;

    FrameReader(JsonFormat format, boolean isKey, Function<ValueSchema, RowPlan> planner) {
        this.format = format;
        this.isKey = isKey;
        resolver = new FrameResolver<>(
                format.registry(),
                SchemaType.JSON,
                isKey,
                schema -> planner.apply(JsonSchemaParser.parseSchema(schema)));
    }

    /// Returns the end of the prefix of `bytes[start, end)` if JSON follows it, and otherwise `start`. Only an
    /// object, an array or a string counts, because a number could be an Avro value.
    static int skipPrefix(byte[] bytes, int start, int end) {
        if (end - start <= PREFIX_LENGTH || bytes[start] != 0) {
            return start;
        }
        // Apicurio 2 writes an id of 64 bits.
        boolean hasLongId = end - start > LONG_PREFIX_LENGTH
                && (ByteWords.readWord(bytes, start) & ByteWords.maskBytes(PREFIX_LENGTH + 1)) == 0;
        int prefixEnd = start + (hasLongId ? LONG_PREFIX_LENGTH : PREFIX_LENGTH);
        int index = JsonText.skipWhitespace(bytes, prefixEnd, end);
        return index < end && (bytes[index] == '{' || bytes[index] == '[' || bytes[index] == '"') ? prefixEnd : start;
    }

    /// Returns whether [#readFrame] applies to the message `bytes[start, end)`.
    boolean isFramed(byte[] bytes, int start, int end, MessageContext context) {
        boolean hasMagicByte = start < end && bytes[start] >= 0 && bytes[start] < MAGIC_BYTE_LIMIT;
        if (format.registry() == null) {
            if (messageCount++ % HEADER_CHECK_INTERVAL == 0
                    && Framing.detect(NO_BYTES, 0, 0, context, isKey).isPresent()) {
                format.ignoredSchemaListener().run();
            }
            return hasMagicByte
                    && Framing.detect(bytes, start, end, MessageContext.NONE, isKey)
                            .isPresent();
        }
        return hasMagicByte || Framing.detect(bytes, start, end, context, isKey).isPresent();
    }

    /// Returns the plan for the schema of a framed message.
    ///
    /// @throws InvalidMessageException if the framing is invalid, or its schema is unavailable or unsupported
    /// @throws io.millrace.api.OutageException if the registry is unavailable
    RowPlan readFrame(byte[] bytes, int start, int end, MessageContext context) {
        in.reset(bytes, start, end);
        try {
            RowPlan plan = resolver.resolve(in, format.registry() == null ? MessageContext.NONE : context);
            payloadStart = in.getPosition();
            if (JsonText.skipWhitespace(bytes, payloadStart, end) == end) {
                throw new InvalidMessageException("The message has a schema id, but no value.");
            }
            return plan;
        } finally {
            in.reset(NO_BYTES, 0, 0);
        }
    }

    /// Returns the end of the last frame's prefix.
    int getPayloadStart() {
        return payloadStart;
    }
}
