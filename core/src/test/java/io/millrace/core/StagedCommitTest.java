package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.core.internal.commit.UnresolvedBatchException;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.CreateMode;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class StagedCommitTest extends RuntimeTestBase {
    private final FakeOutlet outlet = new FakeOutlet(sink);
    private final Millrace millrace = openMillrace(outlet.createFactory());
    private final Job job = FakeOutlet.attachTo(millrace).build();

    @BeforeEach
    void createJobWhoseFirstResponseIsLost() {
        millrace.create(job);
        source.append("s", "1", "2");
        outlet.responseFaults.add(() -> {
            throw new OutageException("The response was lost.");
        });
    }

    @Test
    void loadedBatchIsNotSentAgain() {
        assertThat(millrace.catchUp("j").loaded()).isEqualTo(2);
        assertThat(outlet.rowCountsByLabel).isEqualTo(Map.of("label1", 2L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void batchInDoubtIsSentAgainOnlyIfDeclaredNotLoaded(boolean isLoaded) {
        outlet.forgetsLabels = true;
        assertThat(listActions(assertFails(ErrorCode.UNRESOLVED_BATCH, () -> millrace.catchUp("j"))))
                .containsExactly(Remediation.Action.RESOLVE_BATCH);
        assertFails(ErrorCode.INVALID_JOB_STATE, () -> millrace.alter("j", JobUpdate.RESET));

        millrace.lifecycle().resolveInDoubtBatch("j", JobKind.ROUTINE_LOAD, isLoaded);

        assertThat(millrace.catchUp("j").loaded()).isEqualTo(2);
        assertThat(outlet.rowCountsByLabel).isEqualTo(Map.of("label1", isLoaded ? 2L : 4L));
    }

    @Test
    void stopReportsABatchThatRemainsInDoubt() {
        outlet.forgetsLabels = true;
        assertFails(ErrorCode.UNRESOLVED_BATCH, () -> millrace.catchUp("j"));

        assertThat(millrace.lifecycle().stop("j").pendingCommitError()).isInstanceOf(UnresolvedBatchException.class);
    }

    @Test
    void frameworkCannotHoldTheJob() {
        var failures = new CopyOnWriteArrayList<String>();

        var _ = millrace.hold(job, CreateMode.FAIL, "framework", failures::add).await();

        assertThat(failures).singleElement().asString().contains("the outlet has no transactions");
    }
}
