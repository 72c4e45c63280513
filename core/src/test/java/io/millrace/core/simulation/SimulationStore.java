package io.millrace.core.simulation;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.sink.Sink;
import java.util.List;

/// The database of a simulation, with the table `t`. Only one transaction writes at a time.
public interface SimulationStore extends AutoCloseable {
    /// The default of the column `note`.
    long DEFAULT_NOTE = -7;

    record Row(long id, long tag, Long amount, Long note) {
        public static Row of(List<String> texts) {
            List<Long> values = texts.stream()
                    .map(text -> text == null || text.isEmpty() ? null : Long.valueOf(text))
                    .toList();
            return new Row(values.get(0), values.get(1), values.get(2), values.get(3));
        }

        /// Returns this row with the note of the row in `table` that has the same key, if any.
        Row keepStoredNote(List<Row> table) {
            return table.stream()
                    .filter(stored -> stored.id == id)
                    .map(stored -> new Row(id, tag, amount, stored.note))
                    .findFirst()
                    .orElse(this);
        }

        static Row of(Chunk chunk, int rowIndex) {
            ColumnVector amounts = chunk.vector(2);
            ColumnVector notes = chunk.vector(3);
            return new Row(
                    chunk.vector(0).getLong(rowIndex),
                    chunk.vector(1).getLong(rowIndex),
                    amounts.isNull(rowIndex) ? null : amounts.getLong(rowIndex),
                    notes.isAbsent(rowIndex)
                            ? Long.valueOf(DEFAULT_NOTE)
                            : notes.isNull(rowIndex) ? null : Long.valueOf(notes.getLong(rowIndex)));
        }
    }

    /// Empties the ledger and the table.
    void reset(boolean hasKey);

    Sink getWriteSink();

    /// Returns a sink that reads committed data without waiting for the writer.
    Sink getReadSink();

    List<Row> listRows();

    @Override
    default void close() {}
}
