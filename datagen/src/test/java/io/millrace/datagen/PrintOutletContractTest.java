package io.millrace.datagen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.linesOf;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.TableName;
import io.millrace.testkit.OutletContract;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

final class PrintOutletContractTest extends OutletContract {
    @TempDir
    Path directory;

    @Override
    protected Outlet newOutlet() {
        var settings = Settings.of(Map.of("url", "print:", "fieldDelimiter", ",", "file", directory + "/rows"));
        return (Outlet) new DataGenPlugin().factories().getLast().create(new Context("", settings, _ -> {}));
    }

    @Override
    protected TableName table() {
        return TableName.of("2");
    }

    @Override
    protected List<String> rows() {
        Path file = directory.resolve("rows");
        return Files.exists(file) ? linesOf(file, UTF_8) : List.of();
    }
}
