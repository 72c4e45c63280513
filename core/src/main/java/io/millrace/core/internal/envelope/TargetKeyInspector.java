package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Projection;
import io.millrace.api.sink.Column;
import io.millrace.api.source.Message;
import io.millrace.toolkit.FieldMatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Inspects Debezium's events for a table whose key in the target depends on a field outside its key in the source.
/// For any other table, it decodes only the first message's key. Not thread-safe.
final class TargetKeyInspector implements AutoCloseable {
    /// What an update does to the key of its row in the target.
    enum KeyEffect {
        UNCHANGED,
        CHANGED,
        /// The event lacks the previous key, so writing its row could leave the previous row in the table.
        UNKNOWN
    }

    /// The zero value of any type, which Debezium sends for an unknown value of a `NOT NULL` column.
    private static final Pattern FILLER = Pattern.compile("[-0.: ]*|false|1970-01-01[0:+.TZ ]*|\\[]|\\{}|\\\\x|AA==");

    private final Format format;
    private final DebeziumTableDescriber describer;
    private final Fields rowFields;
    private final List<String> keyNames;
    private final Map<String, TextFields> rowsByRoot = new HashMap<>();
    /// The row's fields that are in the key of the last inspected message.
    private List<String> sourceKeyNames = List.of();
    /// Whether that key names its fields. A missing key, or that of `StringConverter`, does not.
    private boolean isSourceKeyKnown;

    TargetKeyInspector(Format format, DebeziumTableDescriber describer, Fields rowFields, List<String> keyNames) {
        this.format = format;
        this.describer = describer;
        this.rowFields = rowFields;
        this.keyNames = keyNames;
    }

    /// Compares the target's key before and after the update or flattened row in `message`.
    KeyEffect inspectUpdate(Message message, ChangeEvent event) {
        if (isKeyInSourceKey(message)) {
            return KeyEffect.UNCHANGED;
        } else if (event.change() == RowChange.UPSERT || !hasPreviousKey(message, event)) {
            return isSourceKeyKnown ? KeyEffect.UNKNOWN : KeyEffect.UNCHANGED;
        }
        TextFields before = getRow(DebeziumDecoder.BEFORE);
        TextFields after = getRow(DebeziumDecoder.AFTER);
        return after.readMessage(message)
                        && streamKeyIndexes()
                                .anyMatch(index -> !Objects.equals(before.findText(index), after.findText(index)))
                ? KeyEffect.CHANGED
                : KeyEffect.UNCHANGED;
    }

    /// Returns whether the deleted row at `root` has only fillers outside the source's key, and the target's key
    /// needs one.
    boolean lacksKey(Message message, ChangeEvent event, String root) {
        return !isKeyInSourceKey(message) && getRow(root).readMessage(message) && hasOnlyFillers(message, event, root);
    }

    @Override
    public void close() {
        rowsByRoot.values().forEach(TextFields::close);
    }

    private boolean isKeyInSourceKey(Message message) {
        if (!sourceKeyNames.containsAll(keyNames)) {
            List<String> fields = describer.listKeyFields(message);
            isSourceKeyKnown = !fields.isEmpty();
            sourceKeyNames = fields.stream()
                    .flatMap(field -> FieldMatch.find(field, rowFields.names()).columns().stream())
                    .toList();
        }
        return sourceKeyNames.containsAll(keyNames);
    }

    private boolean hasPreviousKey(Message message, ChangeEvent event) {
        TextFields before = getRow(DebeziumDecoder.BEFORE);
        return before.readMessage(message)
                && streamKeyIndexes().allMatch(index -> before.findText(index) != null)
                && !hasOnlyFillers(message, event, DebeziumDecoder.BEFORE);
    }

    /// Returns whether the row at `root`, which has been read, has only fillers outside the source's key.
    private boolean hasOnlyFillers(Message message, ChangeEvent event, String root) {
        TextFields row = getRow(root);
        List<String> names = rowFields.names();
        return !event.isFromMySql()
                && message.envelope().key() != null
                && IntStream.range(0, names.size())
                        .filter(index -> !sourceKeyNames.contains(names.get(index)))
                        .filter(index -> keyNames.contains(names.get(index)) || !hasDefault(index))
                        .allMatch(index -> FILLER.matcher(requireNonNullElse(row.findText(index), ""))
                                .matches());
    }

    private boolean hasDefault(int fieldIndex) {
        return rowFields
                .getColumn(fieldIndex)
                .filter(column -> column.fill() == Column.Fill.DEFAULT)
                .isPresent();
    }

    private IntStream streamKeyIndexes() {
        return keyNames.stream().mapToInt(rowFields.names()::indexOf);
    }

    private TextFields getRow(String root) {
        return rowsByRoot.computeIfAbsent(
                root, _ -> new TextFields(format, Projection.ofRoot(root), rowFields.names()));
    }
}
