package io.millrace.cli;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.server.mysql.MySqlOptions;
import io.millrace.server.mysql.PemTlsContext;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options of `serve` for MySQL clients.
final class MySqlOptionsMixin {
    @Option(
            names = "--mysql-port",
            paramLabel = "N",
            description =
                    "Accept MySQL clients on this port, or on any free port if 0. The password is the token. Default: off.")
    private @Nullable Integer port;

    @Option(
            names = "--mysql-bind",
            paramLabel = "ADDRESS",
            description = "The address for MySQL clients. Default: that of --bind with TLS, and otherwise 127.0.0.1.")
    private @Nullable String address;

    @Option(
            names = "--mysql-tls-cert",
            paramLabel = "FILE",
            description = "A PEM certificate chain. With it, MySQL clients must use TLS.")
    private @Nullable Path certificateFile;

    @Option(
            names = "--mysql-tls-key",
            paramLabel = "FILE",
            description = "The certificate's PEM private key. Default: the certificate's file.")
    private @Nullable Path keyFile;

    /// Validates the options and reads the certificate. Returns an empty `Optional` without `--mysql-port`.
    Optional<MySqlOptions> createOptions(String httpAddress) {
        if (port == null) {
            if (address != null || certificateFile != null || keyFile != null) {
                throw new InvalidJobException(
                        "--mysql-bind, --mysql-tls-cert and --mysql-tls-key require --mysql-port.");
            }
            return Optional.empty();
        } else if (certificateFile == null && keyFile != null) {
            throw new InvalidJobException("--mysql-tls-key requires --mysql-tls-cert.");
        }
        Optional<SSLContext> tlsContext = Optional.ofNullable(certificateFile)
                .map(file -> PemTlsContext.read(file, requireNonNullElse(keyFile, file)));
        String host = requireNonNullElse(address, tlsContext.isPresent() ? httpAddress : "127.0.0.1");
        try {
            return Optional.of(
                    new MySqlOptions(InetAddress.getByName(host), port, tlsContext, MySqlOptions.Limits.DEFAULT));
        } catch (UnknownHostException _) {
            throw new InvalidJobException(
                    "The address %s cannot be resolved. Choose another --mysql-bind.".formatted(Wording.quote(host)));
        }
    }
}
