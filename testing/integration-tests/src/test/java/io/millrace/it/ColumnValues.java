package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.MariaDbSandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/// Equivalent column types of the databases, and their values, as `column-values.txt` lists them.
record ColumnValues(Variants type, List<Variants> values) {
    static final List<TestDatabase> DATABASES =
            List.of(TestDatabase.POSTGRES, TestDatabase.MARIADB, TestDatabase.SQLITE, TestDatabase.DUCKDB);
    static final Variants NULL = new Variants(List.of("NULL"));

    private static final int GENERATED_VALUE_COUNT = 4;
    private static final int[] CODE_POINTS = "a0 ,;\"'\\é杭😀".codePoints().toArray();

    /// One type or value, as the SQL of each database.
    record Variants(List<String> fields) {
        /// Returns an empty `Optional` if `db` does not have the type, or cannot store the value.
        Optional<String> getSql(TestDatabase db) {
            int index = DATABASES.indexOf(db);
            String field = index < fields.size() ? fields.get(index) : "=";
            return field.equals("=")
                    ? fields.stream().filter(other -> !other.equals("-")).findFirst()
                    : Optional.of(field).filter(sql -> !sql.equals("-"));
        }
    }

    static List<ColumnValues> readAll(RandomGenerator random) {
        var columns = new ArrayList<ColumnValues>();
        for (String line : readLines()) {
            if (line.startsWith("type ")) {
                columns.add(new ColumnValues(parseVariants(line.substring("type ".length())), new ArrayList<>()));
            } else if (line.startsWith("<")) {
                Stream.generate(() -> parseVariants(generateValue(line, random)))
                        .limit(GENERATED_VALUE_COUNT)
                        .forEach(columns.getLast().values()::add);
            } else if (!line.isBlank() && !line.startsWith("#")) {
                columns.getLast().values().add(parseVariants(line));
            }
        }
        return columns;
    }

    private static Variants parseVariants(String line) {
        return new Variants(List.of(line.split(" \\| ")));
    }

    private static String generateValue(String generator, RandomGenerator random) {
        return switch (generator) {
            case "<long>" -> Long.toString(random.nextLong());
            case "<decimal>" ->
                BigDecimal.valueOf(random.nextLong(-999_999_999_999_999L, 999_999_999_999_999L), 4)
                        .toPlainString();
            // A quotient, because SQLite does not parse every decimal to the nearest double.
            case "<double>" ->
                "%d::float8 / %d | %1$de0 / %2$d | %1$de0 / %2$d | %1$de0 / %2$d"
                        .formatted(random.nextInt(), random.nextInt(1, Integer.MAX_VALUE));
            case "<date>" -> "'%s'".formatted(generateDate(random));
            case "<timestamp>" ->
                "'%s %02d:30:59.%05d1'".formatted(generateDate(random), random.nextInt(24), random.nextInt(100_000));
            case "<text>" -> {
                int[] text = random.ints(12, 0, CODE_POINTS.length)
                        .map(i -> CODE_POINTS[i])
                        .toArray();
                yield "'%s'".formatted(new String(text, 0, text.length).replace("'", "''"));
            }
            default -> throw new IllegalArgumentException("Unknown generator " + generator);
        };
    }

    private static LocalDate generateDate(RandomGenerator random) {
        return LocalDate.ofYearDay(random.nextInt(1, 10_000), random.nextInt(1, 366));
    }

    private static List<String> readLines() {
        try {
            String otherServer = MariaDbSandbox.isMySql() ? "mariadb: " : "mysql: ";
            return Resources.readLines(Resources.getResource("column-values.txt"), UTF_8).stream()
                    .filter(line -> !line.startsWith(otherServer))
                    .map(line -> line.replaceFirst("^(mariadb|mysql): ", ""))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
