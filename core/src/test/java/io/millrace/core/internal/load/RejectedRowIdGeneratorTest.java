package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class RejectedRowIdGeneratorTest {
    @Test
    void idsOfTransactionsWithinOneMillisecondAreOrdered() {
        Instant start = Instant.parse("2030-01-02T03:04:05Z");

        List<String> ids = IntStream.range(0, 200)
                .mapToObj(index ->
                        new RejectedRowIdGenerator(start.plusNanos(index * 7_000L), ThreadLocalRandom.current()))
                .flatMap(generator -> Stream.of(generator.nextId(), generator.nextId()))
                .toList();

        assertThat(ids).isSorted().doesNotHaveDuplicates();
    }
}
