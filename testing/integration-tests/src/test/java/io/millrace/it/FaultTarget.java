package io.millrace.it;

import com.google.common.io.Closer;
import io.millrace.fixtures.FaultInjectingProxy;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.MariaDbSandbox;
import io.millrace.sandbox.PgBouncerSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/// A dedicated database for a [FaultRun], with methods that inject faults.
final class FaultTarget implements AutoCloseable {
    enum Kind {
        POSTGRES,
        PGBOUNCER,
        MARIADB,
        SQLITE,
        DUCKDB;

        boolean isServer() {
            return this != SQLITE && this != DUCKDB;
        }
    }

    private final Closer closer = Closer.create();
    private final String directUrl;
    private Runnable crashAction = () -> {};
    private Runnable restartAction = () -> {};
    private FaultInjectingProxy proxy;

    FaultTarget(Kind kind, Path directory) throws IOException {
        directUrl = switch (kind) {
            case POSTGRES -> startPostgres(directory).newDatabase();
            case PGBOUNCER -> {
                var pooler = new PgBouncerSandbox(startPostgres(directory));
                closer.register(pooler::close);
                yield pooler.newDatabase();
            }
            case MARIADB -> startMariaDb(directory).newDatabase();
            case SQLITE -> TestDatabase.SQLITE.createDatabase(directory);
            case DUCKDB -> TestDatabase.DUCKDB.createDatabase(directory);
        };
        if (kind.isServer()) {
            proxy = closer.register(new FaultInjectingProxy(directUrl));
        }
    }

    /// Returns the URL for Millrace. For a database server, it connects through the proxy.
    String getUrl() {
        return proxy == null ? directUrl : proxy.getUrl();
    }

    /// Returns the URL that bypasses the proxy, for verification.
    String getDirectUrl() {
        return directUrl;
    }

    FaultInjectingProxy getProxy() {
        return proxy;
    }

    void crashServer() {
        crashAction.run();
    }

    void restartServer() {
        restartAction.run();
    }

    /// Restarts the server if it has exited, as it does when it cannot write its log.
    void restartServerIfDown() {
        if (proxy != null) {
            try (Connection _ = DriverManager.getConnection(directUrl)) {
                return;
            } catch (SQLException _) {
                crashServer();
                restartServer();
            }
        }
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }

    private PostgresSandbox startPostgres(Path directory) {
        PostgresSandbox server = PostgresSandbox.startIn(directory);
        closer.register(server::close);
        crashAction = server::crash;
        restartAction = server::restart;
        return server;
    }

    private MariaDbSandbox startMariaDb(Path directory) {
        MariaDbSandbox server = MariaDbSandbox.startIn(directory);
        closer.register(server::close);
        crashAction = server::stop;
        restartAction = server::restart;
        return server;
    }
}
