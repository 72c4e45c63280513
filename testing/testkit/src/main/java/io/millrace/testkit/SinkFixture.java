package io.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/// The base of the sink and ledger contracts: an empty target with one table, and a job with two splits.
public abstract class SinkFixture {
    /// The first split of [#JOB].
    protected static final Split EAST = new Split("east");
    /// The second split of [#JOB].
    protected static final Split WEST = new Split("west");
    /// The time in all records.
    protected static final Instant NOW = Instant.parse("2030-01-02T03:04:05Z");
    static final String TOKEN = "token";
    /// A running job.
    protected static final JobRecord JOB = new JobRecord(
            1,
            "job",
            JobKind.ROUTINE_LOAD,
            0,
            NOW,
            JobRecord.Status.of(JobRecord.State.RUNNING, NOW),
            "current",
            "original",
            null);

    static final LedgerKey EAST_KEY = new LedgerKey(LedgerKey.Kind.PROGRESS, JOB.id(), EAST.id());

    private static final MessageMetadata METADATA = new MessageMetadata(
            "a&b=c",
            3L,
            7L,
            NOW,
            ByteBuffer.wrap(new byte[] {0, (byte) 0xFF}),
            Map.of("é &", ByteBuffer.allocate(0)),
            true);

    private final List<Sink> openSinks = new ArrayList<>();

    /// Opens a sink as another process would. Within one test, all sinks share one target, which initially has no
    /// ledger.
    protected abstract Sink newSink();

    /// Creates an empty table with the columns `id`, a 64-bit integer primary key, and `name`, text with a
    /// constraint that rejects the value `bad`.
    protected abstract TableName createTable();

    /// Returns the committed rows of that table as `id,name`, ordered by id.
    protected abstract List<String> rows();

    @AfterEach
    void closeSinks() {
        openSinks.forEach(Sink::close);
    }

    /// Creates a table in `sink` as [#createTable] specifies it, for a test that is based on a [MemorySink].
    protected static MemoryTable createMemoryTable(MemorySink sink, String name) {
        return sink.createTable(name, MemoryTable.integerColumn("id"), MemoryTable.textColumn("name"))
                .setPrimaryKey("id")
                .addConstraint(row -> !"bad".equals(row.get(1)), new RowError("The name is invalid."));
    }

    /// Opens a sink that is closed after the test.
    protected Sink openSink() {
        openSinks.add(newSink());
        return openSinks.getLast();
    }

    /// Stores the job, and both splits with the same token.
    static void insertJob(Sink sink) {
        assertThat(tryWrites(
                        sink,
                        new LedgerWrite.Insert(new LedgerRecord.OfJob(JOB)),
                        new LedgerWrite.Insert(
                                new LedgerRecord.OfProgress(JOB.id(), createInitialProgress(EAST), TOKEN)),
                        new LedgerWrite.Insert(
                                new LedgerRecord.OfProgress(JOB.id(), createInitialProgress(WEST), TOKEN))))
                .isTrue();
    }

    /// Commits `writes`, or rolls back and returns `false` if a condition does not hold.
    static boolean tryWrites(Sink sink, LedgerWrite... writes) {
        try {
            return sink.getLedgerStore()
                    .runTransaction(new TransactionScope(TransactionScope.Purpose.CREATE_JOB, JOB.id()), access -> {
                        if (!access.writeLedger(List.of(writes))) {
                            throw new WriterFencedException();
                        }
                        return true;
                    });
        } catch (WriterFencedException _) {
            return false;
        }
    }

    /// Begins a transaction as core does, with a write of the first split.
    static Transaction beginBatch(Sink sink, WritePlan plan) {
        Transaction transaction = sink.begin(new TransactionScope(
                TransactionScope.Purpose.BATCH, JOB.id(), plan.table().name()));
        assertThat(transaction.writeLedger(List.of(new LedgerWrite.SetToken(EAST_KEY, TOKEN, TOKEN))))
                .isTrue();
        return transaction;
    }

    static void savePosition(Transaction transaction, int position) {
        List<LedgerWrite> writes = createProgress(position).stream()
                .<LedgerWrite>map(progress ->
                        new LedgerWrite.Update(new LedgerRecord.OfProgress(JOB.id(), progress, TOKEN), TOKEN))
                .toList();
        assertThat(transaction.writeLedger(writes)).isTrue();
    }

    static List<String> readPositions(Sink sink) {
        return sink.getLedgerStore().readLedger(LedgerQuery.ofJob(LedgerKey.Kind.PROGRESS, JOB.id())).stream()
                .map(record -> ((LedgerRecord.OfProgress) record)
                        .progress()
                        .nextPosition()
                        .token())
                .toList();
    }

    /// Returns a plan for the table `name`. With [WriteMode#REPLACE] the plan allows deletions.

    protected static WritePlan preparePlan(Sink sink, TableName name, WriteMode mode) {
        Function<Table, WritePlan> planner = table -> new WritePlan(
                table,
                table.columns(),
                mode,
                mode == WriteMode.REPLACE ? List.of(table.columns().getFirst().name()) : List.of(),
                List.of(),
                null,
                mode == WriteMode.REPLACE,
                List.of(),
                ZoneOffset.UTC,
                Settings.NONE);
        String id = sink.prepare(planner.apply(sink.describe(name)));
        Table prepared = sink.describe(name);
        assertThat(prepared.id()).isEqualTo(id);
        return planner.apply(prepared);
    }

    /// Returns a chunk of `rows` in the form `id,name`. A row with only an id is a deletion.
    protected static Chunk createChunk(WritePlan plan, String... rows) {
        Chunk chunk = plan.createChunk();
        for (String row : rows) {
            int commaIndex = row.indexOf(',');
            if (commaIndex < 0) {
                chunk.vector(0).setLong(chunk.size(), Long.parseLong(row));
                chunk.endDeletion();
                continue;
            }
            byte[] name = row.substring(commaIndex + 1).getBytes(UTF_8);
            chunk.vector(0).setLong(chunk.size(), Long.parseLong(row.substring(0, commaIndex)));
            chunk.vector(1).setBytes(chunk.size(), name, 0, name.length);
            chunk.endRow();
        }
        return chunk;
    }

    /// Returns the progress of `split` at the position `0`.
    protected static SplitProgress createInitialProgress(Split split) {
        return SplitProgress.createInitial(split, new Position("0"), NOW);
    }

    /// Returns the progress of both splits at `position`, with a non-default value in every field.
    protected static List<SplitProgress> createProgress(int position) {
        var counters = new LoadCounters(position, 2, 3, 4, 10, 5, 6, 7);
        return Stream.of(EAST, WEST)
                .map(split -> new SplitProgress(
                        split,
                        new Position(Integer.toString(position)),
                        counters,
                        new SplitProgress.ErrorWindow(NOW, 8, 9),
                        true,
                        "pending commit",
                        Map.of("", 1L, "a&b=é\0", 2L),
                        Map.of("orders", counters, "a&b=é,", LoadCounters.ofRows(1, 0, 0, 2)),
                        "order state"))
                .toList();
    }

    /// Returns a reject whose optional fields depend on the last digit of `id`.
    protected static Reject createReject(String id) {
        return new Reject(
                id,
                EAST,
                "offset 7",
                2,
                ByteBuffer.wrap(new byte[] {0, (byte) 0xFF, 'x'}),
                id.endsWith("1") ? ByteBuffer.wrap(new byte[] {'h', 0}) : null,
                id.endsWith("2") ? METADATA : MessageMetadata.NONE,
                id.endsWith("2") ? "Order's ü" : null,
                id.endsWith("1") ? "name" : null,
                "It's invalid.",
                NOW,
                false);
    }
}
