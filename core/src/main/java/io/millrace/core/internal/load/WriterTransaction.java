package io.millrace.core.internal.load;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.TableName;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;

/// A batch whose rows go to a writer. Subclasses end the transaction.
public abstract class WriterTransaction implements BatchTransaction {
    private final MultiTableSinkWriter writer;

    protected WriterTransaction(MultiTableSinkWriter writer) {
        this.writer = writer;
    }

    @Override
    public final boolean isMultiTable() {
        return !(writer instanceof SingleTableWriter);
    }

    @Override
    public final void write(MultiTableChunk changes) {
        writer.write(changes);
    }

    @Override
    public final long flush() {
        return writer.flush();
    }

    @Override
    public final Map<TableName, Long> getIgnoredCounts() {
        return writer.getIgnoredCounts();
    }

    @Override
    public final void limitStatementRows(int rowCount) {
        writer.limitStatementRows(rowCount);
    }

    @Override
    public final Optional<RowError> tryWrite(MultiTableChunk changes, int start, int end) {
        return writer.tryWrite(changes, start, end);
    }

    @Override
    public final Map<Integer, RowError> findSimilarErrors(MultiTableChunk changes, int start, int end) {
        return writer.findSimilarErrors(changes, start, end);
    }

    @Override
    public final BitSet findSuspectRows(MultiTableChunk changes, int start, int end) {
        return writer.findSuspectRows(changes, start, end);
    }
}
