package io.millrace.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.millrace.api.source.MessageMetadata;
import io.millrace.testkit.MemorySource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Creates the messages that Debezium writes for the transactions of one database, in the connector's order.
final class DebeziumLog {
    /// The header from which [SimulatedMirror] takes a message's timestamp.
    static final String TIMESTAMP_HEADER = "timestamp";

    private static final Instant START_TIME = Instant.parse("2100-01-01T00:00:00Z");
    private static final Pattern PROCESSING_TIME = Pattern.compile("(?<=\"ts_ns\":)\\d+");

    /// The database, which determines the fields of a position.
    enum Database {
        POSTGRESQL,
        MARIADB,
        /// From release 11.4, the binlog has no offsets inside a transaction, so all its changes tie.
        MARIADB_WITHOUT_OFFSETS
    }

    /// A message, whose partition is random if it has no `key`.
    record Event(String topic, int partition, String key, String value, Map<String, String> headers) {
        Event(String topic, int partition, String key, String value) {
            this(topic, partition, key, value, Map.of());
        }

        void appendTo(MemorySource source) {
            var metadata = new MessageMetadata(
                    topic,
                    null,
                    null,
                    null,
                    key == null ? null : UTF_8.encode(key),
                    Maps.transformValues(headers, UTF_8::encode),
                    value == null);
            source.appendMessage(topic + "-" + partition, metadata, value == null ? null : value.getBytes(UTF_8));
        }

        Event withPartition(int newPartition) {
            return new Event(topic, newPartition, key, value, headers);
        }

        Event replaceText(String regex, String replacement) {
            return new Event(topic, partition, key, value.replaceAll(regex, replacement), headers);
        }

        Event withHeader(String name, String text) {
            var newHeaders = new HashMap<>(headers);
            newHeaders.put(name, text);
            return new Event(topic, partition, key, value, newHeaders);
        }

        /// Returns the event as the connector sends it after its `runNumber`th start.
        Event withRun(int runNumber) {
            return withRunTimestamp(runNumber).withHeader("__debezium.context.runId", "run-" + runNumber);
        }

        /// Like [#withRun], for a connector whose runs differ only in their timestamps.
        Event withRunTimestamp(int runNumber) {
            long delayNanos = 10_000_000_000L * runNumber;
            String newValue = value == null
                    ? null
                    : PROCESSING_TIME
                            .matcher(value)
                            .replaceAll(time -> Long.toString(Long.parseLong(time.group()) + delayNanos));
            return new Event(topic, partition, key, newValue, headers)
                    .withHeader(
                            TIMESTAMP_HEADER, START_TIME.plusNanos(delayNanos).toString());
        }
    }

    /// A change of the row `id`, whose operation is Debezium's `op`.
    ///
    /// @param previousId the key before a key change
    /// @param isTie whether it has the position of the preceding change
    record Change(String operation, String table, long id, Long parent, long n, boolean isTie, Long previousId) {
        static Change write(String table, long id, long n) {
            return new Change("c", table, id, null, n, false, null);
        }

        static Change changeKey(String table, long previousId, long id, long n) {
            return new Change("c", table, id, null, n, false, previousId);
        }

        static Change delete(String table, long id) {
            return new Change("d", table, id, null, 0, false, null);
        }

        static Change truncate(String table) {
            return new Change("t", table, 0, null, 0, false, null);
        }

        Change withParent(long newParent) {
            return new Change(operation, table, id, newParent, n, isTie, previousId);
        }

        Change asTie() {
            return new Change(operation, table, id, parent, n, true, previousId);
        }

        /// Returns the deletion and the insert of a key change, or else this change.
        private Stream<Change> splitKeyChange() {
            return previousId == null
                    ? Stream.of(this)
                    : Stream.of(new Change("d", table, previousId, null, 0, isTie, id), asTie());
        }
    }

    private final String connector;
    private final Database database;
    private final boolean hasTransactionMetadata;
    private final int partitionCount;
    private long processingNanos;
    private long offset = 1000;
    private long timeMillis = START_TIME.toEpochMilli();
    private long transactionId;
    private Long commitLsn;

    DebeziumLog(String connector, Database database, boolean hasTransactionMetadata) {
        this(connector, database, hasTransactionMetadata, 3);
    }

    DebeziumLog(String connector, Database database, boolean hasTransactionMetadata, int partitionCount) {
        this.partitionCount = partitionCount;
        this.connector = connector;
        this.database = database;
        this.hasTransactionMetadata = hasTransactionMetadata;
    }

    void advanceClock(long millis) {
        timeMillis += millis;
    }

    /// Starts the log again, as in a new database.
    void resetPositions() {
        offset = 1;
        transactionId = 0;
        commitLsn = null;
    }

    /// Creates the empty partitions of the topics of `tables`, and of the transaction topic.
    void createTopics(MemorySource source, String... tables) {
        for (int partition = 0; partition < partitionCount; partition++) {
            for (String table : tables) {
                source.append("%s.s.%s-%d".formatted(connector, table, partition));
            }
            if (hasTransactionMetadata) {
                source.append("%s.transaction-%d".formatted(connector, partition));
            }
        }
    }

    /// Returns the events of an initial snapshot of `rows`, which are grouped by table.
    List<Event> createSnapshot(List<Change> rows) {
        offset += 100;
        transactionId += database == Database.POSTGRESQL ? 1 : 0;
        commitLsn = null;
        return createSnapshotEvents(rows, formatPosition(null, offset).replace("'server_id':1", "'server_id':0"));
    }

    /// Returns the events of an ad hoc blocking snapshot, which has the position of the last change.
    List<Event> createBlockingSnapshot(List<Change> rows) {
        return createSnapshotEvents(rows, formatPosition(commitLsn, offset));
    }

    private List<Event> createSnapshotEvents(List<Change> rows, String position) {
        timeMillis++;
        var events = new ArrayList<Event>();
        for (int index = 0; index < rows.size(); index++) {
            Change row = rows.get(index);
            String marker = index == rows.size() - 1
                    ? "'last'"
                    : index == 0
                            ? "'first'"
                            : rows.get(index + 1).table().equals(row.table()) ? "'true'" : "'last_in_data_collection'";
            events.add(createEvent(row, "r", marker, position, "null"));
        }
        return events;
    }

    List<Event> createTransaction(Change... changes) {
        return createTransaction(List.of(changes));
    }

    /// Returns the events of a transaction, without `BEGIN` and with `END` as the last one if there is metadata.
    List<Event> createTransaction(List<Change> changes) {
        transactionId++;
        timeMillis++;
        var events = new ArrayList<Event>();
        var counts = new TreeMap<String, Integer>();
        // In PostgreSQL, a transaction may have started before earlier ones committed.
        long changeOffset =
                database == Database.POSTGRESQL && transactionId % 2 == 1 ? Math.max(0, offset - 50) : offset;
        int totalOrder = 0;
        for (Change change : changes.stream().flatMap(Change::splitKeyChange).toList()) {
            boolean isTie = change.isTie() || database == Database.MARIADB_WITHOUT_OFFSETS;
            changeOffset += isTie && totalOrder > 0 ? 0 : 1;
            counts.merge(change.table(), 1, Integer::sum);
            totalOrder++;
            String block = hasTransactionMetadata
                    ? "{'id':'%s','total_order':%d}".formatted(formatId(changeOffset), totalOrder)
                    : "null";
            Event event =
                    createEvent(change, change.operation(), "null", formatPosition(commitLsn, changeOffset), block);
            String header = change.operation().equals("d") ? "__debezium.newkey" : "__debezium.oldkey";
            events.add(
                    change.previousId() == null
                            ? event
                            : event.withHeader(header, toJson("{'id':%d}".formatted(change.previousId()))));
            if (change.operation().equals("d")) {
                events.add(new Event(event.topic(), event.partition(), event.key(), null));
            }
        }
        offset = Math.max(offset, changeOffset) + 10;
        commitLsn = offset;
        if (hasTransactionMetadata) {
            String collections = counts.entrySet().stream()
                    .map(count ->
                            "{'data_collection':'s.%s','event_count':%d}".formatted(count.getKey(), count.getValue()))
                    .collect(Collectors.joining(","));
            events.add(new Event(
                    connector + ".transaction",
                    (int) (transactionId % partitionCount),
                    toJson("{'id':'%s'}".formatted(formatId(offset))),
                    toJson("{'status':'END','id':'%s','event_count':%d,'data_collections':[%s],'ts_ms':%d}"
                            .formatted(formatId(offset), totalOrder, collections, timeMillis))));
        }
        return events;
    }

    private String formatId(long lsn) {
        return database == Database.POSTGRESQL ? transactionId + ":" + lsn : "0-1-" + transactionId;
    }

    private String formatPosition(Long previousCommitLsn, long changeOffset) {
        return database == Database.POSTGRESQL
                ? "'connector':'postgresql','db':'d','schema':'s','txId':%d,'sequence':'[%s,\\'%d\\']'"
                        .formatted(
                                transactionId,
                                previousCommitLsn == null ? "null" : "\\'" + previousCommitLsn + "\\'",
                                changeOffset)
                : "'connector':'mariadb','db':'s','server_id':1,'file':'binlog.000001','pos':%d,'row':0"
                        .formatted(changeOffset);
    }

    /// A table whose name starts with `keyless` has no key.
    private Event createEvent(Change change, String operation, String snapshot, String position, String transaction) {
        String row = "{'id':%d,'parent':%s,'n':%d}".formatted(change.id(), change.parent(), change.n());
        boolean hasKey = !operation.equals("t") && !change.table().startsWith("keyless");
        return new Event(
                connector + ".s." + change.table(),
                (int) (change.id() % partitionCount),
                hasKey ? toJson("{'id':%d}".formatted(change.id())) : null,
                toJson(
                        "{'before':%s,'after':%s,'source':{'name':'%s','table':'%s','ts_ms':%d,'snapshot':%s,%s},'transaction':%s,'op':'%s','ts_ns':%d}"
                                .formatted(
                                        operation.equals("d") ? row : "null",
                                        operation.equals("d") || operation.equals("t") ? "null" : row,
                                        connector,
                                        change.table(),
                                        timeMillis,
                                        snapshot,
                                        position,
                                        transaction,
                                        operation,
                                        ++processingNanos)));
    }

    private static String toJson(String text) {
        return text.replace('\'', '"');
    }
}
