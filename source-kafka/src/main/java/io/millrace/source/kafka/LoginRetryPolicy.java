package io.millrace.source.kafka;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Decides whether a failed login is retried. Kafka reports throttling and an identity provider's outage as it reports
/// invalid credentials, so a failure is transient if the same settings have worked before, until [#TIMEOUT] elapses.
/// Thread-safe.
record LoginRetryPolicy(Context context, History history) {
    static final Duration TIMEOUT = Duration.ofMinutes(10);

    /// The logins of all jobs. It outlives a source, which is created again after a transient failure.
    ///
    /// @param deadlines when the retries end, for each login that has worked; [Instant#MAX] while it is not failing
    record History(InstantSource clock, Map<LoginKey, Instant> deadlines) {
        History(InstantSource clock) {
            this(clock, new ConcurrentHashMap<>());
        }
    }

    /// It has only a hash of the settings, so that the history retains no secret.
    record LoginKey(String job, int settingsHash) {}

    /// Records that a new client has logged in.
    void recordLogin() {
        history.deadlines().put(getKey(), Instant.MAX);
    }

    /// Records that the job logged in when it was created, which may have been in another process. That does not apply
    /// to a password, which depends on no other service and may have been changed since.
    void recordEarlierLogin() {
        if (!SaslConfig.usesPassword(context.settings())) {
            history.deadlines().putIfAbsent(getKey(), Instant.MAX);
        }
    }

    /// Returns a transient failure, or else a permanent one that ends with `advice`.
    MillraceException createLoginError(String reason, String advice, Throwable cause) {
        Instant now = history.clock().instant();
        Instant deadline = history.deadlines()
                .computeIfPresent(
                        getKey(), (_, previous) -> previous.equals(Instant.MAX) ? now.plus(TIMEOUT) : previous);
        // After a permanent failure, core creates a source with the rotated secret.
        boolean isRetried = deadline != null
                && now.isBefore(deadline)
                && context.settings().equals(context.references().resolveSettings());
        return isRetried
                ? new OutageException(
                        "%s The job has logged in before, so this may be temporary. %s".formatted(reason, advice),
                        cause)
                : new InvalidJobException(reason + " " + advice, cause);
    }

    private LoginKey getKey() {
        return new LoginKey(context.job(), context.settings().hashCode());
    }
}
