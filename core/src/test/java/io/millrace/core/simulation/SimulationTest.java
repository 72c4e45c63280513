package io.millrace.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Runs the real runtime, from the supervisor to the loader, under seeded schedules of faults.
final class SimulationTest {
    private static final long MIRROR_SCENARIO_COUNT = 40;

    @TempDir
    Path directory;

    @Test
    void everyCommitMatchesTheModel() throws Exception {
        long scenarioCount = SimulationRunner.getScenarioCount(SimulationRunner.UNIT_TEST_SCENARIO_COUNT);

        assertThat(SimulationRunner.runInMemory(SimulationRunner.getFirstSeed(0), scenarioCount, directory))
                .containsOnlyKeys(Fault.values());
    }

    @Test
    void mirrorAppliesWholeTransactionsOnceInSourceOrder() {
        long firstSeed = SimulationRunner.getFirstSeed(0);

        assertThat(LongStream.range(firstSeed, firstSeed + SimulationRunner.getScenarioCount(MIRROR_SCENARIO_COUNT))
                        .mapToObj(MirrorScenario::runScenario)
                        .flatMap(faultCounts -> faultCounts.keySet().stream()))
                .contains(Fault.CRASH, Fault.STALL, Fault.TRANSIENT_FAILURE, Fault.LOST_COMMIT_REPLY);
    }

    @ParameterizedTest
    @EnumSource
    void injectedBugIsDetected(InjectedBug bug) {
        List<Throwable> failures = LongStream.range(0, 100)
                .mapToObj(seed ->
                        catchThrowable(() -> SimulationScenario.runScenario(seed, new MemoryStore(), directory, bug)))
                .filter(Objects::nonNull)
                .toList();

        System.out.printf("%s is detected by %d of 100 schedules%n", bug, failures.size());
        assertThat(failures)
                .anyMatch(failure -> failure.getMessage().startsWith("The database differs from the model"));
    }

    @Test
    void sameSeedProducesSameTrace() {
        for (long seed = 0; seed < 20; seed++) {
            assertThat(recordTrace(seed)).isEqualTo(recordTrace(seed));
        }
    }

    private List<String> recordTrace(long seed) {
        return SimulationScenario.runScenario(seed, new MemoryStore(), directory, UnaryOperator.identity())
                .getTrace();
    }
}
