package io.millrace.sink.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.FakeDorisServer.Fault;
import io.millrace.fixtures.MillraceFixture;
import java.util.ArrayList;
import java.util.EnumSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// Injects failures into the loads of each product.
@ParameterizedClass
@EnumSource(FakeDorisServer.Mode.class)
final class ExactlyOnceTest extends StreamLoadTestBase {
    @Parameter
    FakeDorisServer.Mode mode;

    @BeforeEach
    void setMode() {
        doris.mode = mode;
    }

    @Test
    void everyRowIsLoadedAndCountedOnceDespiteEachFault() {
        // Without immediate retries, each batch is recovered from the ledger.
        createJob(
                "",
                ", 'max_error_number' = '100', 'max_retries' = '%d'"
                        .formatted(mode == FakeDorisServer.Mode.DORIS ? 3 : 0));
        var expectedRows = new ArrayList<String>();

        for (Fault fault :
                EnumSet.complementOf(EnumSet.of(Fault.COMMIT_AND_EXPIRE_LABELS, Fault.ABORT_AND_EXPIRE_LABELS))) {
            doris.faults.add(fault);
            expectedRows.add("1|" + fault);
            LoadCounters counters = fixture.load("1," + fault, "2,bad", "3,bad");

            assertThat(doris.faults).isEmpty();
            assertThat(doris.getRows()).isEqualTo(expectedRows);
            assertThat(counters.loaded()).as(fault.name()).isEqualTo(expectedRows.size());
            assertThat(counters.rejected()).as(fault.name()).isEqualTo(2L * expectedRows.size());
        }
    }

    /// The only sentinel is the label of an empty load.
    @Test
    void firstBatchThatNeverArrivedIsSentAgain() {
        createJob("");
        fixture.restart();
        doris.faults.add(Fault.DISCONNECT_AFTER_HEADERS);

        assertThat(fixture.load("1,a").loaded()).isOne();
        assertThat(doris.getRows()).containsExactly("1|a");
    }

    @ParameterizedTest
    @CsvSource({"COMMIT_AND_EXPIRE_LABELS, LOADED", "ABORT_AND_EXPIRE_LABELS, NOT LOADED"})
    void expiredLabelRequiresManualResolution(Fault fault, String resolution) {
        createJob("", ", 'max_error_number' = '1'");
        doris.faults.add(fault);

        assertThat(fixture.loadUntilFailure("1,a", "2,bad")).contains("datax_doris_writer_", "ASSUME LOADED");
        fixture.execute("RESUME ROUTINE LOAD FOR j");
        assertThat(fixture.loadUntilFailure()).contains("datax_doris_writer_", "ASSUME LOADED");
        assertThat(fixture.getMillrace().getJobRecord("j").status().errorCode()).isEqualTo(ErrorCode.UNRESOLVED_BATCH);
        fixture.execute("RESUME ROUTINE LOAD FOR j ASSUME " + resolution);

        assertThat(fixture.load("3,b")).returns(2L, LoadCounters::loaded).returns(1L, LoadCounters::rejected);
        assertThat(doris.getRows()).containsExactly("1|a", "3|b");
    }

    @Test
    void rejectedBatchPausesTheJobAndShowsTheErrorLog() {
        createJob("");

        assertThat(fixture.loadUntilFailure("1,a", "2,bad"))
                .contains("too many filtered rows", "no partition for this tuple");
        assertThat(doris.getRows()).isEmpty();

        alterJob("PROPERTIES ('max_error_number' = '1')");
        assertThat(fixture.load()).returns(1L, LoadCounters::loaded).returns(1L, LoadCounters::rejected);
        assertThat(doris.getRows()).containsExactly("1|a");
    }

    @Test
    void batchWithOnlyInvalidRowsCompletesWithinTheErrorLimit() {
        createJob("", ", 'max_error_number' = '1'");

        assertThat(fixture.load("1,bad")).returns(0L, LoadCounters::loaded).returns(1L, LoadCounters::rejected);
        assertThat(fixture.loadUntilFailure("2,bad")).contains("too many filtered rows");
    }

    @Test
    void createRejectsWrongCredentialsAndMissingTable() {
        createDatasource("other", "wrong-password");

        assertThatThrownBy(() -> fixture.createJob("PROPERTIES ('datasource' = 'other', 'ledger' = 'target')"))
                .hasMessageContaining("rejected the credentials")
                .hasMessageNotContaining("wrong-password");
        assertThatThrownBy(() -> fixture.execute(
                        "CREATE ROUTINE LOAD j ON nope PROPERTIES ('datasource' = 'doris', 'ledger' = 'target')"
                                + MillraceFixture.FROM_MEMORY))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("table not found");
    }
}
