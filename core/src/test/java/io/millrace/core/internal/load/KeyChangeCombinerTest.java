package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.Operation;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.testkit.MemoryTable;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// Tests that the two rows of a key change are applied together or not at all, and are counted once.
final class KeyChangeCombinerTest {
    private static final MessageOrigin ORIGIN = MessageOrigin.TOMBSTONE;

    private final List<Column> columns = List.of(MemoryTable.integerColumn("id"));
    private final WritePlan plan = new WritePlan(
            new Table(TableName.of("t"), "", columns, List.of()),
            columns,
            WriteMode.REPLACE,
            List.of("id"),
            List.of(),
            null,
            true,
            List.of(),
            ZoneOffset.UTC,
            Settings.NONE);
    private final Chunk chunk = plan.createChunk();
    private final RowCollector collector = new RowCollector(true);
    private final KeyChangeCombiner combiner = new KeyChangeCombiner(collector, chunk);

    @BeforeEach
    void beginKeyChange() {
        collector.selectTable(new TableChunk(plan, chunk), 0);
        combiner.beginKeyChange();
    }

    @Test
    void previousKeyAndNewRowAreOneChange() {
        addPreviousKey();
        addNewRow();

        assertResult(LoadCounters.ofRows(1, 0, 0, 0), 2, Operation.CHANGE_KEY);
        collector.truncateRows(0);
        assertThat(chunk.size()).isZero();
    }

    @Test
    void filteredNewRowDeletesThePreviousKey() {
        addPreviousKey();
        combiner.onRowFiltered(ORIGIN);

        assertResult(LoadCounters.ofRows(1, 0, 0, 0), 1, Operation.DELETE);
    }

    @Test
    void invalidNewRowDiscardsThePreviousKey() {
        addPreviousKey();
        addInvalidRow();

        assertResult(LoadCounters.ofRows(0, 0, 0, 1), 0);
    }

    @Test
    void invalidPreviousKeyDiscardsOnlyTheNextRow() {
        addInvalidRow();
        addNewRow();
        addNewRow();

        assertResult(LoadCounters.ofRows(1, 0, 0, 1), 1, Operation.WRITE);
    }

    private void addPreviousKey() {
        chunk.endDeletion();
        combiner.onRowAdded(ORIGIN, 0);
    }

    private void addNewRow() {
        chunk.endRow();
        combiner.onRowAdded(ORIGIN, 0);
    }

    private void addInvalidRow() {
        combiner.onRowInvalid(new InvalidRow(RawRowSnapshot.of(ORIGIN), null, "Invalid.", List.of()));
    }

    private void assertResult(LoadCounters expectedCounters, int expectedChunkSize, Operation... expectedOperations) {
        MultiTableChunk rows = collector.getRows();
        assertThat(IntStream.range(0, rows.size()).mapToObj(rows::getOperation)).containsExactly(expectedOperations);
        assertThat(chunk.size()).isEqualTo(expectedChunkSize);
        assertThat(collector.getTableCounts()).containsExactly(new TableCounts("t", expectedCounters));
    }
}
