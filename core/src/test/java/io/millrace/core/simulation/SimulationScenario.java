package io.millrace.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Settings;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.Millrace;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.JobLifecycle;
import io.millrace.core.simulation.ExpectedStateModel.Mode;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;

/// One job's lifetime, determined by a seed: messages arrive, faults are injected, and an operator pauses, alters and
/// restarts the job. After the last fault, the job must catch up without intervention.
final class SimulationScenario {
    private static final int ACTION_COUNT = 8;
    private static final Duration MAX_ACTION_INTERVAL = Duration.ofMillis(1500);
    private static final Duration MESSAGE_INTERVAL = Duration.ofMillis(500);
    private static final int MAX_MESSAGES = 50;
    private static final Duration RECOVERY_TIMEOUT = Duration.ofSeconds(30);
    private static final String JOB = "j";

    private final SimulationState state;
    private final DeterministicScheduler scheduler;
    private final boolean toleratesInvalidRows;
    private final SimulatedCluster cluster;
    private final Millrace operator;
    private final JobLifecycle lifecycle;
    private int skipCount;
    private boolean isProducing = true;

    private SimulationScenario(SimulationState state) {
        this.state = state;
        scheduler = state.scheduler;
        toleratesInvalidRows = state.model.mode == Mode.INSERT || !scheduler.isOneIn(3);
        cluster = new SimulatedCluster(state, createJob());
        operator = state.openMillrace(new SimulatedProcess(state, false));
        lifecycle = operator.lifecycle();
    }

    /// Runs the scenario for `seed`, and returns its final state.
    ///
    /// @param directory the spool directory for a non-transactional target
    /// @param bug wraps each process's sink
    static SimulationState runScenario(long seed, SimulationStore store, Path directory, UnaryOperator<Sink> bug) {
        var state = new SimulationState(
                seed, store, Home.at(directory.resolve(UUID.randomUUID().toString())), bug);
        var scenario = new SimulationScenario(state);
        try {
            scenario.runScenario();
        } catch (AssertionError | RuntimeException e) {
            state.fail(new AssertionError(e.getMessage(), e));
        } finally {
            scenario.shutDown();
        }
        state.throwIfFailed();
        return state;
    }

    /// Retries `request` after transient failures, as a user would. A failed attempt may have taken effect.
    static void retryUntilSuccess(Runnable request) {
        while (true) {
            try {
                request.run();
                return;
            } catch (OutageException | WriterFencedException _) {
                // Each attempt advances the simulated time, so the fault ends eventually.
            } catch (MillraceException e) {
                if (!e.getReason().contains(SimulatedOutlet.REJECTION)) {
                    throw e;
                }
            }
        }
    }

    private Job createJob() {
        Mode mode = state.model.mode;
        return Job.builder(JOB, "t")
                .properties(
                        state.hasOutlet()
                                ? Settings.NONE
                                        .with("datasource", SimulatedProcess.OUTLET_DATASOURCE)
                                        .with("ledger", "target")
                                : Settings.NONE)
                .columns("id", "tag", "amount", "note", "op")
                .property("skip_unknown_fields", "true")
                .where(createFilter(state.model.getCurrentSettings()))
                .mode(
                        switch (mode) {
                            case APPEND, INSERT -> WriteMode.INSERT;
                            case IGNORE -> WriteMode.IGNORE;
                            case REPLACE, MERGE, VERSIONED, PARTIAL, VERSIONED_PARTIAL -> WriteMode.REPLACE;
                        })
                .property("merge_condition", mode.isVersioned() ? "amount" : "")
                .property("partial_columns", String.valueOf(mode.isPartial()))
                .deleteOn(mode.hasDeletions() ? compare(Operator.EQUAL, "op", 1) : null)
                .parallel(scheduler.random.nextInt(1, 4))
                .maxErrors(toleratesInvalidRows ? 1000 : 0)
                .property("max_batch_rows", scheduler.pickRandom(List.of("1", "4", "1000")))
                .property("max_retries", "0")
                .source("simulated", Map.of())
                .format("simulated", Map.of())
                .build();
    }

    private static Expression createFilter(ExpectedStateModel.JobSettings settings) {
        return compare(Operator.NOT_EQUAL, "tag", settings.filteredTag());
    }

    private static Expression compare(Operator operator, String column, long value) {
        return Expression.call(
                operator,
                new Expression.ColumnReference(column),
                new Expression.NumericLiteral(BigDecimal.valueOf(value)));
    }

    private void runScenario() {
        for (int splitCount = scheduler.random.nextInt(1, 4); splitCount > 0; splitCount--) {
            state.log.addSplit();
        }
        scheduler.startThread(this::produceMessages);
        while (state.findJob().isEmpty()) {
            cluster.startProcess();
            scheduler.sleep(scheduler.nextDuration(MAX_ACTION_INTERVAL));
            state.throwIfFailed();
        }
        for (int actionIndex = 0; actionIndex < ACTION_COUNT; actionIndex++) {
            scheduler.sleep(scheduler.nextDuration(MAX_ACTION_INTERVAL));
            performRandomAction();
            state.throwIfFailed();
        }
        isProducing = false;
        state.stopFaultInjection();
        catchUp();
        lifecycle.stop(JOB);
        if (!toleratesInvalidRows) {
            assertThat(state.listRejects().stream()
                            .map(reject -> reject.split() + reject.location())
                            .distinct())
                    .as("messages with rejected rows")
                    .hasSizeLessThanOrEqualTo(skipCount);
        }
    }

    private void produceMessages() {
        for (int sentCount = 0; isProducing && sentCount < MAX_MESSAGES; sentCount++) {
            state.log.appendMessage();
            if (scheduler.isOneIn(3)) {
                scheduler.awaitCondition(() -> !isProducing, scheduler.nextDuration(MESSAGE_INTERVAL.multipliedBy(3)));
            }
        }
    }

    private void performRandomAction() {
        if (cluster.listMembers().isEmpty()) {
            cluster.startProcess();
        }
        resumeAfterFailure();
        switch (scheduler.random.nextInt(12)) {
            case 0, 1 -> {
                state.recordFault(Fault.TAKEOVER, "");
                cluster.startProcess();
            }
            case 2 -> cluster.listMembers().stream().findFirst().ifPresent(cluster::stopProcess);
            case 3, 4, 5 -> pauseAndResume();
            case 6, 7 -> replayRejects();
            case 8 -> state.log.addSplit();
            default -> {}
        }
    }

    private void pauseAndResume() {
        state.recordFault(Fault.PAUSE, "");
        do {
            retryUntilSuccess(() -> lifecycle.pause(JOB));
        } while (!state.hasNoPendingCommits());
        state.setJobPaused(true);
        if (!scheduler.isOneIn(3)) {
            state.recordFault(Fault.ALTER, "");
            var settings = new ExpectedStateModel.JobSettings(
                    state.getCommittedPositions(),
                    scheduler.random.nextInt(MessageLog.TAG_COUNT),
                    scheduler.isOneIn(2));
            state.model.alterSettings(settings);
            Settings strictness = Settings.NONE.with("strict_mode", String.valueOf(settings.isStrict()));
            var change = new JobUpdate(
                    null,
                    List.of(),
                    null,
                    null,
                    null,
                    null,
                    createFilter(settings),
                    null,
                    strictness,
                    null,
                    Settings.NONE,
                    null,
                    Settings.NONE,
                    null,
                    false,
                    List.of());
            retryUntilSuccess(() -> operator.alter(JOB, change));
        }
        if (scheduler.isOneIn(3)) {
            // The new process's CREATE must undo neither the pause nor the ALTER.
            cluster.startProcess();
        }
        scheduler.sleep(scheduler.nextDuration(MAX_ACTION_INTERVAL));
        state.setJobPaused(false);
        retryUntilSuccess(() -> lifecycle.resume(JOB, false));
    }

    /// Replays only into a table without a key, where the order of rows does not matter.
    private void replayRejects() {
        if (state.model.mode == Mode.APPEND) {
            state.recordFault(Fault.REPLAY, "");
            state.model.beginReplay();
            retryUntilSuccess(() -> lifecycle.replayRejects(JOB, false));
        }
    }

    /// Resumes the job if it has failed on a rejected batch, or on an invalid message, which it skips. Any other
    /// failure is an assertion error.
    private boolean resumeAfterFailure() {
        JobRecord.Status status = state.findJob().orElseThrow().status();
        if (status.state() != JobRecord.State.HALTED) {
            return false;
        }
        boolean isInvalidMessage = !status.reason().contains(SimulatedOutlet.REJECTION);
        if (isInvalidMessage) {
            assertThat(status.blockedSplit()).as(status.reason()).isNotNull();
            assertThat(toleratesInvalidRows).as(status.reason()).isFalse();
            state.recordFault(Fault.SKIP_ERROR, status.reason());
            skipCount++;
        }
        try {
            lifecycle.resume(JOB, isInvalidMessage);
        } catch (OutageException | InvalidJobException _) {
            // A new process may have resumed the job first.
        }
        return true;
    }

    private void catchUp() {
        if (cluster.listMembers().isEmpty()) {
            cluster.startProcess();
        }
        // Without row errors, each step of a bisection writes the accepted rows again.
        Duration timeout = RECOVERY_TIMEOUT.multipliedBy(state.server.supportsRowErrors() ? 1 : 4);
        Duration lastSkipTime = scheduler.getTime();
        while (!scheduler.awaitCondition(this::isCaughtUp, Duration.ofSeconds(1))) {
            state.throwIfFailed();
            if (resumeAfterFailure()) {
                lastSkipTime = scheduler.getTime();
            }
            assertThat(scheduler.getTime().minus(lastSkipTime))
                    .as("the time to catch up")
                    .isLessThan(timeout);
        }
    }

    private boolean isCaughtUp() {
        return state.log.listSplits().stream()
                .allMatch(split -> ExpectedStateModel.getOffset(state.getCommittedPositions(), split)
                        == state.log.getEntries(split).size());
    }

    private void shutDown() {
        isProducing = false;
        cluster.killAll();
        state.shutDown();
    }
}
