package com.example.sink;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.format.csv.Csv;
import io.millrace.testkit.MemorySource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// Kills a loading process with SIGKILL several times. A row that is loaded twice would be rejected as a duplicate.
final class KillTest {
    private static final int ROW_COUNT = 30_000;
    private static final int INVALID_ROW_INTERVAL = 1_000;
    private static final int KILL_COUNT = 5;

    @Test
    @Timeout(value = 2, unit = MINUTES)
    void everyRowIsLoadedOrRejectedExactlyOnce(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("test.db");
        for (int killIndex = 0; killIndex < KILL_COUNT; killIndex++) {
            Process process = startLoader(file);
            try (var output = process.inputReader()) {
                assertThat(output.readLine()).isEqualTo("committed");
                Thread.sleep(7L * killIndex); // Varies the phase of the transaction that is interrupted.
                process.toHandle().destroyForcibly();
                assertThat(process.waitFor()).as("the exit code of SIGKILL").isEqualTo(137);
            } finally {
                process.destroyForcibly();
            }
        }
        List<String> expectedRows = IntStream.range(0, ROW_COUNT)
                .mapToObj(KillTest::formatRow)
                .filter(row -> !row.endsWith(",bad"))
                .toList();
        assertThat(MvStoreSinkTest.readRows(file)).isNotEmpty().hasSizeLessThan(expectedRows.size());

        try (Millrace millrace = openMillrace(file, () -> {})) {
            var _ = millrace.catchUp("load");

            LoadCounters counters = millrace.report("load").counters();
            assertThat(counters.loaded()).isEqualTo(expectedRows.size());
            assertThat(counters.rejected()).isEqualTo(ROW_COUNT - expectedRows.size());
            assertThat(millrace.rejects("load", ROW_COUNT)).hasSize(ROW_COUNT - expectedRows.size());
        }
        assertThat(MvStoreSinkTest.readRows(file)).isEqualTo(expectedRows);
    }

    /// The process that is killed. It stops after a few commits, so that rows remain for its successors.
    static void main(String[] arguments) {
        var commitCount = new AtomicInteger();
        Runnable commitListener = () -> {
            IO.println("committed");
            if (commitCount.incrementAndGet() > 8) {
                var _ = IO.readln();
            }
        };
        try (Millrace millrace = openMillrace(Path.of(arguments[0]), commitListener)) {
            var _ = millrace.catchUp("load");
        }
    }

    private static Process startLoader(Path file) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        return new ProcessBuilder(java, "-cp", classPath, KillTest.class.getName(), file.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static Millrace openMillrace(Path file, Runnable commitListener) {
        var source = new MemorySource();
        IntStream.range(0, ROW_COUNT).forEach(id -> source.append("split-" + id % 4, formatRow(id)));
        Millrace millrace = Millrace.builder("mvstore:" + file + "?people=id,name")
                .targetOption("pattern", "(?!bad$).*")
                .plugin(() -> List.of(source.factory()))
                .home(Home.inMemory())
                .onCommit(_ -> commitListener.run())
                .open();
        millrace.create(Job.builder("load", "people")
                .source("memory", Map.of())
                .format(Csv.delimitedBy(","))
                .property("max_batch_rows", "300")
                .parallel(2)
                .maxErrors(ROW_COUNT)
                .build());
        return millrace;
    }

    private static String formatRow(int id) {
        return id + (id % INVALID_ROW_INTERVAL == 500 ? ",bad" : ",name" + id);
    }
}
