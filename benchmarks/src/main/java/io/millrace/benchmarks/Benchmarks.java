package io.millrace.benchmarks;

import io.millrace.benchmarks.mirror.MirrorBenchmark;
import java.io.IOException;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/// The entry point of `benchmarks/run`.
@Command(
        name = "benchmarks/run",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        subcommands = {
            CompareCommand.class,
            LatencyBenchmark.class,
            MirrorBenchmark.class,
            IdleJobsBenchmark.class,
            ShowBenchmark.class,
            MemoryBenchmark.class,
            ManyTablesBenchmark.class,
            JobChurnBenchmark.class
        })
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length > 0 && arguments[0].equals("jmh")) {
            org.openjdk.jmh.Main.main(Arrays.copyOfRange(arguments, 1, arguments.length));
        } else {
            System.exit(new CommandLine(new Benchmarks())
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .execute(arguments));
        }
    }
}
