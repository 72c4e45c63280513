package io.millrace.sink.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.core.Millrace;
import io.millrace.fixtures.EmulatedProduct;
import io.millrace.fixtures.EmulatingProxy;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.jdbc.AbortableSocketFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests connections to OceanBase in MySQL mode.
final class OceanBaseTest {
    @AutoClose
    final EmulatingProxy proxy;

    OceanBaseTest() throws IOException, SQLException {
        proxy = new EmulatingProxy(EmulatedProduct.OCEANBASE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "oceanbase"})
    void batchesRunWithLongerStatementTimeoutAndShortLockTimeout(String scheme) {
        try (var fixture = new MillraceFixture(proxy.getUrl(scheme))) {
            fixture.execute("""
                    CREATE TABLE t (name VARCHAR(9), timeouts TEXT) CHARACTER SET utf8mb4;
                    CREATE TRIGGER record_timeouts BEFORE INSERT ON t FOR EACH ROW
                        SET NEW.timeouts = concat_ws(',', @@ob_query_timeout, @@ob_trx_lock_timeout)""");
            fixture.createJob("COLUMNS (name)");

            fixture.load("海😀");

            assertThat(fixture.selectRows()).containsExactly("海😀|290000000,2000000");
        }
    }

    @Test
    void hostListAndSessionVariablesApply() throws IOException {
        try (var closedPort = new Socket()) {
            closedPort.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String url = proxy.getUrl("mysql")
                    .replaceFirst("//([^/]+)", "//127.0.0.1:%d,$1,127.0.0.1:%<d".formatted(closedPort.getLocalPort()));
            try (var fixture = new MillraceFixture(url + "&sessionVariables=ob_query_timeout=7")) {
                assertThat(fixture.queryRows("SELECT @@ob_query_timeout")).containsExactly("7");
            }
        }
    }

    @Test
    void tlsIsNegotiatedAndVerified(@TempDir Path directory) throws Exception {
        Path keyStore = directory.resolve("server.p12");
        proxy.enableTls(createTlsContext(keyStore));
        String url = proxy.getUrl("mysql") + "&sslMode=verify-full";

        try (var fixture = new MillraceFixture(url + "&trustStorePassword=password&trustStore=" + keyStore)) {
            assertThat(fixture.queryRows("SET NAMES utf8mb4; SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void setNamesAcceptsOnlyUtf8() {
        try (var fixture = new MillraceFixture(proxy.getUrl("mysql"))) {
            assertThat(fixture.queryRows("SET NAMES utf8mb4; SELECT '海'")).containsExactly("海");
            assertThatThrownBy(() -> fixture.execute("SET NAMES gbk; SELECT '海'"))
                    .isInstanceOf(InvalidJobException.class)
                    .hasMessageContainingAll("gbk", "Only utf8");
        }
    }

    @Test
    void otherCharacterSetInUrlIsRejected() {
        assertConnectionIsRejected("&sessionVariables=character_set_client=gbk", "changed to gbk");
    }

    @Test
    void otherSocketFactoryIsReportedAsTheCause() {
        assertConnectionIsRejected(
                "&socketFactory=" + AbortableSocketFactory.class.getName(), "io.millrace.jdbc.MySqlSocketFactory");
    }

    @ParameterizedTest
    @EnumSource(names = {"OCEANBASE", "OCEANBASE_ORACLE"})
    void poolWithOceanBaseDriverLoadsAndKeepsItsTimeouts(EmulatedProduct product) throws IOException, SQLException {
        try (var tenant = new EmulatingProxy(product);
                var fixture = new MillraceFixture(tenant.getUrl("oceanbase"));
                var pool = new HikariDataSource()) {
            pool.setJdbcUrl(fixture.url);
            pool.setMaximumPoolSize(1);
            fixture.execute("CREATE TABLE T (id NUMERIC(9) PRIMARY KEY, name VARCHAR(9))");
            fixture.createJob("REPLACE");
            fixture.memorySource.append("s", "1,a", "1,b");
            try (var millrace = Millrace.builder(Jdbc.on(pool))
                    .plugin(() -> List.of(fixture.memorySource.factory()))
                    .open()) {
                millrace.catchUp("j");
            }

            String row = Jdbi.create(pool)
                    .withHandle(handle -> handle.select(
                                    "SELECT concat_ws(',', name, @@ob_query_timeout, @@ob_trx_lock_timeout) FROM T")
                            .mapTo(String.class)
                            .one());
            assertThat(row).isEqualTo("b,10000000,-1");
        }
    }

    private void assertConnectionIsRejected(String parameters, String expectedMessage) {
        assertThatThrownBy(() -> {
                    try (var fixture = new MillraceFixture(proxy.getUrl("mysql") + parameters)) {
                        fixture.execute("SELECT 1");
                    }
                })
                .isInstanceOf(MillraceException.class)
                .isNotInstanceOf(OutageException.class)
                .hasMessageContaining(expectedMessage);
    }

    private static SSLContext createTlsContext(Path keyStore) throws Exception {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=proxy", "-ext", "SAN=IP:127.0.0.1"));
        command.addAll(List.of("-storepass", "password", "-keystore", keyStore.toString()));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        char[] password = "password".toCharArray();
        var keyManagers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keyManagers.init(KeyStore.getInstance(keyStore.toFile(), password), password);
        var context = SSLContext.getInstance("TLS");
        context.init(keyManagers.getKeyManagers(), null, null);
        return context;
    }
}
