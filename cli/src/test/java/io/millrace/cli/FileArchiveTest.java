package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.sink.TableName;
import io.millrace.core.fileload.FileLoadListener;
import io.millrace.core.fileload.FileLoadRequest;
import io.millrace.core.fileload.FileLoadRequest.RerunPolicy;
import io.millrace.core.fileload.FileLoadResult;
import io.millrace.core.fileload.FileLoadResult.Outcome;
import io.millrace.core.fileload.FileLoader;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.source.file.LocalFileLoadSupport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Files whose jobs have left the ledger's table of jobs.
final class FileArchiveTest {
    private static final int RETAINED_COUNT = 20;

    @TempDir
    Path directory;

    @Test
    void archivedFilesAreRecognizedContinuedAndReset() throws IOException {
        var files = new ArrayList<Path>();
        for (int id = 0; id < RETAINED_COUNT + 5; id++) {
            files.add(Files.writeString(directory.resolve(id + ".csv"), "id,n\n%d,5\n".formatted(id)));
        }
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            assertThat(loadFiles(fixture, RerunPolicy.RESUME, files)).containsOnly(Outcome.LOADED);
            assertThat(fixture.execute("SHOW ALL ROUTINE LOAD").rows()).hasSize(RETAINED_COUNT);
            assertThat(loadFiles(fixture, RerunPolicy.RESUME, files)).containsOnly(Outcome.ALREADY_LOADED);

            Files.writeString(files.get(0), "100,6\n", StandardOpenOption.APPEND);
            Path renamed = Files.move(files.get(1), directory.resolve("renamed.csv"));
            Files.writeString(files.get(2), "id,n\n2,7\n");
            assertThat(loadFiles(fixture, RerunPolicy.RESUME, List.of(files.get(0), renamed, files.get(2))))
                    .containsExactly(Outcome.LOADED, Outcome.ALREADY_LOADED, Outcome.CONFLICT);
            assertThat(fixture.countRows()).isEqualTo(files.size() + 1);
            assertThat(loadFiles(fixture, RerunPolicy.RESTART, files.subList(2, 3)))
                    .containsExactly(Outcome.LOADED);
            assertThat(fixture.countRows()).isEqualTo(files.size() + 2);

            fixture.execute("DROP TABLE t");
            assertThat(loadFiles(fixture, RerunPolicy.RESUME, files.subList(3, 4)))
                    .containsExactly(Outcome.LOADED);
            assertThat(loadFiles(fixture, RerunPolicy.RESUME, files.subList(3, 5)))
                    .containsExactly(Outcome.ALREADY_LOADED, Outcome.LOADED);
            assertThat(fixture.selectRows()).containsExactly("3|5", "4|5");
        }
    }

    private static List<Outcome> loadFiles(MillraceFixture fixture, RerunPolicy policy, List<Path> files) {
        var request = new FileLoadRequest(files, TableName.of("t"), true, policy, 0, _ -> List.of("csv"), _ -> {});
        return new FileLoader(fixture.getMillrace(), new LocalFileLoadSupport())
                .loadFiles(request, new FileLoadListener() {}).stream()
                        .map(FileLoadResult::outcome)
                        .toList();
    }
}
