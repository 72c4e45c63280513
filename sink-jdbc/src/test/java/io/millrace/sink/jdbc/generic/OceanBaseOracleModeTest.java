package io.millrace.sink.jdbc.generic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fixtures.EmulatedProduct;
import io.millrace.fixtures.EmulatingProxy;
import io.millrace.fixtures.MillraceFixture;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// Tests Oracle mode with OceanBase's own driver.
final class OceanBaseOracleModeTest {
    @AutoClose
    final EmulatingProxy proxy;

    @AutoClose
    final MillraceFixture fixture;

    @AutoClose
    final MillraceFixture mariaDb;

    OceanBaseOracleModeTest() throws IOException, SQLException {
        proxy = new EmulatingProxy(EmulatedProduct.OCEANBASE_ORACLE);
        fixture = new MillraceFixture(proxy.getUrl("oceanbase"));
        mariaDb = new MillraceFixture(proxy.getMariaDbUrl());
    }

    @Test
    void columnsAreConvertedByTypeName() {
        mariaDb.execute("""
                CREATE TABLE T (
                    id DECIMAL(9), doubled DECIMAL(10) AS (id * 2), day DATETIME COMMENT 'DATE',
                    plain DATETIME(3) COMMENT 'TIMESTAMP(3)',
                    zoned DATETIME(6) COMMENT 'TIMESTAMP(6) WITH TIME ZONE',
                    normalized DATETIME(6) COMMENT 'TIMESTAMP(9) WITH LOCAL TIME ZONE',
                    ratio DOUBLE COMMENT 'BINARY_DOUBLE')""");
        fixture.createJob("PROPERTIES ('max_error_number' = '1', 'timezone' = 'UTC')");

        // The local times are in the daylight saving gaps of Berlin and New York.
        fixture.load(
                "1,2024-03-31T02:30:00,2024-03-10T02:30:00.123,2024-01-01T08:00:00.000001+08:00,2024-01-01T00:00:00-01:00,0.5",
                "2,\\N,\\N,\\N,\\N,\\N",
                "3,\\N,\\N,\\N,\\N,many");

        assertThat(mariaDb.queryRows("SELECT concat_ws('|', id, doubled, day, plain, zoned, normalized, ratio) FROM T"))
                .containsExactly(
                        "1|2|2024-03-31 02:30:00|2024-03-10 02:30:00.123|2024-01-01 00:00:00.000001|2024-01-01 01:00:00.000000|0.5",
                        "2|4");
    }

    @Test
    void zonedTimestampsCanBeKeysAndVersions() {
        mariaDb.execute("""
                CREATE TABLE T (
                    id DATETIME(6) PRIMARY KEY COMMENT 'TIMESTAMP(6) WITH LOCAL TIME ZONE', name VARCHAR(9),
                    version DATETIME(6) COMMENT 'TIMESTAMP(6) WITH TIME ZONE')""");
        fixture.createJob("WITH MERGE COLUMNS (id, name, version, op), DELETE ON op = 'd', ORDER BY version");
        fixture.load("2024-01-01T00:00:00Z,a,2024-06-01T10:00:00Z,c", "2024-01-02T00:00:00Z,b,2024-06-01T10:00:00Z,c");

        fixture.load(
                "2024-01-01T08:00:00+08:00,older,2024-06-01T11:00:00+02:00,u",
                "2024-01-02T00:00:00Z,b,2024-06-01T11:00:00Z,d");

        assertThat(mariaDb.queryRows("SELECT name FROM T")).containsExactly("a");
    }

    @Test
    void transientErrorsAreRetriedAndOthersPauseTheJob() {
        mariaDb.execute("""
                CREATE TABLE T (id DECIMAL(9), timeouts VARCHAR(99));
                CREATE TRIGGER record_timeouts BEFORE INSERT ON T FOR EACH ROW
                    SET NEW.timeouts = concat_ws(',', @ob_query_timeout, @ob_trx_lock_timeout)""");
        fixture.createJob("COLUMNS (id)");
        String insert = "\"T\" \\(\"ID\"\\) VALUES";
        proxy.injectError(insert, 600, "HY000", "OBE-00600: internal error code, arguments: -4038, Not master");
        proxy.injectError(insert, 24761, "25000", "OBE-24761: transaction rolled back");

        fixture.load("1");

        assertThat(proxy.hasPendingErrors()).isFalse();
        assertThat(mariaDb.queryRows("SELECT * FROM T")).containsExactly("1|290000000,15000000");
        proxy.injectError(insert, 600, "HY000", "OBE-00600: internal error code, arguments: -4016, Internal error");
        assertThat(fixture.loadUntilFailure("2")).contains("-4016");
    }

    @Test
    void mySqlUrlGetsAnErrorThatNamesTheDriver() {
        assertThatThrownBy(() -> {
                    try (var other = new MillraceFixture(proxy.getUrl("mysql"))) {
                        other.execute("SELECT 1 FROM DUAL");
                    }
                })
                .hasMessageContainingAll("OceanBase's driver", "jdbc:oceanbase:");
    }
}
