package io.millrace.jdbc;

import io.millrace.api.internal.SecretRedactor;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Redacts the URL of a driver whose syntax is unknown, so that a secret may appear anywhere in it.
final class GenericUrlRedactor {
    private static final Pattern SCHEME = Pattern.compile("jdbc:([\\w-]*:)?");
    /// The text after any `user:password@`, up to the first character that may start a parameter.
    private static final Pattern ADDRESS = Pattern.compile("(?:[^?;=,]*@)?+([\\w.:/\\\\~\\[\\]-]*+)[^@]*");

    private static final Pattern DATABASE = Pattern.compile("(?i)[;?&]database(?:Name)?=[\\w.-]+");
    private static final List<Pattern> SECRETS = List.of(
            Pattern.compile("(?i)(?:" + SecretRedactor.SECRET_PREFIX + "|key\\w*)=((?:\\{(?:[^}]++|}})*+})?[^;]*)"),
            // Oracle's user/"password"@host.
            Pattern.compile("/\"([^\"]+)\"@"),
            Pattern.compile("[:/]([^:/@]+)@"));

    private final String url;
    private final String description;
    private final List<String> secrets;

    GenericUrlRedactor(String url, @Nullable String password) {
        this.url = url;
        Matcher scheme = SCHEME.matcher(url);
        String prefix = scheme.lookingAt() ? scheme.group() : "";
        Matcher address = ADDRESS.matcher(url.substring(prefix.length()));
        Matcher database = DATABASE.matcher(url);
        description = prefix + (address.matches() ? address.group(1) : "") + (database.find() ? database.group() : "");
        secrets = Stream.concat(
                        Stream.ofNullable(password),
                        SECRETS.stream()
                                .flatMap(secret -> secret.matcher(url).results())
                                .map(match -> match.group(1)))
                .filter(secret -> !secret.isEmpty())
                .toList();
    }

    String getDescription() {
        return description;
    }

    /// Removes the URL and its secrets from `message`, a driver's connection error.
    String redactMessage(String message) {
        return SecretRedactor.redactSecrets(secrets, message.replace(url, description));
    }
}
