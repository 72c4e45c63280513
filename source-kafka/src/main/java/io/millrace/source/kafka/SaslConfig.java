package io.millrace.source.kafka;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/// Converts `sasl.username` and `sasl.password` to the JAAS configuration that the Java client requires.
final class SaslConfig {
    static final Option<KafkaSecurityProtocol> PROTOCOL = Option.text("security.protocol")
            .map(KafkaSecurityProtocol::parse)
            .orElse("PLAINTEXT")
            .help("PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL, case-insensitive.");
    static final Option<String> MECHANISM = Option.text("sasl.mechanism")
            .map(text -> text.strip().toUpperCase(Locale.ROOT))
            .alias("sasl.mechanisms")
            .help("PLAIN (the default), SCRAM-SHA-256 or SCRAM-SHA-512. Any other needs sasl.jaas.config.");
    static final Option<String> USERNAME = Option.text("sasl.username").help("The SASL user name.");
    static final Option<String> PASSWORD = Option.text("sasl.password").secret().help("The password of sasl.username.");
    private static final Option<String> JAAS = Option.text(SaslConfigs.SASL_JAAS_CONFIG)
            .secret()
            .namesFiles(SaslConfig::findJaasPaths)
            .help("The Java client's JAAS configuration, instead of sasl.username and sasl.password.");

    private static final Option<String> PRINCIPAL =
            Option.text("sasl.kerberos.principal").help("The Kerberos principal to authenticate as.");
    private static final Option<String> KEYTAB =
            PemSslConfig.createFileOption("sasl.kerberos.keytab").help("The keytab file of sasl.kerberos.principal.");

    static final List<Option<?>> OPTIONS = List.of(PROTOCOL, MECHANISM, USERNAME, PASSWORD, JAAS, PRINCIPAL, KEYTAB);

    private SaslConfig() {}

    static Remediation createProtocolRemediation(KafkaSecurityProtocol protocol) {
        return Remediation.setOption("To match the listener", PROTOCOL.name(), "'" + protocol + "'");
    }

    /// Converts the values of [#OPTIONS] to client configuration.
    static Map<String, String> toClientConfig(Settings settings) {
        KafkaSecurityProtocol protocol = settings.get(PROTOCOL);
        boolean hasCredentials =
                settings.find(USERNAME).or(() -> settings.find(PASSWORD)).isPresent();
        Optional<String> explicitJaas = settings.find(JAAS).or(() -> createKerberosJaas(settings));
        if (!protocol.hasSasl()) {
            if (hasCredentials || explicitJaas.isPresent()) {
                throw new InvalidJobException(
                        "SASL credentials are specified, but security.protocol is %s.".formatted(protocol),
                        List.of(Remediation.setOption("To use SASL_SSL or SASL_PLAINTEXT", PROTOCOL.name(), "")));
            }
            return Map.of(PROTOCOL.name(), protocol.name());
        }
        if (hasCredentials == explicitJaas.isPresent()) {
            throw new InvalidJobException(
                    "%s requires either sasl.username and sasl.password, or sasl.jaas.config.".formatted(protocol));
        }
        String mechanism = getMechanism(settings);
        String jaas = explicitJaas.orElseGet(() -> "%s required username=%s password=%s;"
                .formatted(
                        getLoginModule(mechanism),
                        quoteJaasValue(settings.get(USERNAME)),
                        quoteJaasValue(settings.get(PASSWORD))));
        return Map.of(PROTOCOL.name(), protocol.name(), MECHANISM.name(), mechanism, JAAS.name(), jaas);
    }

    static boolean usesPassword(Settings settings) {
        return getMechanism(settings).matches("PLAIN|SCRAM-.*");
    }

    private static String getMechanism(Settings settings) {
        return settings.find(MECHANISM).orElse(settings.find(KEYTAB).isPresent() ? "GSSAPI" : "PLAIN");
    }

    private static Optional<String> createKerberosJaas(Settings settings) {
        return settings.find(KEYTAB)
                .or(() -> settings.find(PRINCIPAL))
                .map(_ ->
                        "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true doNotPrompt=true keyTab=%s principal=%s;"
                                .formatted(
                                        quoteJaasValue(settings.get(KEYTAB)), quoteJaasValue(settings.get(PRINCIPAL))));
    }

    private static String getLoginModule(String mechanism) {
        return switch (mechanism) {
            case "PLAIN" -> PlainLoginModule.class.getName();
            case "SCRAM-SHA-256", "SCRAM-SHA-512" -> ScramLoginModule.class.getName();
            default ->
                throw new InvalidJobException(
                        ("sasl.mechanism %s does not use a password. Use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512,"
                                        + " or specify sasl.jaas.config.")
                                .formatted(Wording.quote(mechanism)));
        };
    }

    /// JAAS is parsed by [java.io.StreamTokenizer], in which a line break ends a string as a quote does.
    private static String quoteJaasValue(String text) {
        String escaped = text.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
        return '"' + escaped + '"';
    }

    /// Returns the paths of the keytabs, ticket caches and key stores in a JAAS configuration, using the client's
    /// parser.
    private static List<Path> findJaasPaths(String text) {
        return parseJaas(text).stream()
                .flatMap(context -> context.configurationEntries().stream())
                .flatMap(entry -> entry.getOptions().entrySet().stream())
                .filter(option ->
                        option.getKey().matches("(?i)keyTab|ticketCache|.*(file|path|location|(store|password)URL)"))
                .map(option -> Path.of(String.valueOf(option.getValue()).replaceFirst("(?i)^file:", "")))
                .toList();
    }

    private static Optional<JaasContext> parseJaas(String text) {
        try {
            return Optional.of(JaasContext.loadClientContext(Map.of(SaslConfigs.SASL_JAAS_CONFIG, new Password(text))));
        } catch (IllegalArgumentException | KafkaException _) {
            return Optional.empty();
        }
    }

    /// The client's own error quotes the unexpected token, which may be part of the password.
    static void validateJaas(String text) {
        if (parseJaas(text).isEmpty()) {
            throw new InvalidJobException("Invalid value for sasl.jaas.config: expected one allowed login module,"
                    + " as in: Class required key=\"value\";");
        }
    }
}
