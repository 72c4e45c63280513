package io.millrace.api.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Remediation;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Split;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Serializes a [LedgerRecord] as the format number, the kind and the fields. An integer has 8 bytes, and a byte
/// array or string has its length first, or -1 for `null`.
final class LedgerRecordEncoder {
    static final long FORMAT = 1;

    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    private LedgerRecordEncoder() {}

    static byte[] encodeRecord(LedgerRecord record) {
        var encoder = new LedgerRecordEncoder();
        encoder.writeLong(FORMAT).writeText(record.getKey().kind().name());
        switch (record) {
            case LedgerRecord.OfJob(JobRecord job) -> encoder.writeJob(job);
            case LedgerRecord.OfName(String name, long jobId) ->
                encoder.writeText(name).writeLong(jobId);
            case LedgerRecord.OfLease(long jobId, Lease lease) ->
                encoder.writeLong(jobId)
                        .writeText(lease.owner())
                        .writeText(lease.heartbeatTime())
                        .writeText(lease.lastError());
            case LedgerRecord.OfProgress(long jobId, SplitProgress progress, String token) ->
                encoder.writeLong(jobId).writeProgress(progress).writeText(token);
            case LedgerRecord.OfReject(long jobId, Reject reject) ->
                encoder.writeLong(jobId).writeReject(reject);
        }
        return encoder.output.toByteArray();
    }

    private void writeJob(JobRecord job) {
        JobRecord.Status status = job.status();
        writeLong(job.id())
                .writeText(job.name())
                .writeText(job.kind().name())
                .writeLong(job.revision())
                .writeText(job.created());
        writeText(status.state().name())
                .writeText(status.since())
                .writeText(status.errorCode().name())
                .writeText(status.reason());
        writeLong(status.remediations().size());
        for (Remediation item : status.remediations()) {
            writeText(item.action().name())
                    .writeText(item.purpose())
                    .writeText(item.subject())
                    .writeText(item.argument());
        }
        Split blockedSplit = status.blockedSplit();
        writeText(blockedSplit == null ? null : blockedSplit.id())
                .writeText(job.definition())
                .writeText(job.original());
    }

    private LedgerRecordEncoder writeProgress(SplitProgress progress) {
        SplitProgress.ErrorWindow window = progress.errorWindow();
        writeText(progress.split().id())
                .writeText(progress.nextPosition().token())
                .writeCounters(progress.counters());
        writeText(window.since()).writeLong(window.rowCount()).writeLong(window.errorCount());
        writeText(progress.skipNextError()).writeText(progress.pendingCommit());
        writeMap(progress.unmappedFields(), this::writeLong);
        writeMap(progress.tableCounters(), this::writeCounters);
        return writeText(progress.orderState());
    }

    private void writeReject(Reject reject) {
        MessageMetadata metadata = reject.metadata();
        writeText(reject.id())
                .writeText(reject.split().id())
                .writeText(reject.location())
                .writeLong(reject.line());
        writeBytes(reject.raw()).writeBytes(reject.header());
        writeText(metadata.topic()).writeText(metadata.partition()).writeText(metadata.offset());
        writeText(metadata.timestamp()).writeBytes(metadata.key());
        writeMap(metadata.headers(), this::writeBytes);
        writeText(metadata.isTombstone()).writeText(reject.table()).writeText(reject.column());
        writeText(reject.reason()).writeText(reject.time()).writeText(reject.isTruncated());
    }

    private void writeCounters(LoadCounters counters) {
        counters.toList().forEach(this::writeLong);
    }

    private <T> void writeMap(Map<String, T> map, Consumer<T> valueWriter) {
        writeLong(map.size());
        map.forEach((key, value) -> {
            writeText(key);
            valueWriter.accept(value);
        });
    }

    private LedgerRecordEncoder writeText(@Nullable Object value) {
        return writeBytes(
                value == null ? null : ByteBuffer.wrap(value.toString().getBytes(UTF_8)));
    }

    private LedgerRecordEncoder writeBytes(@Nullable ByteBuffer bytes) {
        writeLong(bytes == null ? -1 : bytes.remaining());
        if (bytes != null) {
            output.writeBytes(MessageMetadata.copyBytes(bytes));
        }
        return this;
    }

    private LedgerRecordEncoder writeLong(long value) {
        output.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
        return this;
    }
}
