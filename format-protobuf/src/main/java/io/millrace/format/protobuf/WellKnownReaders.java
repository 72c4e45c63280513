package io.millrace.format.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Descriptors.Descriptor;
import io.millrace.api.data.Type;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.ValueWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// The readers of the well-known types that contain other values.
final class WellKnownReaders {
    private WellKnownReaders() {}

    /// Reads a message as its only field: a wrapper, `Struct`, `ListValue` or `FieldMask`.
    static final class Wrapper extends TypeReader {
        Wrapper(Descriptor type, ReaderRegistry readers) {
            super(type, readers);
        }

        @Override
        void read(WireMessage message, ValueWriter out) {
            getFieldReaders()[0].read(message, out);
        }

        @Override
        Type getColumnType() {
            return getFieldReaders()[0].getColumnType();
        }
    }

    /// Reads a `Value` as the JSON value that it represents.
    static final class Value extends TypeReader {
        private static final int NUMBER_INDEX = 1;
        private static final int STRING_INDEX = 2;
        private static final double MAX_EXACT_INTEGER = 0x1p53;

        Value(Descriptor type, ReaderRegistry readers) {
            super(type, readers);
        }

        @Override
        void read(WireMessage message, ValueWriter out) {
            if (message.hasField(NUMBER_INDEX)) {
                writeNumber(
                        Double.longBitsToDouble(message.seekValue(NUMBER_INDEX).readFixed64()), out);
                return;
            }
            if (message.hasField(STRING_INDEX)) {
                int start = message.seekBytes(STRING_INDEX);
                BinaryInput in = message.getInput();
                out.writeSymbol(in.getBytes(), start, in.getPosition());
                return;
            }
            for (FieldReader reader : getFieldReaders()) {
                if (message.hasField(reader.fieldIndex)) {
                    reader.read(message, out);
                    return;
                }
            }
            out.writeNull();
        }

        /// The type has only doubles, so an integer would otherwise gain a fraction.
        private static void writeNumber(double value, ValueWriter out) {
            if (Math.abs(value) <= MAX_EXACT_INTEGER && Double.compare(value, (double) (long) value) == 0) {
                out.writeLong((long) value);
            } else {
                out.writeDouble(value);
            }
        }
    }

    /// Reads an `Any` as a record whose `value` is decoded if the schema has the type that its `type_url` names.
    static final class Any extends RecordReader {
        private static final int URL_INDEX = 0;

        private byte[] lastUrl = {};
        private @Nullable TypeReader lastReader;

        Any(Descriptor type, ReaderRegistry readers) {
            super(type, readers);
        }

        @Override
        void readField(FieldReader reader, WireMessage message, ValueWriter out) {
            TypeReader valueReader = reader.fieldIndex == URL_INDEX ? null : findValueReader(message);
            if (valueReader == null) {
                reader.read(message, out);
            } else {
                valueReader.read(message.scanBytes(reader.fieldIndex, valueReader.getLayout()), out);
            }
        }

        @Override
        Type getFieldType(FieldReader reader) {
            return reader.fieldIndex == URL_INDEX ? ColumnTypes.TEXT : ColumnTypes.JSON;
        }

        private @Nullable TypeReader findValueReader(WireMessage message) {
            int start = message.seekBytes(URL_INDEX);
            BinaryInput in = message.getInput();
            if (!Arrays.equals(lastUrl, 0, lastUrl.length, in.getBytes(), start, in.getPosition())) {
                lastUrl = Arrays.copyOfRange(in.getBytes(), start, in.getPosition());
                String url = new String(lastUrl, UTF_8);
                lastReader = readers.findReader(url.substring(url.lastIndexOf('/') + 1));
            }
            return lastReader;
        }
    }
}
