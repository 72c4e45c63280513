package io.millrace.core.internal.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WriteMode;
import io.millrace.testkit.MemoryTable;
import org.junit.jupiter.api.Test;

/// Loads into a sink that has only the required methods, and so no row-level errors.
final class RedoTransactionTest extends LoaderTestBase {
    private record MinimalSink(Sink delegate) implements Sink {
        @Override
        public String description() {
            return "minimal";
        }

        @Override
        public Table describe(TableName name) {
            Table table = delegate.describe(name);
            return new Table(name, "", table.columns(), table.keys());
        }

        @Override
        public Transaction begin(TransactionScope scope) {
            return delegate.begin(scope);
        }
    }

    @Override
    Sink getSink() {
        return new MinimalSink(sink);
    }

    @Test
    void invalidRowsAreIsolatedAndReplayed() {
        createJob(createJobBuilder().maxErrors(10));
        source.append("s", "-1,bad");
        source.append("s", generateMessages(0, 1_000));
        source.append("s", "-2,n\n-3,bad\n-4,n", "x,n", "7,duplicate");

        LoadCounters counters = loadMessages("-5,bad");

        assertThat(counters)
                .extracting(LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(1_002L, 5L);
        assertThat(table.getRows()).hasSize(1_002);
        assertThat(listRejectedRows())
                .map(String::strip)
                .containsExactly("-1,bad", "-3,bad", "x,n", "7,duplicate", "-5,bad");
        assertThat(listRejects().getFirst().reason()).contains("The name is invalid.");

        MemoryTable unconstrained =
                sink.createTable("t", MemoryTable.integerColumn("id"), MemoryTable.textColumn("name"));
        millrace.lifecycle().replayRejects("j", true);

        assertThat(unconstrained.formatRows()).containsExactly("-1,bad", "-3,bad", "7,duplicate", "-5,bad");
        assertThat(listRejectedRows()).containsExactly("x,n");
    }

    @Test
    void rowsBeforeAnInvalidRowBeyondTheLimitAreCommitted() {
        createJob(createJobBuilder());

        JobRecord.Status status = loadUntilFailure("1,a", "2,b", "3,bad", "4,d");

        assertThat(status.reason()).contains("offset 2", "The name is invalid.");
        assertThat(table.formatRows()).containsExactly("1,a", "2,b");
    }

    @Test
    void onlyInsertsAreSupportedByDefault() {
        assertThatThrownBy(() -> createJob(createJobBuilder().mode(WriteMode.REPLACE)))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("minimal only inserts rows");
    }
}
