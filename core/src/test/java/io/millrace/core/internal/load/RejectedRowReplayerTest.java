package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.RowError;
import io.millrace.api.source.Split;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class RejectedRowReplayerTest extends LoaderTestBase {
    private final AtomicBoolean isConstraintEnabled = new AtomicBoolean(true);

    @BeforeEach
    void addRemovableConstraint() {
        table.addConstraint(
                row -> !isConstraintEnabled.get() || !"n".equals(row.get(1)),
                new RowError("The name n is not allowed."));
    }

    @Test
    void replayLoadsEachFixedRowOnceAndUpdatesTheTotals() {
        createJob(createJobBuilder().maxErrors(9999));
        source.append("s", "-1,a", "x,b");
        loadMessages(generateMessages(0, 1200));
        isConstraintEnabled.set(false);

        assertThat(millrace.lifecycle().replayRejects("j", false))
                .extracting(LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(1200L, 1L);
        assertThat(millrace.lifecycle().replayRejects("j", false))
                .extracting(LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(0L, 1L);

        assertThat(table.getRows()).hasSize(1201);
        assertThat(listRejectedRows()).containsExactly("x,b");
        assertThat(millrace.getCounters("j"))
                .extracting(LoadCounters::read, LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(1202L, 1201L, 1L);
    }

    @Test
    void rowThatIsStillInvalidKeepsItsIdentityAndGetsTheNewReason() {
        createJob(createJobBuilder().maxErrors(1));
        loadMessages("1,a", "2,b\n1,n");
        Reject original = listRejects().getFirst();
        assertThat(original.reason()).contains("is not allowed");
        isConstraintEnabled.set(false);

        assertThat(millrace.lifecycle().replayRejects("j", false).rejected()).isOne();

        assertThat(listRejects())
                .extracting(Reject::id, Reject::split, Reject::location, Reject::line, Reject::time)
                .containsExactly(tuple(original.id(), new Split("s"), "offset 1", 2L, original.time()));
        assertThat(listRejects().getFirst().reason()).contains("Duplicate primary key");
    }

    @Test
    void replayDoesNotConsumeTheErrorBudget() {
        createJob(createJobBuilder().maxErrors(3));
        loadMessages("1,bad", "2,bad");

        assertThat(millrace.lifecycle().replayRejects("j", false).rejected()).isEqualTo(2);

        assertThat(loadMessages("3,bad").rejected()).isEqualTo(3);
    }
}
