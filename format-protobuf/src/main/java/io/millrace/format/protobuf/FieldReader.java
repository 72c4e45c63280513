package io.millrace.format.protobuf;

import static io.millrace.format.protobuf.WireMessage.NO_OFFSET;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.WireFormat;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.ValueWriter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Reads one field of a scanned message. There is a subclass for each combination of cardinality and kind of type.
abstract class FieldReader {
    final FieldDescriptor field;
    final int fieldIndex;

    FieldReader(FieldDescriptor field) {
        this.field = field;
        fieldIndex = field.getIndex();
    }

    static FieldReader create(FieldDescriptor field, ReaderRegistry readers) {
        if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
            return field.isRepeated() ? new RepeatedScalar(field) : new SingularScalar(field);
        }
        TypeReader reader = readers.getReader(field.getMessageType());
        if (MapReader.isMap(field)) {
            return new MapReader(field, reader);
        }
        return field.isRepeated() ? new RepeatedMessage(field, reader) : new SingularMessage(field, reader);
    }

    /// Writes the field's value in `message` to `out`.
    abstract void read(WireMessage message, ValueWriter out);

    Type getColumnType() {
        return ColumnTypes.JSON;
    }

    /// Returns the type of the values if the field is repeated or a map.
    Optional<Type> findItemType() {
        return Optional.empty();
    }

    /// Returns whether the field is NULL if it does not occur. Otherwise it has its default or zero value.
    final boolean isNullIfUnset() {
        return field.hasPresence()
                && !field.isRequired()
                && !field.getContainingType().getOptions().getMapEntry()
                && (!field.hasDefaultValue() || field.getRealContainingOneof() != null);
    }

    final InvalidMessageException createMissingFieldError() {
        return new InvalidMessageException(
                "The required field %s is missing.".formatted(Wording.quote(field.getFullName())));
    }

    private static final class SingularScalar extends FieldReader {
        private final ScalarReader reader;
        private final boolean isNullIfUnset = isNullIfUnset();
        private final @Nullable BinaryInput defaultValue;

        SingularScalar(FieldDescriptor field) {
            super(field);
            reader = new ScalarReader(field);
            defaultValue = isNullIfUnset || field.isRequired() ? null : encodeDefault(field);
        }

        /// Returns a tag and the default. Zero bytes are the zero value of every wire type.
        private static BinaryInput encodeDefault(FieldDescriptor field) {
            byte[] bytes = field.hasDefaultValue() && field.hasPresence()
                    ? DynamicMessage.newBuilder(field.getContainingType())
                            .setField(field, field.getDefaultValue())
                            .buildPartial()
                            .toByteArray()
                    : new byte[1 + Long.BYTES];
            var in = new BinaryInput();
            in.reset(bytes, 0, bytes.length);
            return in;
        }

        @Override
        void read(WireMessage message, ValueWriter out) {
            if (message.hasField(fieldIndex)) {
                reader.read(message.seekValue(fieldIndex), out);
            } else if (isNullIfUnset) {
                out.writeNull();
            } else if (defaultValue != null) {
                defaultValue.setPosition(0);
                defaultValue.readVarint();
                reader.read(defaultValue, out);
            } else {
                throw createMissingFieldError();
            }
        }

        @Override
        Type getColumnType() {
            return ConnectParameters.narrowType(field, reader.getColumnType());
        }
    }

    private static final class SingularMessage extends FieldReader {
        private final TypeReader reader;
        private final boolean isNullIfUnset = isNullIfUnset();

        SingularMessage(FieldDescriptor field, TypeReader reader) {
            super(field);
            this.reader = reader;
        }

        @Override
        void read(WireMessage message, ValueWriter out) {
            if (!message.hasField(fieldIndex)) {
                if (isNullIfUnset) {
                    out.writeNull();
                    return;
                } else if (field.isRequired()) {
                    throw createMissingFieldError();
                }
            }
            if (!out.trySkipValue()) {
                reader.read(message.scanField(fieldIndex, reader.getLayout()), out);
            }
        }

        @Override
        Type getColumnType() {
            return ConnectParameters.narrowType(field, reader.getColumnType());
        }
    }

    private static final class RepeatedScalar extends FieldReader {
        private final ScalarReader reader;
        private final int wireType;

        RepeatedScalar(FieldDescriptor field) {
            super(field);
            reader = new ScalarReader(field);
            wireType = MessageLayout.getWireType(field);
        }

        @Override
        void read(WireMessage message, ValueWriter out) {
            out.beginArray();
            BinaryInput in = message.getInput();
            for (int offset = message.getFirstOffset(fieldIndex);
                    offset != NO_OFFSET;
                    offset = message.findNextOffset(fieldIndex, offset)) {
                if (WireFormat.getTagWireType(message.seekTag(offset)) == wireType) {
                    readElement(message, out);
                } else {
                    int messageEnd = in.getLimit();
                    int length = (int) in.readVarint();
                    in.setLimit(in.getPosition() + length);
                    while (in.getRemaining() > 0) {
                        readElement(message, out);
                    }
                    in.setLimit(messageEnd);
                }
            }
            out.endArray();
        }

        @Override
        Optional<Type> findItemType() {
            return Optional.of(reader.getColumnType());
        }

        private void readElement(WireMessage message, ValueWriter out) {
            ValueWriter element = out.beginElement();
            if (element == null) {
                message.skipValue(wireType);
            } else {
                reader.read(message.getInput(), element);
            }
        }
    }

    private static final class RepeatedMessage extends FieldReader {
        private final TypeReader reader;

        RepeatedMessage(FieldDescriptor field, TypeReader reader) {
            super(field);
            this.reader = reader;
        }

        @Override
        Optional<Type> findItemType() {
            return Optional.of(reader.getColumnType());
        }

        @Override
        void read(WireMessage message, ValueWriter out) {
            out.beginArray();
            for (int offset = message.getFirstOffset(fieldIndex);
                    offset != NO_OFFSET;
                    offset = message.findNextOffset(fieldIndex, offset)) {
                ValueWriter element = out.beginElement();
                if (element != null) {
                    reader.read(message.scanOccurrence(offset, reader.getLayout()), element);
                }
            }
            out.endArray();
        }
    }
}
