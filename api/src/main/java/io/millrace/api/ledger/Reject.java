package io.millrace.api.ledger;

import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Split;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/// A rejected row: an invalid row that is stored in the ledger instead of being loaded.
///
/// @param id unique within the job, and increasing in order of rejection
/// @param location the location of the message in the split, such as `offset 1842`
/// @param line the line of the message or file on which the row starts
/// @param raw the row's original bytes, or the key of a tombstone
/// @param header the stream's header that is needed to decode the row, such as a line of column names
/// @param table in a job without `ON`, the table that the row was routed to, unless routing failed
/// @param column the column whose value is invalid, if the error concerns one column
/// @param isTruncated whether the row, header, key or message headers were truncated to fit into the ledger. A
///     truncated row cannot be replayed
public record Reject(
        String id,
        Split split,
        String location,
        long line,
        ByteBuffer raw,
        @Nullable ByteBuffer header,
        MessageMetadata metadata,
        @Nullable String table,
        @Nullable String column,
        String reason,
        Instant time,
        boolean isTruncated) {
    public Reject {
        raw = raw.asReadOnlyBuffer();
        header = header == null ? null : header.asReadOnlyBuffer();
    }

    /// Returns a copy of the row's original bytes.
    public byte[] copyRawBytes() {
        return MessageMetadata.copyBytes(raw);
    }

    /// Returns a copy of the header, or `null` if there is none.
    public byte @Nullable [] copyHeaderBytes() {
        return header == null ? null : MessageMetadata.copyBytes(header);
    }
}
