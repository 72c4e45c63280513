package io.millrace.source.jdbc;

import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.testkit.SourceContract;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

final class JdbcSourceContractTest extends SourceContract {
    @TempDir
    Path directory;

    @Override
    protected Factory<Source> factory() {
        return new PluginRegistry().find(Source.class, "jdbc");
    }

    @Override
    protected Settings sample() {
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            fixture.execute("CREATE TABLE s (id INT PRIMARY KEY); INSERT INTO s SELECT generate_series(1, 12)");
            return Settings.of(Map.of("url", fixture.url, "table", "s", "splitPk", "id", "splitFactor", "2"));
        }
    }
}
