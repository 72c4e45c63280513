package io.millrace.core.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PendingCommitTest {
    @Test
    void encodingPreservesEveryFieldOfTheProgress() {
        SplitProgress initial = SplitProgress.createInitial(new Split("0"), new Position("7"), Instant.EPOCH);
        var counters = new LoadCounters(1, 2, 3, 4, 5, 6, 7, 8);
        SplitProgress advanced = initial.withCounters(counters)
                .withUnmappedFields(Map.of("note", 2L))
                .withTableCounters(Map.of("orders", counters, "a=b\n", LoadCounters.ZERO))
                .withOrderState(" 1:2\n");
        var commit = new PendingCommit(List.of(), List.of(advanced, initial), true, PendingCommit.Resolution.NONE, 0);

        assertThat(PendingCommit.decode(commit.encode())).isEqualTo(commit);
    }
}
