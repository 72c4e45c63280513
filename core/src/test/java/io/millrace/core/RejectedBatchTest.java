package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.sink.RowRejectedException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// A batch that an outlet rejects is discarded only if it is known not to be loaded. [FakeOutlet] overrides no default
/// method of the interface.
final class RejectedBatchTest extends RuntimeTestBase {
    private final RowRejectedException rejection = new RowRejectedException("A row is invalid.", null);
    private final FakeOutlet outlet = new FakeOutlet(sink);
    private final Millrace millrace = openMillrace(outlet.createFactory());

    @BeforeEach
    void createJob() {
        millrace.create(FakeOutlet.attachTo(millrace).build());
        source.append("s", "1", "2");
    }

    @Test
    void batchWhoseLabelIsLoadedIsCompleted() {
        outlet.responseFaults.add(() -> {
            throw rejection;
        });

        assertLoadedOnceAs("label1");
    }

    @Test
    void batchWhoseLabelIsAbsentIsDiscarded() {
        outlet.requestFaults.addAll(List.of(rejection, new InvalidJobException("A header is invalid.")));

        assertThat(assertFails(ErrorCode.GENERIC_ERROR, () -> millrace.catchUp("j")))
                .hasMessageContaining("No row of the batch was loaded");
        millrace.lifecycle().resume("j", false);
        assertFails(ErrorCode.INVALID_JOB, () -> millrace.catchUp("j"));
        millrace.lifecycle().resume("j", false);

        assertLoadedOnceAs("label3");
    }

    @Test
    void batchWhoseLabelIsUnknownIsDiscardedOnlyIfDeclaredNotLoaded() {
        outlet.forgetsLabels = true;
        outlet.requestFaults.addAll(List.of(rejection, rejection));

        assertThat(assertFails(ErrorCode.UNRESOLVED_BATCH, () -> millrace.catchUp("j")))
                .hasMessageContaining("A row is invalid.");
        millrace.lifecycle().resolveInDoubtBatch("j", JobKind.ROUTINE_LOAD, false);

        assertLoadedOnceAs("label2");
    }

    @Test
    void batchWithAnUnansweredRequestKeepsItsLabel() {
        outlet.requestFaults.addAll(List.of(new OutageException("The request timed out."), rejection));

        assertFails(ErrorCode.UNRESOLVED_BATCH, () -> millrace.catchUp("j"));
        millrace.lifecycle().resume("j", false);

        assertLoadedOnceAs("label1");
    }

    @Test
    void keptBatchThatIsRejectedAgainIsReadAgain() {
        outlet.requestFaults.addAll(List.of(new OutageException("The request timed out."), rejection, rejection));

        assertFails(ErrorCode.UNRESOLVED_BATCH, () -> millrace.catchUp("j"));
        millrace.lifecycle().resume("j", false);

        assertLoadedOnceAs("label2");
    }

    private void assertLoadedOnceAs(String label) {
        assertThat(millrace.catchUp("j").loaded()).isEqualTo(2);
        assertThat(outlet.rowCountsByLabel).isEqualTo(Map.of(label, 2L));
    }
}
