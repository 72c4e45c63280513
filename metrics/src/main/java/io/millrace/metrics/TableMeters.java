package io.millrace.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.millrace.api.ledger.LoadCounters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/// The row counters of each table of one job, as its ledger stores them. Thread-safe.
final class TableMeters implements AutoCloseable {
    /// Bounds the number of time series, because table names come from the data.
    static final int MAX_TABLE_COUNT = 500;
    /// The label of the sum over the tables that exceed [#MAX_TABLE_COUNT].
    static final String OTHER_TABLES = "(other)";

    private final MeterRegistry registry;
    private final Tags jobTags;
    private final List<Meter> meters = new ArrayList<>();
    /// A table keeps its label, so that its rows never move between time series.
    private final Map<String, LoadCounters> countersByLabel = new ConcurrentHashMap<>();

    TableMeters(MeterRegistry registry, Tags jobTags) {
        this.registry = registry;
        this.jobTags = jobTags;
    }

    synchronized void updateCounters(Map<String, LoadCounters> countersByTable) {
        var totals = new HashMap<String, LoadCounters>();
        countersByLabel.keySet().forEach(label -> totals.put(label, LoadCounters.ZERO));
        countersByTable.forEach((table, counters) -> {
            boolean hasLabel = totals.containsKey(table) || totals.size() < MAX_TABLE_COUNT;
            totals.merge(hasLabel ? table : OTHER_TABLES, counters, LoadCounters::plus);
        });
        totals.forEach((label, counters) -> {
            if (countersByLabel.put(label, counters) == null) {
                JobMeters.OUTCOMES.forEach((outcome, field) -> registerCounter(label, outcome, field));
            }
        });
    }

    @Override
    public synchronized void close() {
        meters.forEach(registry::remove);
    }

    private void registerCounter(String label, String outcome, ToLongFunction<LoadCounters> field) {
        meters.add(FunctionCounter.builder("millrace.table.rows", countersByLabel, counters ->
                        (double) field.applyAsLong(counters.getOrDefault(label, LoadCounters.ZERO)))
                .description("The rows that were committed, by table and outcome")
                .tags(jobTags.and("table", label, "outcome", outcome))
                .register(registry));
    }
}
