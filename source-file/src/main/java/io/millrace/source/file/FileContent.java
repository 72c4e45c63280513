package io.millrace.source.file;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serial;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/// An open file, read sequentially and decompressed if it is gzip.
final class FileContent implements AutoCloseable {
    private static final byte[] GZIP_MAGIC = {0x1F, (byte) 0x8B};

    /// The path no longer refers to the file that was listed.
    static final class FileMovedException extends IOException {
        @Serial
        private static final long serialVersionUID = 1;
    }

    private final FileChannel channel;
    private boolean isCompressed;
    private @Nullable InputStream stream;

    private FileContent(FileChannel channel) {
        this.channel = channel;
    }

    /// Opens `file`, or throws [FileMovedException] if a rotation has put another file at its path.
    static FileContent open(FileStat file) throws IOException {
        FileContent content;
        try {
            content = new FileContent(FileChannel.open(file.path()));
        } catch (NoSuchFileException _) {
            throw new FileMovedException();
        }
        try {
            if (FileStat.read(file.path()).filter(file::isSameFile).isEmpty()) {
                throw new FileMovedException();
            }
            content.isCompressed = Arrays.equals(content.readAt(0, GZIP_MAGIC.length), GZIP_MAGIC);
            return content;
        } catch (IOException e) {
            content.close();
            throw e;
        }
    }

    boolean isCompressed() {
        return isCompressed;
    }

    InputStream getStream() throws IOException {
        if (stream == null) {
            InputStream raw = Channels.newInputStream(channel);
            stream = isCompressed ? new GZIPInputStream(raw, 1 << 16) : raw;
        }
        return stream;
    }

    /// The number of on-disk bytes that the stream has consumed.
    long getStoredOffset() throws IOException {
        return channel.position();
    }

    /// Sets the stream's offset. The file must not be compressed.
    void seek(long offset) throws IOException {
        channel.position(offset);
    }

    /// Reads up to `length` on-disk bytes without changing the stream's offset.
    byte[] readAt(long offset, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        int count = 0;
        while (buffer.hasRemaining() && count >= 0) {
            count = channel.read(buffer, offset + buffer.position());
        }
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    /// Whether the file, which must not be compressed, has the record of `digest` at its offset.
    boolean hasRecord(RecordDigest digest) throws IOException {
        byte[] bytes = readAt(digest.offset(), (int) digest.length());
        return RecordDigest.of(digest.offset(), bytes, 0, bytes.length).equals(digest);
    }

    /// Whether the file, which must not be compressed, is as long as `prefix` and has its first and last records.
    boolean hasSamples(FilePosition.Prefix prefix) throws IOException {
        return channel.size() >= prefix.offset() && hasRecord(prefix.firstRecord()) && hasRecord(prefix.lastRecord());
    }

    @Override
    public void close() {
        try (var _ = channel;
                var _ = stream) {
            stream = null;
        } catch (IOException _) {
            // The file is read-only, so no data is lost.
        }
    }
}
