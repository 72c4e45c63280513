package io.millrace.schema.registry;

import static io.millrace.api.source.MessageMetadata.copyBytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.format.MessageContext;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Reads the framing of messages, and returns the plan that is compiled from each one's schema. It is used by one
/// thread, and allocates nothing for a framing that it has seen recently.
///
/// @param <P> the type of a plan
public final class FrameResolver<P> {
    private static final int MAX_RECENT_COUNT = 16;
    private static final int MAX_PLAN_COUNT = 256;
    private static final ByteBuffer JSON_ENCODING = ByteBuffer.wrap("JSON".getBytes(UTF_8));

    private final @Nullable SchemaRegistry registry;
    private final SchemaType type;
    private final boolean isKey;
    private final FrameHeaders headers;
    private final Function<WriterSchema, P> compiler;
    private final List<RecentFrame<P>> recentFrames = new ArrayList<>();
    /// In access order. The supplier throws if the schema does not compile.
    private final LinkedHashMap<Frame, Supplier<P>> plans = new LinkedHashMap<>(16, 0.75f, true);

    /// The bytes of a framing, and its plan.
    ///
    /// @param headerName the header whose value is `bytes`, or `null` if they are a prefix
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record RecentFrame<P>(@Nullable String headerName, byte[] bytes, byte @Nullable [] messageType, P plan) {}

    /// Creates a resolver for the keys or the values of messages.
    ///
    /// @param registry `null` if the job has none, so that every message is invalid
    /// @param compiler throws [InvalidMessageException] for an invalid schema
    public FrameResolver(
            @Nullable SchemaRegistry registry, SchemaType type, boolean isKey, Function<WriterSchema, P> compiler) {
        this.registry = registry;
        this.type = type;
        this.isKey = isKey;
        this.compiler = compiler;
        headers = FrameHeaders.of(isKey);
    }

    /// Returns the plan of the message in `in`, and advances `in` to the payload.
    ///
    /// @throws InvalidMessageException if the framing is invalid, or its schema is unknown or unsupported
    /// @throws io.millrace.api.MillraceException if the registry is unavailable or rejects the job's settings
    public P resolve(BinaryInput in, MessageContext context) {
        ByteBuffer header = context.findHeader(headers.schemaId());
        if (header != null) {
            return resolveHeader(headers.schemaId(), header, null, in, context);
        }
        String name = headers.globalId();
        header = context.findHeader(name);
        if (header == null) {
            name = headers.contentId();
            header = context.findHeader(name);
        }
        if (header == null) {
            return resolvePrefix(in, context);
        } else if (type == SchemaType.AVRO && JSON_ENCODING.equals(context.findHeader(headers.encoding()))) {
            throw new InvalidMessageException(
                    "The message is in Avro's JSON encoding, which is not supported. Configure the producer with apicurio.registry.avro.encoding=BINARY.");
        }
        return resolveHeader(
                name,
                header,
                type == SchemaType.PROTOBUF ? context.findHeader(headers.messageType()) : null,
                in,
                context);
    }

    private P resolvePrefix(BinaryInput in, MessageContext context) {
        int start = in.getPosition();
        for (int index = 0; index < recentFrames.size(); index++) {
            RecentFrame<P> recent = recentFrames.get(index);
            int end = start + recent.bytes.length;
            if (recent.headerName == null
                    && end <= in.getLimit()
                    && Arrays.equals(recent.bytes, 0, recent.bytes.length, in.getBytes(), start, end)) {
                in.setPosition(end);
                return recent.plan;
            }
        }
        if (in.getRemaining() == 0 || (in.getBytes()[start] & ~1) != 0) {
            throw createFramingError(in, context);
        }
        SchemaRegistry client = requireRegistry(in, context);
        P plan = getPlan(client, Frame.read(in, type, client.isApicurio()));
        return addRecentFrame(
                new RecentFrame<>(null, Arrays.copyOfRange(in.getBytes(), start, in.getPosition()), null, plan));
    }

    private P resolveHeader(
            String name, ByteBuffer header, @Nullable ByteBuffer messageType, BinaryInput in, MessageContext context) {
        for (int index = 0; index < recentFrames.size(); index++) {
            RecentFrame<P> recent = recentFrames.get(index);
            if (name.equals(recent.headerName)
                    && hasBytes(header, recent.bytes)
                    && hasBytes(messageType, recent.messageType)) {
                return recent.plan;
            }
        }
        byte[] bytes = copyBytes(header);
        byte[] typeName = messageType == null ? null : copyBytes(messageType);
        P plan = getPlan(requireRegistry(in, context), parseHeader(name, bytes, typeName));
        return addRecentFrame(new RecentFrame<>(name, bytes, typeName, plan));
    }

    private Frame parseHeader(String name, byte[] bytes, byte @Nullable [] typeName) {
        if (name.equals(headers.schemaId())) {
            var in = new BinaryInput();
            in.reset(bytes, 0, bytes.length);
            return Frame.read(in, type, false);
        } else if (bytes.length != Long.BYTES) {
            throw new InvalidMessageException(
                    "The header %s has %s; expected 8.".formatted(name, Wording.formatCount(bytes.length, "byte")));
        }
        var sequence = name.equals(headers.globalId()) ? SchemaId.Sequence.GLOBAL_ID : SchemaId.Sequence.CONTENT_ID;
        return new Frame(
                new SchemaId(sequence, Long.toString(ByteBuffer.wrap(bytes).getLong())),
                List.of(),
                typeName == null ? null : new String(typeName, UTF_8));
    }

    private P getPlan(SchemaRegistry client, Frame frame) {
        Supplier<P> plan = plans.get(frame);
        if (plan == null) {
            plan = compilePlan(
                    frame.id(),
                    client.getSchema(frame.id(), type).withMessageType(frame.messageIndexes(), frame.messageType()));
            plans.put(frame, plan);
            if (plans.size() > MAX_PLAN_COUNT) {
                plans.pollFirstEntry();
            }
        }
        return plan.get();
    }

    private Supplier<P> compilePlan(SchemaId id, WriterSchema schema) {
        try {
            P plan = compiler.apply(schema);
            return () -> plan;
        } catch (InvalidMessageException e) {
            return () -> {
                throw new InvalidMessageException(
                        "The schema with %s cannot be used. %s".formatted(id, e.getReason()), e.getRemediations());
            };
        }
    }

    private P addRecentFrame(RecentFrame<P> frame) {
        recentFrames.addFirst(frame);
        if (recentFrames.size() > MAX_RECENT_COUNT) {
            recentFrames.removeLast();
        }
        return frame.plan;
    }

    private SchemaRegistry requireRegistry(BinaryInput in, MessageContext context) {
        if (registry == null) {
            throw createFramingError(in, context);
        }
        return registry;
    }

    private InvalidMessageException createFramingError(BinaryInput in, MessageContext context) {
        String subject = isKey ? "The key" : "The message";
        Framing framing = Framing.detect(in.getBytes(), in.getPosition(), in.getLimit(), context, isKey)
                .orElse(null);
        if (framing == null) {
            return new InvalidMessageException(
                    subject + " has no schema id, in a prefix or in a header.",
                    isKey || type == SchemaType.JSON
                            ? List.of()
                            : List.of(Remediation.setOption(
                                    "To read messages without a schema registry", "schema_file", "")));
        }
        String reason = subject + " is in " + framing.getDescription();
        // The first half of Apicurio's 64-bit id is 0.
        int id = framing == Framing.PREFIX ? ByteBuffer.wrap(in.getBytes()).getInt(in.getPosition() + 1) : 0;
        return framing.isSupported()
                ? new InvalidMessageException(
                        reason + (id == 0 ? "." : ", with schema id %d.".formatted(id)), RegistryOptions.suggestUrl())
                : new InvalidMessageException(reason
                        + ", which is not supported. Configure the producer with a Confluent or Apicurio serializer.");
    }

    private static boolean hasBytes(@Nullable ByteBuffer buffer, byte @Nullable [] bytes) {
        if (buffer == null || bytes == null) {
            return buffer == null && bytes == null;
        }
        boolean isEqual = buffer.remaining() == bytes.length;
        for (int index = 0; isEqual && index < bytes.length; index++) {
            isEqual = buffer.get(buffer.position() + index) == bytes[index];
        }
        return isEqual;
    }
}
