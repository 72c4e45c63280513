package io.millrace.benchmarks.data;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Generates rows like those of TPC-H's `lineitem`, about 116 bytes as CSV, and variants of them.
final class LineItemGenerator {
    static final List<ColumnSpec> COLUMNS = List.of(
            ColumnSpec.ID,
            ColumnSpec.of("part", ColumnKind.INT),
            ColumnSpec.of("supplier", ColumnKind.INT),
            ColumnSpec.of("line", ColumnKind.INT),
            ColumnSpec.of("quantity", ColumnKind.DECIMAL),
            ColumnSpec.of("price", ColumnKind.DECIMAL),
            ColumnSpec.of("discount", ColumnKind.DECIMAL),
            ColumnSpec.ofVarchar("flag", 1),
            ColumnSpec.of("shipped", ColumnKind.DATE),
            ColumnSpec.of("received", ColumnKind.DATE),
            ColumnSpec.of("updated", ColumnKind.TIMESTAMP),
            ColumnSpec.ofVarchar("remark", 60));

    static final int SUPPLIER_COUNT = 10_000;

    private static final int WIDE_COLUMN_COUNT = 200;
    private static final LocalDateTime EPOCH = LocalDateTime.of(2020, 1, 1, 0, 0);
    private static final List<String> FLAGS = List.of("A", "N", "R");
    private static final List<String> WORDS =
            List.of("final packages sleep slyly regular deposits above the pending accounts bold".split(" ", -1));
    private static final List<?> DEFAULT_VALUES = generateRow(0);

    private LineItemGenerator() {}

    static List<?> generateRow(long id) {
        var random = new SplittableRandom(id);
        LocalDateTime updated = EPOCH.plusSeconds(random.nextInt(200_000_000));
        return List.of(
                id,
                random.nextInt(200_000),
                random.nextInt(SUPPLIER_COUNT),
                random.nextInt(1, 8),
                BigDecimal.valueOf(100L * random.nextInt(1, 51), 2),
                BigDecimal.valueOf(random.nextInt(90_000, 10_000_000), 2),
                BigDecimal.valueOf(random.nextInt(11), 2),
                FLAGS.get(random.nextInt(FLAGS.size())),
                updated.toLocalDate().minusDays(random.nextInt(30, 90)),
                updated.toLocalDate().minusDays(random.nextInt(30)),
                updated,
                generateRemark(random));
    }

    static List<ColumnSpec> createWideColumns() {
        return IntStream.range(0, WIDE_COLUMN_COUNT)
                .mapToObj(index -> {
                    ColumnSpec column = COLUMNS.get(index % COLUMNS.size());
                    return index == 0
                            ? column
                            : new ColumnSpec(column.name() + index, column.kind(), column.maxLength(), "");
                })
                .toList();
    }

    static List<?> generateWideRow(long id) {
        return LongStream.iterate(id, next -> next + 1_000_003)
                .mapToObj(LineItemGenerator::generateRow)
                .flatMap(List::stream)
                .limit(WIDE_COLUMN_COUNT)
                .toList();
    }

    static List<?> generateLongTextRow(long id) {
        var random = new SplittableRandom(id);
        return List.of(
                id,
                Stream.generate(() -> generateRemark(random))
                        .limit(10)
                        .map(remark -> "They said, \"" + remark + "\", and then: " + remark + ", " + remark + ".")
                        .collect(joining("\n")));
    }

    static List<?> generateChineseRow(long id) {
        var row = new ArrayList<Object>(generateRow(id));
        var remark = new StringBuilder();
        new SplittableRandom(id).ints(30, '\u4E00', '\u9FA5').forEach(remark::appendCodePoint);
        row.set(row.size() - 1, remark.toString());
        return row;
    }

    static List<?> generateSparseRow(long id) {
        var row = new ArrayList<@Nullable Object>(generateRow(id));
        var random = new SplittableRandom(~id);
        IntStream.range(1, row.size()).filter(_ -> random.nextInt(5) > 0).forEach(index -> row.set(index, null));
        return row;
    }

    static List<ColumnSpec> createColumnsWithDefaults() {
        return IntStream.range(0, COLUMNS.size())
                .mapToObj(index -> {
                    ColumnSpec column = COLUMNS.get(index);
                    String constraint =
                            index % 2 == 0 ? column.constraint() : "DEFAULT '%s'".formatted(DEFAULT_VALUES.get(index));
                    return new ColumnSpec(column.name(), column.kind(), column.maxLength(), constraint);
                })
                .toList();
    }

    static List<?> generateDefaultsRow(long id) {
        var row = new ArrayList<@Nullable Object>(generateRow(id));
        for (int index = 0; index < row.size(); index++) {
            if (isAbsent(id, index)) {
                row.set(index, index % 2 == 0 ? null : DEFAULT_VALUES.get(index));
            }
        }
        return row;
    }

    /// Returns whether [#generateDefaultsRow] has the column's default. Each row has at least one, but never in `id`.
    static boolean isAbsent(long id, int columnIndex) {
        long bits = new SplittableRandom(~id).nextLong();
        return columnIndex > 0 && (columnIndex == 1 + id % 11 || ((bits >>> (2 * columnIndex)) & 3) == 0);
    }

    private static String generateRemark(SplittableRandom random) {
        var remark = new StringJoiner(" ");
        for (int wordCount = random.nextInt(3, 7); wordCount > 0; wordCount--) {
            remark.add(WORDS.get(random.nextInt(WORDS.size())));
        }
        return remark.toString();
    }
}
