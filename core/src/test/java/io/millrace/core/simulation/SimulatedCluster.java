package io.millrace.core.simulation;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.Intake;
import io.millrace.core.runtime.Run;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/// The processes that run the job, either like `millrace serve` or like Kafka Connect workers.
final class SimulatedCluster {
    private static final String CONNECTOR = "connector";

    private final SimulationState state;
    private final Job job;
    private final boolean usesKafkaConnect;
    private final List<SimulatedProcess> processes = new ArrayList<>();
    private final Set<SimulatedProcess> stoppingProcesses = new HashSet<>();

    SimulatedCluster(SimulationState state, Job job) {
        this.state = state;
        this.job = job;
        usesKafkaConnect = !state.hasOutlet() && state.scheduler.isOneIn(4);
    }

    List<SimulatedProcess> listMembers() {
        return processes.stream()
                .filter(process -> !process.isDead() && !stoppingProcesses.contains(process))
                .toList();
    }

    void startProcess() {
        var process = new SimulatedProcess(state, true);
        processes.add(process);
        process.startThread("main", () -> {
            if (usesKafkaConnect) {
                runConnectTask(process, state.openMillrace(process));
            } else {
                runStandalone(process, state.openMillrace(process));
            }
        });
    }

    /// Makes `process` commit and exit, as on SIGTERM.
    void stopProcess(SimulatedProcess process) {
        stoppingProcesses.add(process);
    }

    void killAll() {
        processes.forEach(SimulatedProcess::kill);
    }

    private void runStandalone(SimulatedProcess process, Millrace millrace) {
        SimulationScenario.retryUntilSuccess(() -> millrace.create(job));
        try (Run _ = millrace.startAll()) {
            process.await(() -> stoppingProcesses.contains(process), Duration.ofDays(1));
        }
    }

    /// A task detects a rebalance only between polls, so two tasks can temporarily own the same split.
    private void runConnectTask(SimulatedProcess process, Millrace millrace) {
        Intake.ReaderProvider readerProvider = new Intake.ReaderProvider() {
            @Override
            public void validateJob(Job stored) {}

            @Override
            public SplitReader openReader(Source source, Map<Split, Position> positions) {
                return source.open(positions, 0);
            }
        };
        try (var _ = millrace.hold(job, CreateMode.FAIL, CONNECTOR, reason -> state.fail(new AssertionError(reason)));
                var intake = millrace.intake(job, CONNECTOR, readerProvider)) {
            Set<Split> assignedSplits = Set.of();
            while (!stoppingProcesses.contains(process)) {
                Set<Split> newAssignment = computeAssignment(process);
                if (!newAssignment.equals(assignedSplits)) {
                    intake.assignSplits(newAssignment);
                    assignedSplits = newAssignment;
                }
                try {
                    process.sleep(state.scheduler.nextDuration(intake.poll()));
                } catch (MillraceException e) {
                    assertThat(e.getErrorCode()).as(e.getMessage()).isEqualTo(ErrorCode.INVALID_ROW);
                }
            }
        }
    }

    private Set<Split> computeAssignment(SimulatedProcess process) {
        List<SimulatedProcess> members = listMembers();
        List<Split> splits = state.log.listSplits();
        return IntStream.range(0, splits.size())
                .filter(split -> split % members.size() == members.indexOf(process))
                .mapToObj(splits::get)
                .collect(toSet());
    }
}
