package io.millrace.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Maps;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/// Runs mirror jobs in one Millrace process, which is killed in every round of the source's workload.
final class MirrorRun {
    private static final int MAX_KILL_DELAY_MILLIS = 1500;

    private final Path directory;
    private final ShopDatabase source;
    private final DebeziumFeeds feeds;
    private final List<Mirror> mirrors = new ArrayList<>();
    private final StringBuilder script = new StringBuilder();

    private record Mirror(String name, ShopDatabase target, boolean hasForeignKeys, String ignoredPattern) {
        Map<String, Object> filterValues(Map<String, Object> values) {
            return Maps.filterKeys(values, key -> !key.matches(ignoredPattern));
        }
    }

    MirrorRun(Path directory, ShopDatabase source, DebeziumFeeds feeds) {
        this.directory = directory;
        this.source = source;
        this.feeds = feeds;
    }

    /// Adds a job whose target has the source's tables and constraints.
    void addMirror(String name, TestDatabase product, String statement) throws SQLException {
        addMirror(name, product, statement, "");
    }

    /// @param ignoredPattern matches the `table(key).column` of the values that are not compared
    void addMirror(String name, TestDatabase product, String statement, String ignoredPattern) throws SQLException {
        var target = new ShopDatabase(product, product.createDatabase(directory));
        target.createTables(source.product());
        addJob(new Mirror(name, target, true, ignoredPattern), statement);
    }

    /// Adds a job whose target has no tables.
    void addMirrorWithoutTables(String name, TestDatabase product, String statement, String ignoredPattern) {
        addJob(
                new Mirror(name, new ShopDatabase(product, product.createDatabase(directory)), false, ignoredPattern),
                statement);
    }

    /// Runs `roundCount` rounds of `workload`, and compares the targets with the source before every second round and
    /// at the end. In every four rounds the connectors restart once cleanly, and once after a crash.
    void runRounds(ShopWorkload workload, int roundCount, long seed) throws Exception {
        var random = new Random(seed);
        var launcher = new CliProcess.Launcher(directory, TestDatabase.SQLITE.createDatabase(directory));
        String scriptFile = launcher.writeScript(script.toString());
        var readers = new ArrayList<BalanceReader>();
        try (var executor = Executors.newSingleThreadExecutor()) {
            for (int round = 0; round < roundCount; round++) {
                Future<?> changes;
                try (CliProcess process = launcher.start("run", scriptFile)) {
                    if (round % 2 == 0) {
                        assertTargetsEqualSource(process, round);
                    } else {
                        process.awaitStderr(mirrors.getLast().name() + ": loading");
                    }
                    if (round == 0 && feeds.hasTransactionMetadata()) {
                        mirrors.forEach(mirror -> readers.add(new BalanceReader(mirror.name(), mirror.target())));
                    }
                    int currentRound = round;
                    changes = executor.submit(() -> {
                        workload.runRound(currentRound);
                        return null;
                    });
                    Thread.sleep(random.nextInt(MAX_KILL_DELAY_MILLIS));
                    if (round % 4 == 0) {
                        feeds.getWorker().flushOffsets();
                    } else if (round % 4 == 2) {
                        feeds.getWorker().crashAndRestart();
                        Thread.sleep(random.nextInt(MAX_KILL_DELAY_MILLIS));
                    }
                }
                changes.get();
            }
            try (CliProcess process = launcher.start("run", scriptFile)) {
                assertTargetsEqualSource(process, roundCount);
                feeds.writeFilteredSnapshots(source);
                assertTargetsEqualSource(process, roundCount + 1);
                feeds.getWorker().resetConnectors(this::deleteUncapturedRows);
                assertTargetsEqualSource(process, roundCount + 2);
            }
            for (BalanceReader reader : readers) {
                reader.assertConstantTotal();
            }
        } finally {
            readers.forEach(BalanceReader::close);
        }
        mirrors.stream().filter(Mirror::hasForeignKeys).forEach(MirrorRun::assertForeignKeyIsEnforced);
    }

    /// Deletes rows while no connector runs. One of each table remains, which a new snapshot needs to cover it.
    private void deleteUncapturedRows() {
        try {
            source.executeScript("TRUNCATE audit_log; INSERT INTO audit_log VALUES (0)");
            for (String table : List.of("checkpoints", "categories")) {
                List<Long> ids = source.queryLongs("SELECT id FROM %s ORDER BY id".formatted(table));
                assertThat(ids).hasSizeGreaterThan(1);
                source.executeScript("DELETE FROM %s WHERE id = %d".formatted(table, ids.getFirst()));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void addJob(Mirror mirror, String statement) {
        mirrors.add(mirror);
        script.append("CREATE DATASOURCE IF NOT EXISTS %s ('url' = '%s');\n"
                        .formatted(mirror.name(), mirror.target().url()))
                .append(statement
                        .replace("LOAD mirror", "LOAD " + mirror.name())
                        .replace("PROPERTIES (", "PROPERTIES ('datasource' = '%s', ".formatted(mirror.name())))
                .append('\n');
    }

    /// The checkpoint is the source's last transaction, so a target that has it must have all the others.
    private void assertTargetsEqualSource(CliProcess process, long checkpoint) throws SQLException {
        source.executeScript("INSERT INTO checkpoints VALUES (%d)".formatted(checkpoint));
        for (Mirror mirror : mirrors) {
            waitForCheckpoint(process, mirror, checkpoint);
        }
        for (String table : ShopDatabase.TABLES) {
            Map<String, Object> expected = source.readValues(table);
            for (Mirror mirror : mirrors) {
                // A job creates a table at its first row.
                if (mirror.hasForeignKeys() || checkpoint > 0 || !expected.isEmpty()) {
                    var difference = Maps.difference(
                            mirror.filterValues(expected),
                            mirror.filterValues(mirror.target().readValues(table)));
                    assertThat(difference.areEqual())
                            .as(() -> "the source (left) equals %s (right) at checkpoint %d: %s"
                                    .formatted(
                                            mirror.name(),
                                            checkpoint,
                                            difference.toString().replaceAll("(\\w{20})\\w{20,}", "$1...")))
                            .isTrue();
                }
            }
        }
    }

    private void waitForCheckpoint(CliProcess process, Mirror mirror, long checkpoint) {
        await().atMost(Duration.ofMinutes(2))
                .failFast(() -> assertThat(
                                process.isAlive() && !process.getStderr().contains("paused"))
                        .as(() -> listProblems(process))
                        .isTrue())
                .ignoreExceptionsInstanceOf(SQLException.class)
                .untilAsserted(() -> assertThat(mirror.target().queryLongs("SELECT id FROM checkpoints"))
                        .as(() -> "the checkpoints of %s%n%s%n%s"
                                .formatted(
                                        mirror.name(),
                                        listProblems(process),
                                        feeds.getWorker().readErrors()))
                        .contains(checkpoint));
    }

    private static String listProblems(CliProcess process) {
        return process.getStderr()
                .replaceAll(
                        "(?m)^.*(The datasource|Created the job|exists already|has created table|: loading).*\n", "");
    }

    private static void assertForeignKeyIsEnforced(Mirror mirror) {
        assertThatExceptionOfType(SQLException.class)
                .isThrownBy(() -> mirror.target().executeScript("INSERT INTO orders VALUES (0, 0, 'new')"))
                .withMessageMatching("(?is).*foreign key.*");
    }
}
