package io.millrace.format.protobuf;

import static io.millrace.format.protobuf.WireMessage.NO_OFFSET;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.millrace.api.data.Type;
import io.millrace.schema.value.ValueWriter;
import java.util.List;
import java.util.Optional;

/// Reads a map field. If a key occurs several times, its last entry applies.
final class MapReader extends FieldReader {
    private static final int KEY_INDEX = 0;
    private static final int VALUE_INDEX = 1;
    private static final int MAX_INTEGER_LENGTH = 20;

    private final TypeReader entryReader;
    private final FieldDescriptor.Type keyType;
    private final StringBuilder keyText = new StringBuilder();
    private final byte[] keyAscii = new byte[MAX_INTEGER_LENGTH];

    MapReader(FieldDescriptor field, TypeReader entryReader) {
        super(field);
        this.entryReader = entryReader;
        keyType = field.getMessageType().getFields().get(KEY_INDEX).getType();
    }

    /// protobuf-java does not validate the fields of an entry type.
    static boolean isMap(FieldDescriptor field) {
        List<FieldDescriptor> entryFields = field.getMessageType().getFields();
        return field.isMapField()
                && entryFields.size() == 2
                && !entryFields.get(KEY_INDEX).isRepeated()
                && switch (entryFields.get(KEY_INDEX).getJavaType()) {
                    case INT, LONG, BOOLEAN, STRING -> true;
                    default -> false;
                };
    }

    @Override
    void read(WireMessage message, ValueWriter out) {
        MessageLayout layout = entryReader.getLayout();
        MapIndex keys = message.getMapIndex();
        keys.clear();
        for (int offset = message.getFirstOffset(fieldIndex);
                offset != NO_OFFSET;
                offset = message.findNextOffset(fieldIndex, offset)) {
            addKey(message.scanOccurrence(offset, layout), offset, keys);
        }
        FieldReader valueReader = entryReader.getFieldReaders()[VALUE_INDEX];
        out.beginMap();
        for (int index = 0; index < keys.getKeyCount(); index++) {
            ValueWriter value =
                    out.beginEntry(keys.getKeyBytes(), keys.getKeyStart(index), keys.getKeyStart(index + 1));
            if (value != null) {
                valueReader.read(message.scanOccurrence(keys.getEntryOffset(index), layout), value);
            }
        }
        out.endObject();
    }

    @Override
    Optional<Type> findItemType() {
        return Optional.of(entryReader.getFieldReaders()[VALUE_INDEX].getColumnType());
    }

    private void addKey(WireMessage entry, int entryOffset, MapIndex keys) {
        if (keyType == FieldDescriptor.Type.STRING) {
            int start = entry.seekBytes(KEY_INDEX);
            keys.put(entry.getInput().getBytes(), start, entry.getInput().getPosition(), entryOffset);
            return;
        }
        long key = entry.hasField(KEY_INDEX) ? ScalarReader.readInteger(keyType, entry.seekValue(KEY_INDEX)) : 0;
        keyText.setLength(0);
        if (keyType == FieldDescriptor.Type.BOOL) {
            keyText.append(key != 0);
        } else if (key < 0 && (keyType == FieldDescriptor.Type.UINT64 || keyType == FieldDescriptor.Type.FIXED64)) {
            keyText.append(Long.divideUnsigned(key, 10)).append(Long.remainderUnsigned(key, 10));
        } else {
            keyText.append(key);
        }
        for (int index = 0; index < keyText.length(); index++) {
            keyAscii[index] = (byte) keyText.charAt(index);
        }
        keys.put(keyAscii, 0, keyText.length(), entryOffset);
    }
}
