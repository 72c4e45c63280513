package io.millrace.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.benchmarks.data.Dataset;
import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The broker, database servers and work directory of a benchmark. Each loader runs in a separate process.
public final class BenchmarkEnvironment implements AutoCloseable {
    private static final Path ROOT = Path.of(System.getProperty("millrace.root", "."));

    /// The part of a load that is measured.
    public interface Action {
        void run() throws Exception;
    }

    private final Path directory = Files.createTempDirectory("millrace-benchmark");
    private final @Nullable Profiler profiler;

    public final KafkaSandbox kafka = KafkaSandbox.start();
    public final DatabaseServers databases = new DatabaseServers(directory);
    public final DatasetStore datasets = new DatasetStore(kafka, databases, directory);
    public final ProcessRunner processes = new ProcessRunner(directory.resolve("log"));

    public BenchmarkEnvironment() throws IOException {
        this(null);
    }

    /// Creates an environment that saves a profile of each of Millrace's runs, unless `profileDirectory` is `null`.
    public BenchmarkEnvironment(@Nullable Path profileDirectory) throws IOException {
        profiler = profileDirectory == null ? null : new Profiler(profileDirectory, directory);
    }

    /// Returns the build directory of the module `name` in `benchmarks/peers`.
    public static Path getPeerDirectory(String name) {
        return ROOT.resolve("benchmarks/peers", name, "target");
    }

    public Path resolvePath(String name) {
        return directory.resolve(name);
    }

    /// Returns the launcher of this checkout, with a small heap.
    public MillraceLauncher getLauncher() {
        return getLauncher(ROOT.resolve("cli/target/dist/bin/millrace"));
    }

    /// Returns a launcher for `executable`, with a small heap and a home that no other release uses.
    public MillraceLauncher getLauncher(Path executable) {
        return new MillraceLauncher(
                executable.toAbsolutePath(),
                resolvePath("millrace" + executable.hashCode()),
                addProfilerOption(MillraceLauncher.HEAP_OPTION));
    }

    /// Returns `jvmOptions` and, if profiling is enabled, the option that attaches the profiler.
    public List<String> addProfilerOption(String... jvmOptions) {
        return Stream.concat(Stream.of(jvmOptions), Stream.ofNullable(profiler).map(Profiler::getJvmOption))
                .toList();
    }

    /// Returns the statement that creates the job of `scenario`, and fills its topic on first use.
    public String formatCreateJob(Scenario scenario) throws IOException, InterruptedException {
        Dataset dataset = scenario.dataset();
        return formatCreateJob("j", datasets.getTopic(dataset), scenario.formatJobClauses(), dataset.encoding());
    }

    /// Returns the statement that creates a job that loads `topic` into `target`.
    public String formatCreateJob(String name, String topic, String clauses, MessageEncoding encoding) {
        return """
                CREATE ROUTINE LOAD %s ON target %s FROM STREAM (
                    'bootstrap.servers' = '%s', 'kafka_topic' = '%s', 'kafka_offsets' = 'OFFSET_BEGINNING', %s);
                """.formatted(name, clauses, kafka.getBootstrapServers(), topic, formatFormatClause(encoding));
    }

    /// Returns the `FORMAT` clause of `encoding`, with `extraOptions` in SQL syntax.
    public String formatFormatClause(MessageEncoding encoding, String... extraOptions) {
        Stream<String> options = datasets.getFormatOptions(encoding).entrySet().stream()
                .map(option -> "%s = '%s'".formatted(option.getKey(), option.getValue()));
        return Stream.concat(options, Stream.of(extraOptions))
                .map(option -> ", " + option)
                .collect(joining("", "FORMAT = (TYPE = '%s'".formatted(encoding.getFormatType()), ")"));
    }

    /// Runs `command` until it exits, and returns the time that it took.
    public Usage measureCommand(ProcessBuilder command) throws Exception {
        return measureAction(() -> processes.runCommand(command));
    }

    public Usage measureAction(Action action) throws Exception {
        Supplier<Usage> timer = startTimer();
        action.run();
        return timer.get();
    }

    /// Returns a supplier of the time since this call.
    public Supplier<Usage> startTimer() {
        Usage cpuAtStart = readUsage(0);
        long startNanos = System.nanoTime();
        return () -> readUsage(Usage.getElapsedSeconds(startNanos)).subtract(cpuAtStart);
    }

    /// Saves the profile of the most recent process under `name`, if profiling is enabled.
    public void saveProfile(String name) throws IOException {
        if (profiler != null) {
            profiler.saveProfile(name);
        }
    }

    @Override
    public void close() throws IOException {
        datasets.close();
        kafka.close();
        databases.close();
        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    private Usage readUsage(double wallSeconds) {
        return new Usage(
                wallSeconds,
                processes.readCpuSeconds(),
                databases.readCpuSeconds(),
                ProcessCpuTime.readOwnSeconds(ProcessHandle.current()));
    }
}
