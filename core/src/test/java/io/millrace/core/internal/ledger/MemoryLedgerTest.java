package io.millrace.core.internal.ledger;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.testkit.MemorySink;
import io.millrace.testkit.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class MemoryLedgerTest extends FencingContract {
    private final MemorySink sink = new MemorySink();
    private final MemoryTable table = createMemoryTable(sink, "t");

    @Override
    protected Sink newSink() {
        return sink;
    }

    @Override
    protected TableName createTable() {
        return TableName.of("t");
    }

    @Override
    protected List<String> rows() {
        return table.formatRows();
    }

    @Override
    protected boolean waitsForOpenBatches() {
        return false;
    }

    /// A proxy or a trigger can roll back a transaction without an error, so that later statements run in a new
    /// one.
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void batchWhoseRenewalWasRolledBackCannotSaveProgress(int changedIndex) {
        SplitClaim claim = startJob(sink);
        var scope = new TransactionScope(TransactionScope.Purpose.BATCH, JOB.id());
        var progress = new ArrayList<>(claim.progress());
        progress.set(changedIndex, createProgress(1).get(changedIndex));

        try (Transaction first = sink.begin(scope);
                Transaction second = sink.begin(scope)) {
            SplitClaim renewed = new FencingProtocol(first, JOB.id()).renewClaim(claim);

            assertThatThrownBy(() ->
                            new FencingProtocol(second, JOB.id()).saveBatch(renewed, progress, List.of(), List.of()))
                    .isInstanceOf(WriterFencedException.class);
        }
    }
}
