package io.millrace.release;

import static io.millrace.release.ManagedProcess.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.StubSchemaRegistry;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Tests the connector's archive on two distributed Connect workers.
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class ConnectTest extends ConnectTestBase {
    @Test
    void unsafeConfigurationIsRejectedWithRemediations() throws Exception {
        Map<String, String> config = createConfig("", 1);
        config.keySet().removeAll(List.of("value.converter", "consumer.override.isolation.level"));
        config.putAll(Map.of("errors.tolerance", "all", "topics", "other"));

        HttpResponse<String> response = firstWorker
                .client()
                .sendRequest("PUT", getConnectorPath() + "/config", JSON.writeValueAsString(config));

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body())
                .contains(
                        "Set 'value.converter' to '%s'".formatted(BYTE_ARRAY_CONVERTER),
                        "Set 'consumer.override.isolation.level' to 'read_committed'",
                        "Set 'errors.tolerance' to 'none'",
                        "Set 'topics' to '%s'".formatted(fixture.topic()));
    }

    @Test
    void supportsExpressionsTransactionsAndInvalidRows() throws Exception {
        try (Producer<byte[], byte[]> producer =
                fixture.kafka().createProducer(Map.of("transactional.id", fixture.topic()))) {
            producer.initTransactions();
            for (String row : List.of("1,5", "2,aborted", "3,0", "4,6")) {
                producer.beginTransaction();
                var record = new ProducerRecord<byte[], byte[]>(fixture.topic(), 0, null, row.getBytes(UTF_8));
                record.headers().add("rate", "010".getBytes(UTF_8));
                producer.send(record).get();
                if (row.endsWith("aborted")) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        putConfig(createConfig(
                "COLUMNS (id, n, amount = n * ifnull(length(message_header('rate')), 3) + n * 10) WHERE n > 0", 1));
        waitUntilAsserted(() -> assertThat(
                        fixture.queryValue("SELECT string_agg(id || ':' || amount, ' ' ORDER BY id) FROM orders"))
                .isEqualTo("1:65 4:78"));
        waitUntilAsserted(() -> assertThat(fixture.queryValue("SELECT max(next_position) FROM millrace_progress"))
                .as("the position after the last transaction marker")
                .startsWith("8:"));

        fixture.kafka().send(fixture.topic(), 1, "5,2", "6,1", "7,2");

        awaitFailure("offset 1", "orders_amount_check", "SKIP ERROR");
        fixture.assertLoadedExactlyOnce(3);
        executeWithCli("RESUME ROUTINE LOAD FOR j SKIP ERROR");
        firstWorker.sendUntilAccepted("POST", getConnectorPath() + "/restart?includeTasks=true&onlyFailed=true", "");
        waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(4));
        assertThat(fixture.queryValue("SELECT count(*) FROM millrace_rejects")).isEqualTo("1");
        waitUntilAsserted(() -> assertThat(firstWorker
                        .client()
                        .sendRequest("GET", getConnectorPath() + "/offsets", "")
                        .body())
                .contains("\"kafka_offset\":3"));
        firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
    }

    @Test
    void jobWithReferencesAndLiteralPasswordCanBeAlteredFromCli() throws Exception {
        Path bootstrapServersFile =
                Files.writeString(directory.resolve("brokers"), fixture.kafka().getBootstrapServers());
        Map<String, String> config = createConfig("", 1);
        config.put(
                "statement",
                fixture.formatCreateJob("")
                        .replace(
                                fixture.kafka().getBootstrapServers() + "'",
                                "${file:%s}', 'ssl.key.password' = 'first-secret'".formatted(bootstrapServersFile)));
        fixture.sendOrders(0, 4);
        putConfig(config);
        waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(4));

        executeWithCli(
                "PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j WHERE id < 6 FROM STREAM ('ssl.key.password' = 'second-secret'); RESUME ROUTINE LOAD FOR j");
        fixture.sendOrders(4, 8);

        waitUntilAsserted(() -> assertThat(
                        fixture.queryValue("SELECT sum(loaded) || ' ' || sum(filtered) FROM millrace_progress"))
                .isEqualTo("6 2"));
        assertThat(firstWorker.process().getOutput() + secondWorker.process().getOutput())
                .doesNotContain("first-secret");
        firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AVRO     | {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]} | '' | ''  | 2
            PROTOBUF | syntax = "proto3"; message Order { int64 id = 1; }                              | 00 | 08  | 1
            """)
    void loadsMessagesWithSchemasOnBothWorkers(
            String type, String schema, String messageIndexes, String fieldTag, int varintFactor) throws Exception {
        int rowCount = 60;
        try (var registry = StubSchemaRegistry.start();
                Producer<byte[], byte[]> producer = fixture.kafka().createProducer()) {
            byte[] prefix = StubSchemaRegistry.addPrefix(
                    registry.register(type, schema), HexFormat.of().parseHex(messageIndexes));
            putGeneratedConfig(fixture.formatCreateJob("PROPERTIES ('parallel' = '2')")
                    .replace(
                            "FIELD_DELIMITER = ','",
                            "TYPE = '%s', schema_registry_url = '%s'".formatted(type, registry.getUrl())));
            awaitTasksOn(firstWorker, secondWorker);

            for (int id = 1; id <= rowCount; id++) {
                // The schema's id is in a header of a third of the messages.
                boolean hasHeader = id % 3 == 0;
                String value = (hasHeader ? "" : HexFormat.of().formatHex(prefix))
                        + fieldTag
                        + "%02x".formatted(id * varintFactor);
                var message = new ProducerRecord<byte[], byte[]>(
                        fixture.topic(),
                        id % fixture.partitionCount(),
                        null,
                        HexFormat.of().parseHex(value));
                if (hasHeader) {
                    message.headers().add("__value_schema_id", prefix);
                }
                producer.send(message).get();
            }

            awaitIdSum("orders", rowCount * (rowCount + 1) / 2);
            fixture.assertLoadedExactlyOnce(rowCount);
            firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
        }
    }

    @Test
    void errorLimitIsExactAcrossWorkers() throws Exception {
        putConfig(createConfig("PROPERTIES ('max_error_number' = '30')", 4));
        awaitTasksOn(firstWorker, secondWorker);
        fixture.sendOrders(0, 4);
        waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(4));

        try (Producer<byte[], byte[]> producer = fixture.kafka().createProducer()) {
            for (int index = 0; index < 80; index++) {
                var _ = producer.send(
                        new ProducerRecord<>(fixture.topic(), index % 4, null, "invalid,1".getBytes(UTF_8)));
            }
        }

        waitUntilAsserted(
                () -> assertThat(getConnectorStatus().toString()).contains("31 invalid rows exceed the limit of 30"));
        assertThat(fixture.queryValue("SELECT count(*) FROM millrace_rejects")).isEqualTo("30");
        firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
    }

    @Test
    void patternLoadsManyTablesOnSeveralTasksAndDetectsADeletedTopic() throws Exception {
        String laterTopic = fixture.topic() + "_later";
        for (int partition = 0; partition < fixture.partitionCount(); partition++) {
            fixture.kafka().send(fixture.topic(), partition, "{\"id\": %d}".formatted(partition));
        }
        putGeneratedConfig(formatPatternJob("'create_tables' = 'true'", "TYPE = 'JSON'"));
        awaitIdSum(fixture.topic(), 6);

        fixture.kafka().createTopic(laterTopic, 1);
        fixture.kafka().send(laterTopic, 0, "{\"id\": 7}");

        awaitIdSum(laterTopic, 7);
        awaitTasksOn(firstWorker, secondWorker);
        fixture.kafka().getAdmin().deleteTopics(List.of(laterTopic)).all().get();
        waitUntilAsserted(() -> assertThat(fixture.queryValue("SELECT error_code FROM millrace_jobs"))
                .isEqualTo("SOURCE_DATA_LOSS"));
        firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
    }

    /// Each row references the previous one, which is in another partition. Every log ends with a transaction marker.
    @Test
    void mirrorHasOneTaskAndKeepsTheSourceOrder() throws Exception {
        int rowCount = 3_000;
        fixture.executeSql("CREATE TABLE links (id INT PRIMARY KEY, previous_id INT REFERENCES links, padding TEXT)");
        try (Producer<byte[], byte[]> producer =
                fixture.kafka().createProducer(Map.of("transactional.id", fixture.topic()))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (int id = 1; id <= rowCount; id++) {
                String event = """
                        {"op": "c", "after": {"id": %d, "previous_id": %d, "padding": "%1000s"},
                         "source": {"connector": "postgresql", "name": "shop", "db": "shop", "schema": "public",
                           "table": "links", "ts_ms": 1, "txId": %1$d, "lsn": %1$d1, "sequence": "[\\"%1$d0\\",\\"%1$d1\\"]"}}""".formatted(id, Math.max(1, id - 1), "");
                var _ = producer.send(new ProducerRecord<>(
                        fixture.topic(), id % 3, "{\"id\": %d}".formatted(id).getBytes(UTF_8), event.getBytes(UTF_8)));
            }
            producer.commitTransaction();
        }

        // The memory limit makes the merge pause partitions.
        putGeneratedConfig(formatPatternJob("'exec_mem_limit' = '16777216'", "TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'"));

        waitUntilAsserted(() ->
                assertThat(fixture.queryValue("SELECT count(*) FROM links")).isEqualTo(String.valueOf(rowCount)));
        assertThat(fixture.queryValue("SELECT sum(loaded) || ' ' || sum(ignored) FROM millrace_progress"))
                .isEqualTo(rowCount + " 0");
        assertThat(getConnectorStatus().path("tasks")).hasSize(1);
        firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
    }

    @Test
    void expiredUnreadMessagesPauseJob() throws Exception {
        fixture.sendOrders(0, 4);
        putConfig(createConfig("", 1));
        waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(4));
        firstWorker.sendUntilAccepted("PUT", getConnectorPath() + "/pause", "");
        waitUntilAsserted(() -> assertThat(getConnectorStatus().path("tasks").findValuesAsText("state"))
                .containsOnly("PAUSED"));
        // Lets an in-flight fetch finish, which would otherwise read the messages before they are deleted.
        Thread.sleep(1500);
        fixture.kafka().send(fixture.topic(), 0, "4,1", "5,1", "6,1");
        fixture.kafka()
                .getAdmin()
                .deleteRecords(Map.of(new TopicPartition(fixture.topic(), 0), RecordsToDelete.beforeOffset(3)))
                .all()
                .get();

        firstWorker.sendUntilAccepted("PUT", getConnectorPath() + "/resume", "");

        awaitFailure("lost 2 messages", "ALTER ROUTINE LOAD");
        fixture.assertLoadedExactlyOnce(4);
        firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
    }

    @Test
    void jobMovesFromServerToConnectAndBack() throws Exception {
        Path script = Files.writeString(directory.resolve("job.sql"), fixture.formatCreateJob(""));
        fixture.sendOrders(0, 1000);
        try (var server =
                new ManagedProcess(directory, launcher, "serve", script, "--port", "0", "--target", fixture.url())) {
            waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(1000));

            putConfig(createConfig("", 2));
            waitUntilAsserted(() -> assertThat(server.getOutput()).contains("Another process is running the job."));
            fixture.kafka().increasePartitions(fixture.topic(), 5);
            fixture.kafka().send(fixture.topic(), 4, "1000,1");
            fixture.sendOrders(1001, 2000);
            waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(2000));
            assertThat(fixture.queryValue("SELECT lease_owner FROM millrace_jobs"))
                    .isEqualTo("connect-" + fixture.topic());

            firstWorker.sendUntilAccepted("DELETE", getConnectorPath(), "");
            fixture.sendOrders(2000, 3000);
            waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(3000));
        }
    }

    /// Runs last because it kills a worker.
    @Test
    @Order(Integer.MAX_VALUE)
    void loadsExactlyOnceAcrossRebalancesSuspensionAndKill() throws Exception {
        var shouldStop = new AtomicBoolean();
        var sentCount = CompletableFuture.supplyAsync(
                () -> {
                    int nextId = 0;
                    for (; !shouldStop.get(); nextId += 2000) {
                        fixture.sendOrders(nextId, nextId + 2000);
                        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                    }
                    return nextId;
                },
                Thread.ofPlatform().daemon()::start);
        try {
            putConfig(createConfig("", 2));
            awaitLoadingOn(firstWorker, secondWorker);
            putConfig(createConfig("", 4));
            waitUntilAsserted(
                    () -> assertThat(getConnectorStatus().path("tasks")).hasSize(4));
            awaitLoadingOn(firstWorker, secondWorker);

            secondWorker.process().sendSignal("STOP");
            awaitLoadingOn(firstWorker);
            secondWorker.process().sendSignal("CONT");
            awaitLoadingOn(firstWorker, secondWorker);

            secondWorker.close();
            awaitLoadingOn(firstWorker);
        } finally {
            shouldStop.set(true);
        }

        int rowCount = sentCount.get();
        waitUntilAsserted(() -> assertThat(fixture.countOrders()).isGreaterThanOrEqualTo(rowCount));
        fixture.assertLoadedExactlyOnce(rowCount);
        assertThat(fixture.queryValue("SELECT sum(loaded) FROM millrace_progress"))
                .isEqualTo(String.valueOf(rowCount));
        assertThat(firstWorker.process().getOutput()).doesNotContain(fixture.url());
    }
}
