package io.millrace.datagen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Context;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.sink.Outlet;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.runtime.BatchJobExecution;
import io.millrace.datax.JobFile;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests DataX's `streamwriter` with an output file.
final class StreamWriterTest {
    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    private Path output;
    private String runName;

    @BeforeEach
    void openTarget() {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        output = directory.resolve("a/b/export");
    }

    @Test
    void eachRunCreatesTheDirectoryAndReplacesTheFile() throws IOException {
        finishRun(beginRun(3, BatchJobExecution.StartMode.NEW));
        finishRun(beginRun(1, BatchJobExecution.StartMode.NEW));
        assertThat(output).hasContent("row\nrow\n");

        finishRun(beginRun(0, BatchJobExecution.StartMode.NEW));
        assertThat(output).isEmptyFile();
        assertThat(output.getParent().toFile().list()).containsExactly("export");
    }

    @Test
    void resumedRunKeepsItsRows() {
        beginRun(1, BatchJobExecution.StartMode.NEW);
        fixture.getMillrace().catchUp(runName);
        fixture.restart();

        finishRun(beginRun(1, BatchJobExecution.StartMode.RESUME));

        assertThat(output).hasContent("row\nrow\n");
    }

    @Test
    void runFailsIfItsFileWasDeleted() throws IOException {
        BatchJobExecution run = beginRun(1, BatchJobExecution.StartMode.NEW);
        Files.delete(output);

        assertThatThrownBy(() -> finishRun(run))
                .isInstanceOfSatisfying(
                        MillraceException.class,
                        e -> assertThat(e.getRemediations())
                                .map(Remediation::action)
                                .contains(Remediation.Action.RESTART_RUN));
    }

    @Test
    void pathMustBeADirectory() throws IOException {
        Files.createDirectory(directory.resolve("a"));
        Files.writeString(output.getParent(), "kept");

        assertThatThrownBy(() -> beginRun(1, BatchJobExecution.StartMode.NEW))
                .hasMessageContaining("is not a directory");
        assertThat(output.getParent()).hasContent("kept");
    }

    /// Truncates the files to the state of a process that was killed after `writtenBytes` of its second batch.
    @ParameterizedTest
    @ValueSource(ints = {0, 3, 4})
    void interruptedAppendIsUndoneAndRepeatedOnce(int writtenBytes) throws IOException {
        Outlet outlet = new PluginRegistry()
                .find(Outlet.class, "print")
                .create(new Context("", Settings.of(Map.of("url", "print:", "file", output.toString())), _ -> {}));
        Path batch = Files.writeString(directory.resolve("batch"), "row\n");
        var first = new Outlet.Parcel(UUID.randomUUID().toString(), 1, "0");
        var second = new Outlet.Parcel(UUID.randomUUID().toString(), 1, "0");
        outlet.send(null, first, batch, 0);
        outlet.send(null, second, batch, 0);
        removeLastBytes(output.resolveSibling(".export.millrace-journal"), 1);
        removeLastBytes(output, 4 - writtenBytes);

        assertThat(outlet.fate(null, first)).isEqualTo(Outlet.Fate.LOADED);
        assertThat(outlet.fate(null, second)).isEqualTo(Outlet.Fate.ABSENT);
        outlet.send(null, second, batch, 0);
        outlet.send(null, second, batch, 0);

        assertThat(Files.readString(output)).isEqualTo("row\nrow\n");
    }

    private static void removeLastBytes(Path file, int byteCount) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(channel.size() - byteCount);
        }
    }

    private BatchJobExecution beginRun(int rowsPerChannel, BatchJobExecution.StartMode startMode) {
        var file = new JobFile("""
                {"job": {"setting": {"speed": {"channel": 2}}, "content": [{
                  "reader": {"name": "streamreader", "parameter": {"sliceRecordCount": %d, "column": [{"value": "row"}]}},
                  "writer": {"name": "streamwriter", "parameter": {"path": "%s/", "fileName": "export"}}}]}}
                """.formatted(rowsPerChannel, output.getParent()), Map.of());
        BatchJobExecution.Plan plan = file.createPlan(fixture.getMillrace(), new JobFile.RunName("job", ""));
        runName = plan.job().name();
        BatchJobExecution run = fixture.getMillrace().batch(plan);
        run.beginRun(startMode, Optional.empty(), _ -> {});
        return run;
    }

    private void finishRun(BatchJobExecution run) {
        fixture.getMillrace().catchUp(runName);
        run.finishRun();
    }
}
