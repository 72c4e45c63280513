package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import io.millrace.api.data.Type;
import io.millrace.api.ledger.JobRecord.Status;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowError;
import io.millrace.api.source.Split;
import io.millrace.testkit.MemoryTable;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ErrorLimitTest extends LoaderTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"x,c", "3,bad"})
    void invalidRowBlocksItsSplitAfterAllEarlierMessagesAreCommitted(String invalidRow) {
        createJob(createJobBuilder());

        Status status = loadUntilFailure("1,a", "2,b\n" + invalidRow, "4,d");

        assertThat(status.isBlocking(new Split("s"), ErrorCode.INVALID_ROW)).isTrue();
        assertThat(status.reason()).startsWith("s offset 1, line 2").doesNotContain("ROUTINE LOAD");
        assertThat(status.remediations())
                .last()
                .extracting(Remediation::action, Remediation::subject)
                .containsExactly(Action.SKIP_ROW, "j");
        assertThat(table.formatRows()).containsExactly("1,a");

        millrace.lifecycle().resume("j", true);
        assertThat(loadUntilFailure("5,bad").reason()).startsWith("s offset 3");
        assertThat(table.formatRows()).containsExactly("1,a", "2,b", "4,d");
        assertThat(listRejectedRows()).containsExactly(invalidRow);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"1|2024-01-05; FIELD_DELIMITER", "1,05.01.2024; DATE_FORMAT"})
    void optionAdviceIsARemediationOfTheErrorAndTextInTheReject(String invalidRow, String option) {
        sink.createTable(
                "t",
                MemoryTable.integerColumn("id"),
                new Column("day", new Type.Date(), "DATE", true, Column.Fill.NULL));
        createJob(createJobBuilder());

        Status status = loadUntilFailure(invalidRow);

        assertThat(status.reason()).doesNotContain(option);
        assertThat(status.remediations())
                .filteredOn(remediation -> remediation.action() == Action.SET_OPTION)
                .extracting(Remediation::subject)
                .contains(option);

        millrace.lifecycle().resume("j", true);
        loadMessages();
        assertThat(listRejects())
                .singleElement()
                .extracting(Reject::reason)
                .asString()
                .contains("set " + option);
    }

    @ParameterizedTest
    @CsvSource({"MISSING_PARENT, parent row", "MISSING_PARTITION, partition"})
    void rowWithAMissingDependencyIsNotAdvisedToBeSkipped(RowError.Kind kind, String dependency) {
        var dependencyExists = new AtomicBoolean();
        table.addConstraint(
                row -> dependencyExists.get() || !"early".equals(row.get(1)),
                new RowError("It is too early.", OptionalInt.empty(), null, kind));
        createJob(createJobBuilder().property("missing_partition_timeout", "0"));

        Status status = loadUntilFailure("1,a", "x,invalid\n2,early");

        assertThat(status.isBlocking(new Split("s"), ErrorCode.MISSING_DEPENDENCY))
                .isTrue();
        assertThat(status.remediations()).extracting(Remediation::action).containsExactly(Action.RESUME);
        assertThat(status.formatMessage())
                .contains("'2,early'", "creating the " + dependency)
                .doesNotContain("SKIP ERROR");

        dependencyExists.set(true);
        millrace.lifecycle().resume("j", false);
        assertThat(loadUntilFailure().errorCode()).isEqualTo(ErrorCode.INVALID_ROW);
    }

    @Test
    void errorCountSurvivesARestartAndIsResetByResume() {
        createJob(createJobBuilder().maxErrors(2));
        loadMessages("1,bad", "2,b", "x,c");
        restartMillrace();

        assertThat(loadUntilFailure("4,d", "5,bad", "6,f").reason())
                .contains("offset 4", "limit of 2 (max_error_number)");
        assertThat(table.formatRows()).containsExactly("2,b", "4,d");

        millrace.lifecycle().resume("j", false);
        assertThat(loadMessages().rejected()).isEqualTo(3);
    }

    @Test
    void workersShareOneLimit() {
        source.append("other", "1,bad", "2,bad");
        createJob(createJobBuilder().parallel(2).maxErrors(3));

        assertThat(loadUntilFailure("3,bad", "4,bad").reason()).contains("limit of 3 (max_error_number)");
        assertThat(millrace.getCounters("j").rejected()).isEqualTo(3);
    }

    @Test
    void ratioIsFirstCheckedAtAThousandRows() {
        createJob(createJobBuilder().maxErrorRatio(0.01));
        source.append("s", Collections.nCopies(10, "x,y").toArray(String[]::new));
        loadMessages(generateMessages(0, 990));

        assertThat(loadUntilFailure("x,y").reason()).contains("offset 1000", "11 of 1001", "max_filter_ratio = 0.01");
    }

    @Test
    void ratioIsCheckedWhenTheRunEnds() {
        createJob(createJobBuilder().maxErrorRatio(0.5));

        Status status = loadUntilFailure("1,bad", "2,bad", "3,c");

        assertThat(status.errorCode()).isEqualTo(ErrorCode.ERROR_LIMIT_EXCEEDED);
        assertThat(status.reason()).contains("2 of 3");
        assertThat(status.remediations())
                .extracting(Remediation::action)
                .containsExactly(Action.SHOW_REJECTS, Action.RESUME);
        assertThatThrownBy(() -> millrace.lifecycle().resume("j", true))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("SKIP ERROR");
    }

    @Test
    void ratioIsCheckedOnceTheWindowIsOlderThanMaxBatchInterval() {
        createJob(createJobBuilder().maxErrorRatio(0.1).property("max_batch_interval", "1"));
        source.append("s", "1,a", "2,bad");

        assertThat(millrace.start(List.of("j")).await().getFirst().formatMessage())
                .contains("1 of 2");
    }

    @Test
    void fullWindowResetsTheErrorCount() {
        createJob(createJobBuilder().maxErrors(1).property("max_batch_rows", "10"));
        source.append("s", "x,y");
        source.append("s", generateMessages(0, 120));

        assertThat(loadUntilFailure("x,y", "x,y").reason()).contains("offset 122");
    }

    @Test
    void unexpectedExceptionFailsTheJobRegardlessOfTheLimits() {
        createJob(createJobBuilder().maxErrors(9));
        source.failNextPoll(new IllegalStateException("password=hunter2"));

        assertThat(loadUntilFailure("1,a").formatMessage())
                .contains("IllegalStateException")
                .doesNotContain("hunter2");
    }
}
