package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class BisectingWriterTest {
    private static final List<Column> COLUMNS =
            List.of(new Column("id", Type.Int.ofBits(64), "bigint", true, Column.Fill.NULL));
    private static final WritePlan PLAN = WritePlan.forInsert(
            new Table(TableName.of("t"), "", COLUMNS, List.of()), COLUMNS, ZoneOffset.UTC, Settings.NONE);

    private static final int ROW_COUNT = 5000;

    /// How the target reports the index of a rejected row.
    enum RowReporting {
        NONE,
        VERIFIED_ROW,
        FIRST_INVALID_ROW,
        LAST_INVALID_ROW,
        START_OF_RANGE,
        END_OF_RANGE
    }

    @ParameterizedTest
    @EnumSource
    void findsExactlyTheInvalidRowsAndWritesTheOthersOnceInOrder(RowReporting reporting) {
        for (int errorInterval : List.of(1, 2, 50, 3000)) {
            var random = new Random(errorInterval);
            List<Integer> invalidRows = IntStream.range(0, ROW_COUNT)
                    .filter(_ -> random.nextInt(errorInterval) == 0)
                    .boxed()
                    .toList();
            for (int searchedInterval : List.of(0, 1, 2)) {
                var sinkWriter = new RecordingWriter(Set.copyOf(invalidRows), reporting);
                sinkWriter.searchedInterval = searchedInterval;

                assertThat(writeChunk(sinkWriter)).isEqualTo(invalidRows);
                assertThat(sinkWriter.writtenRows)
                        .isEqualTo(IntStream.range(0, ROW_COUNT)
                                .boxed()
                                .filter(row -> !sinkWriter.invalidRows.contains(row))
                                .toList());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"NONE, 25", "VERIFIED_ROW, 5", "FIRST_INVALID_ROW, 6", "START_OF_RANGE, 35", "END_OF_RANGE, 35"})
    void oneInvalidRowCostsFewAttempts(RowReporting reporting, int maxAttemptCount) {
        var sinkWriter = new RecordingWriter(Set.of(3333), reporting);

        assertThat(writeChunk(sinkWriter)).containsExactly(3333);
        assertThat(sinkWriter.attemptCount).isLessThanOrEqualTo(maxAttemptCount);
    }

    @ParameterizedTest
    @CsvSource({"0, 500, 12000", "1, 30, 8000"})
    void frequentInvalidRowsAreNotResentOften(int searchedInterval, int maxAttemptCount, int maxSentRowCount) {
        var sinkWriter = new RecordingWriter(
                new Random(1).ints(ROW_COUNT / 100, 0, ROW_COUNT).boxed().collect(Collectors.toSet()),
                RowReporting.NONE);
        sinkWriter.searchedInterval = searchedInterval;

        assertThat(writeChunk(sinkWriter)).hasSameSizeAs(sinkWriter.invalidRows);
        assertThat(sinkWriter.attemptCount).isLessThanOrEqualTo(maxAttemptCount);
        assertThat(sinkWriter.sentRowCount).isLessThanOrEqualTo(maxSentRowCount);
    }

    @ParameterizedTest
    @CsvSource({"0, 110, 6100", "97, 220, 6100", "1, 520, 20000"})
    void suspectsAreAttemptedAloneUnlessMostAreValid(
            int validSuspectInterval, int maxAttemptCount, int maxSentRowCount) {
        var sinkWriter = new RecordingWriter(
                new Random(1).ints(ROW_COUNT / 100, 0, ROW_COUNT).boxed().collect(Collectors.toSet()),
                RowReporting.NONE);
        IntStream.range(0, ROW_COUNT)
                .filter(row -> sinkWriter.invalidRows.contains(row)
                        || (validSuspectInterval > 0 && row % validSuspectInterval == 0))
                .forEach(sinkWriter.suspects::set);

        assertThat(writeChunk(sinkWriter)).containsExactlyInAnyOrderElementsOf(sinkWriter.invalidRows);
        assertThat(sinkWriter.writtenRows)
                .isSorted()
                .doesNotHaveDuplicates()
                .hasSize(ROW_COUNT - sinkWriter.invalidRows.size());
        assertThat(sinkWriter.attemptCount).isLessThanOrEqualTo(maxAttemptCount);
        assertThat(sinkWriter.sentRowCount).isLessThanOrEqualTo(maxSentRowCount);
    }

    /// Writes `ROW_COUNT` rows, and returns the indexes of the rejected ones.
    private static List<Integer> writeChunk(SinkWriter<Chunk> sinkWriter) {
        var chunk = new Chunk(List.of(Type.Int.ofBits(64)));
        IntStream.range(0, ROW_COUNT).forEach(row -> {
            chunk.vector(0).setLong(row, row);
            chunk.endRow();
        });
        var table = new MultiTableChunk.TableChunk(PLAN, chunk);
        var rows = new MultiTableChunk();
        IntStream.range(0, chunk.size()).forEach(row -> rows.addRow(table, row));
        var writer = new BisectingWriter(new SingleTableWriter(sinkWriter, PLAN), rows, false);
        return Stream.generate(writer::writeUntilFailure)
                .takeWhile(Objects::nonNull)
                .map(BisectingWriter.FailedRow::rowIndex)
                .toList();
    }

    private static final class RecordingWriter implements SinkWriter<Chunk> {
        final Set<Integer> invalidRows;
        final RowReporting reporting;
        final List<Integer> writtenRows = new ArrayList<>();
        final BitSet suspects = new BitSet();
        /// The search finds the invalid rows whose index is a multiple of this, or none if it is 0.
        int searchedInterval;

        int attemptCount;
        int sentRowCount;

        RecordingWriter(Set<Integer> invalidRows, RowReporting reporting) {
            this.invalidRows = invalidRows;
            this.reporting = reporting;
        }

        @Override
        public Optional<RowError> tryWrite(Chunk chunk, int start, int end) {
            attemptCount++;
            sentRowCount += end - start;
            List<Integer> failedRows = IntStream.range(start, end)
                    .boxed()
                    .filter(row -> invalidRows.contains((int) chunk.vector(0).getLong(row)))
                    .toList();
            if (failedRows.isEmpty()) {
                IntStream.range(start, end)
                        .forEach(row -> writtenRows.add((int) chunk.vector(0).getLong(row)));
                return Optional.empty();
            }
            RowError error = new RowError("The row is invalid.")
                    .withRow(
                            switch (reporting) {
                                case NONE -> OptionalInt.empty();
                                case VERIFIED_ROW, FIRST_INVALID_ROW -> OptionalInt.of(failedRows.getFirst());
                                case LAST_INVALID_ROW -> OptionalInt.of(failedRows.getLast());
                                case START_OF_RANGE -> OptionalInt.of(start);
                                case END_OF_RANGE -> OptionalInt.of(end - 1);
                            });
            return Optional.of(reporting == RowReporting.VERIFIED_ROW ? error.withVerifiedRow() : error);
        }

        @Override
        public Map<Integer, RowError> findSimilarErrors(Chunk chunk, int start, int end) {
            return invalidRows.stream()
                    .filter(row -> row >= start && row < end && searchedInterval > 0 && row % searchedInterval == 0)
                    .collect(Collectors.toMap(row -> row, _ -> new RowError("The row is invalid.")));
        }

        @Override
        public BitSet findSuspectRows(Chunk chunk, int start, int end) {
            return suspects;
        }

        @Override
        public void write(Chunk chunk) {
            throw new UnsupportedOperationException();
        }
    }
}
