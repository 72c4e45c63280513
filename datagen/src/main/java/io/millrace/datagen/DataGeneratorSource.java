package io.millrace.datagen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.millrace.api.Context;
import io.millrace.api.Option;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/// Generates rows in the default CSV dialect. A row depends only on its split and index, so rereading returns the same
/// row.
final class DataGeneratorSource implements Source, Gauge {
    private static final Option<Long> ROW_COUNT = Option.integer("sliceRecordCount", 0, Long.MAX_VALUE >> 11)
            .required()
            .help("The number of rows for each worker.");
    private static final Option<List<FieldGenerator>> COLUMN = Option.list("column")
            .map(specs -> specs.stream().map(FieldGenerator::parse).toList())
            .required()
            .help(
                    "A generator for each field: `value:text` for a constant, or a type with bounds, such as `long:1,9`, `double:0,1`, `string:3,8`, `bool:1,1` or `date:2024-01-01,2024-12-31`.");
    static final List<Option<?>> OPTIONS = List.of(ROW_COUNT, COLUMN);

    private static final int ROWS_PER_POLL = 1000;

    private final long rowCount;
    private final List<FieldGenerator> generators;
    private final int workerCount;

    DataGeneratorSource(Context context) {
        rowCount = context.settings().get(ROW_COUNT);
        generators = context.settings().get(COLUMN);
        workerCount = context.maxWorkerCount();
    }

    @Override
    public boolean isBounded() {
        return true;
    }

    @Override
    public OptionalInt width() {
        return OptionalInt.of(generators.size());
    }

    @Override
    public Map<Split, Position> start(Set<Split> knownSplits) {
        return knownSplits.stream().anyMatch(this::covers)
                ? Map.of()
                : IntStream.range(0, workerCount)
                        .boxed()
                        .collect(toMap(slice -> new Split("slice " + slice), _ -> createPosition(0)));
    }

    @Override
    public boolean covers(Split split) {
        return split.id().startsWith("slice ");
    }

    @Override
    public SplitReader open(Map<Split, Position> startPositions, long bufferBytes) {
        var positions = new HashMap<>(startPositions);
        return (output, _) -> {
            positions.replaceAll((split, position) -> {
                long startRow = Long.parseLong(position.token());
                long endRow = Math.clamp(rowCount, startRow, startRow + ROWS_PER_POLL);
                LongStream.range(startRow, endRow)
                        .forEach(rowIndex -> output.accept(split, new Row(rowIndex, generateRow(split, rowIndex))));
                output.advance(split, createPosition(endRow));
                return createPosition(endRow);
            });
            return lag(positions).values().stream().allMatch(remainingRowCount -> remainingRowCount == 0);
        };
    }

    @Override
    public Mark mark(Split split, Position position) {
        return new Mark(split.id(), position.token(), position.token());
    }

    @Override
    public Map<Split, Long> lag(Map<Split, Position> positions) {
        return positions.entrySet().stream()
                .collect(toMap(
                        Map.Entry::getKey,
                        split -> Math.max(
                                0, rowCount - Long.parseLong(split.getValue().token()))));
    }

    private ByteBuffer generateRow(Split split, long rowIndex) {
        var random = new SplittableRandom(((long) split.id().hashCode() << 40) ^ rowIndex);
        var line = new StringJoiner("\t");
        for (FieldGenerator generator : generators) {
            line.add(generator
                    .generateValue(random)
                    .replace("\\", "\\\\")
                    .replace("\t", "\\t")
                    .replace("\n", "\\n")
                    .replace("\r", "\\r"));
        }
        return ByteBuffer.wrap(line.toString().getBytes(UTF_8));
    }

    private static Position createPosition(long rowIndex) {
        return new Position(Long.toString(rowIndex));
    }

    private record Row(long index, ByteBuffer value) implements Message {
        @Override
        public Position position() {
            return createPosition(index);
        }

        @Override
        public String location() {
            return "row " + (index + 1);
        }
    }
}
