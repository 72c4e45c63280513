package io.millrace.schema.row;

import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.DiscardingWriter;
import io.millrace.schema.value.RecordType;
import io.millrace.schema.value.ValueWriter;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Routes the members of a record or map to their targets, which are resolved once for each record type.
abstract class MemberSelector extends DiscardingWriter {
    private static final int MAX_CACHED_RECORD_COUNT = 256;
    private static final int NO_FIELD = -1;

    private final IdentityHashMap<RecordType, RecordBinding> bindingsByRecord = new IdentityHashMap<>();
    private final FieldTracker tracker;
    private @Nullable RecordType boundRecord;
    private RecordBinding binding = RecordBinding.of();
    private ValueKind valueKind = ValueKind.OTHER;
    private int currentFieldIndex = NO_FIELD;

    /// The kind of value that a selector has received.
    enum ValueKind {
        RECORD,
        EMPTY_MAP,
        MAP,
        OTHER
    }

    /// The targets of a record's fields. A record has all of its fields, so it marks them at once, and a selected field
    /// then costs one array lookup.
    ///
    /// @param writers by field of the record, the writer if the field is selected
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record RecordBinding(Target[] targets, @Nullable ValueWriter[] writers, int[] selectedFieldIndexes) {
        static RecordBinding of(Target... targets) {
            @Nullable ValueWriter[] writers = new ValueWriter[targets.length];
            IntStream.Builder fieldIndexes = IntStream.builder();
            for (int index = 0; index < targets.length; index++) {
                if (targets[index] instanceof Target.Selected selected) {
                    writers[index] = selected.writer();
                    IntStream.of(selected.fieldIndexes()).forEach(fieldIndexes);
                }
            }
            return new RecordBinding(targets, writers, fieldIndexes.build().toArray());
        }
    }

    MemberSelector(FieldTracker tracker) {
        this.tracker = tracker;
    }

    /// Returns the target of each field of `schema`.
    abstract Target[] bindFields(RowSchema schema);

    /// Returns the target of the map entry whose key is `utf8[start, end)`.
    abstract Target findEntryTarget(byte[] utf8, int start, int end);

    final void beginRow() {
        valueKind = ValueKind.OTHER;
        currentFieldIndex = NO_FIELD;
    }

    final boolean hasObject() {
        return valueKind != ValueKind.OTHER;
    }

    final boolean hasEmptyObject() {
        return valueKind == ValueKind.EMPTY_MAP || (valueKind == ValueKind.RECORD && binding.targets.length == 0);
    }

    /// Returns the schema of the current row, if that is a record.
    final Optional<RowSchema> getSchema() {
        return Optional.ofNullable(valueKind == ValueKind.RECORD ? boundRecord : null)
                .map(RecordType::getSchema);
    }

    /// Returns the name of the field that is being read.
    final Optional<String> findCurrentField() {
        return getSchema()
                .filter(_ -> currentFieldIndex != NO_FIELD)
                .map(schema -> schema.fields().get(currentFieldIndex).name());
    }

    @Override
    public final void beginRecord(RecordType type) {
        if (type != boundRecord) {
            if (bindingsByRecord.size() > MAX_CACHED_RECORD_COUNT) {
                bindingsByRecord.clear();
            }
            binding = bindingsByRecord.computeIfAbsent(type, _ -> RecordBinding.of(bindFields(type.getSchema())));
            boundRecord = type;
        }
        valueKind = ValueKind.RECORD;
        for (int fieldIndex : binding.selectedFieldIndexes) {
            tracker.markSet(fieldIndex);
        }
    }

    @Override
    public final @Nullable ValueWriter beginField(RecordType.Field field) {
        currentFieldIndex = field.getIndex();
        ValueWriter writer = binding.writers[currentFieldIndex];
        return writer != null ? writer : binding.targets[currentFieldIndex].beginValue();
    }

    @Override
    public final void beginMap() {
        valueKind = ValueKind.EMPTY_MAP;
    }

    @Override
    public final @Nullable ValueWriter beginEntry(byte[] utf8, int start, int end) {
        valueKind = ValueKind.MAP;
        return findEntryTarget(utf8, start, end).beginValue();
    }

    @Override
    public final void endObject() {
        currentFieldIndex = NO_FIELD;
    }
}
