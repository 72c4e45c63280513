package io.millrace.format.avro;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.util.Native;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.tukaani.xz.BasicArrayCache;
import org.tukaani.xz.XZInputStream;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/// The compression of a container file's blocks.
enum Codec {
    NULL {
        @Override
        void decompress(byte[] bytes, int start, int end, byte[] buffer, BinaryInput content) {
            content.reset(bytes, start, end);
        }
    },

    DEFLATE {
        // Bytes after the stream are valid: some writers leave part of zlib's checksum there.
        @Override
        void decompress(byte[] bytes, int start, int end, byte[] buffer, BinaryInput content) throws IOException {
            try (var inflater = new Inflater(true)) {
                inflater.setInput(bytes, start, end - start);
                readStream(new InflaterInputStream(InputStream.nullInputStream(), inflater), buffer, content);
            }
        }
    },

    SNAPPY {
        @Override
        void loadLibrary() {
            var _ = Snappy.maxCompressedLength(0);
        }

        // The compressed bytes are followed by the big-endian CRC-32 of the uncompressed ones.
        @Override
        void decompress(byte[] bytes, int start, int end, byte[] buffer, BinaryInput content) throws IOException {
            int compressedLength = end - start - Integer.BYTES;
            if (compressedLength <= 0) {
                throw new IOException("It has no checksum");
            }
            int length = Snappy.uncompressedLength(bytes, start, compressedLength);
            if (length < 0 || length > MAX_BLOCK_BYTES) {
                throw createSizeError();
            }
            byte[] output = length > buffer.length ? new byte[length] : buffer;
            Snappy.uncompress(bytes, start, compressedLength, output, 0);
            var checksum = new CRC32();
            checksum.update(output, 0, length);
            if ((int) checksum.getValue() != ByteBuffer.wrap(bytes).getInt(start + compressedLength)) {
                throw new IOException("Its CRC-32 checksum does not match");
            }
            content.reset(output, 0, length);
        }
    },

    ZSTANDARD {
        @Override
        void loadLibrary() {
            Native.load();
        }

        @Override
        void decompress(byte[] bytes, int start, int end, byte[] buffer, BinaryInput content) throws IOException {
            try (var stream = new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(bytes, start, end - start))) {
                readStream(stream, buffer, content);
            }
        }
    },

    BZIP2 {
        @Override
        void decompress(byte[] bytes, int start, int end, byte[] buffer, BinaryInput content) throws IOException {
            try (var stream =
                    new BZip2CompressorInputStream(new ByteArrayInputStream(bytes, start, end - start), true)) {
                readStream(stream, buffer, content);
            }
        }
    },

    XZ {
        @Override
        void decompress(byte[] bytes, int start, int end, byte[] buffer, BinaryInput content) throws IOException {
            try (var stream = new XZInputStream(
                    new ByteArrayInputStream(bytes, start, end - start),
                    MAX_XZ_MEMORY_KIB,
                    BasicArrayCache.getInstance())) {
                readStream(stream, buffer, content);
            }
        }
    };

    /// The maximum size of a block after decompression, which is that of a message.
    static final int MAX_BLOCK_BYTES = 32 << 20;

    private static final int MIN_BUFFER_BYTES = 64 << 10;

    /// The highest preset of xz has a dictionary of 64 MiB.
    private static final int MAX_XZ_MEMORY_KIB = 65 << 10;

    /// Returns the codec `name`, with its native library loaded.
    ///
    /// @throws InvalidMessageException if it is not supported
    /// @throws MillraceException if its library cannot be loaded, which is not the fault of a row
    static Codec load(String name) {
        Codec codec = Arrays.stream(values())
                .filter(candidate -> candidate.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new InvalidMessageException(
                        "The Avro codec %s is not supported. Write the file with null, deflate, snappy, zstandard, bzip2 or xz."
                                .formatted(Wording.quote(name))));
        try {
            codec.loadLibrary();
        } catch (LinkageError | SnappyError e) {
            throw new MillraceException(
                    "Cannot load the native library of the Avro codec %s (%s). Check that java.io.tmpdir is writable and permits execution."
                            .formatted(name, e),
                    e);
        }
        return codec;
    }

    String getName() {
        return name().toLowerCase(Locale.ROOT);
    }

    void loadLibrary() {}

    /// Resets `content` to the decompressed `bytes[start, end)`: in `bytes`, in `buffer`, or in a larger array.
    ///
    /// @throws IOException if the data is corrupt
    abstract void decompress(byte[] bytes, int start, int end, byte[] buffer, BinaryInput content) throws IOException;

    private static void readStream(InputStream stream, byte[] buffer, BinaryInput content) throws IOException {
        byte[] output = buffer;
        int length = stream.readNBytes(output, 0, output.length);
        while (length == output.length && length < MAX_BLOCK_BYTES) {
            output = Arrays.copyOf(output, Math.clamp(2L * length, MIN_BUFFER_BYTES, MAX_BLOCK_BYTES));
            length += stream.readNBytes(output, length, output.length - length);
        }
        if (stream.read() >= 0) {
            throw createSizeError();
        }
        content.reset(output, 0, length);
    }

    private static InvalidMessageException createSizeError() {
        return new InvalidMessageException(
                "It is larger than %d MiB after decompression. Write the file with a smaller sync interval."
                        .formatted(MAX_BLOCK_BYTES >> 20));
    }
}
