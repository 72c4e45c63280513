package io.millrace.source.kinesis;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Comparator;
import java.util.List;

/// The endpoint and credential options of a Kinesis source.
record AwsConfig(Settings settings) {
    static final Option<String> REGION = Option.text("aws.region")
            .map(AwsConfig::parseRegion)
            .alias("kinesis_region")
            .required()
            .help("The stream's region, such as us-east-1.");
    static final Option<URI> ENDPOINT = Option.text("aws.endpoint")
            .map(AwsConfig::parseEndpoint)
            .alias("kinesis_endpoint")
            .help("The URL of Kinesis, to override the region's default endpoint.");
    static final Option<String> ACCESS_KEY = createSecretOption("aws.access_key")
            .help("The id of an access key. Without it, the AWS SDK's default chain finds credentials.");
    static final Option<String> SECRET_KEY =
            createSecretOption("aws.secret_key").help("The secret of aws.access_key.");
    static final Option<String> SESSION_TOKEN = createSecretOption("aws.session_token")
            .alias("aws.session_key")
            .help("The session token of temporary credentials.");
    static final Option<String> ROLE = Option.text("aws.role_arn").help("A role to assume with those credentials.");
    static final Option<String> EXTERNAL_ID =
            createSecretOption("aws.external_id").help("The external id that the role requires.");
    static final Option<URI> STS_ENDPOINT = Option.text("aws.sts_endpoint")
            .map(AwsConfig::parseEndpoint)
            .help("The URL of STS for assuming the role, to override the region's default endpoint.");

    static final List<Option<?>> OPTIONS =
            List.of(REGION, ENDPOINT, ACCESS_KEY, SECRET_KEY, SESSION_TOKEN, ROLE, EXTERNAL_ID, STS_ENDPOINT);

    AwsConfig {
        requireDependentOption(settings, ACCESS_KEY, SECRET_KEY);
        requireDependentOption(settings, SECRET_KEY, ACCESS_KEY);
        requireDependentOption(settings, SESSION_TOKEN, ACCESS_KEY);
        requireDependentOption(settings, EXTERNAL_ID, ROLE);
        requireDependentOption(settings, STS_ENDPOINT, ROLE);
    }

    /// The region or endpoint for messages, such as `in us-east-1`.
    String formatLocation() {
        return settings.find(ENDPOINT).map(url -> "at " + url).orElse("in " + settings.get(REGION));
    }

    /// Redacts the configured secrets in a server's error `text`.
    String redactSecrets(String text) {
        return OPTIONS.stream()
                .filter(Option::isSecret)
                .flatMap(option -> settings.find(option).map(String::valueOf).stream())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(text, (redacted, secret) -> redacted.replace(secret, "***"));
    }

    private static void requireDependentOption(Settings settings, Option<?> option, Option<?> requiredOption) {
        if (settings.find(option).isPresent() && settings.find(requiredOption).isEmpty()) {
            throw new InvalidJobException("%s is specified without %s. Specify both, or neither."
                    .formatted(option.name(), requiredOption.name()));
        }
    }

    private static Option<String> createSecretOption(String name) {
        return Option.text(name).secret().map(text -> {
            if (!text.strip().matches("\\p{Graph}+")) {
                throw new IllegalArgumentException("expected ASCII text without spaces");
            }
            return text.strip();
        });
    }

    private static String parseRegion(String text) {
        if (!text.matches("[a-z][a-z0-9-]*")) {
            throw new IllegalArgumentException("expected a region such as us-east-1");
        }
        return text;
    }

    private static URI parseEndpoint(String text) {
        String expected = "expected a URL such as https://host:443";
        try {
            var url = new URI(text.contains("://") ? text : "https://" + text);
            if (url.getHost() == null
                    || url.getUserInfo() != null
                    || url.getPort() > 0xFFFF
                    || !url.getScheme().matches("https?")) {
                throw new IllegalArgumentException(expected);
            }
            return url;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }
}
