package com.example.sink;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.testkit.SinkContract;
import java.nio.file.Path;
import java.util.List;
import org.h2.mvstore.MVStore;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;

final class MvStoreSinkTest extends SinkContract {
    @TempDir
    Path directory;

    private @Nullable Sink sink;

    /// Only one process can open the file, so all callers share one sink.
    @Override
    protected Sink newSink() {
        if (sink == null) {
            String url = "mvstore:" + directory.resolve("test.db") + "?people=id,name";
            Settings settings = Settings.NONE.with("url", url).with("pattern", "(?!bad$).*");
            sink = MvStorePlugin.MVSTORE.create(new Context("", settings, _ -> {}));
        }
        return sink;
    }

    @Override
    protected TableName createTable() {
        return TableName.of("people");
    }

    /// Closes the file to read it. The next transaction opens it again.
    @Override
    protected List<String> rows() {
        newSink().close();
        return readRows(directory.resolve("test.db"));
    }

    static List<String> readRows(Path file) {
        try (MVStore store =
                new MVStore.Builder().fileName(file.toString()).readOnly().open()) {
            return store.<Long, String[]>openMap("table.people").values().stream()
                    .map(values -> String.join(",", values))
                    .toList();
        }
    }
}
