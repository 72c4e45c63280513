package io.millrace.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.api.ledger.LoadCounters;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TableMetersTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void tablesBeyondTheLimitShareOneLabelAndDisplaceNoOther() {
        var counters = new TreeMap<String, LoadCounters>();
        IntStream.range(0, TableMeters.MAX_TABLE_COUNT)
                .forEach(index -> counters.put("t" + index, LoadCounters.ofRows(index, 0, 0, 0)));
        try (var meters = new TableMeters(registry, Tags.empty())) {
            meters.updateCounters(counters);
            counters.put("a", LoadCounters.ofRows(2, 0, 0, 0));
            counters.put("z", LoadCounters.ofRows(3, 0, 0, 0));
            meters.updateCounters(counters);

            assertThat(registry.getMeters()).hasSize(4 * (TableMeters.MAX_TABLE_COUNT + 1));
            assertThat(getLoadedCount("t99")).isEqualTo(99);
            assertThat(getLoadedCount(TableMeters.OTHER_TABLES)).isEqualTo(5);
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    private double getLoadedCount(String table) {
        return registry.get("millrace.table.rows")
                .tags("table", table, "outcome", "loaded")
                .functionCounter()
                .count();
    }
}
