package io.millrace.it.simulation;

import io.millrace.api.sink.Sink;
import io.millrace.core.Millrace;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.simulation.SimulationStore;
import io.millrace.sql.SqlSession;
import io.millrace.testkit.RecordingFields.Row;
import java.util.List;

/// A real database, accessed through the JDBC sink.
final class SqlStore implements SimulationStore {
    private final Millrace writerClient;
    private final Millrace readerClient;
    private final SqlSession session;

    SqlStore(String url) {
        writerClient = Millrace.open(url);
        readerClient = Millrace.open(url);
        session = new SqlSession(readerClient, SqlSession.Caller.SCRIPT);
    }

    @Override
    public void reset(boolean hasKey) {
        if (!new Ledger(getReadSink()).listJobs().isEmpty()) {
            session.execute(
                    "DELETE FROM millrace_deletions; DELETE FROM millrace_rejects; DELETE FROM millrace_progress; DELETE FROM millrace_jobs");
        }
        session.execute(
                "DROP TABLE IF EXISTS t; CREATE TABLE t (id BIGINT %s, tag BIGINT, amount BIGINT CHECK (amount >= 0), note BIGINT DEFAULT %d)"
                        .formatted(hasKey ? "PRIMARY KEY" : "", DEFAULT_NOTE));
    }

    @Override
    public Sink getWriteSink() {
        return writerClient.getDatasources().getTargetSink();
    }

    @Override
    public Sink getReadSink() {
        return readerClient.getDatasources().getTargetSink();
    }

    @Override
    public List<Row> listRows() {
        return session.execute("SELECT id, tag, amount, note FROM t").rows().stream()
                .map(Row::of)
                .toList();
    }

    @Override
    public void close() {
        session.close();
        readerClient.close();
        writerClient.close();
    }
}
