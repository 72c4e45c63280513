package io.millrace.core.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.core.ManualScheduler;
import io.millrace.core.internal.concurrent.BackoffRetrier.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class BackoffRetrierTest {
    private final OutageException failure = new OutageException("Connection refused.");

    private final ManualScheduler scheduler = new ManualScheduler();
    private final List<String> errors = new ArrayList<>();

    @Test
    void backoffDoublesUpToItsMaximumAndResetsAfterSuccess() {
        BackoffRetrier retrier = createRetrier(Policy.UNLIMITED);
        for (long maxMillis : List.of(100, 200, 400, 800, 1600, 3200, 5000, 5000)) {
            assertThat(retrier.recordFailure(failure).toMillis()).isBetween(maxMillis / 2, maxMillis);
        }

        retrier.recordSuccess();

        assertThat(errors).startsWith("Connection refused.").endsWith("");
        assertThat(retrier.recordFailure(failure).toMillis()).isBetween(50L, 100L);
    }

    @Test
    void pollMakesNoAttemptDuringBackoff() {
        BackoffRetrier retrier = createRetrier(Policy.UNLIMITED);
        Duration backoff = retrier.poll(() -> {
            throw failure;
        });

        assertThat(retrier.poll(() -> Duration.ofDays(1))).isEqualTo(backoff);
        scheduler.sleep(backoff);
        assertThat(retrier.poll(() -> Duration.ofDays(1))).isEqualTo(Duration.ofDays(1));
    }

    @Test
    void timeLimitedPolicyFailsAfterThirtySeconds() {
        Runnable failingTask = () -> {
            throw failure;
        };

        assertThatThrownBy(() ->
                        createRetrier(Policy.TIME_LIMITED).runUntilSuccess(failingTask, new OneShotLatch(scheduler)))
                .isInstanceOf(RetryTimeoutException.class)
                .hasCause(failure);
        assertThat(scheduler.getMonotonicTime()).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(35));
    }

    @Test
    void lockTimeoutsDoNotCountTowardsTheTimeout() {
        BackoffRetrier retrier = createRetrier(Policy.TIME_LIMITED);
        var lockTimeout = new OutageException(OutageException.Kind.LOCK_TIMEOUT, "The table is locked.", null);
        var _ = retrier.recordFailure(lockTimeout);
        scheduler.sleep(Duration.ofHours(1));

        assertThat(retrier.recordFailure(lockTimeout)).isPositive();
    }

    @Test
    void possiblyPermanentFailureIsNotRetriedIndefinitely() {
        BackoffRetrier retrier = createRetrier(Policy.UNLIMITED);
        var tooLarge = new OutageException(OutageException.Kind.POSSIBLY_PERMANENT, "The commit failed.", null);
        var _ = retrier.recordFailure(tooLarge);
        retrier.recordSuccess();
        for (int attempt = 1; attempt < 20; attempt++) {
            assertThat(retrier.recordFailure(tooLarge)).isPositive();
            assertThat(retrier.recordFailure(failure)).isPositive();
        }

        assertThatThrownBy(() -> retrier.recordFailure(tooLarge))
                .isExactlyInstanceOf(MillraceException.class)
                .hasMessageContainingAll("The commit failed.", "20 attempts");
    }

    private BackoffRetrier createRetrier(Policy policy) {
        return new BackoffRetrier(scheduler, policy, errors::add);
    }
}
