package io.millrace.sink.doris;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/// Provides the datasource `doris` on a [FakeDorisServer]. No test uses a real cluster.
abstract class StreamLoadTestBase {
    static final String PLACEHOLDER = "__debezium_unavailable_value";

    FakeDorisServer doris;
    MillraceFixture fixture;

    @BeforeEach
    void startServer(@TempDir Path directory) throws IOException {
        doris = new FakeDorisServer();
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        createDatasource("doris", FakeDorisServer.PASSWORD);
    }

    @AfterEach
    void stopServer() throws IOException {
        fixture.close();
        doris.close();
        assertThat(fixture.events.toString()).doesNotContain(FakeDorisServer.PASSWORD);
    }

    void createDatasource(String name, String password) {
        // Only preSql and postSql would connect to the url.
        fixture.execute(
                "CREATE DATASOURCE %s ('url' = 'jdbc:mysql://%s/db', 'load_url' = '%<s', 'user' = 'loader', 'password' = '%s')"
                        .formatted(name, doris.getLoadUrl(), password));
    }

    void createJob(String clauses) {
        createJob(clauses, "");
    }

    /// @param properties further properties, each preceded by a comma
    void createJob(String clauses, String properties) {
        fixture.createJob(formatClauses(clauses, properties));
    }

    void createJsonJob(String clauses, String properties) {
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t " + formatClauses(clauses, properties) + MillraceFixture.FROM_JSON_MEMORY);
    }

    void alterJob(String clauses) {
        fixture.execute(
                "PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j %s; RESUME ROUTINE LOAD FOR j".formatted(clauses));
    }

    private static String formatClauses(String clauses, String properties) {
        return "%s PROPERTIES ('datasource' = 'doris', 'ledger' = 'target'%s)".formatted(clauses, properties);
    }
}
