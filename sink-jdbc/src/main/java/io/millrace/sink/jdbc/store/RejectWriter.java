package io.millrace.sink.jdbc.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.ledger.Reject;
import io.millrace.api.source.MessageMetadata;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/// Inserts rejected rows in statements within the size `limit`, and truncates a row that alone exceeds it.
record RejectWriter(JdbcSession session, LedgerTables tables, long jobId, StatementLimit limit) {
    /// Covers the statement's text, and the numbers and ids of one rejected row.
    private static final int OVERHEAD_BYTES = 512;
    /// Reserved for a reason of typical length, so that a replay which changes the reason never truncates the row.
    private static final int REASON_BYTES = 8192;
    /// Keeps the driver's copies of a batch small.
    private static final int MAX_BATCH_BYTES = 4 << 20;

    /// The index in [#listValues] of the only nullable binary column.
    private static final int HEADER_INDEX = 7;

    void insertRejects(List<Reject> rejects) throws SQLException {
        Stream<List<@Nullable Object>> rows = rejects.stream().map(reject -> listValues(reject, measureReject(reject)));
        if (!tables.sql().tryAppendRows(session, tables.schema(), LedgerSchema.Table.REJECTS.tableName, rows)) {
            insertInBatches(rejects);
        }
    }

    private void insertInBatches(List<Reject> rejects) {
        String sql =
                "INSERT INTO %s VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)".formatted(tables.getRejectsTable());
        long maxBatchBytes = Math.min(MAX_BATCH_BYTES, limit.maxBytes() / 2);
        try (PreparedBatch batch = session.getHandle().prepareBatch(sql)) {
            long batchBytes = 0;
            for (Reject original : rejects) {
                long sizeBytes = measureReject(original);
                if (batchBytes > 0 && batchBytes + sizeBytes > maxBatchBytes) {
                    batch.execute();
                    batchBytes = 0;
                }
                addRow(batch, listValues(original, sizeBytes));
                batchBytes += sizeBytes;
            }
            batch.execute();
        }
    }

    private static void addRow(PreparedBatch batch, List<@Nullable Object> values) {
        for (int index = 0; index < values.size(); index++) {
            // Some drivers reject an untyped NULL.
            Argument nullValue = index == HEADER_INDEX
                    ? (position, statement, _) -> statement.setBytes(position, null)
                    : (position, statement, _) -> statement.setString(position, null);
            Object value = values.get(index);
            var _ = value == null ? batch.bind(index, nullValue) : batch.bind(index, value);
        }
        batch.add();
    }

    private List<@Nullable Object> listValues(Reject original, long sizeBytes) {
        Reject reject = sizeBytes > limit.maxBytes() ? truncateReject(original) : original;
        return Arrays.<@Nullable Object>asList(
                jobId,
                reject.time().toEpochMilli(),
                reject.id(),
                reject.split().id(),
                reject.location(),
                reject.line(),
                reject.copyRawBytes(),
                reject.copyHeaderBytes(),
                MessageMetadataCodec.encodeMetadata(reject.metadata()),
                reject.reason(),
                reject.column(),
                reject.isTruncated(),
                reject.table());
    }

    /// Keeps the position, and the format header, key and message headers if each is small. The row gets the remaining
    /// space.
    private Reject truncateReject(Reject reject) {
        long maxPartBytes = limit.maxBytes() / 8;
        ByteBuffer header = measureBytes(reject.header()) <= maxPartBytes ? reject.header() : null;
        MessageMetadata metadata = reject.metadata();
        if (MessageMetadataCodec.encodeMetadata(metadata).length() > maxPartBytes) {
            metadata = dropHeaders(metadata, metadata.key());
        }
        if (MessageMetadataCodec.encodeMetadata(metadata).length() > maxPartBytes) {
            metadata = dropHeaders(metadata, null);
        }
        String reason = String.format(
                Locale.ROOT,
                "%s This rejected row is truncated and cannot be replayed: its %,d bytes, with its key and headers, exceed %s of %,d bytes.",
                truncateText(reject.reason(), (int) Math.min(maxPartBytes, REASON_BYTES) / 4),
                reject.raw().remaining(),
                limit.name(),
                limit.maxBytes());
        long maxRowBytes = limit.maxBytes()
                - measureReject(copyTruncated(reject, ByteBuffer.allocate(0), header, metadata, reason));
        return copyTruncated(reject, limit.truncateBytes(reject.raw(), maxRowBytes), header, metadata, reason);
    }

    private long measureReject(Reject reject) {
        return OVERHEAD_BYTES
                + measureText(reject.split().id() + reject.location() + reject.table())
                + Math.max(measureText(reject.reason() + reject.column()), Math.min(REASON_BYTES, limit.maxBytes() / 4))
                + measureBytes(reject.raw())
                + measureBytes(reject.header())
                + MessageMetadataCodec.encodeMetadata(reject.metadata()).length();
    }

    private long measureText(String text) {
        return measureBytes(ByteBuffer.wrap(text.getBytes(UTF_8)));
    }

    private long measureBytes(@Nullable ByteBuffer bytes) {
        return bytes == null ? 0 : limit.measureBytes(bytes);
    }

    private static String truncateText(String text, int maxCodePoints) {
        return text.codePointCount(0, text.length()) <= maxCodePoints
                ? text
                : text.substring(0, text.offsetByCodePoints(0, maxCodePoints)) + "...";
    }

    private static MessageMetadata dropHeaders(MessageMetadata metadata, @Nullable ByteBuffer key) {
        return new MessageMetadata(
                metadata.topic(),
                metadata.partition(),
                metadata.offset(),
                metadata.timestamp(),
                key,
                Map.of(),
                metadata.isTombstone());
    }

    private static Reject copyTruncated(
            Reject reject, ByteBuffer raw, @Nullable ByteBuffer header, MessageMetadata metadata, String reason) {
        return new Reject(
                reject.id(),
                reject.split(),
                reject.location(),
                reject.line(),
                raw,
                header,
                metadata,
                reject.table(),
                reject.column(),
                reason,
                reject.time(),
                true);
    }
}
