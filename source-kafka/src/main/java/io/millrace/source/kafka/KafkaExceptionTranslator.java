package io.millrace.source.kafka;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import java.net.InetSocketAddress;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.security.auth.login.LoginException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.BrokerNotAvailableException;
import org.apache.kafka.common.errors.IllegalSaslStateException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.errors.UnsupportedSaslMechanismException;

/// Translates the Kafka client's exceptions into transient or permanent errors that tell the user what to do.
///
/// The client omits passwords from its messages, except from JAAS errors, which [SaslConfig] prevents by validating the
/// text first.
record KafkaExceptionTranslator(
        ClientSettings clientSettings, TopicSubscription subscription, LoginRetryPolicy loginPolicy) {
    private static final String ALLOWED_URLS_PROPERTY = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

    /// Creates a client, which reads key stores, resolves host names and obtains any token, but does not connect yet.
    <T> T createClient(Supplier<T> constructor) {
        checkHostResolvable();
        try {
            return constructor.get();
        } catch (KafkaException e) {
            // The client throws the same exception type for a DNS failure as for an invalid setting.
            checkHostResolvable();
            if (hasCause(e, ConfigException.class)) {
                clientSettings.findTokenUrl().ifPresent(KafkaExceptionTranslator::checkUrlAllowed);
            } else if (hasCause(e, LoginException.class)) {
                throw loginPolicy.createLoginError(
                        "Cannot obtain the credentials for %s (%s).".formatted(clientSettings, formatReason(e)),
                        "Check the identity provider and the job's sasl.* options.",
                        e);
            }
            throw new InvalidJobException(
                    "The Kafka client rejected its settings (%s). Check the job's ssl.* and sasl.* options."
                            .formatted(formatReason(e)),
                    e);
        }
    }

    /// Only the operator may allow a URL, because the client would send it the credentials, or read it as a file.
    private static void checkUrlAllowed(String url) {
        if (Stream.of(System.getProperty(ALLOWED_URLS_PROPERTY, "").split(",", -1))
                .map(String::strip)
                .noneMatch(url::equals)) {
            throw new InvalidJobException(
                    "The Kafka client uses only the token endpoints that the JVM's system property %s lists. Start the JVM with -D%<s=URL, where URL is the value of sasl.oauthbearer.token.endpoint.url."
                            .formatted(ALLOWED_URLS_PROPERTY));
        }
    }

    private static boolean hasCause(Throwable failure, Class<? extends Throwable> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).anyMatch(type::isInstance);
    }

    private void checkHostResolvable() {
        if (clientSettings.getBrokers().stream()
                .allMatch(broker -> new InetSocketAddress(broker.host(), broker.port()).isUnresolved())) {
            throw new OutageException(
                    "Cannot reach %s: no such host. Check bootstrap.servers.".formatted(clientSettings));
        }
    }

    MillraceException translateException(Throwable failure) {
        String reason = formatReason(failure);
        return switch (failure) {
            case AuthenticationException exception -> createAuthenticationError(exception);
            case TopicAuthorizationException exception -> createAuthorizationError(exception.unauthorizedTopics());
            case AuthorizationException _ -> createAuthorizationError(List.of());
            case TimeoutException _ -> createTimeoutError(clientSettings.getApiTimeout(), failure);
            case InterruptedException _, InterruptException _ ->
                new OutageException("Interrupted while waiting for %s.".formatted(clientSettings), failure);
            // The client does not classify the last two as retriable, although a temporarily failing broker returns
            // them.
            case RetriableException _, BrokerNotAvailableException _, UnknownServerException _ ->
                new OutageException("%s is temporarily unavailable (%s).".formatted(clientSettings, reason), failure);
            default ->
                new MillraceException(
                        "Cannot read %s from %s (%s).".formatted(subscription.topics(), clientSettings, reason),
                        failure);
        };
    }

    OutageException createTimeoutError(Duration timeout, Throwable cause) {
        return new OutageException(
                "%s has not responded for %s ms. Check that its brokers are running and reachable."
                        .formatted(clientSettings, timeout.toMillis()),
                cause);
    }

    /// Whether the cause is a timeout of either the client or its caller.
    static boolean isTimeout(OutageException exception) {
        return exception.getCause() instanceof TimeoutException
                || exception.getCause() instanceof java.util.concurrent.TimeoutException;
    }

    /// @param topics empty if the broker has not named them
    InvalidJobException createAuthorizationError(Collection<String> topics) {
        return new InvalidJobException("%s does not authorize this user to read %s. Grant the user READ on %s."
                .formatted(
                        clientSettings,
                        topics.isEmpty() ? subscription.topics() : TopicFilter.formatTopics(topics),
                        topics.size() == 1
                                        || subscription
                                                .topics()
                                                .findSingleTopic()
                                                .isPresent()
                                ? "it"
                                : "them"));
    }

    MillraceException createTopicNotFoundError(SortedSet<String> missingTopics, Set<String> existingTopics) {
        String reason = "%s has no %s.".formatted(clientSettings, TopicFilter.formatTopics(missingTopics));
        if (subscription.topics().hasPattern()) {
            // A pattern selects only topics that have existed.
            return new MillraceException(
                    ErrorCode.SOURCE_DATA_LOSS,
                    reason + " The messages that the job had not read before the deletion are lost.",
                    new Remediation(
                            Remediation.Action.ALTER,
                            "To continue with the other topics",
                            loginPolicy.context().job(),
                            "FROM STREAM (%s)".formatted(subscription.formatRewindOptions(missingTopics))));
        }
        return new InvalidJobException("%s Create %s, or change kafka_topic. %s"
                .formatted(
                        reason,
                        missingTopics.size() == 1 ? "it" : "them",
                        Wording.formatSuggestion(
                                missingTopics.getFirst(),
                                existingTopics.stream().sorted().toList()))
                .strip());
    }

    private MillraceException createAuthenticationError(AuthenticationException exception) {
        String reason = formatReason(exception);
        return switch (exception) {
            case SslAuthenticationException _ ->
                new InvalidJobException(
                        ("The TLS handshake with %s failed (%s). Use a host name that the broker's"
                                        + " certificate lists, and trust its CA with 'ssl.truststore.type' = 'PEM'"
                                        + " and 'ssl.truststore.location' = 'ca.pem'.")
                                .formatted(clientSettings, reason),
                        exception);
            case IllegalSaslStateException _ ->
                new InvalidJobException(
                        "%s does not use SASL on this port.".formatted(clientSettings),
                        List.of(SaslConfig.createProtocolRemediation(KafkaSecurityProtocol.of(
                                clientSettings.getSecurityProtocol().hasTls(), false))),
                        exception);
            case UnsupportedSaslMechanismException _ ->
                new InvalidJobException(
                        "%s does not support the SASL mechanism (%s).".formatted(clientSettings, reason),
                        List.of(Remediation.setOption("To use another mechanism", SaslConfig.MECHANISM.name(), "")),
                        exception);
            default ->
                loginPolicy.createLoginError(
                        "Authentication with %s failed (%s).".formatted(clientSettings, reason),
                        "Check sasl.mechanism, and sasl.username and sasl.password or sasl.jaas.config.",
                        exception);
        };
    }

    /// Joins the failed operation, from the innermost [KafkaException], and the root cause.
    static String formatReason(Throwable failure) {
        Throwable innermostKafkaException = failure;
        Throwable rootCause = failure;
        while (rootCause.getCause() != null) {
            rootCause = rootCause.getCause();
            innermostKafkaException = rootCause instanceof KafkaException ? rootCause : innermostKafkaException;
        }
        return Stream.of(innermostKafkaException, rootCause)
                .map(KafkaExceptionTranslator::formatMessage)
                .distinct()
                .collect(joining(": "));
    }

    private static String formatMessage(Throwable failure) {
        String text = failure instanceof FileSystemException file
                ? "cannot read " + file.getFile()
                : requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
        // The message of a LoginException can be an entire stack trace.
        return Wording.escapeControlCharacters(
                        text.replaceFirst("(?s)\\R\\tat .*", "").strip())
                .replaceFirst("\\.$", "");
    }
}
