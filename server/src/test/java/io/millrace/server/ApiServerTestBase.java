package io.millrace.server;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/// Provides each test with a server that has the job `j`, the API token `key` and the read token `read`.
abstract class ApiServerTestBase {
    @TempDir
    Path directory;

    @AutoClose
    final HttpClient httpClient = HttpClient.newHttpClient();

    @AutoClose
    MillraceFixture fixture;

    @AutoClose
    ApiServer server;

    @BeforeEach
    void startServer() {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        fixture.createJob("id INT", "");
        server = new ApiServer(
                fixture.getMillrace(),
                new ServerAccess(ApiToken.of("key"), Optional.of(ApiToken.of("read")), Optional.empty()),
                new PrometheusExporter(false),
                "127.0.0.1",
                0);
    }
}
