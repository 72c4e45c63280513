package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Stopwatch;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.FaultInjectingProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/// Injects faults into a `millrace run` process that is loading one database, and measures each recovery time.
final class FaultRun implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Duration MAX_FAULT_DURATION = Duration.ofSeconds(3);
    /// This long without a commit means that the full disk has stalled the jobs.
    private static final Duration STALL_THRESHOLD = Duration.ofSeconds(3);

    enum Fault {
        KILL,
        SUSPEND,
        /// A second process starts while the first is suspended. The first resumes after the second has caught up.
        TAKEOVER,
        DATABASE_CRASH,
        BROKER_RESTART,
        COMMIT_REQUEST_LOST,
        COMMIT_RESPONSE_LOST,
        COMMIT_RESPONSE_STALLED,
        COMMIT_DELAYED,
        COMMIT_HALF_OPEN,
        NETWORK_PARTITION,
        FULL_DISK;

        boolean needsServer() {
            return !Set.of(KILL, SUSPEND, BROKER_RESTART, FULL_DISK).contains(this);
        }
    }

    private final FaultTarget target;
    private final ChangeStreamGenerator generator;
    private final TmpfsDisk disk;
    private final CliProcess.Launcher launcher;
    private final String script;
    private final Random random = new Random(1);
    private CliProcess process;
    private CliProcess suspendedProcess;

    /// Starts the process.
    ///
    /// @param disk the file system of the database, or null if [Fault#FULL_DISK] is not injected
    FaultRun(FaultTarget target, ChangeStreamGenerator generator, TmpfsDisk disk, Path directory) throws IOException {
        this.target = target;
        this.generator = generator;
        this.disk = disk;
        launcher = new CliProcess.Launcher(directory, target.getUrl());
        script = launcher.writeScript(generator.formatScript());
        process = launcher.start("run", script);
    }

    /// Returns the time from the end of `fault` until every job has loaded a message that was sent after it.
    Duration injectAndRecover(Fault fault) throws Exception {
        awaitProgress();
        Thread.sleep(random.nextInt(500));
        injectFault(fault);
        Stopwatch recovery = Stopwatch.createStarted();
        awaitProgress();
        recovery.stop();
        if (suspendedProcess != null) {
            suspendedProcess.sendSignal("CONT");
            suspendedProcess.awaitStderr("standing by");
            suspendedProcess.close();
            suspendedProcess = null;
        }
        if (target.getProxy() != null) {
            target.getProxy().closeStalledConnections();
        }
        return recovery.elapsed();
    }

    /// Waits until the jobs have caught up, and verifies the loaded rows.
    void verifyResult() throws SQLException {
        generator.stopSending();
        awaitLoaded(generator.getSentCount());
        process.close();
        generator.verifyTables(target.getDirectUrl());
    }

    @Override
    public void close() {
        process.close();
        if (suspendedProcess != null) {
            suspendedProcess.close();
        }
    }

    private void injectFault(Fault fault) throws Exception {
        switch (fault) {
            case KILL -> {
                process.close();
                process = launcher.start("run", script);
            }
            case SUSPEND -> {
                process.sendSignal("STOP");
                // Sometimes exceeds the lease timeout and MariaDB's network timeout.
                Thread.sleep(random.nextLong(MAX_FAULT_DURATION.toMillis() * 5));
                process.sendSignal("CONT");
            }
            case TAKEOVER -> {
                process.sendSignal("STOP");
                suspendedProcess = process;
                process = launcher.start("run", script);
            }
            case DATABASE_CRASH -> {
                target.crashServer();
                sleepDuringFault();
                target.restartServer();
            }
            case BROKER_RESTART -> {
                generator.kafka.stop();
                sleepDuringFault();
                generator.kafka.restart();
            }
            case COMMIT_REQUEST_LOST -> injectCommitFault(FaultInjectingProxy.CommitFault.REQUEST_LOST);
            case COMMIT_RESPONSE_LOST -> injectCommitFault(FaultInjectingProxy.CommitFault.RESPONSE_LOST);
            case COMMIT_RESPONSE_STALLED -> injectCommitFault(FaultInjectingProxy.CommitFault.RESPONSE_STALLED);
            case COMMIT_DELAYED -> injectCommitFault(FaultInjectingProxy.CommitFault.REQUEST_DELAYED);
            case COMMIT_HALF_OPEN -> injectCommitFault(FaultInjectingProxy.CommitFault.HALF_OPEN);
            case NETWORK_PARTITION -> {
                target.getProxy().startPartition();
                sleepDuringFault();
                target.getProxy().endPartition();
            }
            case FULL_DISK -> {
                disk.exhaustSpace();
                awaitStall();
                disk.restoreCapacity();
                target.restartServerIfDown();
            }
        }
    }

    private void injectCommitFault(FaultInjectingProxy.CommitFault fault) {
        target.getProxy()
                .injectCommitFault(fault)
                .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private void sleepDuringFault() throws InterruptedException {
        Thread.sleep(random.nextLong(MAX_FAULT_DURATION.toMillis()));
    }

    /// The jobs do not stall at once, because a database has free space in its preallocated files.
    private void awaitStall() {
        await().atMost(TIMEOUT.multipliedBy(2)).until(() -> {
            long before = generator.getCommittedCount();
            Thread.sleep(STALL_THRESHOLD);
            return generator.getCommittedCount() == before;
        });
    }

    private void awaitProgress() {
        awaitLoaded(generator.getSentCount() + 1);
    }

    private void awaitLoaded(long messageCount) {
        await().atMost(TIMEOUT)
                .pollInterval(Duration.ofMillis(200))
                .failFast(() -> assertThat(
                                process.isAlive() && !process.getStderr().contains("paused"))
                        .as(process::getStderr)
                        .isTrue())
                .untilAsserted(() -> assertThat(generator.getCommittedCount())
                        .as(process::getStderr)
                        .isGreaterThanOrEqualTo(messageCount));
    }
}
