package io.millrace.sink.doris;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.doris.StreamLoadBodyWriter.JsonField;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;

/// Writes a batch for Doris. An absent value is a missing JSON key.
final class DorisPacker implements Outlet.Packer {
    private static final String HIDDEN_SEQUENCE_COLUMN = "__DORIS_SEQUENCE_COL__";

    private final DorisDialect dialect;
    private final WritePlan plan;
    private final TableDialect.BatchFactory batchFactory;
    private final RowEncoder encoder;
    private final StreamLoadBodyWriter body;
    private final BitSet absentColumns = new BitSet();
    private boolean hasDefaults;
    private boolean hasUnchanged;

    DorisPacker(DorisDialect dialect, WritePlan plan, Path file, TableDialect.BatchFactory batchFactory)
            throws IOException {
        this.dialect = dialect;
        this.plan = plan;
        this.batchFactory = batchFactory;
        encoder = new RowEncoder(plan);
        var fields = new ArrayList<JsonField>();
        RowEncoder.listValueNames(plan, DorisDialect.DELETE_SIGN)
                .forEach(name -> fields.add(new JsonField(name, fields.size(), false)));
        if (plan.sequenceColumn() != null) {
            // A flexible partial update has no header for the sequence column. Other loads ignore this key.
            fields.add(
                    new JsonField(HIDDEN_SEQUENCE_COLUMN, plan.getColumnNames().indexOf(plan.sequenceColumn()), false));
        }
        body = new StreamLoadBodyWriter(new StreamLoadHeaders(plan), fields, file);
    }

    /// Within one load, a missing key means either the default or the stored value, so such rows cannot be mixed.
    @Override
    public boolean canAdd(Chunk chunk, int row) {
        return !(hasDefaults && isPartial(chunk, row)) && !(hasUnchanged && usesDefault(chunk, row));
    }

    @Override
    public void add(Chunk chunk, int row) throws IOException {
        for (int column = 0; column < chunk.width(); column++) {
            absentColumns.set(column, chunk.vector(column).isAbsent(row) && !chunk.isDeletion(row));
        }
        hasUnchanged |= isPartial(chunk, row);
        hasDefaults |= usesDefault(chunk, row);
        body.writeRow(encoder.encodeRow(chunk, row), absentColumns);
    }

    @Override
    public long size() {
        return body.getSizeBytes();
    }

    @Override
    public Outlet.Parcel finish() throws IOException {
        body.close();
        return batchFactory.createBatch(body.getRowCount(), dialect.getBodyHeaders(plan, body.isJson(), hasUnchanged));
    }

    @Override
    public void close() throws IOException {
        body.close();
    }

    private static boolean isPartial(Chunk chunk, int row) {
        return !chunk.isDeletion(row) && chunk.hasUnchanged(row, row + 1);
    }

    private static boolean usesDefault(Chunk chunk, int row) {
        for (int column = 0; column < chunk.width(); column++) {
            if (chunk.vector(column).isAbsent(row)) {
                return !chunk.isDeletion(row) && !isPartial(chunk, row);
            }
        }
        return false;
    }
}
