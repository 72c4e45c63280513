package io.millrace.server.mysql;

import static io.millrace.server.mysql.TestServer.assertFailure;
import static io.millrace.server.mysql.TestServer.queryRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.server.mysql.MySqlOptions.Limits;
import io.millrace.server.mysql.TestServer.JdbcDriver;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Limits and malformed packets.
final class ConnectionLimitTest {
    private static final Duration LONG = Duration.ofMinutes(10);
    private static final Duration SHORT = Duration.ofMillis(200);

    @TempDir
    Path directory;

    @Test
    void connectionsBeyondTheLimitAreRefusedUntilOneCloses() throws IOException {
        try (TestServer server = startServer(new Limits(1, LONG, LONG, LONG, 4096))) {
            try (var first = new RawClient(server)) {
                assertThat(first.readPayload()).startsWith(10);
                try (var second = new RawClient(server)) {
                    assertThat(second.readErrorNumber()).isEqualTo(1040);
                }
            }
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(server.createClients().runShell("SELECT 1").exitCode())
                            .isZero());
        }
    }

    @Test
    void incompleteLoginTimesOut() throws IOException {
        try (TestServer server = startServer(new Limits(9, SHORT, LONG, LONG, 4096));
                var client = new RawClient(server)) {
            assertThatNoException().isThrownBy(client.socket.getInputStream()::readAllBytes);
        }
    }

    @Test
    void idleConnectionAndIncompleteCommandTimeOut() throws IOException {
        try (TestServer server = startServer(new Limits(9, LONG, LONG, SHORT, 4096));
                var client = new RawClient(server)) {
            client.logIn("mysql_native_password");
            assertThat(client.socket.getInputStream().readAllBytes()).isEmpty();
        }
        try (TestServer server = startServer(new Limits(9, LONG, Duration.ofSeconds(1), LONG, 4096));
                var client = new RawClient(server)) {
            client.logIn("mysql_native_password");
            client.sendHex("0900000003");
            assertThat(client.socket.getInputStream().readAllBytes()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"ffffff01, 1153", "0100000500, 1156", "020000010082, 1835", "0400000100000000, 1251"})
    void invalidLoginPacketIsRefused(String packet, int expectedNumber) throws IOException {
        try (TestServer server = startServer(Limits.DEFAULT);
                var client = new RawClient(server)) {
            client.readPayload();
            client.sendHex(packet);
            assertThat(client.readErrorNumber()).isEqualTo(expectedNumber);
        }
    }

    @Test
    void invalidCommandsAreRefusedAfterAnAuthSwitch() throws IOException {
        try (TestServer server = startServer(new Limits(9, LONG, LONG, LONG, 4096));
                var client = new RawClient(server)) {
            client.logIn("sha256_password");

            client.sendHex("01000000" + "63");
            assertThat(client.readErrorNumber()).isEqualTo(1235);
            client.sendHex("02000000" + "03ff");
            assertThat(client.readErrorNumber()).isEqualTo(1064);
            client.sendHex("01100000");
            assertThat(client.readErrorNumber()).isEqualTo(1153);
        }
    }

    @Test
    void rowThatSpansSeveralPacketsArrivesWhole() throws SQLException {
        try (TestServer server = startServer(Limits.DEFAULT);
                Connection connection = server.connect(JdbcDriver.MARIADB)) {
            // With its length prefix, the value fills one packet exactly, so an empty packet must follow.
            assertThat(queryRows(connection, "SELECT printf('%.*c', 16777211, 'x')")
                            .getFirst()
                            .length())
                    .isEqualTo(16_777_211);
            assertFailure(1094, "HY000", () -> queryRows(connection, "KILL 999"));
        }
    }

    @Test
    void onlyLoopbackIsAllowedWithoutTls() {
        assertThatThrownBy(
                        () -> new MySqlOptions(InetAddress.ofLiteral("0.0.0.0"), 0, Optional.empty(), Limits.DEFAULT))
                .hasMessageContaining("--mysql-tls-cert");
    }

    private TestServer startServer(Limits limits) {
        return new TestServer(TestDatabase.SQLITE.createDatabase(directory), null, null, limits);
    }

    private static final class RawClient implements AutoCloseable {
        final Socket socket;

        RawClient(TestServer server) throws IOException {
            socket = new Socket(InetAddress.getLoopbackAddress(), server.server.getPort());
            socket.setSoTimeout(60_000);
        }

        /// Names `pluginName` without a response, and answers the server's auth switch.
        void logIn(String pluginName) throws IOException {
            var channel = new PacketChannel(socket.getInputStream(), socket.getOutputStream());
            channel.readPayload(1024);
            channel.writePayload(new PayloadWriter()
                    .writeInteger(0x88200, 4)
                    .writeBytes(new byte[28])
                    .writeTerminatedString("root")
                    .writeInteger(0, 1)
                    .writeTerminatedString(pluginName));
            var authSwitch = new PayloadReader(channel.readPayload(1024));
            assertThat(authSwitch.readInteger(1)).isEqualTo(0xFE);
            PasswordPlugin plugin =
                    PasswordPlugin.findByName(authSwitch.readTerminatedString()).orElseThrow();
            channel.writePayload(
                    new PayloadWriter().writeBytes(plugin.computeResponse(TestServer.TOKEN, authSwitch.readBytes(20))));
            if (plugin == PasswordPlugin.CACHING_SHA2) {
                assertThat(readPayload()).containsExactly(1, 3);
            }
            assertThat(readPayload()).startsWith(0);
        }

        void sendHex(String bytes) throws IOException {
            socket.getOutputStream().write(HexFormat.of().parseHex(bytes));
        }

        byte[] readPayload() throws IOException {
            InputStream input = socket.getInputStream();
            return input.readNBytes((int) new PayloadReader(input.readNBytes(4)).readInteger(3));
        }

        long readErrorNumber() throws IOException {
            var error = new PayloadReader(readPayload());
            assertThat(error.readInteger(1)).isEqualTo(0xFF);
            return error.readInteger(2);
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
