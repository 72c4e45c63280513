package io.millrace.format.avro;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.MessageReader;
import io.millrace.schema.registry.WriterSchema;
import io.millrace.schema.row.RowWriter;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.JsonWriter;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Decodes the blocks of container files, with a row for each record.
///
/// Records have no delimiters, and most codecs no checksum. A block whose records do not end exactly at its end may
/// therefore be corrupt anywhere, and is one invalid row. The raw bytes of any other row are a block of one record.
final class ContainerDecoder implements Decoder, Origin {
    /// A block's rows are in memory together, and each repeats the schema's field names and enum symbols.
    private static final int MAX_GENERATED_BYTES = 32 << 20;
    private static final String OUTPUT_LIMIT_REASON =
            "The preceding records of the Avro block have more than %d MiB of JSON and enum symbols. Replay the row, or write the file with smaller blocks."
                    .formatted(MAX_GENERATED_BYTES >> 20);

    private final Fields out;
    private final RowWriter rowWriter;
    private final BinaryInput in = new BinaryInput();

    private byte[] headerBytes = {};
    /// Is `null` until a block of the current header is decoded.
    private @Nullable BlockReader blockReader;

    private byte[] uncompressedHeader = {};
    private @Nullable String compiledSchemaText;
    private ValueReader recordReader = PrimitiveReaders.NULL;

    /// The start of each record in the block, followed by the end of the last.
    private int[] recordOffsets = {};

    private int recordIndex;

    ContainerDecoder(Fields out, RowWriter rowWriter) {
        this.out = out;
        this.rowWriter = rowWriter;
    }

    /// Returns the record in `block` as JSON, unless the block has several records or is invalid.
    static Optional<String> renderAsJson(byte[] block, byte[] headerBytes) {
        try {
            var header = new ContainerHeader(headerBytes);
            var in = new BinaryInput();
            if (new BlockReader(header).openBlock(block, 0, block.length, in) != 1) {
                return Optional.empty();
            }
            var json = new JsonWriter();
            SchemaCompiler.compileSchema(WriterSchema.of(header.getSchemaText()))
                    .read(in, json);
            return in.getRemaining() == 0 ? Optional.of(json.toString()) : Optional.empty();
        } catch (InvalidMessageException _) {
            return Optional.empty();
        }
    }

    @Override
    public void follow(byte[] header) {
        headerBytes = header;
        blockReader = null;
    }

    @Override
    public void decode(byte[] bytes, int start, int end) {
        int recordCount;
        try {
            recordCount = getBlockReader().openBlock(bytes, start, end, in);
            findRecordOffsets(recordCount);
        } catch (InvalidMessageException e) {
            out.badRow(
                    new BlockOrigin(Arrays.copyOfRange(bytes, start, end), headerBytes),
                    "The Avro block is invalid, so none of its records is loaded. " + e.getReason(),
                    e.getRemediations());
            return;
        }
        long byteLimit = rowWriter.getGeneratedByteCount() + MAX_GENERATED_BYTES;
        for (recordIndex = 0; recordIndex < recordCount; recordIndex++) {
            in.reset(in.getBytes(), recordOffsets[recordIndex], recordOffsets[recordIndex + 1]);
            InvalidMessageException error = rowWriter.getGeneratedByteCount() > byteLimit
                    ? new InvalidMessageException(OUTPUT_LIMIT_REASON)
                    : rowWriter.readRow(recordReader, in);
            if (error == null) {
                out.endRow(this);
            } else {
                out.badRow(this, error.getReason(), error.getRemediations());
            }
        }
    }

    @Override
    public Optional<RowSchema> getSchema() {
        return rowWriter.getSchema();
    }

    @Override
    public Optional<Type> findDeclaredType(int fieldIndex) {
        return rowWriter.findDeclaredType(fieldIndex);
    }

    @Override
    public int line() {
        return recordIndex + 1;
    }

    @Override
    public byte[] raw() {
        return requireNonNull(blockReader)
                .getHeader()
                .encodeUncompressedBlock(in.getBytes(), recordOffsets[recordIndex], recordOffsets[recordIndex + 1]);
    }

    @Override
    public byte[] head() {
        return uncompressedHeader;
    }

    /// Consecutive files and replayed rows usually have the same schema, which is compiled once.
    private BlockReader getBlockReader() {
        if (blockReader == null) {
            var header = new ContainerHeader(headerBytes);
            if (!header.getSchemaText().equals(compiledSchemaText)) {
                recordReader = SchemaCompiler.compileSchema(WriterSchema.of(header.getSchemaText()));
                compiledSchemaText = header.getSchemaText();
            }
            uncompressedHeader = header.encodeUncompressedHeader();
            blockReader = new BlockReader(header);
        }
        return blockReader;
    }

    /// Skips all records as one message, so that the limits of [BinaryInput] apply to the whole block.
    private void findRecordOffsets(int recordCount) {
        if (recordOffsets.length <= recordCount) {
            recordOffsets = new int[recordCount + 1];
        }
        for (int index = 0; index < recordCount; index++) {
            recordOffsets[index] = in.getPosition();
            try {
                recordReader.skip(in);
            } catch (InvalidMessageException e) {
                throw new InvalidMessageException("Record %d of %d cannot be read. %s"
                        .formatted(
                                index + 1,
                                recordCount,
                                addFieldName(e, recordOffsets[index]).getReason()));
            }
        }
        recordOffsets[recordCount] = in.getPosition();
        if (in.getRemaining() > 0) {
            throw new InvalidMessageException(
                    "It has %s after its last record.".formatted(Wording.formatCount(in.getRemaining(), "byte")));
        }
    }

    /// Reads the record at `start` again through the row writer, which tracks the current field.
    private InvalidMessageException addFieldName(InvalidMessageException error, int start) {
        in.reset(in.getBytes(), start, in.getLimit());
        MessageReader failingReader = (input, writer) -> {
            recordReader.read(input, writer);
            throw error;
        };
        return requireNonNullElse(rowWriter.readRow(failingReader, in), error);
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record BlockOrigin(byte[] raw, byte[] head) implements Origin {
        @Override
        public int line() {
            return 1;
        }
    }
}
