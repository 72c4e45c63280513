package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class BatchLoaderTest extends LoaderTestBase {
    @Test
    void eachMessageIsDecodedIndependentlyOfItsTerminator() {
        createJob(createJobBuilder());

        LoadCounters counters = loadMessages("\uFEFF1,a", "2,b\n", "3,c\r\n4,d\r\n", null);

        assertThat(table.formatRows()).containsExactly("1,a", "2,b", "3,c", "4,d");
        assertThat(counters)
                .extracting(LoadCounters::read, LoadCounters::loaded, LoadCounters::filtered)
                .containsExactly(5L, 4L, 1L);
    }

    @Test
    void noBatchExceedsMaxBatchRowsOrMaxBatchSize() {
        createJob(createJobBuilder().property("max_batch_rows", "100").property("max_batch_size", "550"));

        loadMessages(generateMessages(0, 1000));

        assertThat(batches).isNotEmpty().allMatch(batch -> batch.read() <= 100 && batch.bytes() <= 550);
        assertThat(table.getRows()).hasSize(1000);
    }

    @Test
    void messageIsNeverDividedAmongBatches() {
        createJob(createJobBuilder().property("max_batch_rows", "2"));

        loadMessages("1,a\n2,b\n3,c", "4,d");

        assertThat(batches).extracting(LoadCounters::loaded).containsExactly(3L, 1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "3", "1000"})
    void everyRowHasExactlyOneOutcome(String maxBatchRows) {
        Expression idIsNotFive = Expression.call(
                Operator.NOT_EQUAL, new Expression.ColumnReference("id"), new Expression.StringLiteral("5"));
        createJob(createJobBuilder()
                .mode(WriteMode.IGNORE)
                .where(idIsNotFive)
                .maxErrors(9)
                .property("max_batch_rows", maxBatchRows));
        String[] messages = {"1,a", "1,duplicate", "2,bad\n3,c", "x,d", "5,filtered", "3,duplicate\n6,f"};

        LoadCounters counters = loadMessages(messages);

        assertThat(table.formatRows()).containsExactly("1,a", "3,c", "6,f");
        assertThat(listRejectedRows()).containsExactly("2,bad", "x,d");
        assertThat(counters)
                .extracting(
                        LoadCounters::loaded,
                        LoadCounters::filtered,
                        LoadCounters::ignored,
                        LoadCounters::rejected,
                        LoadCounters::bytes)
                .containsExactly(
                        3L, 1L, 2L, 2L, (long) String.join("", messages).length());
        assertThat(batches.stream().reduce(LoadCounters.ZERO, LoadCounters::plus))
                .isEqualTo(counters);
    }

    @Test
    void rejectKeepsTheLocationAndTheBytesOfItsRow() {
        createJob(createJobBuilder().maxErrors(2));

        loadMessages("1,a", "2,b\nx,c\n4,bad");

        assertThat(listRejects())
                .extracting(reject -> "%s %s, line %d".formatted(reject.split().id(), reject.location(), reject.line()))
                .containsExactly("s offset 1, line 2", "s offset 1, line 3");
        assertThat(listRejects()).extracting(Reject::column).containsExactly("id", null);
        assertThat(listRejectedRows()).containsExactly("x,c", "4,bad");
    }

    @Test
    void isolationEndsAfterEnoughValidMessages() {
        var selector = new WriteModeSelector();
        var claim = new SplitClaim(1, "token", List.of());
        assertThat(selector.requiresIsolation(claim)).isFalse();

        selector.recordInvalidRow(500);
        selector.recordCommit(200_499, false);
        assertThat(selector.requiresIsolation(claim)).isTrue();

        selector.recordCommit(1, true);
        selector.recordCommit(199_999, false);
        assertThat(selector.requiresIsolation(claim)).isTrue();

        selector.recordCommit(1, false);
        assertThat(selector.requiresIsolation(claim)).isFalse();
    }
}
