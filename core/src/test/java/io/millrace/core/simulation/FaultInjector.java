package io.millrace.core.simulation;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/// Decides when the processes of a scenario fail, and records what has happened.
class FaultInjector {
    private static final int MAX_TRACE_LINES = 60;

    final DeterministicScheduler scheduler;
    final Map<Fault, Integer> faultCounts = new EnumMap<>(Fault.class);
    private final List<String> trace = new ArrayList<>();
    /// The mean number of steps between two faults, or 0 for no faults.
    private int stepsBetweenFaults;
    private Duration lastFaultEnd = Duration.ZERO;
    private AssertionError failure;

    FaultInjector(long seed) {
        scheduler = new DeterministicScheduler(seed);
    }

    void startFaultInjection(int meanStepsBetweenFaults) {
        stepsBetweenFaults = meanStepsBetweenFaults;
    }

    /// Most steps only read the ledger, so the steps of a commit have a higher fault probability.
    boolean isFaultDue(String step) {
        return stepsBetweenFaults > 0
                && scheduler.isOneIn(step.startsWith("commit") ? stepsBetweenFaults / 4 : stepsBetweenFaults);
    }

    void recordFault(Fault fault, String detail) {
        faultCounts.merge(fault, 1, Integer::sum);
        appendTrace(fault + " " + detail);
    }

    /// Records that a fault lasts until `end`.
    void extendFaultUntil(Duration end) {
        lastFaultEnd = Comparators.max(lastFaultEnd, end);
    }

    /// Stops injecting faults, and waits until the last one ends.
    void stopFaultInjection() {
        stepsBetweenFaults = 0;
        scheduler.sleep(lastFaultEnd.minus(scheduler.getTime()));
    }

    void fail(AssertionError error) {
        if (failure == null) {
            List<String> recentTrace = trace.subList(Math.max(0, trace.size() - MAX_TRACE_LINES), trace.size());
            failure = new AssertionError(
                    "%s\nLast events:\n%s".formatted(error.getMessage(), String.join("\n", recentTrace)),
                    error.getCause());
        }
    }

    /// Throws the first failure of any thread.
    void throwIfFailed() {
        if (failure != null) {
            throw new AssertionError(failure.getMessage(), failure.getCause());
        }
    }

    List<String> getTrace() {
        return trace;
    }

    void appendTrace(String text) {
        trace.add(scheduler.getTime().toMillis() + " ms: " + text);
    }
}
