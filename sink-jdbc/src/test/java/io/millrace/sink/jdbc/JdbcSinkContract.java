package io.millrace.sink.jdbc;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.testkit.MultiTableSinkContract;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;

/// The sink contract for the database at a JDBC URL.
abstract class JdbcSinkContract extends MultiTableSinkContract {
    abstract String getUrl();

    @Override
    protected Sink newSink() {
        return (Sink) new JdbcPlugin()
                .factories()
                .getFirst()
                .create(new Context("", Settings.NONE.with("url", getUrl()), _ -> {}));
    }

    @Override
    protected TableName createTable() {
        return createTable("items");
    }

    @Override
    protected TableName createSecondTable() {
        return createTable("parts");
    }

    @Override
    protected List<String> rows() {
        return readTable("items");
    }

    @Override
    protected List<String> readSecondTable() {
        return readTable("parts");
    }

    private TableName createTable(String name) {
        Jdbi.create(getUrl())
                .useHandle(handle ->
                        handle.execute("CREATE TABLE %s (id BIGINT PRIMARY KEY, name VARCHAR(99) CHECK (name <> 'bad'))"
                                .formatted(name)));
        return TableName.of(name);
    }

    private List<String> readTable(String name) {
        return Jdbi.create(getUrl())
                .withHandle(handle -> handle.select("SELECT id, name FROM %s ORDER BY id".formatted(name))
                        .map((row, _) -> row.getLong(1) + "," + requireNonNullElse(row.getString(2), ""))
                        .list());
    }

    @Test
    void newerLedgerFormatIsRejected() {
        try (Sink sink = newSink()) {
            var status = JobRecord.Status.of(JobRecord.State.RUNNING, Instant.EPOCH);
            new Ledger(sink)
                    .insertJob(
                            new JobRecord(1, "job", JobKind.ROUTINE_LOAD, 0, Instant.EPOCH, status, "", "", null),
                            List.of());
            Jdbi.create(getUrl()).useHandle(handle -> handle.execute("UPDATE millrace_jobs SET format = 99"));

            assertThatThrownBy(new Ledger(sink)::listJobs).hasMessageContainingAll("format 99", "Upgrade Millrace");
        }
    }
}
