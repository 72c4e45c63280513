package io.millrace.server.mysql;

import com.google.common.primitives.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/// Reads and writes packets: a 3-byte length, a sequence number and the payload.
final class PacketChannel {
    /// A payload of this size continues in the next packet.
    private static final int MAX_FRAGMENT_BYTES = 0xFFFFFF;

    private InputStream input;
    private OutputStream output;
    private int sequence;

    PacketChannel(InputStream input, OutputStream output) {
        this.input = input;
        this.output = output;
    }

    /// Continues the current exchange on other streams.
    void replaceStreams(InputStream newInput, OutputStream newOutput) {
        input = newInput;
        output = newOutput;
    }

    /// Blocks until the next command starts, and returns `false` if the client has disconnected. The input must support
    /// `mark`.
    boolean awaitCommand() throws IOException {
        sequence = 0;
        input.mark(1);
        boolean hasInput = input.read() >= 0;
        input.reset();
        return hasInput;
    }

    /// Reads one payload. Memory is allocated as the bytes arrive, not for the declared length.
    ///
    /// @throws MySqlException if the payload exceeds `maxBytes` or is out of sequence
    byte[] readPayload(int maxBytes) throws IOException {
        var payload = new byte[0];
        int length;
        do {
            var header = new PayloadReader(readFully(4));
            length = (int) header.readInteger(3);
            int expectedSequence = sequence & 0xFF;
            int actualSequence = (int) header.readInteger(1);
            sequence = actualSequence + 1;
            if (actualSequence != expectedSequence) {
                throw new MySqlException(
                        MySqlError.PACKETS_OUT_OF_ORDER,
                        "Received packet %d, but expected packet %d.".formatted(actualSequence, expectedSequence));
            }
            if (length > maxBytes - payload.length) {
                throw new MySqlException(
                        MySqlError.PACKET_TOO_LARGE,
                        "The packet is larger than the limit of %d bytes. Send less at a time.".formatted(maxBytes));
            }
            payload = payload.length == 0 ? readFully(length) : Bytes.concat(payload, readFully(length));
        } while (length == MAX_FRAGMENT_BYTES);
        return payload;
    }

    void writePayload(PayloadWriter writer) throws IOException {
        byte[] payload = writer.toByteArray();
        int offset = 0;
        int length;
        do {
            length = Math.min(MAX_FRAGMENT_BYTES, payload.length - offset);
            output.write(new PayloadWriter()
                    .writeInteger(length, 3)
                    .writeInteger(sequence++, 1)
                    .toByteArray());
            output.write(payload, offset, length);
            offset += length;
        } while (length == MAX_FRAGMENT_BYTES);
    }

    void flush() throws IOException {
        output.flush();
    }

    private byte[] readFully(int length) throws IOException {
        byte[] bytes = input.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("The client disconnected within a packet.");
        }
        return bytes;
    }
}
