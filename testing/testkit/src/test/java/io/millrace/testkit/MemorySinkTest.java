package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

final class MemorySinkTest extends MultiTableSinkContract {
    private final MemorySink sink = new MemorySink();
    private final MemoryTable table = createMemoryTable(sink, "people");
    private final MemoryTable secondTable = createMemoryTable(sink, "pets");

    @Override
    protected TableName createSecondTable() {
        return TableName.of("pets");
    }

    @Override
    protected List<String> readSecondTable() {
        return secondTable.formatRows();
    }

    @Override
    protected Sink newSink() {
        return sink;
    }

    @Override
    protected TableName createTable() {
        return TableName.of("people");
    }

    @Override
    protected List<String> rows() {
        return table.formatRows().stream()
                .sorted(Comparator.comparingLong(row -> Long.parseLong(row.substring(0, row.indexOf(',')))))
                .toList();
    }

    @Test
    void concurrentTransactionsCommitUnlessTheirKeysConflict() {
        WritePlan plan = preparePlan(sink, createTable(), WriteMode.INSERT);

        commitConcurrently(plan, "1,east", "2,west");
        assertThatThrownBy(() -> commitConcurrently(plan, "3,east", "3,west")).isInstanceOf(OutageException.class);

        assertThat(rows()).containsExactly("1,east", "2,west", "3,east");
    }

    private void commitConcurrently(WritePlan plan, String eastRow, String westRow) {
        var scope = new TransactionScope(TransactionScope.Purpose.BATCH, JOB.id());
        try (Transaction east = sink.begin(scope);
                Transaction west = sink.begin(scope)) {
            east.openWriter(plan).write(createChunk(plan, eastRow));
            west.openWriter(plan).write(createChunk(plan, westRow));
            east.commit();
            west.commit();
        }
    }
}
