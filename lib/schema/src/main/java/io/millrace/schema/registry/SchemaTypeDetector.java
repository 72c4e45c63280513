package io.millrace.schema.registry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.api.InvalidJobException;
import io.millrace.api.format.Cutter;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.MessageContext;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Finds the type of the schemas that the framed messages of a stream identify.
public final class SchemaTypeDetector implements DetectionInput.RecordVisitor {
    /// Limits the requests for a stream whose ids are unknown.
    private static final int MAX_INSPECTED_COUNT = 100;

    private final DetectionInput input;
    private final Map<SchemaType, FrameResolver<WriterSchema>> resolvers = new EnumMap<>(SchemaType.class);
    private final List<Sample> samples = new ArrayList<>();
    private long messageCount;
    private long framedCount;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Sample(byte[] bytes, MessageContext context, Framing framing) {
        /// Returns whether the payload is delimited like a JSON object or array.
        boolean hasJsonPayload() {
            String prefix = framing == Framing.PREFIX ? "\\x00(?:\\x00{4})?+.{4}" : "";
            return new String(bytes, ISO_8859_1).matches("(?s)" + prefix + "\\s*+[{\\[].*[}\\]]\\s*+");
        }
    }

    private SchemaTypeDetector(DetectionInput input, @Nullable SchemaRegistry registry) {
        this.input = input;
        for (SchemaType type : SchemaType.values()) {
            resolvers.put(type, new FrameResolver<>(registry, type, false, schema -> schema));
        }
    }

    /// Returns the most frequent type, or an empty `Optional` unless most messages are framed.
    ///
    /// @param registry `null` if the job has none, in which case only JSON without a prefix can be read
    /// @throws InvalidJobException if the schema of no message is available
    public static Optional<SchemaType> detectType(DetectionInput input, @Nullable SchemaRegistry registry) {
        if (input.isFile()) {
            return Optional.empty();
        }
        var detector = new SchemaTypeDetector(input, registry);
        input.scan(Cutter.lines(), detector);
        if (2 * detector.framedCount <= detector.messageCount) {
            return Optional.empty();
        } else if (registry == null
                && detector.samples.stream()
                        .anyMatch(sample -> sample.framing() != Framing.PREFIX && sample.hasJsonPayload())) {
            return Optional.of(SchemaType.JSON);
        }
        return Optional.of(detector.findMostFrequentType());
    }

    @Override
    public boolean visitRecord(byte[] bytes, int start, int end) {
        messageCount++;
        Framing.detect(bytes, start, end, input.getContext(), false).ifPresent(framing -> {
            if (framedCount++ < MAX_INSPECTED_COUNT) {
                samples.add(new Sample(Arrays.copyOfRange(bytes, start, end), input.getContext(), framing));
            }
        });
        return true;
    }

    private SchemaType findMostFrequentType() {
        var counts = new EnumMap<SchemaType, Integer>(SchemaType.class);
        var errors = new ArrayList<InvalidMessageException>();
        samples.forEach(sample -> resolveType(sample, errors).ifPresent(type -> counts.merge(type, 1, Integer::sum)));
        if (counts.isEmpty()) {
            throw new InvalidJobException(
                    "The schema of the messages is not available. "
                            + errors.getFirst().getReason(),
                    errors.getFirst().getRemediations());
        }
        return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    private Optional<SchemaType> resolveType(Sample sample, List<InvalidMessageException> errors) {
        var in = new BinaryInput();
        for (var resolver : resolvers.entrySet()) {
            in.reset(sample.bytes(), 0, sample.bytes().length);
            try {
                WriterSchema schema = resolver.getValue().resolve(in, sample.context());
                // Apicurio states no type for a content id, so such a schema resolves as every type.
                boolean isPlausible = resolver.getKey() != SchemaType.AVRO
                        || (schema.text().matches("(?s)\\s*+[{\\[\"].*") && !sample.hasJsonPayload());
                if (isPlausible && (resolver.getKey() != SchemaType.PROTOBUF || !sample.hasJsonPayload())) {
                    return Optional.of(resolver.getKey());
                }
            } catch (InvalidMessageException e) {
                errors.add(e);
            }
        }
        return Optional.empty();
    }
}
