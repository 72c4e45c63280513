package io.millrace.source.kinesis;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.DefaultRetryStrategy;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.LimitExceededException;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/// A Kinesis client, and the resources that must be closed with it.
record KinesisClientHandle(KinesisClient client, List<SdkAutoCloseable> resources) implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_ATTEMPTS = 3;

    /// Creates a client without performing any I/O.
    static KinesisClientHandle of(Settings settings) {
        var resources = new ArrayList<SdkAutoCloseable>();
        AwsCredentialsProvider baseCredentials = createBaseCredentials(settings);
        if (baseCredentials instanceof SdkAutoCloseable chain) {
            resources.add(chain);
        }
        AwsCredentialsProvider credentials = settings.find(AwsConfig.ROLE).isPresent()
                ? createRoleCredentials(settings, baseCredentials, resources)
                : baseCredentials;
        return new KinesisClientHandle(
                buildClient(KinesisClient.builder(), settings, AwsConfig.ENDPOINT, credentials), resources);
    }

    @Override
    public void close() {
        client.close();
        resources.reversed().forEach(SdkAutoCloseable::close);
    }

    private static AwsCredentialsProvider createBaseCredentials(Settings settings) {
        if (settings.find(AwsConfig.ACCESS_KEY).isEmpty()) {
            return DefaultCredentialsProvider.builder().build();
        }
        String id = settings.get(AwsConfig.ACCESS_KEY);
        String secret = settings.get(AwsConfig.SECRET_KEY);
        return settings.find(AwsConfig.SESSION_TOKEN)
                .map(token -> StaticCredentialsProvider.create(AwsSessionCredentials.create(id, secret, token)))
                .orElseGet(() -> StaticCredentialsProvider.create(AwsBasicCredentials.create(id, secret)));
    }

    private static AwsCredentialsProvider createRoleCredentials(
            Settings settings, AwsCredentialsProvider baseCredentials, List<SdkAutoCloseable> resources) {
        StsClient sts = buildClient(StsClient.builder(), settings, AwsConfig.STS_ENDPOINT, baseCredentials);
        var role = StsAssumeRoleCredentialsProvider.builder()
                .stsClient(sts)
                .refreshRequest(request -> request.roleArn(settings.get(AwsConfig.ROLE))
                        .externalId(settings.find(AwsConfig.EXTERNAL_ID).orElse(null))
                        .roleSessionName("millrace"))
                .build();
        resources.addAll(List.of(sts, role));
        return role;
    }

    private static <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C buildClient(
            B builder, Settings settings, Option<URI> endpoint, AwsCredentialsProvider credentials) {
        settings.find(endpoint).ifPresent(builder::endpointOverride);
        // Without an explicit region and defaults mode, the SDK may query the EC2 instance metadata service.
        return builder.region(Region.of(settings.get(AwsConfig.REGION)))
                .defaultsMode(DefaultsMode.STANDARD)
                .credentialsProvider(credentials)
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(CONNECT_TIMEOUT)
                        .socketTimeout(SOCKET_TIMEOUT))
                .overrideConfiguration(client -> client.retryStrategy(DefaultRetryStrategy.standardStrategyBuilder()
                        .useClientDefaults(false)
                        .maxAttempts(MAX_ATTEMPTS)
                        .retryOnException(KinesisClientHandle::isRetriable)
                        .build()))
                .build();
    }

    /// Throttling is handled by [FetchRateController] instead, which backs off for longer and blocks no thread.
    private static boolean isRetriable(Throwable failure) {
        return failure instanceof AwsServiceException serviceException
                ? serviceException.statusCode() >= 500
                        || serviceException.isClockSkewException()
                        || serviceException instanceof LimitExceededException
                : KinesisExceptionTranslator.findNetworkCause(failure).isPresent();
    }
}
