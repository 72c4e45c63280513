package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.millrace.it.FaultRun.Fault;
import io.millrace.it.FaultTarget.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Injects real faults on all databases concurrently: each fault once, or more with `testing/integration-tests/run
/// faults`.
final class FaultTest {
    /// Set only by that script, which can mount a disk and runs nothing else, so that recovery times can be asserted.
    private static final Optional<Integer> FAULT_COUNT = Optional.ofNullable(Integer.getInteger("millrace.faults"));
    private static final Duration MAX_RECOVERY_TIME = Duration.ofSeconds(30);

    private record Outcome(Kind kind, int messageCount, Map<Fault, List<Duration>> recoveries) {}

    @Test
    void loadsExactlyOnceAndRecoversAutomatically() throws Exception {
        var outcomes = new ArrayList<Outcome>();
        try (var executor = Executors.newCachedThreadPool()) {
            List<Future<Outcome>> runs = listTargetKinds().stream()
                    .map(kind -> executor.submit(() -> runFaults(kind)))
                    .toList();
            for (Future<Outcome> run : runs) {
                outcomes.add(run.get());
            }
        }

        outcomes.forEach(FaultTest::printOutcome);
        if (FAULT_COUNT.isPresent()) {
            assertThat(outcomes.stream()
                            .flatMap(outcome -> outcome.recoveries().values().stream())
                            .flatMap(List::stream))
                    .hasSizeGreaterThanOrEqualTo(FAULT_COUNT.get())
                    .allMatch(recovery -> recovery.compareTo(MAX_RECOVERY_TIME) < 0);
        }
    }

    private static List<Kind> listTargetKinds() {
        String namePattern = System.getProperty("millrace.targets", ".*");
        return Stream.of(Kind.values())
                .filter(kind -> kind.name().matches(namePattern))
                .toList();
    }

    private static List<Fault> listFaults(Kind kind) {
        return Stream.of(Fault.values())
                .filter(fault -> kind.isServer() || !fault.needsServer())
                .filter(fault -> FAULT_COUNT.isPresent() || fault != Fault.FULL_DISK)
                .toList();
    }

    private static Outcome runFaults(Kind kind) throws Exception {
        int faultsPerRound = listTargetKinds().stream()
                .mapToInt(targetKind -> listFaults(targetKind).size())
                .sum();
        var recoveries = new EnumMap<Fault, List<Duration>>(Fault.class);
        var faults = new ArrayList<>(listFaults(kind));
        var random = new Random(kind.name().hashCode());
        Path directory = Files.createTempDirectory("millrace-faults");
        Path dataDirectory = Files.createTempDirectory(
                "millrace-data", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x")));
        try (TmpfsDisk disk = FAULT_COUNT.isPresent() ? TmpfsDisk.mount(dataDirectory) : null;
                var target = new FaultTarget(kind, dataDirectory);
                var generator = new ChangeStreamGenerator();
                var run = new FaultRun(target, generator, disk, directory)) {
            for (int round = 0; round < Math.ceilDiv(FAULT_COUNT.orElse(1), faultsPerRound); round++) {
                Collections.shuffle(faults, random);
                for (Fault fault : faults) {
                    Duration recovery = run.injectAndRecover(fault);
                    System.err.printf(
                            "%s, round %d: %s, recovered after %.1f s, at message %d%n",
                            kind, round + 1, fault, toSeconds(recovery), generator.getSentCount());
                    recoveries.computeIfAbsent(fault, _ -> new ArrayList<>()).add(recovery);
                }
            }
            run.verifyResult();
            return new Outcome(kind, generator.getSentCount(), recoveries);
        } catch (Exception | AssertionError e) {
            System.err.println(kind + " FAILED " + e);
            throw e;
        } finally {
            MoreFiles.deleteRecursively(directory);
            MoreFiles.deleteRecursively(dataDirectory);
        }
    }

    private static void printOutcome(Outcome outcome) {
        System.out.printf("%s: %,d messages, verified in each of 3 tables%n", outcome.kind(), outcome.messageCount());
        outcome.recoveries().forEach((fault, times) -> {
            List<Duration> sorted = times.stream().sorted().toList();
            System.out.printf(
                    "  %-23s %3d times, recovery time median %4.1f s, max %4.1f s%n",
                    fault, sorted.size(), toSeconds(sorted.get(sorted.size() / 2)), toSeconds(sorted.getLast()));
        });
    }

    private static double toSeconds(Duration time) {
        return time.toMillis() / 1000.0;
    }
}
