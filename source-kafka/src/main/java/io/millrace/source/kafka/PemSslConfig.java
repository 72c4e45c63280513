package io.millrace.source.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Converts librdkafka's certificate and key options to the Java client's configuration.
final class PemSslConfig {
    private static final String UPLOADED_FILE_PREFIX = "FILE:";

    private static final PemOptions CA_CERTIFICATE =
            new PemOptions("ssl.ca", "the CA certificates that verify the brokers");
    private static final PemOptions CERTIFICATE = new PemOptions("ssl.certificate", "the client's certificate");
    private static final PemOptions KEY = new PemOptions("ssl.key", "the client's private key");
    private static final Option<Boolean> VERIFICATION = Option.flag("enable.ssl.certificate.verification")
            .map(PemSslConfig::requireEnabled)
            .help("Cannot be disabled.");

    static final List<Option<?>> OPTIONS = List.of(
            CA_CERTIFICATE.file(),
            CA_CERTIFICATE.text(),
            CERTIFICATE.file(),
            CERTIFICATE.text(),
            KEY.file(),
            KEY.text(),
            VERIFICATION);

    /// The two options that specify one PEM value: as a file, or as text.
    private record PemOptions(Option<String> file, Option<String> text) {
        PemOptions(String prefix, String description) {
            this(
                    PemSslConfig.createFileOption(prefix + ".location")
                            .help("A PEM file with %s.".formatted(description)),
                    Option.text(prefix + ".pem").secret().help("PEM text with %s.".formatted(description)));
        }
    }

    private final Settings settings;

    PemSslConfig(Settings settings) {
        this.settings = settings;
    }

    /// Creates an option that names a file. Doris and StarRocks write `FILE:name` for an uploaded file.
    static Option<String> createFileOption(String name) {
        return Option.text(name).namesFile().withNormalizer(rawPath -> {
            String path = rawPath.startsWith(UPLOADED_FILE_PREFIX)
                    ? rawPath.substring(UPLOADED_FILE_PREFIX.length())
                    : rawPath;
            return path.startsWith("${") ? path : new File(path).getAbsolutePath();
        });
    }

    /// Reads the files on every call, so that each new client uses any renewed certificate.
    Map<String, String> toClientConfig() {
        var config = new HashMap<String, String>();
        readPem(CA_CERTIFICATE)
                .ifPresent(text ->
                        config.putAll(Map.of("ssl.truststore.type", "PEM", "ssl.truststore.certificates", text)));
        readPem(CERTIFICATE)
                .ifPresent(text ->
                        config.putAll(Map.of("ssl.keystore.type", "PEM", "ssl.keystore.certificate.chain", text)));
        readPem(KEY).ifPresent(text -> config.put("ssl.keystore.key", requirePkcs8(text)));
        return config;
    }

    private Optional<String> readPem(PemOptions pem) {
        return settings.find(pem.text())
                .or(() -> settings.find(pem.file()).map(path -> {
                    try {
                        return Files.readString(Path.of(path), ISO_8859_1);
                    } catch (IOException | IllegalArgumentException e) {
                        throw new InvalidJobException(
                                "%s names the file %s, which cannot be read (%s). Create the PEM file, or specify its path."
                                        .formatted(
                                                pem.file().name(),
                                                Wording.quote(path),
                                                e.getClass().getSimpleName()),
                                e);
                    }
                }));
    }

    private static String requirePkcs8(String key) {
        if (key.contains("BEGIN RSA PRIVATE KEY") || key.contains("BEGIN EC PRIVATE KEY")) {
            throw new InvalidJobException(
                    "The Java client reads a private key only as PKCS#8. Convert it: openssl pkcs8 -topk8 -nocrypt -in client.key -out client.pk8");
        }
        return key;
    }

    private static boolean requireEnabled(boolean isEnabled) {
        if (!isEnabled) {
            throw new IllegalArgumentException(
                    "the Java client always verifies the broker's certificate. Specify its CA in ssl.ca.location");
        }
        return true;
    }
}
