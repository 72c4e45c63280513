package io.millrace.server.mysql;

import static io.millrace.server.mysql.TestServer.assertFailure;
import static io.millrace.server.mysql.TestServer.queryRows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.millrace.api.InvalidJobException;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.DebianExecutables;
import io.millrace.sandbox.MySqlClients;
import io.millrace.server.mysql.TestServer.JdbcDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// TLS, with the files that OpenSSL writes.
final class TlsTest {
    @TempDir
    Path directory;

    @Test
    void everyClientConnectsWithTlsAndNoneWithout() throws Exception {
        Path certificate = generateCertificate("rsa:2048");
        try (TestServer server = startServer(certificate, directory.resolve("key.pem"))) {
            for (JdbcDriver driver : JdbcDriver.values()) {
                String options = switch (driver) {
                    case MYSQL -> "?sslMode=REQUIRED";
                    case MARIADB -> "?sslMode=verify-full&serverSslCert=" + certificate;
                    case OCEANBASE -> "?useSSL=true&enabledSslProtocolSuites=TLSv1.2&serverSslCert=" + certificate;
                };
                try (Connection connection = server.connect(driver, TestServer.TOKEN, options)) {
                    assertThat(queryRows(connection, "SELECT 1 + 1")).containsExactly("2");
                }
            }
            MySqlClients.Result node = server.createClients().runNodeScript("""
                    import { readFileSync } from 'node:fs';
                    const connection = await connect({ ssl: { ca: readFileSync('%s') } });
                    console.log((await connection.query('SELECT 1 AS n'))[0][0].n);
                    await connection.end();
                    """.formatted(certificate));

            assertThat(node.output().lines()).containsExactly("1");
            assertFailure(3159, "HY000", () -> server.connect(JdbcDriver.MYSQL));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "rsa:2048, pkey -traditional",
        "ec -pkeyopt ec_paramgen_curve:P-256, pkey -traditional",
        "ec -pkeyopt ec_paramgen_curve:P-384, pkey",
        "ed25519, pkey"
    })
    void shellVerifiesEachKindOfKey(String keyType, String conversion) throws Exception {
        Path certificate = generateCertificate(keyType);
        runOpenSsl(conversion + " -in key.pem -out converted.pem");
        Path combined = Files.writeString(
                directory.resolve("combined.pem"),
                Files.readString(directory.resolve("converted.pem")) + Files.readString(certificate));

        try (TestServer server = startServer(combined, combined)) {
            assertThat(server.createClients()
                            .runShell("status", "--ssl-ca=" + certificate, "--ssl-verify-server-cert")
                            .output())
                    .contains("Cipher in use is TLS_");
        }
    }

    @Test
    void invalidFilesAreReportedAtStartup() throws Exception {
        Path certificate = generateCertificate("ed25519");
        runOpenSsl("genpkey -algorithm ed25519 -out other.pem");
        runOpenSsl("pkey -in key.pem -aes128 -passout pass:secret -out encrypted.pem");

        Map.of("other.pem", "does not belong", "encrypted.pem", "openssl pkey", "missing.pem", "Cannot read")
                .forEach((key, message) -> assertThatThrownBy(
                                () -> PemTlsContext.read(certificate, directory.resolve(key)))
                        .isInstanceOf(InvalidJobException.class)
                        .hasMessageContainingAll(key, message));
        assertThatThrownBy(() -> PemTlsContext.read(directory.resolve("key.pem"), certificate))
                .hasMessageContaining("has no PEM certificate");
    }

    private TestServer startServer(Path certificate, Path key) {
        return new TestServer(
                TestDatabase.SQLITE.createDatabase(directory),
                null,
                PemTlsContext.read(certificate, key),
                MySqlOptions.Limits.DEFAULT);
    }

    private Path generateCertificate(String keyType) throws IOException, InterruptedException {
        runOpenSsl(
                "req -x509 -nodes -keyout key.pem -out cert.pem -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1,DNS:localhost -newkey "
                        + keyType);
        return directory.resolve("cert.pem");
    }

    private void runOpenSsl(String arguments) throws IOException, InterruptedException {
        ProcessBuilder command = DebianExecutables.buildCommand("openssl");
        command.command().addAll(Splitter.on(' ').splitToList(arguments));
        Process process =
                command.directory(directory.toFile()).redirectErrorStream(true).start();
        var output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
