package io.millrace.sink.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.internal.ledger.Ledger;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.PostgresSandbox;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Defaults and triggers see the database's time zone, and loaded values the job's.
final class DatabaseTimeZoneTest {
    private static final String BERLIN_TIME_ZONE = " PROPERTIES ('timezone' = 'Europe/Berlin')";

    @TempDir
    Path directory;

    /// The zone is set in the server's configuration, which only a superuser can read and which the driver would
    /// override.
    @Test
    void postgresDefaultsSeeTheServersZoneWithAndWithoutTls() throws Exception {
        try (var server = PostgresSandbox.start()) {
            String url = server.newDatabase();
            try (var administrator = new MillraceFixture(url)) {
                enableTls(administrator);
                administrator.execute("ALTER SYSTEM SET timezone = 'Asia/Shanghai'");
            }
            server.stop();
            server.restart();
            for (String parameters : List.of(
                    "&sslmode=disable",
                    "&sslmode=require&channelBinding=prefer",
                    "&sslmode=require&sslfactory=org.postgresql.ssl.NonValidatingFactory")) {
                try (var fixture = new MillraceFixture(server.newDatabase() + parameters)) {
                    fixture.createJob(
                            "id INT, zone TEXT DEFAULT current_setting('TimeZone'), instant TIMESTAMPTZ, instants TIMESTAMPTZ[]",
                            "COLUMNS (id, instant, instants)" + BERLIN_TIME_ZONE);

                    fixture.load("1,2024-07-01 12:00,{2024-01-01 12:00}");

                    assertThat(fixture.queryRows(
                                    "SELECT zone, instant AT TIME ZONE 'UTC', instants[1] AT TIME ZONE 'UTC' FROM t"))
                            .containsExactly("Asia/Shanghai|2024-07-01 10:00:00|2024-01-01 11:00:00");
                }
            }
            try (var fixture = new MillraceFixture(
                    url + "&sslmode=verify-full&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory")) {
                assertThatThrownBy(() -> fixture.execute("SELECT 1")).hasMessageContaining("certification path");
            }
        }
    }

    /// The zone is at -04:00 until 2024-11-03 06:00 UTC and at -05:00 from then, so 01:30 occurs twice.
    @ParameterizedTest
    @ValueSource(strings = {"", "REPLACE"})
    void mariaDbDefaultsSeeTheSessionsZoneAndInstantsStayExactInTheRepeatedHour(String mode) {
        String url = TestDatabase.MARIADB.createDatabase(directory);
        try (var administrator = new MillraceFixture(url)) {
            administrator.execute("""
                    INSERT IGNORE INTO mysql.time_zone VALUES (9002, 'N');
                    INSERT IGNORE INTO mysql.time_zone_name VALUES ('Test/Eastern', 9002);
                    INSERT IGNORE INTO mysql.time_zone_transition_type VALUES (9002, 0, -14400, 1, 'EDT'), (9002, 1, -18000, 0, 'EST');
                    INSERT IGNORE INTO mysql.time_zone_transition VALUES (9002, 1710054000, 0), (9002, 1730613600, 1)""");
        }
        try (var fixture = new MillraceFixture(url + ",time_zone='Test/Eastern'")) {
            fixture.createJob(
                    "id INT PRIMARY KEY, instant TIMESTAMP NULL, created DATETIME DEFAULT now()",
                    mode + " COLUMNS (id, instant)" + BERLIN_TIME_ZONE);

            fixture.load("1,2024-11-03T05:30:00Z", "2,2024-11-03 07:30:00");

            assertThat(fixture.queryRows("""
                            SELECT unix_timestamp(instant), round(timestampdiff(MINUTE, utc_timestamp(), created) / 60)
                            FROM t ORDER BY id""")).containsExactly("1730611800|-5", "1730615400|-5");
        }
    }

    @Test
    void duckDbDefaultsSeeItsOwnZone() {
        try (var fixture = new MillraceFixture(TestDatabase.DUCKDB.createDatabase(directory))) {
            // The setting lasts as long as a connection has the file open.
            assertThat(new Ledger(fixture.getMillrace().getDatasources().getTargetSink()).listJobs())
                    .isEmpty();
            fixture.execute("SET GLOBAL TimeZone = 'Asia/Shanghai'");
            fixture.createJob(
                    "instants TIMESTAMPTZ[], hours INT DEFAULT date_part('timezone_hour', now())",
                    "COLUMNS (instants)" + BERLIN_TIME_ZONE);

            fixture.load("[2024-01-01 12:00]");

            assertThat(fixture.queryRows("SELECT hours, instants[1] = TIMESTAMPTZ '2024-01-01 11:00Z' FROM t"))
                    .containsExactly("8|true");
        }
    }

    /// Makes the server write a self-signed certificate and its key to its data directory.
    private void enableTls(MillraceFixture administrator) throws Exception {
        Path keyStorePath = directory.resolve("server.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "server",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-storepass",
                        "password",
                        "-keystore",
                        keyStorePath.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        char[] password = "password".toCharArray();
        KeyStore keyStore = KeyStore.getInstance(keyStorePath.toFile(), password);
        writePem(
                administrator,
                "server.crt",
                "CERTIFICATE",
                keyStore.getCertificate("server").getEncoded());
        writePem(
                administrator,
                "server.key",
                "PRIVATE KEY",
                keyStore.getKey("server", password).getEncoded());
        administrator.execute("ALTER SYSTEM SET ssl = on");
    }

    private static void writePem(MillraceFixture administrator, String file, String label, byte[] content) {
        String pem = "-----BEGIN %s-----\n%s\n-----END %1$s-----"
                .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content));
        administrator.execute(
                "COPY (SELECT string_to_table('%s', chr(10))) TO PROGRAM 'umask 077; cat > %s'".formatted(pem, file));
    }
}
