package io.millrace.core.simulation;

import io.millrace.core.job.Home;
import io.millrace.core.simulation.ExpectedStateModel.Mode;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/// Selects seeds and runs their scenarios. It is public so that the integration tests can run them on real databases.
public final class SimulationRunner {
    /// The default number of scenarios in core's tests. The integration tests continue with the following seeds.
    public static final long UNIT_TEST_SCENARIO_COUNT = 500;

    private SimulationRunner() {}

    /// Returns the system property `millrace.seed`, or `defaultSeed`.
    public static long getFirstSeed(long defaultSeed) {
        return Long.getLong("millrace.seed", defaultSeed);
    }

    /// Returns the system property `millrace.schedules`, or `defaultCount`.
    public static long getScenarioCount(long defaultCount) {
        return Long.getLong("millrace.schedules", defaultCount);
    }

    /// Runs `count` scenarios in memory on all processors, and returns how often each fault was injected.
    public static Map<Fault, Integer> runInMemory(long firstSeed, long count, Path directory) throws Exception {
        int threadCount = Runtime.getRuntime().availableProcessors();
        var faultCounts = new ConcurrentSkipListMap<Fault, Integer>();
        // Switching between virtual threads needs no system call.
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            var tasks = LongStream.range(0, threadCount)
                    .mapToObj(threadIndex -> LongStream.range(firstSeed, firstSeed + count)
                            .filter(seed -> seed % threadCount == threadIndex))
                    .map(seeds -> executor.submit(() -> runScenarios(seeds, new MemoryStore(), directory, faultCounts)))
                    .toList();
            for (var task : tasks) {
                task.get();
            }
        }
        System.out.printf("%,d schedules in memory: %s%n", count, faultCounts);
        return faultCounts;
    }

    /// Returns one seed for each mode with deletion versions or partial updates, searching from `firstSeed`.
    public static LongStream findChangeStreamSeeds(long firstSeed) {
        return Stream.of(Mode.VERSIONED, Mode.PARTIAL, Mode.VERSIONED_PARTIAL)
                .flatMapToLong(mode -> LongStream.iterate(firstSeed, seed -> seed + 1)
                        .filter(seed ->
                                new SimulationState(seed, new MemoryStore(), Home.inMemory(), UnaryOperator.identity())
                                                .model
                                                .mode
                                        == mode)
                        .limit(1));
    }

    /// Runs the scenario of each seed on `store`, and adds the injected faults to `faultCounts`.
    public static void runScenarios(
            LongStream seeds, SimulationStore store, Path directory, Map<Fault, Integer> faultCounts) {
        seeds.forEach(seed -> {
            try {
                SimulationScenario.runScenario(seed, store, directory, UnaryOperator.identity())
                        .faultCounts
                        .forEach((fault, count) -> faultCounts.merge(fault, count, Integer::sum));
            } catch (AssertionError e) {
                throw new AssertionError("With -Dmillrace.seed=%d: %s".formatted(seed, e.getMessage()), e.getCause());
            }
        });
    }
}
