package io.millrace.core.simulation;

import static io.millrace.testkit.MemoryTable.integerColumn;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Equivalence;
import com.google.common.reflect.Reflection;
import io.millrace.api.Factory;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.sink.ForeignKeyLister;
import io.millrace.api.sink.ForeignKeyLister.Reference;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.MultiTableTransaction;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.Millrace;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.testkit.MemorySink;
import io.millrace.testkit.MemorySource;
import io.millrace.testkit.MemoryTable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/// Runs the job `j`, which mirrors Debezium's events from memory, on the real runtime in simulated time. Each table has
/// the columns `id`, `parent` and `n`. The tests number their rows in `n`, so that the order of the writes is visible.
final class SimulatedMirror extends FaultInjector implements AutoCloseable {
    private record TimestampedMessage(Message message, Instant timestamp) implements Message {
        @Override
        public ByteBuffer value() {
            return message.value();
        }

        @Override
        public Position position() {
            return message.position();
        }

        @Override
        public String location() {
            return message.location();
        }

        @Override
        public MessageMetadata envelope() {
            MessageMetadata original = message.envelope();
            return new MessageMetadata(
                    original.topic(),
                    null,
                    original.offset(),
                    Optional.ofNullable(original.findHeader(DebeziumLog.TIMESTAMP_HEADER))
                            .map(header -> Instant.parse(StandardCharsets.UTF_8.decode(header.duplicate())))
                            .orElse(timestamp),
                    original.key(),
                    original.headers(),
                    original.isTombstone());
        }
    }

    final MemorySource source = new MemorySource();
    final MemorySink sink = new MemorySink();
    final List<Reference> foreignKeys = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    /// For each commit that has written rows, their values of `n`.
    final List<List<Long>> commits = new ArrayList<>();
    /// A client, which does not crash.
    final Millrace client;
    private final List<SimulatedProcess> processes = new ArrayList<>();
    private Runnable commitListener = () -> {};
    private String lastError = "";
    private Instant messageTimestamp;
    private long fetchedCount;
    private boolean canPauseSplits = true;

    SimulatedMirror(long seed) {
        super(seed);
        client = openMillrace(createProcess(false));
    }

    static Job.Builder createJobBuilder() {
        return Job.multiTableBuilder("j").source("memory", Map.of()).format("json", Map.of("envelope", "debezium"));
    }

    MemoryTable createTable(String name) {
        return sink.createTable(name, integerColumn("id"), integerColumn("parent"), integerColumn("n"));
    }

    void addForeignKey(String table, String parentTable) {
        foreignKeys.add(new Reference(table, List.of("parent"), parentTable, List.of("id")));
    }

    void setCommitListener(Runnable listener) {
        commitListener = listener;
    }

    /// Gives all messages a timestamp that is an hour old.
    void makeMessagesOld() {
        messageTimestamp = client.getScheduler().instant().minus(Duration.ofHours(1));
    }

    /// Makes the source one whose splits cannot be merged.
    void disablePausingOfSplits() {
        canPauseSplits = false;
    }

    /// Returns the number of messages that readers have emitted.
    long getFetchedCount() {
        return fetchedCount;
    }

    /// Starts a process that runs the job until it is killed.
    SimulatedProcess startProcess() {
        SimulatedProcess process = createProcess(true);
        process.startThread("main", () -> {
            try (Run _ = openMillrace(process).startAll()) {
                process.sleep(Duration.ofDays(1));
            }
        });
        return process;
    }

    void sleepMillis(long millis) {
        scheduler.sleep(Duration.ofMillis(millis));
        throwIfFailed();
    }

    JobRecord.Status getStatus() {
        return new Ledger(sink).listJobs().getFirst().status();
    }

    String getLastError() {
        return lastError;
    }

    /// Returns the values of `n` of all committed writes, in order.
    List<Long> listWrites() {
        return commits.stream().flatMap(List::stream).toList();
    }

    @Override
    public void close() {
        processes.forEach(SimulatedProcess::kill);
        assertThat(scheduler.awaitTermination())
                .as("all threads have terminated")
                .isTrue();
        throwIfFailed();
    }

    private SimulatedProcess createProcess(boolean canCrash) {
        processes.add(new SimulatedProcess(this, canCrash));
        return processes.getLast();
    }

    private Millrace openMillrace(SimulatedProcess process) {
        return Millrace.builder(connectSink(process))
                .logger(_ -> {})
                .plugin(() -> List.of(new Factory<>(Source.class, "memory", List.of(), _ -> connectSource(process))))
                .home(Home.inMemory())
                .scheduler(process)
                .listener(this::onJobEvent)
                .open();
    }

    private void onJobEvent(JobEvent event) {
        switch (event) {
            case JobEvent.Warning warning -> warnings.add(warning.text());
            case JobEvent.TransientErrorChanged(String _, String error) -> lastError = error;
            case JobEvent.StateChanged change -> appendTrace(change.state() + " " + change.reason());
            default -> {}
        }
    }

    private Source connectSource(SimulatedProcess process) {
        return Reflection.newProxy(Source.class, (_, method, arguments) -> {
            Object result = method.getName().equals("canPauseSplits")
                    ? canPauseSplits
                    : invokeMethod(source, method, arguments);
            return result instanceof SplitReader reader ? connectReader(process, reader) : result;
        });
    }

    private SplitReader connectReader(SimulatedProcess process, SplitReader reader) {
        return Reflection.newProxy(SplitReader.class, (_, method, arguments) -> {
            if (!method.getName().equals("poll")) {
                return invokeMethod(reader, method, arguments);
            }
            process.executeStep("fetch");
            return reader.poll(observeFeed((Feed) arguments[0]), Duration.ZERO);
        });
    }

    private Feed observeFeed(Feed feed) {
        return new Feed() {
            @Override
            public void accept(Split split, Message message) {
                fetchedCount++;
                feed.accept(split, new TimestampedMessage(message, messageTimestamp));
            }

            @Override
            public void advance(Split split, Position next) {
                feed.advance(split, next);
            }
        };
    }

    private Sink connectSink(SimulatedProcess process) {
        Class<?>[] capabilities = {Sink.class, MultiTableSink.class, ForeignKeyLister.class};
        return (Sink) Proxy.newProxyInstance(getClass().getClassLoader(), capabilities, (proxy, method, arguments) -> {
            Object result = switch (method.getName()) {
                case "listForeignKeys" -> foreignKeys;
                case "listChildTables" -> listChildTables();
                case "getLedgerStore" -> connectLedger(process);
                case "equals" -> Equivalence.identity().equivalent(proxy, arguments[0]);
                default -> invokeMethod(sink, method, arguments);
            };
            return result instanceof MultiTableTransaction transaction
                    ? observeTransaction(process, transaction)
                    : result;
        });
    }

    private Map<TableName, Set<TableName>> listChildTables() {
        return foreignKeys.stream()
                .collect(Collectors.groupingBy(
                        key -> TableName.of(key.parentTable()),
                        Collectors.mapping(key -> TableName.of(key.table()), Collectors.toSet())));
    }

    /// A killed process must not store its failure.
    private LedgerStore connectLedger(SimulatedProcess process) {
        return Reflection.newProxy(LedgerStore.class, (_, method, arguments) -> {
            process.sleep(Duration.ZERO);
            return invokeMethod(sink.getLedgerStore(), method, arguments);
        });
    }

    private MultiTableTransaction observeTransaction(SimulatedProcess process, MultiTableTransaction transaction) {
        var writes = new ArrayList<Long>();
        return Reflection.newProxy(MultiTableTransaction.class, (_, method, arguments) -> {
            boolean isCommit = method.getName().equals("commit");
            if (isCommit) {
                process.executeStep("commit");
            }
            Object result = invokeMethod(transaction, method, arguments);
            if (result instanceof MultiTableSinkWriter writer) {
                return observeWriter(writer, writes);
            } else if (isCommit) {
                if (!writes.isEmpty()) {
                    commits.add(writes);
                    appendTrace("committed " + writes);
                }
                commitListener.run();
                process.executeStep("commit's reply");
            }
            return result;
        });
    }

    private static MultiTableSinkWriter observeWriter(MultiTableSinkWriter writer, List<Long> writes) {
        return Reflection.newProxy(MultiTableSinkWriter.class, (_, method, arguments) -> {
            Object result = invokeMethod(writer, method, arguments);
            if (method.getName().equals("write") && arguments[0] instanceof MultiTableChunk changes) {
                addWrites(changes, 0, changes.size(), writes);
            } else if (method.getName().equals("tryWrite") && result.equals(Optional.empty())) {
                addWrites((MultiTableChunk) arguments[0], (int) arguments[1], (int) arguments[2], writes);
            }
            return result;
        });
    }

    private static void addWrites(MultiTableChunk changes, int start, int end, List<Long> writes) {
        for (int index = start; index < end; index++) {
            MultiTableChunk.Operation operation = changes.getOperation(index);
            if (operation == MultiTableChunk.Operation.WRITE || operation == MultiTableChunk.Operation.CHANGE_KEY) {
                writes.add(changes.getTable(index).getChunk().vector(2).getLong(changes.getRow(index)));
            }
        }
    }

    private static Object invokeMethod(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
