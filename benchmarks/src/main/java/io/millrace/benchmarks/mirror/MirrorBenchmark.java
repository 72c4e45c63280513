package io.millrace.benchmarks.mirror;

import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/// The command that measures a mirror's throughput and latency.
@Command(name = "mirror", description = "Compares a mirror with Debezium's JDBC sink, and measures its latency.")
public final class MirrorBenchmark implements Callable<Integer> {
    @Option(names = "--orders", paramLabel = "N", description = "The backlog, at 10 events an order. 0 skips it.")
    private int orderCount = 50_000;

    @Option(names = "--seconds", paramLabel = "N", description = "The duration of the latency run. 0 skips it.")
    private int durationSeconds = 20;

    @Option(names = "--avro", description = "Writes the backlog in Avro instead of JSON with schemas.")
    private boolean usesAvro;

    @Option(names = "--no-baselines", description = "Runs only Millrace.")
    private boolean skipsBaseline;

    @Option(names = "--profile", paramLabel = "DIRECTORY", description = "Saves CPU profiles of Millrace's loads.")
    private @Nullable Path profileDirectory;

    @Override
    public Integer call() throws Exception {
        MessageEncoding encoding = usesAvro ? MessageEncoding.AVRO : MessageEncoding.JSON;
        try (var environment = new BenchmarkEnvironment(profileDirectory)) {
            if (orderCount > 0) {
                try (var source = new CapturedSource(environment, "backlog", encoding)) {
                    for (int index = 0; index < orderCount; index++) {
                        var _ = source.placeOrder();
                    }
                    source.waitForEvents();
                    source.stopCapture();
                    new MirrorThroughput(environment, source).compareLoaders(skipsBaseline);
                }
            }
            if (durationSeconds > 0) {
                try (var source = new CapturedSource(environment, "live", MessageEncoding.JSON)) {
                    new MirrorLatency(source, durationSeconds).measureLatency(environment);
                }
            }
        }
        return 0;
    }
}
