package io.millrace.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.RawHttpServer;
import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A canary password, and assertions that it does not leak. They search for its prefix and suffix, which no escaping
/// changes.
final class CanarySecret {
    private static final String PREFIX = "Zq7xKvB3n";
    private static final String SUFFIX = "Wm4yJtR8c";
    static final String PASSWORD = PREFIX + "'\"\\&%é杭" + SUFFIX;

    /// A variant for options that accept only letters and digits.
    static final String ALPHANUMERIC = PREFIX + SUFFIX;

    private static final Map<String, String> ENCODED_FORMS = Map.of(
            "raw", PASSWORD,
            "plain", ALPHANUMERIC,
            "sql", PASSWORD.replace("\\", "\\\\").replace("'", "''"),
            "standard", PASSWORD.replace("'", "''"),
            "json", PASSWORD.replace("\\", "\\\\").replace("\"", "\\\""),
            "encoded", URLEncoder.encode(PASSWORD, UTF_8),
            "base64", encodeBase64("ann:" + PASSWORD),
            "pem", "-----BEGIN PRIVATE KEY-----\\n" + ALPHANUMERIC + "\\n-----END PRIVATE KEY-----");
    private static final List<String> SEARCH_STRINGS = Stream.of(
                    PREFIX, SUFFIX, KafkaSandbox.PASSWORD, FakeDorisServer.PASSWORD)
            .flatMap(CanarySecret::listEncodings)
            .map(searchString -> searchString.toLowerCase(Locale.ROOT))
            .toList();

    private CanarySecret() {}

    /// Replaces each `<name>` in `text` with its entry in `values`, or otherwise with that encoded form of the
    /// password.
    static String expandPlaceholders(String text, Map<String, String> values) {
        return Pattern.compile("<(\\w+)>")
                .matcher(text)
                .replaceAll(name -> Matcher.quoteReplacement(
                        values.containsKey(name.group(1))
                                ? expandPlaceholders(values.get(name.group(1)), values)
                                : requireNonNull(ENCODED_FORMS.get(name.group(1)), name.group())));
    }

    /// Reads the lines of `resource` as pairs of an expected error fragment and the input that causes it.
    static List<List<String>> readCases(String resource) throws IOException {
        return Resources.readLines(Resources.getResource("secrets/" + resource), UTF_8).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> List.of(line.split(" *\\| ", 2)))
                .toList();
    }

    /// Returns a loopback address on which no server listens.
    static String getUnreachableAddress() throws IOException {
        try (var server = new RawHttpServer(_ -> {})) {
            return "127.0.0.1:" + server.getPort();
        }
    }

    private static boolean containsSecret(String text) {
        return SEARCH_STRINGS.stream().anyMatch(text.toLowerCase(Locale.ROOT)::contains);
    }

    static void assertNotLeaked(Object... outputs) {
        assertThat(Stream.of(outputs)
                        .map(String::valueOf)
                        .flatMap(String::lines)
                        .filter(CanarySecret::containsSecret))
                .as("lines that contain a secret")
                .isEmpty();
    }

    /// Returns the files in `home` that contain a secret, and asserts that only their owner can read them.
    static List<String> listFilesWithSecret(Path home) throws IOException {
        var files = new ArrayList<String>();
        try (Stream<Path> paths = Files.walk(home)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                if (containsSecret(Files.readString(file, ISO_8859_1))) {
                    assertThat(Files.getPosixFilePermissions(file)).doesNotContain(GROUP_READ, OTHERS_READ);
                    files.add(home.relativize(file).toString());
                }
            }
        }
        return files;
    }

    /// The Base64 encoding of a substring has three forms, depending on its offset modulo 3.
    private static Stream<String> listEncodings(String secret) {
        return Stream.concat(
                Stream.of(secret, HexFormat.of().formatHex(secret.getBytes(UTF_8))),
                IntStream.range(0, 3).mapToObj(offset -> encodeBase64(secret.substring(offset, offset + 6))));
    }

    private static String encodeBase64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
