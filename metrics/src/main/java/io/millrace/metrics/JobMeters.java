package io.millrace.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.monitoring.JobHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/// The meters of one job. Counters are registered at 0, so that their first increment is visible as a rate.
/// Thread-safe.
final class JobMeters implements AutoCloseable {
    /// The values of the label `outcome`, each with its counter.
    static final Map<String, ToLongFunction<LoadCounters>> OUTCOMES = Map.of(
            "loaded",
            LoadCounters::loaded,
            "filtered",
            LoadCounters::filtered,
            "ignored",
            LoadCounters::ignored,
            "rejected",
            LoadCounters::rejected);

    private static final Duration[] LATENCY_BUCKETS = LongStream.of(
                    50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    /// Identifies one time series of a gauge.
    private record GaugeId(String name, String help, Tags tags) {}

    private final MeterRegistry registry;
    private final Tags jobTags;
    private final Map<Counter, ToLongFunction<LoadCounters>> counterFields = new HashMap<>();
    private final TableMeters tableMeters;
    private final Counter retryCounter;
    private final Timer commitLatency;
    private final Map<GaugeId, Gauge> gauges = new HashMap<>();
    private final Map<GaugeId, Double> gaugeValues = new ConcurrentHashMap<>();

    JobMeters(MeterRegistry registry, String jobName) {
        this.registry = registry;
        // Prometheus has a label "job" of its own.
        jobTags = Tags.of("job_name", jobName);
        tableMeters = new TableMeters(registry, jobTags);
        OUTCOMES.forEach((outcome, field) -> counterFields.put(registerRowCounter(outcome), field));
        counterFields.put(
                registerCounter("millrace.read.bytes", "The size of the messages that were committed", jobTags),
                LoadCounters::bytes);
        retryCounter = registerCounter(
                "millrace.retries", "The number of attempts that were retried after a transient failure", jobTags);
        commitLatency = Timer.builder("millrace.commit.latency")
                .description("The time from the start of a batch to its commit")
                .tags(jobTags)
                .serviceLevelObjectives(LATENCY_BUCKETS)
                .register(registry);
    }

    void recordCommit(LoadCounters batch) {
        counterFields.forEach((counter, field) -> counter.increment((double) field.applyAsLong(batch)));
        commitLatency.record(Duration.ofMillis(batch.millis()));
    }

    void recordRetry() {
        retryCounter.increment();
    }

    synchronized void updateGauges(JobHealth health) {
        var values = new HashMap<GaugeId, Double>();
        for (JobHealth.Status status : JobHealth.Status.values()) {
            Tags tags = jobTags.and("state", status.name().toLowerCase(Locale.ROOT));
            values.put(
                    new GaugeId("millrace.state", "1 for the current state of the job, otherwise 0", tags),
                    status == health.status() ? 1.0 : 0.0);
        }
        JobHealth.Lag lag = health.lag();
        lag.messageCount()
                .ifPresent(count ->
                        values.put(createLagGaugeId("messages", "The number of unread messages"), (double) count));
        lag.sizeBytes()
                .ifPresent(
                        count -> values.put(createLagGaugeId("bytes", "The number of unread bytes"), (double) count));
        lag.age()
                .ifPresent(age -> values.put(
                        createLagGaugeId("seconds", "The age of the oldest unread message"), age.toMillis() / 1e3));
        setGaugeValues(values);
        // A job whose progress cannot be read has no counters, which is not a reset.
        if (!health.tableCounters().isEmpty()) {
            tableMeters.updateCounters(health.tableCounters());
        }
    }

    /// Removes the gauges, for a job whose state is unknown.
    synchronized void removeGauges() {
        setGaugeValues(Map.of());
    }

    @Override
    public void close() {
        removeGauges();
        tableMeters.close();
        var meters = new ArrayList<Meter>(counterFields.keySet());
        meters.addAll(List.of(retryCounter, commitLatency));
        // Some registries keep a gauge for each bucket.
        meters.addAll(
                registry.find("millrace.commit.latency.histogram").tags(jobTags).meters());
        meters.forEach(registry::remove);
    }

    private void setGaugeValues(Map<GaugeId, Double> values) {
        gaugeValues.putAll(values);
        for (GaugeId id : List.copyOf(gaugeValues.keySet())) {
            Gauge gauge = gauges.computeIfAbsent(
                    id,
                    _ -> Gauge.builder(id.name(), () -> gaugeValues.get(id))
                            .description(id.help())
                            .tags(id.tags())
                            .register(registry));
            if (!values.containsKey(id)) {
                registry.remove(gauge);
                gauges.remove(id);
                gaugeValues.remove(id);
            }
        }
    }

    private GaugeId createLagGaugeId(String unit, String help) {
        return new GaugeId("millrace.lag." + unit, help, jobTags);
    }

    private Counter registerRowCounter(String outcome) {
        return registerCounter(
                "millrace.rows", "The rows that were committed, by outcome", jobTags.and("outcome", outcome));
    }

    private Counter registerCounter(String name, String help, Tags tags) {
        return Counter.builder(name).description(help).tags(tags).register(registry);
    }
}
