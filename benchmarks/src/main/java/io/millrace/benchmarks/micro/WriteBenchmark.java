package io.millrace.benchmarks.micro;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.benchmarks.baseline.JdbcRowWriter;
import io.millrace.benchmarks.data.Dataset;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.data.TableSchema;
import io.millrace.benchmarks.data.Workload;
import io.millrace.benchmarks.harness.Sql;
import io.millrace.core.Millrace;
import io.millrace.core.internal.ledger.FencingProtocol;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.sandbox.PostgresSandbox;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/// Measures writing typed values to PostgreSQL, in nanoseconds per row. Millrace commits once, with its ledger update,
/// and the baselines commit each batch.
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(WriteBenchmark.ROW_COUNT)
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 5, time = 2)
@Fork(1)
public class WriteBenchmark {
    static final int ROW_COUNT = 50_000;

    private final List<Object[]> rows = LongStream.range(0, ROW_COUNT)
            .mapToObj(id -> TableSchema.LINEITEM.generateRow(id).toArray())
            .toList();
    private final PostgresSandbox postgres = PostgresSandbox.start();
    private final String url = postgres.newDatabase();
    private final Millrace millrace = Millrace.open(url);
    private final Sink sink = millrace.getDatasources().getTargetSink();
    private final Handle handle =
            Jdbi.create(() -> JdbcRowWriter.openConnection(url)).open();
    private final WritePlan plan;
    private final Chunk chunk;
    private SplitClaim claim;

    @SuppressWarnings("NullAway.Init") // JMH calls openJdbcWriter.
    private JdbcRowWriter jdbcWriter;

    public WriteBenchmark() {
        Sql.executeStatements(url, Scenario.EMPTY_LINE_ITEMS.formatSetupStatements());
        Table table = sink.describe(TableName.of("target"));
        plan = WritePlan.forInsert(table, table.columns(), ZoneOffset.UTC, Settings.NONE);
        chunk = ChunkFiller.ofLineItems()
                .fillChunk(ImmutableList.copyOf(Dataset.ofLineItems(ROW_COUNT).generateMessages(new byte[0])));
        var split = new Split("all");
        var job = new JobRecord(
                1,
                "j",
                JobKind.ROUTINE_LOAD,
                0,
                Instant.EPOCH,
                JobRecord.Status.of(JobRecord.State.RUNNING, Instant.EPOCH),
                "",
                "",
                null);
        new Ledger(sink).insertJob(job, List.of(SplitProgress.createInitial(split, new Position("0"), Instant.EPOCH)));
        claim = new Ledger(sink).claimSplits(job, null, Set.of(split));
    }

    @Setup
    public void openJdbcWriter() throws SQLException {
        jdbcWriter = new JdbcRowWriter(url, TableSchema.LINEITEM, Workload.INSERT);
    }

    @Setup(Level.Iteration)
    public void truncateTable() {
        Sql.executeStatements(url, List.of("TRUNCATE target", "CHECKPOINT"));
    }

    @TearDown
    public void closeResources() throws SQLException {
        jdbcWriter.close();
        handle.close();
        millrace.close();
        postgres.close();
    }

    @Benchmark
    public void writeWithMillrace() {
        try (Transaction transaction = sink.begin(new TransactionScope(
                TransactionScope.Purpose.BATCH, claim.jobId(), plan.table().name()))) {
            var protocol = new FencingProtocol(transaction, claim.jobId());
            SplitClaim renewed = protocol.renewClaim(claim);
            SinkWriter<Chunk> writer = transaction.openWriter(plan);
            writer.write(chunk);
            writer.flush();
            claim = protocol.saveBatch(renewed, claim.progress(), List.of(), List.of());
            transaction.commit();
        }
    }

    @Benchmark
    public void writeWithJdbcBatches() throws SQLException {
        for (Object[] row : rows) {
            jdbcWriter.writeRow(row);
        }
    }

    @Benchmark
    public void writeWithJdbiBatches() throws SQLException {
        for (List<Object[]> batch : Lists.partition(rows, JdbcRowWriter.BATCH_SIZE)) {
            try (PreparedBatch insert = handle.prepareBatch(TableSchema.LINEITEM.formatInsert())) {
                batch.forEach(insert::add);
                insert.execute();
            }
            handle.getConnection().commit();
        }
    }
}
