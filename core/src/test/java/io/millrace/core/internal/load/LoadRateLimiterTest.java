package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LoadRateLimiterTest {
    private final AtomicLong nanoClock = new AtomicLong();

    @ParameterizedTest
    @CsvSource({"100, 1000000, 10", "1000000, 2500, 20"})
    void stricterLimitDeterminesTheDuration(String rowsPerSecond, String bytesPerSecond, long expectedSeconds) {
        LoadRateLimiter limiter = createLimiter(
                Settings.NONE.with("max_rows_per_second", rowsPerSecond).with("max_bytes_per_second", bytesPerSecond));

        IntStream.rangeClosed(0, 1000).forEach(_ -> limiter.acquirePermits(50));

        assertThat(Duration.ofNanos(nanoClock.get())).isEqualTo(Duration.ofSeconds(expectedSeconds));
    }

    @Test
    void idleTimeAllowsABurstOfOneSecond() {
        LoadRateLimiter limiter = createLimiter(Settings.NONE.with("max_rows_per_second", "100"));
        nanoClock.set(Duration.ofHours(1).toNanos());

        assertThat(IntStream.range(0, 1000)
                        .takeWhile(_ -> !limiter.acquirePermits(1))
                        .count())
                .isEqualTo(101);
    }

    private LoadRateLimiter createLimiter(Settings properties) {
        return new LoadRateLimiter(properties, nanoClock::get, delay -> nanoClock.addAndGet(delay.toNanos()));
    }
}
