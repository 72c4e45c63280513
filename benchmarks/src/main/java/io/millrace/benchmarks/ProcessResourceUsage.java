package io.millrace.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/// The resource usage of a process, read from Linux's `/proc`.
record ProcessResourceUsage(long threadCount, long descriptorCount, long residentMib, long peakMib) {
    /// Returns an empty `Optional` if `process` has exited.
    static Optional<ProcessResourceUsage> of(Process process) {
        Path directory = Path.of("/proc", String.valueOf(process.pid()));
        try (Stream<Path> descriptors = Files.list(directory.resolve("fd"))) {
            String status = Files.readString(directory.resolve("status"));
            return status.contains("VmHWM")
                    ? Optional.of(new ProcessResourceUsage(
                            parseStatusField(status, "Threads"),
                            descriptors.count(),
                            parseStatusField(status, "VmRSS") >> 10,
                            parseStatusField(status, "VmHWM") >> 10))
                    : Optional.empty();
        } catch (IOException | UncheckedIOException _) {
            return Optional.empty();
        }
    }

    private static long parseStatusField(String status, String name) {
        return Long.parseLong(status.replaceFirst("(?s).*%s:\\s*(\\d+).*".formatted(name), "$1"));
    }
}
