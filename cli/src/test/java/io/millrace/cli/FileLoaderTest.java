package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Remediation;
import io.millrace.api.sink.TableName;
import io.millrace.core.fileload.FileLoadListener;
import io.millrace.core.fileload.FileLoadRequest;
import io.millrace.core.fileload.FileLoadResult;
import io.millrace.core.fileload.FileLoadResult.Outcome;
import io.millrace.core.fileload.FileLoader;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.source.file.LocalFileLoadSupport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// File loads through the Java API, without the command.
final class FileLoaderTest {
    @TempDir
    Path directory;

    @Test
    void createsTableResumesAndReportsConflictsLast() throws IOException {
        Path first = Files.writeString(directory.resolve("a.csv"), "id,n\n1,5\n");
        Path second = Files.writeString(directory.resolve("b.csv"), "id,n\n2,6\n");
        var request = new FileLoadRequest(
                List.of(first, second),
                TableName.of("t"),
                true,
                FileLoadRequest.RerunPolicy.RESUME,
                0,
                _ -> List.of("csv"),
                _ -> {});
        var listener = new FileLoadListener() {};
        try (var fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory))) {
            var loader = new FileLoader(fixture.getMillrace(), new LocalFileLoadSupport());
            assertThat(loader.loadFiles(request, listener))
                    .extracting(FileLoadResult::outcome)
                    .containsExactly(Outcome.LOADED, Outcome.LOADED);
            assertThat(loader.loadFiles(request, listener))
                    .extracting(FileLoadResult::outcome)
                    .containsOnly(Outcome.ALREADY_LOADED);
            Files.writeString(first, "id,n\n1,7\n");
            Files.writeString(second, "id,n\n2,6\n3,8\n");

            List<FileLoadResult> results = loader.loadFiles(request, listener);

            assertThat(results).extracting(FileLoadResult::outcome).containsExactly(Outcome.LOADED, Outcome.CONFLICT);
            assertThat(results.getLast().error().getRemediations())
                    .extracting(Remediation::action)
                    .containsExactly(Remediation.Action.RESTART_RUN);
            assertThat(fixture.selectRows()).containsExactly("1|5", "2|6", "3|8");
        }
    }
}
