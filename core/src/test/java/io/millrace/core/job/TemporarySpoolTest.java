package io.millrace.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TemporarySpoolTest {
    private record Spooler(Process process, Path file) {}

    private final List<Process> processes = new ArrayList<>();

    @TempDir
    Path temporaryDirectory;

    /// Creates a spool file, prints its path, and exits at the end of its standard input.
    static final class SpoolerMain {
        public static void main(String[] arguments) throws IOException {
            System.out.println(
                    Files.writeString(Home.inMemory().createSpoolDirectory().resolve("batch"), "1,a"));
            var _ = System.in.readAllBytes();
        }
    }

    @AfterEach
    void killProcesses() {
        processes.forEach(Process::destroyForcibly);
    }

    @Test
    void filesAreDeletedAtExitOrByTheNextProcessAfterAKill() throws Exception {
        Spooler running = startSpooler();
        Spooler killed = startSpooler();
        killed.process().destroyForcibly().waitFor();
        assertThat(killed.file()).exists();

        Spooler next = startSpooler();
        assertThat(killed.file()).doesNotExist();
        assertThat(running.file()).exists();

        for (Spooler spooler : List.of(running, next)) {
            spooler.process().getOutputStream().close();
            assertThat(spooler.process().waitFor()).isZero();
        }
        assertThat(temporaryDirectory).isEmptyDirectory();
    }

    private Spooler startSpooler() throws IOException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.io.tmpdir=" + temporaryDirectory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        SpoolerMain.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        processes.add(process);
        return new Spooler(process, Path.of(process.inputReader().readLine()));
    }
}
