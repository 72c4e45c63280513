package io.millrace.core.internal.load;

import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.api.format.RowSchema;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.Envelope;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.TableDescription;
import io.millrace.core.internal.load.UnroutableException.Handling;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Finds the fields, their types and the key of the rows of a message, in order to create a table or a column.
public record MessageDescriber(LoadContext context) {
    private static final String NO_VALUE_REASON = "The message has no value from which its table could be created.";

    /// The columns that a message needs. All names are those of fields.
    ///
    /// @param nullFields the fields that are not in `fields`, because they have neither a value nor a declared type
    /// @param key the fields of the message's key, or an empty list
    public record Description(List<ColumnDefinition> fields, List<String> nullFields, List<String> key) {}

    /// Describes the rows of `message`.
    ///
    /// @throws UnroutableException if it has none
    public Description describeMessage(Message message) {
        return context.envelope() == null ? describeValue(message) : describeEvent(context.envelope(), message);
    }

    private static Description describeEvent(Envelope envelope, Message message) {
        try (EnvelopeReader reader = envelope.openReader()) {
            TableDescription table = reader.describeTable(message)
                    .filter(description -> !description.schema().fields().isEmpty())
                    .orElse(null);
            if (table == null) {
                boolean isDeletion =
                        message.value() == null || reader.readEvent(message).kind() == ChangeEvent.Kind.TRUNCATE;
                throw new UnroutableException(isDeletion ? Handling.FILTER : Handling.REJECT, NO_VALUE_REASON);
            }
            return new Description(
                    table.schema().fields().stream()
                            .map(field -> toColumn(field, table.hasDeclaredTypes()))
                            .toList(),
                    table.nullFields(),
                    table.key());
        }
    }

    private Description describeValue(Message message) {
        ByteBuffer value = message.value();
        FieldCollector row =
                value == null ? null : collectFields(context.format()::open, value, message.head(), message);
        if (row == null || row.isTombstone) {
            throw new UnroutableException(Handling.FILTER, NO_VALUE_REASON);
        } else if (row.fields.isEmpty()) {
            throw new UnroutableException(
                    Handling.REJECT,
                    row.nullFields.isEmpty() && !row.firstError.isEmpty() ? row.firstError : NO_VALUE_REASON);
        }
        ByteBuffer keyBytes = message.envelope().key();
        Set<String> key = keyBytes == null
                ? Set.of()
                : collectFields(context.format()::openKeys, keyBytes, null, message)
                        .fields
                        .keySet();
        row.nullFields.removeAll(row.fields.keySet());
        return new Description(List.copyOf(row.fields.values()), List.copyOf(row.nullFields), List.copyOf(key));
    }

    private static FieldCollector collectFields(
            Function<Fields, Decoder> decoderFactory, ByteBuffer value, byte @Nullable [] header, Message message) {
        var collector = new FieldCollector();
        try (Decoder decoder = decoderFactory.apply(collector)) {
            if (header != null) {
                decoder.follow(header);
            }
            byte[] bytes = MessageMetadata.copyBytes(value);
            decoder.decode(bytes, 0, bytes.length, message);
            collector.isTombstone = decoder.isTombstone();
            decoder.getSchema().ifPresent(collector::applySchema);
        }
        return collector;
    }

    private static ColumnDefinition toColumn(RowSchema.Field field, boolean isDeclared) {
        RowSchema.Field element = field.element();
        // An array of objects or of arrays is one JSON document.
        boolean isArray = element != null && !(element.type() instanceof Type.Json);
        RowSchema.Field value = element != null && isArray ? element : field;
        ColumnDefinition.Subtype subtype = value.isUuid()
                ? ColumnDefinition.Subtype.UUID
                : value.isInterval() ? ColumnDefinition.Subtype.INTERVAL : ColumnDefinition.Subtype.NONE;
        return new ColumnDefinition(field.name(), value.type(), subtype, isArray, isDeclared);
    }

    /// Expects no field, so that the decoder reports all of them as unmapped.
    private static final class FieldCollector extends Fields.Discarding {
        final Map<String, ColumnDefinition> fields = new LinkedHashMap<>();
        final Set<String> nullFields = new LinkedHashSet<>();
        String firstError = "";
        boolean isTombstone;

        FieldCollector() {
            super(List.of());
        }

        @Override
        public void addUnmappedField(String name, @Nullable Type type) {
            if (type == null) {
                nullFields.add(name);
            } else {
                fields.putIfAbsent(name, ColumnDefinition.of(name, type));
            }
        }

        @Override
        public void badRow(Origin origin, String reason) {
            firstError = firstError.isEmpty() ? reason : firstError;
        }

        void applySchema(RowSchema schema) {
            var inferredFields = new LinkedHashMap<>(fields);
            fields.clear();
            schema.fields().forEach(field -> fields.put(field.name(), toColumn(field, true)));
            inferredFields.forEach(fields::putIfAbsent);
        }
    }
}
