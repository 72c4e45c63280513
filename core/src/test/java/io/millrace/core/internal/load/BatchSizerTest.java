package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

final class BatchSizerTest {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final AtomicLong nanoClock = new AtomicLong();
    private final BatchSizer sizer = new BatchSizer(Duration.ofSeconds(60), nanoClock::get);

    @Test
    void firstBatchesOfSlowTableFitMaxBatchInterval() {
        var oneSecondSizer = new BatchSizer(Duration.ofSeconds(1), nanoClock::get);
        for (int i = 0; i < 5; i++) {
            long elapsedNanos = oneSecondSizer.getRowLimit() * 2 * NANOS_PER_MILLI;
            assertThat(elapsedNanos).isBetween(500 * NANOS_PER_MILLI, 1000 * NANOS_PER_MILLI);
            oneSecondSizer.recordCommit(oneSecondSizer.getRowLimit(), elapsedNanos);
        }
    }

    @Test
    void oneFastCommitRaisesRowLimit() {
        sizer.recordCommit(15_000, 15 * NANOS_PER_MILLI);

        assertThat(sizer.getRowLimit()).isEqualTo(4_000_000);
    }

    @Test
    void batchesShrinkAfterATimeoutAndGrowToBelowItsDuration() {
        assertThat(sizer.recordTimeout(2000, 3000 * NANOS_PER_MILLI)).isTrue();
        assertThat(sizer.getRowLimit()).isEqualTo(250);

        commitFullBatches(2 * NANOS_PER_MILLI);
        assertThat(sizer.getRowLimit()).isEqualTo(600);

        commitFullBatches(NANOS_PER_MILLI / 100);
        assertThat(sizer.getRowLimit()).isEqualTo(120_000);

        nanoClock.set(Duration.ofMinutes(6).toNanos());
        commitFullBatches(NANOS_PER_MILLI / 100);
        assertThat(sizer.getRowLimit()).isEqualTo(400_000);
    }

    @Test
    void highFixedCostDoesNotReduceBatchesToOneRow() {
        for (int i = 0; i < 100; i++) {
            sizer.recordCommit(sizer.getRowLimit(), 6000 * NANOS_PER_MILLI);
        }

        assertThat(sizer.getRowLimit()).isEqualTo(50);
    }

    @Test
    void singleRowTimeoutCannotReduceRowLimit() {
        assertThat(sizer.recordTimeout(7, 100 * NANOS_PER_MILLI)).isTrue();
        assertThat(sizer.recordTimeout(7, 100 * NANOS_PER_MILLI)).isFalse();
    }

    private void commitFullBatches(long nanosPerRow) {
        for (int i = 0; i < 10; i++) {
            sizer.recordCommit(sizer.getRowLimit(), sizer.getRowLimit() * nanosPerRow);
        }
    }
}
