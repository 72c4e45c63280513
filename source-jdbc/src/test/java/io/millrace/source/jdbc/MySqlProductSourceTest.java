package io.millrace.source.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.core.runtime.JobEvent;
import io.millrace.fixtures.EmulatedProduct;
import io.millrace.fixtures.EmulatingProxy;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests OceanBase, Doris and StarRocks as sources. OceanBase's driver is installed.
final class MySqlProductSourceTest {
    @AutoClose
    final MillraceFixture target;

    MySqlProductSourceTest(@TempDir Path directory) {
        target = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        target.execute("CREATE TABLE t (a TEXT, b TEXT)");
    }

    @ParameterizedTest
    @CsvSource({
        "OCEANBASE, mysql, ob_query_timeout, 86400000000",
        "OCEANBASE, oceanbase, ob_trx_timeout, 86400000000",
        "OCEANBASE_ORACLE, oceanbase, ob_query_timeout, 86400000000",
        "DORIS, mysql, query_timeout, 86400",
        "STARROCKS, mysql, query_timeout, 86400"
    })
    void queryMayRunForADay(EmulatedProduct product, String scheme, String variable, String expectedValue)
            throws IOException, SQLException {
        try (var proxy = new EmulatingProxy(product)) {
            copyRows(proxy.getUrl(scheme), "'querySql' = 'SELECT 1 a, @@%s b FROM DUAL'".formatted(variable));

            assertThat(target.selectRows()).containsExactly("1|" + expectedValue);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "oceanbase"})
    void oceanBaseTableIsReadAfterSetNamesAndALeaderChange(String scheme) throws IOException, SQLException {
        try (var proxy = new EmulatingProxy(EmulatedProduct.OCEANBASE);
                var source = new MillraceFixture(proxy.getMariaDbUrl())) {
            source.execute("""
                    CREATE TABLE s (name VARCHAR(9), day DATE) CHARACTER SET utf8mb4;
                    INSERT INTO s VALUES ('海😀', '0000-00-00')""");
            proxy.injectError("^START TRANSACTION", 4038, "HY000", "The observer or zone is not the master");

            copyRows(proxy.getUrl(scheme), "'table' = 's', 'session' = 'SET NAMES utf8mb4'");

            assertThat(proxy.hasPendingErrors()).isFalse();
            assertThat(target.events).noneMatch(JobEvent.Warning.class::isInstance);
            assertThat(target.selectRows()).containsExactly("海😀|0000-00-00");
        }
    }

    @Test
    void oracleModeTableIsFoundInTheCurrentSchema() throws IOException, SQLException {
        try (var proxy = new EmulatingProxy(EmulatedProduct.OCEANBASE_ORACLE);
                var source = new MillraceFixture(proxy.getMariaDbUrl())) {
            source.execute(
                    "CREATE TABLE S (ID DECIMAL(9) PRIMARY KEY, NAME VARCHAR(9)); INSERT INTO S VALUES (1, 'a')");

            copyRows(proxy.getUrl("oceanbase"), "'table' = 'S'");

            assertThat(target.selectRows()).containsExactly("1|a");
        }
    }

    @Test
    void otherCharacterSetIsAnErrorAndNotAnOutage() throws IOException, SQLException {
        try (var proxy = new EmulatingProxy(EmulatedProduct.OCEANBASE)) {
            for (String url : List.of(proxy.getUrl("mysql"), proxy.getMariaDbUrl())) {
                assertThatThrownBy(() -> copyRows(url, "'querySql' = 'SELECT 1, 2', 'session' = 'SET NAMES gbk'"))
                        .isInstanceOf(InvalidJobException.class)
                        .hasMessageContainingAll("gbk", "Only utf8");
            }
        }
    }

    private void copyRows(String url, String options) {
        target.execute("""
                CREATE OR REPLACE DATASOURCE origin ('url' = '%s');
                CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'jdbc', 'source_datasource' = 'origin', %s)""".formatted(url, options));
        target.getMillrace().catchUp("j");
    }
}
