package io.millrace.source.kinesis;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.HttpStatusCode;

/// Translates the SDK's exceptions into errors for users. None is kept as a cause, because a server may quote the
/// request's session token.
record KinesisExceptionTranslator(AwsConfig awsConfig, String stream) {
    private static final Set<String> INVALID_CREDENTIALS_CODES = Set.of(
            "UnrecognizedClient",
            "InvalidClientTokenId",
            "InvalidSignature",
            "IncompleteSignature",
            "SignatureDoesNotMatch",
            "MissingAuthenticationToken",
            "ExpiredToken");

    /// Error codes that are transient, although their HTTP status indicates a client error.
    private static final Set<String> TRANSIENT_CODES = Set.of(
            "ResourceNotFound",
            "ResourceInUse",
            "ExpiredNextToken",
            "RequestTimeout",
            "RequestExpired",
            "PriorRequestNotComplete",
            "InternalError",
            "IDPCommunicationError");

    static Optional<Throwable> findNetworkCause(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(IOException.class::isInstance)
                .findFirst();
    }

    MillraceException translateException(SdkException failure) {
        if (failure instanceof AwsServiceException serviceException && serviceException.awsErrorDetails() != null) {
            return translateException(serviceException, serviceException.awsErrorDetails());
        }
        return new OutageException(findNetworkCause(failure)
                .map(cause -> formatMessage(
                        "Cannot reach Kinesis " + awsConfig.formatLocation()
                                + (awsConfig.settings().find(AwsConfig.ROLE).isPresent() ? ", or STS" : ""),
                        cause.toString(),
                        "Check aws.region, aws.endpoint and the network"))
                .orElseGet(() -> formatMessage(
                        "Cannot call Kinesis " + awsConfig.formatLocation(),
                        failure.getMessage(),
                        "Check aws.endpoint, and that credentials are available")));
    }

    /// Translates the failure of a request that ran on another thread.
    RuntimeException translateException(ExecutionException failure) {
        return switch (requireNonNullElse(failure.getCause(), failure)) {
            case SdkException cause -> translateException(cause);
            case RuntimeException cause -> cause;
            case Error cause -> throw cause;
            case Throwable cause -> new IllegalStateException(cause);
        };
    }

    InvalidJobException createStreamNotFoundError(List<String> existingStreams) {
        return new InvalidJobException(Wording.joinSentences(
                "Stream %s does not exist %s".formatted(Wording.quote(stream), awsConfig.formatLocation()),
                Wording.formatSuggestion(stream, existingStreams),
                "Check kinesis_stream and aws.region"));
    }

    private MillraceException translateException(AwsServiceException serviceException, AwsErrorDetails details) {
        String code = requireNonNullElse(details.errorCode(), "HTTP " + serviceException.statusCode())
                .replaceFirst("Exception$", "");
        boolean isSts = "Sts".equalsIgnoreCase(details.serviceName());
        String service = isSts ? "STS" : "Kinesis " + awsConfig.formatLocation();
        if (code.equals("ExpiredToken") && hasRefreshableCredentials(isSts)) {
            return new OutageException("%s rejected the credentials, which have expired.".formatted(service));
        } else if (INVALID_CREDENTIALS_CODES.contains(code)) {
            // The server's message may contain a token from the default provider chain, which redactSecrets() does not
            // know.
            return new InvalidJobException(("%s rejected the credentials (%s). Check aws.access_key, aws.secret_key"
                            + " and aws.session_token, or the default credentials, and the system clock.")
                    .formatted(service, code));
        }
        String summary = "%s returned %s for stream %s".formatted(service, code, Wording.quote(stream));
        if (serviceException.statusCode() >= 500
                || serviceException.isThrottlingException()
                || serviceException.statusCode() == HttpStatusCode.REQUEST_TIMEOUT
                || TRANSIENT_CODES.contains(code)) {
            return new OutageException(formatMessage(summary, details.errorMessage(), null));
        }
        String advice;
        if (isSts) {
            advice = "Check aws.role_arn, aws.external_id and the role's trust policy";
        } else if (code.startsWith("KMS")) {
            advice = "The job needs kms:Decrypt on the stream's key, which must be enabled";
        } else if (code.equals("AccessDenied")) {
            advice = "The job needs kinesis:DescribeStreamSummary, ListShards, GetShardIterator and GetRecords";
        } else {
            advice = "Check aws.endpoint and the job's other settings";
        }
        return new InvalidJobException(formatMessage(summary, details.errorMessage(), advice));
    }

    /// Whether the request's credentials come from a role or the default provider chain, which refresh automatically.
    private boolean hasRefreshableCredentials(boolean isSts) {
        return awsConfig.settings().find(AwsConfig.ACCESS_KEY).isEmpty()
                || (!isSts && awsConfig.settings().find(AwsConfig.ROLE).isPresent());
    }

    private String formatMessage(String summary, @Nullable String serverMessage, @Nullable String advice) {
        return Wording.joinSentences(
                summary, serverMessage == null ? null : awsConfig.redactSecrets(serverMessage), advice);
    }
}
