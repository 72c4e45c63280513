package io.millrace.core.simulation;

import io.millrace.api.Factory;
import io.millrace.api.OutageException;
import io.millrace.api.Plugin;
import io.millrace.api.Settings;
import io.millrace.api.format.Format;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.Millrace;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Home;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/// The state that the processes of one scenario share. It compares every commit with the model.
final class SimulationState extends FaultInjector {
    final MessageLog log;
    final ExpectedStateModel model;
    final SimulationStore store;

    final Home home;
    final SimulatedServer server;
    /// If present, receives the rows instead of `store`.
    private final Optional<SimulatedOutlet> outlet;
    private final UnaryOperator<Sink> bug;

    private Map<Split, Position> committedPositions = Map.of();
    private boolean isJobPaused;

    SimulationState(long seed, SimulationStore store, Home home, UnaryOperator<Sink> bug) {
        super(seed);
        this.store = store;
        this.home = home;
        this.bug = bug;

        outlet = scheduler.isOneIn(8) ? Optional.of(new SimulatedOutlet(this)) : Optional.empty();
        log = new MessageLog(scheduler, outlet.isEmpty());
        List<ExpectedStateModel.Mode> modes = outlet.isEmpty()
                ? List.of(ExpectedStateModel.Mode.values())
                : List.of(ExpectedStateModel.Mode.APPEND, ExpectedStateModel.Mode.MERGE);
        model = new ExpectedStateModel(scheduler.pickRandom(modes), log);
        startFaultInjection(scheduler.pickRandom(List.of(20, 40, 100)));
        store.reset(model.mode != ExpectedStateModel.Mode.APPEND);
        server = new SimulatedServer(this);
    }

    Sink connect(SimulatedProcess process) {
        return bug.apply(server.connect(process));
    }

    Outlet connectOutlet(SimulatedProcess process) {
        return outlet.orElseThrow().connect(process);
    }

    /// Opens the real runtime with the threads, clock and connections of `process`.
    Millrace openMillrace(SimulatedProcess process) {
        Plugin simulated = () -> List.of(
                new Factory<>(Source.class, "simulated", List.of(), _ -> new SimulatedSource(process, log)),
                new Factory<>(Format.class, "simulated", List.of(), context -> new SimulatedFormat(process, context)),
                new Factory<>(Outlet.class, "simulated", List.of(Sink.URL), _ -> connectOutlet(process)));
        Millrace millrace = Millrace.builder(connect(process))
                .logger(_ -> {})
                .withoutDiscovery()
                .plugin(simulated)
                .home(home)
                .scheduler(process)
                .listener(this::onJobEvent)
                .open();
        millrace.getDatasources()
                .attachDatasource(SimulatedProcess.OUTLET_DATASOURCE, Settings.NONE.with("url", "simulated:"));
        return millrace;
    }

    /// Makes the client time out on a `commit` that the server executes up to `maxDelay` later.
    void delayCommit(Duration maxDelay, Runnable commit) {
        recordFault(Fault.LATE_COMMIT, "");
        scheduler.startThread(() -> {
            scheduler.sleep(scheduler.nextDuration(maxDelay));
            commit.run();
        });
        throw new OutageException("The commit timed out.");
    }

    boolean hasOutlet() {
        return outlet.isPresent();
    }

    /// Returns whether no staged batch is pending for the outlet.
    boolean hasNoPendingCommits() {
        return new Ledger(store.getReadSink())
                .readProgress(1).stream()
                        .allMatch(split -> split.pendingCommit().isEmpty());
    }

    /// While `isPaused`, any progress is a failure.
    void setJobPaused(boolean isPaused) {
        isJobPaused = isPaused;
    }

    void onJobEvent(JobEvent event) {
        if (event instanceof JobEvent.StateChanged change) {
            appendTrace(change.state() + " " + change.reason());
            if (change.state() == ExecutionState.RETRIES_EXHAUSTED) {
                fail(new AssertionError("A process exhausted its retries: " + change.reason()));
            }
        }
    }

    Optional<JobRecord> findJob() {
        return new Ledger(store.getReadSink()).listJobs().stream().findFirst();
    }

    Map<Split, Position> getCommittedPositions() {
        return committedPositions;
    }

    List<Reject> listRejects() {
        return new Ledger(store.getReadSink()).listRejects(1, "", Integer.MAX_VALUE);
    }

    void compareWithModel() {
        if (hasOutlet() && !hasNoPendingCommits()) {
            return;
        }
        List<SplitProgress> progress = new Ledger(store.getReadSink()).readProgress(1);
        Map<Split, Position> positions = SplitProgress.toPositions(progress);
        List<String> rejects = listRejects().stream()
                .map(reject -> ExpectedStateModel.formatReject(reject.split(), reject.location(), reject.line()))
                .toList();
        LoadCounters counters = LoadCounters.total(progress);
        ExpectedStateModel.State actual = ExpectedStateModel.State.of(
                outlet.map(SimulatedOutlet::getRows).orElseGet(store::listRows),
                rejects,
                outlet.map(target -> target.countInvalidRowsAsLoaded(counters)).orElse(counters));
        ExpectedStateModel.State expected = model.computeState(positions, rejects);
        if (!actual.equals(expected)) {
            fail(new AssertionError(
                    "The database differs from the model.\nexpected %s\n but was %s".formatted(expected, actual)));
        }
        for (Split split : log.listSplits()) {
            int offsetDelta = ExpectedStateModel.getOffset(positions, split)
                    - ExpectedStateModel.getOffset(committedPositions, split);
            if (offsetDelta < 0 || (offsetDelta > 0 && isJobPaused)) {
                fail(new AssertionError("%s moved from %s to %s.".formatted(split, committedPositions, positions)));
            }
        }
        committedPositions = positions;
        appendTrace("committed "
                + log.listSplits().stream()
                        .map(split -> ExpectedStateModel.getOffset(positions, split))
                        .toList());
    }

    @Override
    void fail(AssertionError error) {
        super.fail(new AssertionError("%s\nMode: %s".formatted(error.getMessage(), model.mode), error.getCause()));
    }

    /// Waits for all threads, and rolls back the open transaction.
    void shutDown() {
        if (!scheduler.awaitTermination()) {
            fail(new AssertionError("A thread outlived its process."));
        }
        server.close();
        if (findJob().isPresent()) {
            compareWithModel();
        }
    }
}
