package io.millrace.schema;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.Origin;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.registry.Framing;
import io.millrace.schema.row.RowWriter;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Decodes each message into exactly one row, valid or invalid. The row's raw bytes are the entire message.
final class SchemaDecoder implements Decoder, Origin {
    private static final byte[] NO_BYTES = {};

    private final Fields out;
    private final RowWriter rowWriter;
    private final ReaderResolver resolver;
    private final boolean isKey;
    private final boolean acceptsTextKeys;
    private final BinaryInput in = new BinaryInput();
    private int messageStart;
    private int messageEnd;
    private boolean hasPlan;

    /// Finds the plan of a message, and advances `in` to its payload.
    interface ReaderResolver {
        MessageReader resolve(BinaryInput in, MessageContext context);
    }

    SchemaDecoder(Fields out, RowWriter rowWriter, ReaderResolver resolver, boolean isKey, boolean acceptsTextKeys) {
        this.out = out;
        this.rowWriter = rowWriter;
        this.resolver = resolver;
        this.isKey = isKey;
        this.acceptsTextKeys = acceptsTextKeys;
    }

    @Override
    public void decode(byte[] bytes, int start, int end) {
        decode(bytes, start, end, MessageContext.NONE);
    }

    @Override
    public void decode(byte[] bytes, int start, int end, MessageContext context) {
        in.reset(bytes, start, end);
        messageStart = start;
        messageEnd = end;
        hasPlan = false;
        InvalidMessageException error = readMessage(context);
        if (error == null) {
            out.endRow(this);
        } else {
            out.badRow(this, error.getReason(), error.getRemediations());
        }
        in.reset(NO_BYTES, 0, 0);
    }

    @Override
    public Optional<RowSchema> getSchema() {
        return hasPlan ? rowWriter.getSchema() : Optional.empty();
    }

    @Override
    public Optional<Type> findDeclaredType(int fieldIndex) {
        return hasPlan ? rowWriter.findDeclaredType(fieldIndex) : Optional.empty();
    }

    @Override
    public int line() {
        return 1;
    }

    @Override
    public byte[] raw() {
        return Arrays.copyOfRange(in.getBytes(), messageStart, messageEnd);
    }

    private @Nullable InvalidMessageException readMessage(MessageContext context) {
        if (isKey && isTextKey(context)) {
            if (!acceptsTextKeys) {
                return new InvalidMessageException(
                        "The key has no schema id, and may be either text or a binary value.",
                        Remediation.setOption("If the keys are text", SchemaFormat.TEXT_KEYS.name(), "TRUE"));
            }
            out.text(0, in.getBytes(), messageStart, messageEnd);
            return null;
        }
        MessageReader reader;
        try {
            reader = resolver.resolve(in, context);
        } catch (InvalidMessageException e) {
            return e;
        }
        hasPlan = true;
        boolean hasPrefix = in.getPosition() > messageStart;
        InvalidMessageException error = rowWriter.readRow(reader, in);
        if (error == null && in.getPosition() < messageEnd) {
            error = new InvalidMessageException(
                    "The message has %s after its value, so it was written with another schema or framing."
                            .formatted(Wording.formatCount(messageEnd - in.getPosition(), "byte")));
        }
        return error == null || hasPrefix ? error : addFramingHint(error);
    }

    /// Keys are framed independently of values, and producers often write them as plain text. Binary data and JSON
    /// would silently match no row.
    private boolean isTextKey(MessageContext context) {
        byte[] bytes = in.getBytes();
        for (int index = messageStart; index < messageEnd; index++) {
            if ((bytes[index] >= 0 && bytes[index] < ' ')
                    || (index == messageStart && (bytes[index] == '{' || bytes[index] == '"'))) {
                return false;
            }
        }
        return out.names().size() == 1
                && Framing.detect(bytes, messageStart, messageEnd, context, true)
                        .isEmpty();
    }

    private InvalidMessageException addFramingHint(InvalidMessageException error) {
        return Framing.detect(in.getBytes(), messageStart, messageEnd, MessageContext.NONE, isKey)
                .map(framing -> new InvalidMessageException(
                        "%s The message appears to be in %s.".formatted(error.getReason(), framing.getDescription()),
                        error.getRemediations()))
                .orElse(error);
    }
}
