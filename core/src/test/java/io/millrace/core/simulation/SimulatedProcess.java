package io.millrace.core.simulation;

import io.millrace.api.OutageException;
import io.millrace.core.runtime.Scheduler;
import java.io.Serial;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/// One simulated process. Each of its interactions with a server is a step, which takes time and may inject a fault.
final class SimulatedProcess implements Scheduler {
    static final String OUTLET_DATASOURCE = "outlet";
    private static final Duration MAX_STEP_DURATION = Duration.ofMillis(30);
    /// Exceeds the lease timeout, so that another process takes over.
    private static final Duration MAX_STALL_DURATION = Duration.ofSeconds(16);

    /// Unwinds the threads of a killed process. Every further step throws it again.
    static final class ProcessKilledError extends Error {
        @Serial
        private static final long serialVersionUID = 1;

        ProcessKilledError() {
            super(null, null, false, false);
        }
    }

    private final FaultInjector state;
    private final DeterministicScheduler scheduler;
    private final boolean canCrash;
    private final Instant epoch;
    private boolean isDead;
    private Duration stalledUntil = Duration.ZERO;

    SimulatedProcess(FaultInjector state, boolean canCrash) {
        this.state = state;
        this.canCrash = canCrash;
        scheduler = state.scheduler;
        // Each process has its own clock skew.
        epoch = Instant.parse("2030-01-01T00:00:00Z").plus(scheduler.nextDuration(Duration.ofMinutes(1)));
    }

    boolean isDead() {
        return isDead;
    }

    void kill() {
        isDead = true;
    }

    /// Executes a step, in which the process may crash, stall or lose its connection.
    void executeStep(String name) {
        sleep(scheduler.nextDuration(MAX_STEP_DURATION));
        if (!state.isFaultDue(name)) {
            return;
        }
        switch (scheduler.random.nextInt(canCrash ? 6 : 5)) {
            case 5 -> {
                state.recordFault(Fault.CRASH, name);
                kill();
                throw new ProcessKilledError();
            }
            case 4 -> {
                state.recordFault(Fault.STALL, name);
                stalledUntil = scheduler.getTime().plus(scheduler.nextDuration(MAX_STALL_DURATION));
                state.extendFaultUntil(stalledUntil);
                sleep(Duration.ZERO);
            }
            default -> {
                state.recordFault(
                        name.equals("commit's reply") ? Fault.LOST_COMMIT_REPLY : Fault.TRANSIENT_FAILURE, name);
                throw new OutageException("The connection was lost.");
            }
        }
    }

    @Override
    public void sleep(Duration duration) {
        await(() -> false, duration);
    }

    boolean await(BooleanSupplier condition, Duration timeout) {
        if (!isDead) {
            scheduler.awaitCondition(() -> isDead || condition.getAsBoolean(), timeout);
        }
        while (!isDead && scheduler.getTime().compareTo(stalledUntil) < 0) {
            scheduler.awaitCondition(this::isDead, stalledUntil.minus(scheduler.getTime()));
        }
        if (isDead) {
            throw new ProcessKilledError();
        }
        return condition.getAsBoolean();
    }

    @Override
    public boolean await(CountDownLatch latch, Duration timeout) {
        return await(() -> latch.getCount() == 0, timeout);
    }

    @Override
    public Thread startThread(String name, Runnable task) {
        return scheduler.startThread(() -> {
            try {
                sleep(Duration.ZERO);
                task.run();
            } catch (ProcessKilledError _) {
                // The thread terminates with its process.
            } catch (RuntimeException | Error e) {
                state.fail(new AssertionError("Thread %s failed.".formatted(name), e));
            }
        });
    }

    @Override
    public Duration getMonotonicTime() {
        return scheduler.getTime();
    }

    @Override
    public RandomGenerator getRandom() {
        return scheduler.random;
    }

    @Override
    public Instant instant() {
        return epoch.plus(getMonotonicTime());
    }
}
