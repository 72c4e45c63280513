package io.millrace.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.simulation.Fault;
import io.millrace.core.simulation.SimulationRunner;
import io.millrace.sandbox.MariaDbSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Runs more of core's simulation scenarios in memory, and a few on real databases.
final class ExtendedSimulationTest {
    private static final long MEMORY_SCENARIO_COUNT = SimulationRunner.getScenarioCount(600);
    private static final long DATABASE_SCENARIO_COUNT = Math.max(4, MEMORY_SCENARIO_COUNT / 2000);

    @TempDir
    Path directory;

    @Test
    void everyCommitMatchesTheModelInMemory() throws Exception {
        long firstSeed = SimulationRunner.getFirstSeed(SimulationRunner.UNIT_TEST_SCENARIO_COUNT);

        assertThat(SimulationRunner.runInMemory(firstSeed, MEMORY_SCENARIO_COUNT, directory))
                .containsOnlyKeys(Fault.values());
    }

    @ParameterizedTest
    @ValueSource(strings = {"SQLite", "PostgreSQL", "MariaDB", "DuckDB"})
    void everyCommitMatchesTheModelOnARealDatabase(String database) {
        long firstSeed = SimulationRunner.getFirstSeed(0);
        long endSeed = firstSeed + DATABASE_SCENARIO_COUNT;
        // Only these runs cover the JDBC sink's deletion versions and partial updates, so those modes are always
        // included.
        long[] seeds = LongStream.concat(
                        LongStream.range(firstSeed, endSeed), SimulationRunner.findChangeStreamSeeds(endSeed))
                .toArray();
        var faultCounts = new EnumMap<Fault, Integer>(Fault.class);
        try (var store = new SqlStore(createDatabase(database))) {
            SimulationRunner.runScenarios(LongStream.of(seeds), store, directory, faultCounts);
        }

        System.out.printf("%,d schedules in %s: %s%n", seeds.length, database, faultCounts);
        assertThat(faultCounts).isNotEmpty();
    }

    private String createDatabase(String database) {
        return switch (database) {
            case "SQLite" -> "jdbc:sqlite:" + directory.resolve("t.db");
            case "PostgreSQL" -> PostgresSandbox.getShared().newDatabase();
            case "MariaDB" -> MariaDbSandbox.getShared().newDatabase();
            default -> "jdbc:duckdb:" + directory.resolve("t.db");
        };
    }
}
