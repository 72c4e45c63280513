package io.millrace.benchmarks.mirror;

import com.google.common.math.Quantiles;
import io.millrace.benchmarks.baseline.ParallelRunner;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.ProgressWaiter;
import io.millrace.benchmarks.harness.Report;
import io.millrace.benchmarks.harness.Sql;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/// Measures when each order becomes visible in a mirror with foreign keys, while Debezium runs.
final class MirrorLatency {
    private static final int EVENTS_PER_SECOND = 1000;
    private static final int ORDERS_PER_SECOND = EVENTS_PER_SECOND / CapturedSource.EVENTS_PER_ORDER;

    /// The orders of the first seconds are not reported, because three new JVMs are compiling their code.
    private static final int FIRST_REPORTED_ID = 5 * ORDERS_PER_SECOND;

    private static final String LAST_ID_QUERY = "SELECT coalesce(max(id), 0) FROM orders";

    private final CapturedSource source;

    /// Epoch milliseconds, by order id.
    private final long[] commitTimes;

    private final long[] visibleTimes;

    MirrorLatency(CapturedSource source, int durationSeconds) {
        this.source = source;
        commitTimes = new long[FIRST_REPORTED_ID + durationSeconds * ORDERS_PER_SECOND];
        visibleTimes = new long[commitTimes.length];
    }

    void measureLatency(BenchmarkEnvironment environment) throws Exception {
        String url = environment.databases.createPostgresDatabase();
        ShopTables.createTables(url, true);
        int firstId = source.placeOrder();
        source.waitForEvents();
        try (var _ = environment.processes.startProcess(
                environment.getLauncher().buildScriptCommand(url, source.formatCreateJob(), "run"))) {
            var _ = Sql.waitForValue(url, LAST_ID_QUERY, firstId);
            ParallelRunner.runInParallel(2, thread -> {
                if (thread == 0) {
                    placeOrders(commitTimes.length - 1 - firstId);
                } else {
                    recordVisibleTimes(url);
                }
            });
        }
        Map<Integer, Long> sendTimes = source.readSendTimes();
        printLatency("Debezium's send", id -> sendTimes.getOrDefault(id, 0L));
        printLatency("the source's commit", id -> commitTimes[id]);
    }

    private void placeOrders(int orderCount) {
        long startNanos = System.nanoTime();
        for (long index = 0; index < orderCount; index++) {
            LockSupport.parkNanos(startNanos + index * 1_000_000_000 / ORDERS_PER_SECOND - System.nanoTime());
            long time = System.currentTimeMillis();
            commitTimes[source.placeOrder()] = time;
        }
    }

    /// A mirror commits the orders in sequence, so the greatest id implies the smaller ones.
    private void recordVisibleTimes(String url) throws Exception {
        try (Handle handle = Jdbi.open(url)) {
            ProgressWaiter.waitUntilAtLeast(visibleTimes.length - 1, Duration.ofMillis(10), () -> {
                int lastId = handle.select(LAST_ID_QUERY).mapTo(Integer.class).one();
                long now = System.currentTimeMillis();
                for (int id = lastId; id > 0 && visibleTimes[id] == 0; id--) {
                    visibleTimes[id] = now;
                }
                return lastId;
            });
        }
    }

    private void printLatency(String origin, IntToLongFunction startTime) {
        long[] latencies = IntStream.range(FIRST_REPORTED_ID, visibleTimes.length)
                .mapToLong(id -> visibleTimes[id] - startTime.applyAsLong(id))
                .toArray();
        Report.printLine(
                "latency from %s at %,d events/s: median %.0f ms, p99 %.0f ms, max %.0f ms",
                origin,
                EVENTS_PER_SECOND,
                Quantiles.median().compute(latencies),
                Quantiles.percentiles().index(99).compute(latencies),
                Quantiles.percentiles().index(100).compute(latencies));
    }
}
