package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.MultiTableTransaction;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/// The contract tests for a [Sink] that is also a [MultiTableSink].
public abstract class MultiTableSinkContract extends SinkContract {
    /// Creates a second empty table with the definition of [#createTable].
    protected abstract TableName createSecondTable();

    /// Like [#rows], for the second table.
    protected abstract List<String> readSecondTable();

    @Test
    void changesOfAllTablesAreAppliedInOrder() {
        Sink sink = openSink();
        TableChunk first = createRows(
                preparePlan(sink, createTable(), WriteMode.REPLACE), "1,a", "2,b", "3,c", "3", "4,d", "4,e", "4");
        TableChunk second =
                createRows(preparePlan(sink, createSecondTable(), WriteMode.REPLACE), "1,x", "2,\"\t\\N\n\u000bü");
        Chunk rows = first.getChunk();

        rows.vector(0).setLong(7, 5);
        rows.vector(1).setUnchanged(7);
        rows.markUpdateOnly();
        rows.endRow();
        rows.add(createChunk(first.getPlan(), "9", "6,f"), 0, 2);
        var changes = new MultiTableChunk();
        changes.addRow(first, 0);
        changes.addRow(second, 0);
        changes.addTruncation(first);
        changes.addTruncation(second);
        List.of(1, 2, 3, 4, 5).forEach(row -> changes.addRow(first, row));
        changes.addRow(second, 1);
        changes.addKeyChange(first, 7);
        changes.addKeyChange(first, 9);
        insertJob(sink);

        try (MultiTableTransaction transaction = beginMultiTable(sink)) {
            MultiTableSinkWriter writer = transaction.openMultiTableWriter();
            writer.write(changes);
            assertThat(writer.flush()).isZero();
            savePosition(transaction, 1);
            transaction.commit();
        }

        assertThat(rows()).containsExactly("2,b", "5,e", "6,f");
        assertThat(readSecondTable()).containsExactly("2,\"\t\\N\n\u000bü");
        assertThat(readPositions(sink)).containsExactly("1", "1");
    }

    @Test
    void invalidRowUndoesItsRangeInAllTables() {
        Sink sink = openSink();
        TableChunk first =
                createRows(preparePlan(sink, createTable(), WriteMode.REPLACE), "1,a", "2,b", "3,bad", "4,d");
        TableChunk second =
                createRows(preparePlan(sink, createSecondTable(), WriteMode.IGNORE), "1,x", "1,y", "1,z", "1,z");
        var changes = new MultiTableChunk();
        for (int row = 0; row < 4; row++) {
            changes.addRow(second, row);
            changes.addRow(first, row);
        }
        insertJob(sink);

        try (MultiTableTransaction transaction = beginMultiTable(sink)) {
            MultiTableSinkWriter writer = transaction.openMultiTableWriter();
            assertThatThrownBy(() -> {
                        writer.write(changes);
                        var _ = writer.flush();
                    })
                    .isInstanceOf(RowRejectedException.class);
        }
        try (MultiTableTransaction transaction = beginMultiTable(sink)) {
            MultiTableSinkWriter writer = transaction.openMultiTableWriter();
            if (sink.supportsRowErrors()) {
                assertThat(writer.tryWrite(changes, 0, 2)).isEmpty();
                assertThat(writer.tryWrite(changes, 2, 8).orElseThrow().row().orElse(5))
                        .isEqualTo(5);
                assertThat(writer.tryWrite(changes, 6, 8)).isEmpty();
            } else {
                var validChanges = new MultiTableChunk();
                validChanges.add(changes, 0, 2);
                validChanges.add(changes, 6, 8);
                writer.write(validChanges);
            }
            assertThat(writer.flush()).isEqualTo(1);
            assertThat(writer.getIgnoredCounts())
                    .isEqualTo(Map.of(second.getPlan().table().name(), 1L));
            transaction.commit();
        }

        assertThat(rows()).containsExactly("1,a", "4,d");
        assertThat(readSecondTable()).containsExactly("1,x");
    }

    private static MultiTableTransaction beginMultiTable(Sink sink) {
        return ((MultiTableSink) sink).beginMultiTable(new TransactionScope(TransactionScope.Purpose.BATCH, JOB.id()));
    }

    private static TableChunk createRows(WritePlan plan, String... rows) {
        return new TableChunk(plan, createChunk(plan, rows));
    }
}
