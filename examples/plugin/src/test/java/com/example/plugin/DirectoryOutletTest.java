package com.example.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.TableName;
import io.millrace.testkit.OutletContract;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

final class DirectoryOutletTest extends OutletContract {
    @TempDir
    Path root;

    @BeforeEach
    void createTable() throws IOException {
        Files.writeString(Files.createDirectory(root.resolve("t")).resolve("columns"), "id\nname\n");
    }

    @Override
    protected Outlet newOutlet() {
        Settings settings = Settings.NONE.with("url", "folder:" + root);
        return ExamplePlugin.DIRECTORY.create(new Context("", settings, _ -> {}));
    }

    @Override
    protected TableName table() {
        return TableName.of("t");
    }

    @Override
    protected List<String> rows() {
        var rows = new ArrayList<String>();
        try (var batches = Files.newDirectoryStream(root.resolve("t"), "*.form")) {
            for (Path batch : batches) {
                rows.addAll(Files.readAllLines(batch));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        rows.replaceAll(row -> URLDecoder.decode(row.replace("id=", "").replace("&name=", ","), UTF_8));
        return rows;
    }
}
