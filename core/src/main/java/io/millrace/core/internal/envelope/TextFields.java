package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.api.Remediation;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Origin;
import io.millrace.api.format.Projection;
import io.millrace.api.source.Message;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Decodes some fields of a message, and retains them as text until the next message. A string is created only when it
/// is requested, and is reused while the value stays the same. Not thread-safe.
final class TextFields implements Fields, AutoCloseable {
    /// The length of a slot that has a typed integer instead of bytes.
    private static final int NUMBER_LENGTH = -1;

    private static final class Slot {
        byte[] bytes = {};
        int length;

        @Nullable
        String text;

        /// The value if `length` is `NUMBER_LENGTH`.
        long number;

        long valueMessageNumber;
        long absentMessageNumber;
    }

    private final List<String> names;
    private final Slot[] slots;
    private final Decoder decoder;
    private long messageNumber;
    private int rowCount;
    private @Nullable String error;
    private List<Remediation> remediations = List.of();

    TextFields(Format format, Projection projection, List<String> names) {
        this.names = names;
        slots = Stream.generate(Slot::new).limit(names.size()).toArray(Slot[]::new);
        decoder = format.openProjection(projection, this);
    }

    /// Decodes the value of `message`, and returns whether it has exactly one row, which is valid.
    boolean readMessage(Message message) {
        messageNumber++;
        rowCount = 0;
        error = null;
        remediations = List.of();
        ByteBuffers.decodeBuffer(decoder, requireNonNull(message.value()), message);
        return rowCount == 1 && error == null;
    }

    /// Returns the number of valid rows of the last message.
    int getRowCount() {
        return rowCount;
    }

    /// Returns the reason of the first invalid row of the last message.
    @Nullable
    String findError() {
        return error;
    }

    List<Remediation> getRemediations() {
        return remediations;
    }

    Decoder getDecoder() {
        return decoder;
    }

    /// Returns the text of a field, or `null` if it is null or absent.
    @Nullable
    String findText(int fieldIndex) {
        Slot slot = slots[fieldIndex];
        if (slot.valueMessageNumber != messageNumber) {
            return null;
        } else if (slot.text == null) {
            slot.text = slot.length == NUMBER_LENGTH
                    ? Long.toString(slot.number)
                    : new String(slot.bytes, 0, slot.length, UTF_8);
        }
        return slot.text;
    }

    boolean isAbsent(int fieldIndex) {
        return slots[fieldIndex].absentMessageNumber == messageNumber;
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public void text(int fieldIndex, byte[] utf8, int start, int end) {
        Slot slot = slots[fieldIndex];
        slot.valueMessageNumber = messageNumber;
        if (slot.length != end - start || !Arrays.equals(slot.bytes, 0, slot.length, utf8, start, end)) {
            slot.length = end - start;
            slot.bytes = slot.bytes.length < slot.length ? new byte[slot.length] : slot.bytes;
            System.arraycopy(utf8, start, slot.bytes, 0, slot.length);
            slot.text = null;
        }
    }

    @Override
    public void setLong(int fieldIndex, long value) {
        Slot slot = slots[fieldIndex];
        slot.valueMessageNumber = messageNumber;
        if (slot.length != NUMBER_LENGTH || slot.number != value) {
            slot.length = NUMBER_LENGTH;
            slot.number = value;
            slot.text = null;
        }
    }

    @Override
    public void setAbsent(int fieldIndex) {
        slots[fieldIndex].absentMessageNumber = messageNumber;
    }

    @Override
    public void endRow(Origin origin) {
        rowCount++;
    }

    @Override
    public void badRow(Origin origin, String reason) {
        badRow(origin, reason, List.of());
    }

    @Override
    public void badRow(Origin origin, String reason, List<Remediation> rowRemediations) {
        if (error == null) {
            error = reason;
            remediations = rowRemediations;
        }
    }

    @Override
    public void close() {
        decoder.close();
    }
}
