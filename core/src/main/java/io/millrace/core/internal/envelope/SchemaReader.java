package io.millrace.core.internal.envelope;

import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.RowSchema;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Reads the names and types of a row's fields, without its values. Not thread-safe.
final class SchemaReader extends Fields.Discarding implements AutoCloseable {
    private final Decoder decoder;
    private final Map<String, RowSchema.Field> inferredFields = new LinkedHashMap<>();
    private final Set<String> nullFields = new LinkedHashSet<>();

    SchemaReader(Function<Fields, Decoder> decoderFactory) {
        // No field matches these names, so each is reported as unmapped. With one name, a key could be its value.
        super(List.of("\0", "\0\0"));
        decoder = decoderFactory.apply(this);
    }

    /// Returns the declared fields of the row in `buffer`, or else the fields that are not null, with inferred types.
    RowSchema readSchema(ByteBuffer buffer, MessageContext context) {
        inferredFields.clear();
        nullFields.clear();
        ByteBuffers.decodeBuffer(decoder, buffer, context);
        return decoder.getSchema().orElseGet(() -> new RowSchema("", List.copyOf(inferredFields.values())));
    }

    /// Returns whether the last result of [#readSchema] is declared.
    boolean isDeclared() {
        return decoder.getSchema().isPresent();
    }

    /// Returns the fields that the last result of [#readSchema] omits.
    List<String> listNullFields() {
        return nullFields.stream()
                .filter(name -> !isDeclared() && !inferredFields.containsKey(name))
                .toList();
    }

    @Override
    public void addUnmappedField(String name, @Nullable Type type) {
        if (inferredFields.size() + nullFields.size() > Fields.MAX_FIELD_COUNT) {
            return;
        } else if (type == null) {
            nullFields.add(name);
        } else {
            inferredFields.putIfAbsent(name, new RowSchema.Field(name, type, true));
        }
    }

    @Override
    public void close() {
        decoder.close();
    }
}
