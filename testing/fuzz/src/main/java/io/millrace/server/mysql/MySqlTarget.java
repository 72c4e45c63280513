package io.millrace.server.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.InvalidJobException;
import io.millrace.sql.MySqlStrings;
import io.millrace.sql.Script;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.NullMarked;

/// Parses what a MySQL client sends. It is in the server's package because the parsers are package-private.
@NullMarked
public final class MySqlTarget {
    /// The seeds are text, in which `%0A` is one byte.
    private static final Pattern ESCAPED_BYTE = Pattern.compile("%([0-9A-F]{2})");

    private MySqlTarget() {}

    /// Uses `input` as a login packet if it starts with `%`, and otherwise as a query and as a bound parameter.
    public static void checkInput(byte[] input) {
        if (input.length > 0 && input[0] == '%') {
            checkLogin(ESCAPED_BYTE
                    .matcher(new String(input, ISO_8859_1))
                    .replaceAll(match ->
                            Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(match.group(1)))))
                    .getBytes(ISO_8859_1));
        } else {
            String text = Script.decodeUtf8(input);
            checkParameter(text);
            checkQuery(text);
        }
    }

    private static void checkLogin(byte[] packet) {
        try {
            var channel = new PacketChannel(new ByteArrayInputStream(packet), OutputStream.nullOutputStream());
            LoginRequest request = LoginRequest.parse(channel.readPayload(LoginRequest.MAX_BYTES));
            assertThat(request.authResponse().remaining()).isLessThan(packet.length);
        } catch (MySqlException | EOFException e) {
            throw new InvalidJobException(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void checkQuery(String query) {
        for (Script.Entry entry : Script.parseMySql(query).entries()) {
            if (entry.statement() instanceof io.millrace.sql.Statement.PassThrough(String sql)) {
                var _ = SessionStatementParser.parse(sql);
                var _ = MySqlStrings.toStandardLiterals(sql);
            }
        }
    }

    /// A parameter that a driver has escaped reaches the target as one literal with the same value.
    private static void checkParameter(String value) {
        String escaped = value.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n");
        String sql = "INSERT INTO t VALUES ('" + escaped + "')";
        assertThat(Script.parseMySql(sql).entries()).hasSize(1);
        assertThat(MySqlStrings.toStandardLiterals(sql))
                .isEqualTo("INSERT INTO t VALUES ('" + value.replace("'", "''") + "')");
    }
}
