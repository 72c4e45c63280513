package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.format.Projection;
import io.millrace.api.format.RowSchema;
import io.millrace.api.source.Message;
import io.millrace.core.job.EnvelopeType;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Reads all fields of an envelope that a job needs in one pass: those of its reader, of the event's order and of
/// `envelope_field`. Not thread-safe.
final class EventScanner implements AutoCloseable {

    private final Map<String, Integer> indexesByPath = new LinkedHashMap<>();
    private final Map<String, Integer> indexesByArgument = new HashMap<>();
    private final Map<OrderField, Integer> orderFieldIndexes = new EnumMap<>(OrderField.class);
    private final TextFields fields;
    private final EventOrderParser orderParser;

    /// @param paths the JSON paths of the reader's fields
    /// @param pathsByArgument the JSON path for each argument of `envelope_field`
    EventScanner(Format format, EnvelopeType type, List<String> paths, Map<String, String> pathsByArgument) {
        orderParser = new EventOrderParser(type, this::findOrderField);
        paths.forEach(this::addPath);
        pathsByArgument.forEach((argument, path) -> indexesByArgument.put(argument, addPath(path)));
        for (OrderField field : OrderField.values()) {
            if (field.getEnvelope() == type) {
                orderFieldIndexes.put(field, addPath("$." + String.join(".", field.getPath())));
            }
        }
        List<String> allPaths = List.copyOf(indexesByPath.keySet());
        fields = new TextFields(format, new Projection("$", allPaths, false), allPaths);
    }

    /// Reads `message`, and returns whether it is exactly one object.
    boolean scanMessage(Message message) {
        return message.value() != null && fields.readMessage(message);
    }

    /// Returns whether `message`, which [#scanMessage] has rejected, has no value or encodes null.
    boolean isTombstone(Message message) {
        return message.value() == null || fields.getDecoder().isTombstone();
    }

    /// Returns the event of a message that [#scanMessage] has rejected.
    ChangeEvent createInvalidEvent() {
        String error = fields.findError();
        return ChangeEvent.createInvalid(
                EventOrder.NONE,
                error != null
                        ? error
                        : "The message has %s; expected one change event."
                                .formatted(Wording.formatCount(fields.getRowCount(), "document")),
                fields.getRemediations());
    }

    /// Returns the event of the last message, which changes `table`.
    ChangeEvent createEvent(
            ChangeEvent.Kind kind, ChangeEvent.@Nullable SourceTable table, RowChange change, boolean isFromMySql) {
        return new ChangeEvent(kind, table, "", List.of(), parseOrder(), change, isFromMySql, collectArguments());
    }

    EventOrder parseOrder() {
        return orderParser.parseOrder();
    }

    /// Returns the text at one of the reader's paths, or an empty string if it is null or absent.
    String getText(String path) {
        return requireNonNullElse(fields.findText(requireNonNull(indexesByPath.get(path))), "");
    }

    /// Returns whether the message has a value at one of the reader's paths, even if it is null.
    boolean isPresent(String path) {
        return !fields.isAbsent(requireNonNull(indexesByPath.get(path)));
    }

    Optional<RowSchema> getSchema() {
        return fields.getDecoder().getSchema();
    }

    @Override
    public void close() {
        fields.close();
    }

    private int addPath(String path) {
        return indexesByPath.computeIfAbsent(path, _ -> indexesByPath.size());
    }

    private @Nullable String findOrderField(OrderField field) {
        Integer index = orderFieldIndexes.get(field);
        return index == null ? null : fields.findText(index);
    }

    /// Returns the values of the last message for [ChangeEvent#fields].
    Map<String, String> collectArguments() {
        if (indexesByArgument.isEmpty()) {
            return Map.of();
        }
        var values = new HashMap<String, String>();
        indexesByArgument.forEach((argument, index) ->
                Optional.ofNullable(fields.findText(index)).ifPresent(text -> values.put(argument, text)));
        return Collections.unmodifiableMap(values);
    }
}
