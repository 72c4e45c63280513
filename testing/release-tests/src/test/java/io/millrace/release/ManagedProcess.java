package io.millrace.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/// A process whose standard output and error go to one file. It is killed on close, or when the test JVM exits.
final class ManagedProcess implements AutoCloseable {
    static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    static final String VERSION = System.getProperty("millrace.version");
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final Path MAVEN_BIN_DIRECTORY = Path.of(System.getProperty("maven.home"), "bin");

    private final Process process;
    private final Path log;

    /// Starts `command` in `directory`, which also contains its Millrace home directory.
    ManagedProcess(Path directory, Object... command) throws IOException {
        log = Files.createTempFile(directory, "output", ".log");
        var builder = new ProcessBuilder(Stream.concat(
                                Stream.of("setpriv", "--pdeathsig", "KILL"),
                                Stream.of(command).map(String::valueOf))
                        .toList())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.startsWith("MILLRACE_"));
        environment.put("MILLRACE_HOME", directory.resolve("home").toString());
        environment.put("MILLRACE_OPTS", "-XX:TieredStopAtLevel=1");
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.merge("PATH", MAVEN_BIN_DIRECTORY.toString(), (path, maven) -> maven + ":" + path);
        process = builder.start();
    }

    /// Runs `command`, asserts that it succeeds, and returns its output.
    static String runCommand(Path directory, Object... command) throws IOException {
        try (var process = new ManagedProcess(directory, command)) {
            assertThat(process.awaitExitCode()).as(process::getOutput).isZero();
            return process.getOutput();
        }
    }

    /// Unpacks the CLI archive into `directory`, and returns the path of the launcher.
    static Path unpackCli(Path directory) throws IOException {
        runCommand(directory, "tar", "-xzf", ROOT.resolve("cli/target/millrace-%s.tar.gz".formatted(VERSION)));
        return directory.resolve("millrace-%s/bin/millrace".formatted(VERSION));
    }

    static void waitUntilAsserted(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(assertion);
    }

    int awaitExitCode() {
        return process.onExit().orTimeout(5, TimeUnit.MINUTES).join().exitValue();
    }

    String getOutput() {
        return contentOf(log.toFile(), UTF_8);
    }

    void sendSignal(String name) throws IOException {
        runCommand(log.getParent(), "sh", "-c", "kill -%s %d".formatted(name, process.pid()));
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        var _ = process.destroyForcibly().onExit().join();
    }
}
