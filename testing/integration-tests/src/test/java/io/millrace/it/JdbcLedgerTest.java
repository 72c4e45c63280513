package io.millrace.it;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.ledger.FencingContract;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sink.jdbc.JdbcPlugin;
import java.nio.file.Path;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/// Runs core's ledger on the JDBC sink's records, in each database.
@ParameterizedClass
@EnumSource(TestDatabase.class)
final class JdbcLedgerTest extends FencingContract {
    private final TestDatabase database;
    private String url;

    JdbcLedgerTest(TestDatabase database) {
        this.database = database;
    }

    @BeforeEach
    void createDatabase(@TempDir Path directory) {
        url = database.createDatabase(directory);
    }

    @Override
    protected Sink newSink() {
        return (Sink) new JdbcPlugin()
                .factories()
                .getFirst()
                .create(new Context("", Settings.NONE.with("url", url), _ -> {}));
    }

    @Override
    protected TableName createTable() {
        Jdbi.create(url)
                .useHandle(handle -> handle.execute("CREATE TABLE items (id BIGINT PRIMARY KEY, name VARCHAR(99))"));
        return TableName.of("items");
    }

    @Override
    protected List<String> rows() {
        return Jdbi.create(url)
                .withHandle(handle -> handle.select("SELECT id, name FROM items ORDER BY id")
                        .map((row, _) -> row.getLong(1) + "," + row.getString(2))
                        .list());
    }

    @Override
    protected boolean waitsForOpenBatches() {
        return true;
    }
}
