package io.millrace.core.internal.load;

import io.millrace.api.ledger.Reject;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/// The attributes of a message that are needed to count it and to reject its rows.
///
/// @param line the line on which the message starts
/// @param replayedReject the reject that the message was read from, in a replay
record BufferedMessage(
        Split split,
        Position position,
        String location,
        long line,
        int sizeBytes,
        MessageMetadata metadata,
        @Nullable Reject replayedReject) {
    static BufferedMessage of(Split split, Message message) {
        ByteBuffer value = message.value();
        return new BufferedMessage(
                split,
                message.position(),
                message.location(),
                message.line(),
                value == null ? 0 : value.remaining(),
                message.envelope(),
                message instanceof RejectedRowReplayer.ReplayedMessage(Reject reject) ? reject : null);
    }

    long getLineNumber(RawRowSnapshot row) {
        return line + row.line() - 1;
    }

    long getMetadataBytes() {
        long totalBytes = metadata.key() == null ? 0 : metadata.key().remaining();
        for (ByteBuffer header : metadata.headers().values()) {
            totalBytes += header.remaining();
        }
        return totalBytes;
    }

    /// Creates the reject for `row`, which is the invalid row number `index` of this message. A replayed row keeps its
    /// location, time and id; if it has become several rows, the others get the id with a suffix.
    Reject createReject(InvalidRow row, int index, RejectedRowIdGenerator idGenerator) {
        Reject original = replayedReject;
        return new Reject(
                original == null
                        ? idGenerator.nextId()
                        : original.id() + (index == 0 ? "" : HexFormat.of().toHexDigits(index)),
                original == null ? split : original.split(),
                location,
                original == null ? getLineNumber(row.rawRow()) : original.line(),
                row.rawRow().raw(),
                row.rawRow().header(),
                metadata,
                row.table(),
                row.column(),
                row.formatMessage(),
                original == null ? idGenerator.getTime() : original.time(),
                false);
    }
}
