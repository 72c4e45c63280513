package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNull;

import io.millrace.api.data.Chunk;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.expression.Expression;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.core.internal.envelope.ChangeCollector;
import io.millrace.core.internal.envelope.ChangeDecoder;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Decodes messages into the chunk of one table, and reports each row to a [RowCollector]. Not thread-safe.
final class TableDecoder implements ChangeCollector, AutoCloseable {
    private final LoadContext context;
    private final BoundTable table;
    private final RowCollector collector;
    private final TableChunk rows;
    private final KeyChangeCombiner combiner;
    private final SchemaDriftDetector driftDetector;
    private final Fields rowFields;
    private final @Nullable Fields keyFields;
    private final FormatDecoders decoders;
    private final @Nullable ChangeDecoder changeDecoder;
    private long peakBytes;

    TableDecoder(LoadContext context, BoundTable table, RowCollector collector, @Nullable EnvelopeReader envelope) {
        this.context = context;
        this.table = table;
        this.collector = collector;
        WritePlan plan = table.plan();
        rows = new TableChunk(plan, plan.createChunk());
        combiner = new KeyChangeCombiner(collector, rows.getChunk());
        driftDetector = new SchemaDriftDetector(context, table);
        Job job = context.job().toBuilder().routeBy(null).build();
        rowFields = createAssembler(job, RowTransformer.listFields(job, plan.getColumnNames()));
        Job keyJob = envelope != null
                ? new KeyClauses(job, plan).createDeletingJob()
                : Job.builder(job.name(), job.table())
                        .source(job.source())
                        .columns(plan.key())
                        .deleteOn(Expression.NumericLiteral.TRUE)
                        .build();
        boolean deletesByKey = envelope == null
                ? job.properties().get(JobOptions.TOMBSTONES)
                : !plan.key().isEmpty();
        keyFields = deletesByKey ? createAssembler(keyJob, keyJob.columns()) : null;
        decoders = new FormatDecoders(context.format(), rowFields, keyFields);
        changeDecoder = envelope == null ? null : envelope.openDecoder(this);
    }

    private Fields createAssembler(Job job, List<String> fieldNames) {
        RowTransformer transformer = createTransformer(job, fieldNames, rows.getChunk());
        return new RowAssembler(context, transformer, table, rows.getChunk(), driftDetector, combiner);
    }

    private RowTransformer createTransformer(Job job, List<String> fieldNames, Chunk chunk) {
        return new RowTransformer(
                job,
                fieldNames,
                table.plan(),
                context.format(),
                context.valueFormatOptions(),
                context.functions(),
                chunk,
                collector::getMetadata,
                collector::findEvent);
    }

    TableChunk getRows() {
        return rows;
    }

    @Override
    public String getTableName() {
        return table.getName();
    }

    @Override
    public void filterRow(Origin origin) {
        collector.onRowFiltered(origin);
    }

    @Override
    public Fields getRowFields() {
        return rowFields;
    }

    @Override
    public @Nullable Fields findKeyFields() {
        return keyFields;
    }

    @Override
    public void beginKeyChange() {
        combiner.beginKeyChange();
    }

    /// Returns whether the current event, which is a truncation, passes the job's conditions that read no field.
    ///
    /// @throws UnroutableException if a condition cannot be evaluated
    boolean passesTruncationFilters() {
        Job job = new KeyClauses(context.job(), table.plan()).createTruncatingJob();
        RowTransformer transformer =
                createTransformer(job, List.of(), table.plan().createChunk());
        try {
            return transformer.passesPrecedingFilter() && transformer.computeColumnsAndFilter();
        } catch (InvalidValueException e) {
            throw new UnroutableException(UnroutableException.Handling.REJECT, e.getReason());
        }
    }

    /// Decodes the rows of `message`, which has an `event` if the job has an envelope.
    ///
    /// @throws SchemaChangeException if the message requires a schema change
    void decodeRows(Message message, @Nullable ChangeEvent event) {
        driftDetector.beginMessage();
        combiner.reset();
        ByteBuffer value = message.value();
        if (event != null) {
            requireNonNull(changeDecoder).decodeRows(message, event, MessageOrigin.of(message));
        } else if (value == null || decodeValue(message, value)) {
            decodeTombstone(message);
        }
        SchemaChangeException change = driftDetector.endMessage(message);
        if (change != null) {
            collector.reportSchemaChange(change);
        }
        List<String> unmappedFields = driftDetector.getUnmappedFields();
        for (int index = 0; index < unmappedFields.size(); index++) {
            collector.addUnmappedField(context.unmappedFieldLog().qualifyField(unmappedFields.get(index), table));
        }
    }

    /// Returns the largest size that the chunk had in any call, which approximates the capacity of its buffers.
    long updatePeakBytes() {
        peakBytes = Math.max(peakBytes, rows.getChunk().estimateSizeBytes());
        return peakBytes;
    }

    @Override
    public void close() {
        try (ChangeDecoder _ = changeDecoder) {
            decoders.close();
        }
    }

    /// Returns whether the value encodes null.
    private boolean decodeValue(Message message, ByteBuffer value) {
        Decoder decoder = decoders.getValueDecoder(message.head());
        decoder.decode(
                value.array(), value.arrayOffset() + value.position(), value.arrayOffset() + value.limit(), message);
        return decoder.isTombstone();
    }

    /// Filters a tombstone, or decodes its key into one deletion or else one invalid row.
    private void decodeTombstone(Message message) {
        Decoder keyDecoder = decoders.findKeyDecoder();
        if (keyDecoder == null) {
            collector.onRowFiltered(MessageOrigin.TOMBSTONE);
            return;
        }
        ByteBuffer keyBuffer = collector.getMetadata().key();
        if (keyBuffer != null) {
            byte[] key = MessageMetadata.copyBytes(keyBuffer);
            keyDecoder.decode(key, 0, key.length, collector.getMetadata());
        }
        boolean isValid = collector.getInvalidRows().isEmpty();
        if (collector.getMessageRowCount() != 1 || !isValid) {
            String reason = keyBuffer == null
                    ? "The tombstone has no key."
                    : isValid
                            ? "The tombstone's key does not contain exactly one row."
                            : "The tombstone's key is invalid:";
            driftDetector.beginMessage();
            collector.rejectMessage(MessageOrigin.of(message), reason);
        } else if (message.value() != null) {
            // A replay would decode the key as a value.
            collector.replaceRawRow(MessageOrigin.of(message));
        }
    }
}
