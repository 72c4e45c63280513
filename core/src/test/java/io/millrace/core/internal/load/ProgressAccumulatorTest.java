package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class ProgressAccumulatorTest {
    @Test
    void newErrorWindowChangesOnlyTheFirstSplitAndThoseOfTheBatch() {
        List<SplitProgress> committed = Stream.of("a", "b", "c")
                .map(id -> SplitProgress.createInitial(new Split(id), new Position("0"), Instant.EPOCH))
                .toList();
        Instant windowStart = Instant.ofEpochSecond(1);
        var budget = new ErrorBudget(Settings.NONE, List.of(), InstantSource.fixed(windowStart));
        var accumulator = new ProgressAccumulator(committed, () -> 0);

        accumulator.addCounts(new Split("c"), LoadCounters.ofRows(5, 0, 0, 0));
        accumulator.addValidRows(budget);
        List<SplitProgress> progress = accumulator.buildProgress(budget);

        assertThat(new SplitClaim(1, "token", committed).findChanges(progress))
                .map(SplitProgress::errorWindow)
                .containsExactly(
                        new SplitProgress.ErrorWindow(windowStart, 0, 0),
                        new SplitProgress.ErrorWindow(windowStart, 5, 0));
    }
}
