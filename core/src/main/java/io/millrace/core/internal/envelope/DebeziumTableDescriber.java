package io.millrace.core.internal.envelope;

import io.millrace.api.data.Type;
import io.millrace.api.format.Format;
import io.millrace.api.format.Projection;
import io.millrace.api.format.RowSchema;
import io.millrace.api.source.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Derives the definition of a source table from the row and the key of one of Debezium's events. Not thread-safe.
final class DebeziumTableDescriber implements AutoCloseable {
    private final Format format;
    private final boolean isFlattened;
    private final Map<String, SchemaReader> readersByRoot = new HashMap<>();
    private @Nullable SchemaReader keyReader;

    DebeziumTableDescriber(Format format, boolean isFlattened) {
        this.format = format;
        this.isFlattened = isFlattened;
    }

    /// See [EnvelopeReader#describeTable].
    Optional<TableDescription> describeTable(Message message, ChangeEvent event) {
        ByteBuffer value = message.value();
        if (value == null || event.change() == RowChange.NONE) {
            return Optional.empty();
        }
        SchemaReader reader = readersByRoot.computeIfAbsent(
                isFlattened ? "$" : event.change() == RowChange.DELETE ? "$.before" : "$.after",
                root -> new SchemaReader(out -> format.openProjection(Projection.ofRoot(root), out)));
        RowSchema schema = reader.readSchema(value, message);
        List<String> key = listKeyFields(message);
        var fields = new ArrayList<RowSchema.Field>();
        var nullFields = new ArrayList<>(reader.listNullFields());
        for (RowSchema.Field field : schema.fields()) {
            if (isFlattened && field.name().equals(DebeziumReader.DELETED_FIELD)) {
                continue;
            }
            if (event.change() == RowChange.DELETE && !reader.isDeclared() && !key.contains(field.name())) {
                // The value may be a filler.
                nullFields.add(field.name());
            } else {
                fields.add(field.type() instanceof Type.Time time ? field.withType(widenTimeType(time, event)) : field);
            }
        }
        return fields.isEmpty()
                ? Optional.empty()
                : Optional.of(new TableDescription(
                        new RowSchema(schema.name(), fields), key, reader.isDeclared(), nullFields));
    }

    /// Returns the names of the fields of the message's key.
    List<String> listKeyFields(Message message) {
        ByteBuffer key = message.envelope().key();
        if (key == null) {
            return List.of();
        } else if (keyReader == null) {
            keyReader = new SchemaReader(format::openKeys);
        }
        return keyReader.readSchema(key, message).fields().stream()
                .map(RowSchema.Field::name)
                .toList();
    }

    @Override
    public void close() {
        try (SchemaReader _ = keyReader) {
            readersByRoot.values().forEach(SchemaReader::close);
        }
    }

    private static Type widenTimeType(Type.Time type, ChangeEvent event) {
        return event.isFromMySql()
                ? TableDescription.createMySqlTimeType(type.digits())
                : Type.Time.withEndOfDay(type.digits());
    }
}
