package io.millrace.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.MariaDbSandbox;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Loads the results of random expressions, and compares them with what a real MariaDB evaluates from the same rows.
final class DifferentialTest {
    private static final int EXPRESSION_COUNT = 150;
    private static final int ROW_COUNT = 40;

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(MariaDbSandbox.getShared().newDatabase());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            I | DECIMAL(65,0)
            N | DECIMAL(65,20)
            S | TEXT
            B | INT
            T | DATETIME(6)
            """)
    void expressionResultsMatchMariaDb(char typeCode, String type) {
        var random = new Random(Long.getLong("millrace.seed", 1));
        var generator = new RandomExpressions(random);
        List<String> expressions = Stream.generate(() -> generator.generateExpression(typeCode, 4))
                .limit(EXPRESSION_COUNT)
                .toList();
        fixture.execute("CREATE TABLE t (i TEXT, d TEXT, s TEXT, u TEXT, t TEXT, j TEXT, %s) COLLATE utf8mb4_nopad_bin"
                .formatted(formatList(index -> "c%d %s".formatted(index, type))));
        fixture.execute("CREATE ROUTINE LOAD j ON t COLUMNS (i, d, s, u, t, j, %s) FROM STREAM (TYPE = 'memory')"
                .formatted(formatList(index -> "c%d = %s".formatted(index, expressions.get(index)))));

        fixture.load(Stream.generate(() -> generateRow(random)).limit(ROW_COUNT).toArray(String[]::new));

        assertThat(fixture.countRows()).isEqualTo(ROW_COUNT);
        var softly = new SoftAssertions();
        for (int index = 0; index < EXPRESSION_COUNT; index++) {
            softly.assertThat(fixture.queryRows("""
                    SET NAMES utf8mb4 COLLATE utf8mb4_nopad_bin, time_zone = '+00:00', div_precision_increment = 20;
                    SELECT i, d, s, u, t, c%d, %s FROM t WHERE NOT (c%1$d <=> %2$s) LIMIT 1""".formatted(index, expressions.get(index))))
                    .as("fields, Millrace's result and MariaDB's result of %s", expressions.get(index))
                    .isEmpty();
        }
        softly.assertAll();
    }

    private static String formatList(IntFunction<String> formatter) {
        return IntStream.range(0, EXPRESSION_COUNT).mapToObj(formatter).collect(joining(", "));
    }

    private static String generateRow(Random random) {
        LocalDateTime time =
                LocalDateTime.of(2023, 12, 28, 0, 0).plus(random.nextLong(70L * 86_400_000), ChronoUnit.MILLIS);
        return Stream.of(
                        String.valueOf(random.nextInt(-5, 9)),
                        BigDecimal.valueOf(random.nextInt(-2000, 2000) * 25L, 3).toString(),
                        generateString(random),
                        generateString(random),
                        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").format(time),
                        "{\"a\": [0, \"%s\"], \"b\": %d.50}".formatted(generateString(random), random.nextInt(9)))
                .map(field -> random.nextInt(10) == 0 ? "\\N" : field)
                .collect(joining("\t"));
    }

    private static String generateString(Random random) {
        List<String> characters = List.of("a", "a", "b", "B", ",", ",", " ", "é", "É", "東", "😀");
        return Stream.generate(() -> characters.get(random.nextInt(characters.size())))
                .limit(random.nextInt(7))
                .collect(joining());
    }
}
