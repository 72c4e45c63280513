package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Settings;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.SplitProgress.ErrorWindow;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

/// Tests a budget that is shared with another process, whose split is [#OTHER].
final class ErrorBudgetTest {
    private static final Split OWN = new Split("own");
    private static final Split OTHER = new Split("other");
    private static final Instant START = Instant.ofEpochSecond(1);
    private static final long WINDOW_ROW_COUNT = 2_000_000;

    private final List<SplitProgress> claimed = List.of(createProgress(OWN, START, WINDOW_ROW_COUNT, 0));
    private final ErrorBudget budget = new ErrorBudget(
            Settings.NONE.with("max_error_number", "5").with("max_batch_rows", "200000"),
            claimed,
            InstantSource.fixed(START.plusSeconds(9)));

    @Test
    void onlyASharedBatchWithInvalidRowsRequiresALedgerCheck() {
        budget.addCounts(OWN, 10, 1);
        assertThat(budget.requiresLedgerCheck(claimed)).isFalse();

        budget.markShared();
        assertThat(budget.requiresLedgerCheck(claimed)).isTrue();

        budget.addCounts(OWN, 0, -1);
        assertThat(budget.requiresLedgerCheck(claimed)).isFalse();
    }

    @Test
    void batchIsMovedToTheWindowThatAnotherProcessCommittedFirst() {
        Instant otherStart = START.plusSeconds(8);
        budget.markShared();
        budget.rollWindowIfFull();
        assertThat(budget.requiresLedgerCheck(claimed)).isTrue();
        budget.addCounts(OWN, 10, 2);

        budget.checkAgainstLedger(List.of(claimed.getFirst(), createProgress(OTHER, otherStart, 10, 3)), claimed);

        assertThat(budget.getSplitWindow(OWN)).isEqualTo(new ErrorWindow(otherStart, 10, 2));
        assertThat(budget.tryAddCounts(OWN, 1, 1)).isPresent();
    }

    @Test
    void concurrentlyStartedWindowsShareOneLimit() {
        budget.markShared();
        budget.rollWindowIfFull();
        budget.addCounts(OWN, 10, 3);
        List<SplitProgress> jobProgress =
                List.of(claimed.getFirst(), createProgress(OTHER, START.plusSeconds(8), 10, 3));

        assertThatThrownBy(() -> budget.checkAgainstLedger(jobProgress, claimed))
                .isInstanceOf(BatchRestartException.class);
    }

    private static SplitProgress createProgress(Split split, Instant windowStart, long rowCount, long errorCount) {
        return SplitProgress.createInitial(split, new Position("0"), windowStart)
                .withErrorWindow(new ErrorWindow(windowStart, rowCount, errorCount));
    }
}
