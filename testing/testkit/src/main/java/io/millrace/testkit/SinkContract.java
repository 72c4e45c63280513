package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// The contract tests for a [Sink]. A subclass implements the methods of [SinkFixture] that open the sink and read its
/// table. The tests of a write mode that [Sink#prepare] rejects are reported as skipped.
public abstract class SinkContract extends LedgerContract {
    @Test
    void rowsAndProgressCommitTogether() {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, WriteMode.INSERT);

        commitRows(sink, plan, 2, "1,a", "2,ü\t\\N\n'");
        commitRows(sink, plan, 3, "3,");

        assertThat(rows()).containsExactly("1,a", "2,ü\t\\N\n'", "3,");
        assertThat(readPositions(sink)).containsExactly("3", "3");
    }

    @Test
    void rollbackUndoesRowsAndProgress() {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, WriteMode.INSERT);
        commitRows(sink, plan, 1, "1,a");

        try (Transaction transaction = beginBatch(sink, plan)) {
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            writer.write(createChunk(plan, "2,b"));
            assertThat(writer.flush()).isZero();
            savePosition(transaction, 2);
        }

        assertThat(readPositions(sink)).containsExactly("1", "1");
        commitRows(sink, plan, 2, "2,c");
        assertThat(rows()).containsExactly("1,a", "2,c");
    }

    @ParameterizedTest
    @EnumSource(WriteMode.class)
    void rejectedRowFailsTheTransaction(WriteMode mode) {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, mode);

        try (Transaction transaction = beginBatch(sink, plan)) {
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            writer.write(createChunk(plan, "1,a"));
            assertThat(writer.flush()).isZero();
            assertThatThrownBy(() -> {
                        writer.write(createChunk(plan, "2,b", "3,bad"));
                        var _ = writer.flush();
                    })
                    .isInstanceOf(RowRejectedException.class);
        }

        commitRows(sink, plan, 1, "1,c");
        assertThat(rows()).containsExactly("1,c");
    }

    /// A sink without row-level errors undoes a rejected attempt with the whole transaction.
    @ParameterizedTest
    @EnumSource(WriteMode.class)
    void rejectedAttemptWritesNoRow(WriteMode mode) {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, mode);
        commitRows(sink, plan, 1, "0,old");
        Chunk chunk = createChunk(plan, "1,a", plan.hasDeletions() ? "0" : "2,b", "3,bad", "4,d");

        try (Transaction transaction = beginBatch(sink, plan)) {
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            if (sink.supportsRowErrors()) {
                assertThat(writer.tryWrite(chunk, 0, 1)).isEmpty();
                RowError error = writer.tryWrite(chunk, 1, 4).orElseThrow();
                assertThat(error.reason()).isNotBlank();
                assertThat(error.row()).isIn(OptionalInt.empty(), OptionalInt.of(2));
                assertThat(writer.tryWrite(chunk, 3, 4)).isEmpty();
                assertThat(writer.flush()).isZero();
                transaction.commit();
            } else {
                assertThatThrownBy(() -> {
                            writer.write(chunk);
                            var _ = writer.flush();
                        })
                        .isInstanceOf(RowRejectedException.class);
            }
        }

        assertThat(rows()).isEqualTo(sink.supportsRowErrors() ? List.of("0,old", "1,a", "4,d") : List.of("0,old"));
    }

    @Test
    void insertRejectsADuplicateKey() {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, WriteMode.INSERT);
        commitRows(sink, plan, 1, "1,a");

        assertThatThrownBy(() -> commitRows(sink, plan, 2, "1,b")).isInstanceOf(RowRejectedException.class);
    }

    @ParameterizedTest
    @CsvSource({"IGNORE, '1,old', '2,first', 2", "REPLACE, '1,new', '2,last', 0"})
    void writeModeResolvesADuplicateKey(
            WriteMode mode, String expectedFirstRow, String expectedSecondRow, long expectedIgnoredCount) {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, mode);
        commitRows(sink, plan, 1, "1,old");

        try (Transaction transaction = beginBatch(sink, plan)) {
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            writer.write(createChunk(plan, "2,first", "1,new"));
            writer.write(createChunk(plan, "2,last"));
            assertThat(writer.flush()).isEqualTo(expectedIgnoredCount);
            assertThat(writer.flush()).as("the count is cumulative").isEqualTo(expectedIgnoredCount);
            transaction.commit();
        }

        assertThat(rows()).containsExactly(expectedFirstRow, expectedSecondRow);
    }

    @ParameterizedTest
    @EnumSource(WriteMode.class)
    void batchOfManyChunksIsFullyCommitted(WriteMode mode) {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, mode);
        List<String> expectedRows =
                IntStream.range(0, 50_021).mapToObj(id -> id + ",n" + id).toList();

        try (Transaction transaction = beginBatch(sink, plan)) {
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            expectedRows.stream()
                    .gather(Gatherers.windowFixed(999))
                    .forEach(window -> writer.write(createChunk(plan, window.toArray(String[]::new))));
            assertThat(writer.flush()).isZero();
            transaction.commit();
        }

        assertThat(rows()).isEqualTo(expectedRows);
    }

    @Test
    void unknownTableErrorSuggestsTheClosestName() {
        TableName table = createTable();

        assertThatThrownBy(() -> openSink().describe(new TableName(table.schema(), table.name() + "x")))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("Did you mean '%s'?", table.name());
    }

    @Test
    void deletionsApplyInRowOrder() {
        Sink sink = openSink();
        WritePlan plan = prepareJob(sink, WriteMode.REPLACE);
        commitRows(sink, plan, 1, "1,old", "2,old", "3,old");

        commitRows(sink, plan, 2, "1,a", "1", "1,b", "2,c", "2", "3", "4,d", "5", "6,e", "6");

        assertThat(rows()).containsExactly("1,b", "4,d");
    }

    private WritePlan prepareJob(Sink sink, WriteMode mode) {
        insertJob(sink);
        try {
            return preparePlan(sink, createTable(), mode);
        } catch (InvalidJobException e) {
            Assumptions.assumeTrue(mode == WriteMode.INSERT, e::getMessage);
            throw e;
        }
    }

    private static void commitRows(Sink sink, WritePlan plan, int position, String... rows) {
        try (Transaction transaction = beginBatch(sink, plan)) {
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            writer.write(createChunk(plan, rows));
            var _ = writer.flush();
            savePosition(transaction, position);
            transaction.commit();
        }
    }
}
