package io.millrace.it;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;

/// Provides each test with a new PostgreSQL database that has the table `t (id, name)`.
abstract class PostgresTableTestBase {
    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @BeforeEach
    void createTable() {
        fixture.execute("CREATE TABLE t (id INT, name TEXT)");
    }
}
