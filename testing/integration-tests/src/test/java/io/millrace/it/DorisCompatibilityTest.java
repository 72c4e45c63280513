package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.PostgresSandbox;
import io.millrace.sql.StatementResult;
import java.time.Instant;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// Runs statements in the syntax of Doris and StarRocks against a real broker.
final class DorisCompatibilityTest {
    private final TestTopic topic = TestTopic.of(2);

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @Test
    void csvJobUpsertsWithPrimaryKeyAndAppendsWithout() {
        topic.send(0, "1,a\\tb,x\n\n2,\\N,x", "1,NULL,x");
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, name TEXT); CREATE TABLE log (id INT, name TEXT)");

        StatementResult created = createJob("j ON t COLUMNS TERMINATED BY \",\", COLUMNS(id, name, unused)", "");
        createJob("public.k ON log COLUMNS TERMINATED BY \",\", COLUMNS(id, name, unused)", "");
        fixture.load();
        fixture.getMillrace().catchUp("public.k");

        assertThat(created.notices()).anyMatch(warning -> warning.contains("no column 'unused'"));
        assertThat(fixture.selectRows()).containsExactly("1|NULL", "2|NULL");
        assertThat(fixture.queryRows("SELECT name FROM log WHERE name IS NOT NULL"))
                .containsExactly("a\\tb", "NULL");
        assertThat(fixture.execute("SHOW ROUTINE LOAD FROM public WHERE state = 'running' ORDER BY Id DESC LIMIT 1")
                        .rows())
                .singleElement()
                .satisfies(row -> assertThat(row).contains("public.k"));
    }

    @Test
    void includeMetadataDefinesAliasesForExpressions() {
        try (var producer = topic.kafka().createProducer()) {
            var message = new ProducerRecord<>(
                    topic.name(),
                    1,
                    1_704_420_000_123L,
                    "k1".getBytes(UTF_8),
                    "{\"id\":7,\"key\":\"field\"}".getBytes(UTF_8));
            message.headers().add("trace", "old".getBytes(UTF_8)).add("trace", "é\"".getBytes(UTF_8));
            var _ = producer.send(message);
        }
        fixture.execute("CREATE TABLE t (id INT, k TEXT, location TEXT, ms BIGINT, trace TEXT, headers JSONB)");
        createJob("""
                j ON t INCLUDE METADATA (KEY, TOPIC AS mt, PARTITION AS mp, OFFSET AS mo, TIMESTAMP_MS AS ts, HEADERS AS h),
                COLUMNS (id, k = key, location = concat(mt, '/', mp, '/', mo), ms = ts, trace = element_at(h, 'trace'), headers = h),
                WHERE h['absent'] IS NULL PROPERTIES ("format" = "json")""", "");

        fixture.load();

        assertThat(fixture.selectRows())
                .containsExactly("7|k1|" + topic.name() + "/1/0|1704420000123|é\"|{\"trace\": \"é\\\"\"}");
    }

    @Test
    void delimiterAdviceUsesDorisSyntax() {
        topic.send(0, "1,a");
        fixture.execute("CREATE TABLE t (id INT, name TEXT)");
        createJob("j ON t", "");

        assertThat(fixture.loadUntilFailure()).contains("set column_separator = ','");
        fixture.execute("ALTER ROUTINE LOAD FOR j COLUMNS TERMINATED BY ','; RESUME ROUTINE LOAD FOR j");
        assertThat(fixture.load().loaded()).isOne();
    }

    @Test
    void jsonJobIsCreatedAndAlteredWithProperties() {
        topic.send(0, "{\"data\": [{\"id\": 1, \"at\": 1704420000000, \"u\": {\"a\": \"x\", \"b\": \"y\"}}]}");
        fixture.execute("CREATE TABLE t (id INT, name TEXT, at TIMESTAMP)");
        createJob(
                """
                j ON t COLUMNS(id, name, ms, at = from_unixtime(ms / 1000))
                PROPERTIES ("desired_concurrent_number" = "256", "format" = "JSON", "strip_outer_array" = "True",
                  "json_root" = "$.data", "num_as_string" = "true", "timezone" = "Asia/Shanghai", "strict_mode" = "false",
                  "max_batch_size" = "10737418240", "unique_key_update_mode" = "UPSERT",
                  "jsonpaths" = "[\\"$.id\\",
                                  \\"$.u.a\\", \\"$.at\\"]")""",
                ", \"property.enable.auto.commit\" = \"true\", \"property.client.id\" = \"me\", \"property.fetch.wait.max.ms\" = \"100\"");
        fixture.load();

        fixture.execute("""
                PAUSE ROUTINE LOAD FOR j;
                ALTER ROUTINE LOAD FOR j PROPERTIES ("jsonpaths" = '["$.id", "$.u.b", "$.at"]')
                FROM KAFKA ("kafka_topic" = "%s", "kafka_partitions" = "0", "kafka_offsets" = "0");
                RESUME ROUTINE LOAD FOR j""".formatted(topic.name()));
        fixture.restart();
        fixture.load();

        assertThat(fixture.queryRows("SELECT * FROM t ORDER BY name"))
                .containsExactly("1|x|2024-01-05 10:00:00", "1|y|2024-01-05 10:00:00");
        assertThat(fixture.execute(fixture.showJob("SHOW CREATE ROUTINE LOAD FOR j")
                                .get("CreateStmt"))
                        .notices()
                        .getFirst())
                .contains("exists already");
    }

    @Test
    void opFieldInJsonRowDeletesAsInStarRocks() {
        topic.send(
                0,
                "{\"id\": 1, \"__op\": 0}",
                "{\"id\": 2, \"__op\": \"d\"}",
                "{\"id\": 3}",
                "{\"id\": 1, \"__op\": 1}");
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        createJob("j ON t PROPERTIES ('format' = 'json')", "");

        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("2", "3");
    }

    @Test
    void startTimestampUsesJobTimeZone() {
        sendRecord(0, "2024-01-05T01:59:59Z", null, "1");
        sendRecord(0, "2024-01-05T02:00:00Z", null, "2");
        sendRecord(1, "2024-01-01T00:00:00Z", null, "3");
        fixture.execute("CREATE TABLE t (id INT)");
        fixture.execute("""
                CREATE ROUTINE LOAD j ON t PROPERTIES ("timezone" = "+08:00") FROM KAFKA ("kafka_broker_list" = "%s",
                "kafka_topic" = "%s", "property.kafka_default_offsets" = "2024-01-05 10:00:00")""".formatted(topic.kafka().getBootstrapServers(), topic.name()));
        topic.send(1, "4");

        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("2", "4");
    }

    @Test
    void partitionDiscoveryExtendsListedPartitions() {
        topic.send(0, "1", "2");
        topic.send(1, "3");
        fixture.execute("CREATE TABLE t (id INT)");
        createJob(
                "j ON t",
                ", 'kafka_partitions' = '0', 'kafka_offsets' = '1', 'property.kafka_partition_discovery' = 'true'");

        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("2", "3");
    }

    @Test
    void messageMetadataIsAvailableInReplay() {
        sendRecord(1, "2024-01-05T02:00:00Z", "ké", "too long");
        fixture.execute(
                "CREATE TABLE t (name VARCHAR(1), topic TEXT, p INT, o BIGINT, at TIMESTAMP, k TEXT, h TEXT, absent TEXT)");
        createJob("""
                j ON t COLUMNS (name, topic = message_topic(), p = message_partition(), o = message_offset(),
                    at = message_timestamp(), k = message_key(), h = message_header('trace'), absent = message_header('x'))
                PROPERTIES ('max_error_number' = '1')""", "");
        fixture.load();

        fixture.execute("ALTER TABLE t ALTER name TYPE TEXT; REPLAY ROUTINE LOAD ERRORS FOR j");

        assertThat(fixture.selectRows())
                .containsExactly("too long|%s|1|0|2024-01-05 02:00:00|ké|last|NULL".formatted(topic.name()));
    }

    /// The events are synthetic, and have the structure that Debezium documents.
    @Test
    void deleteOnAndExpressionsReplicateDebeziumTopic() {
        String example = """
                CREATE TABLE IF NOT EXISTS customers (id BIGINT PRIMARY KEY, name TEXT, balance DECIMAL(12,2), born DATE, updated TIMESTAMP);
                CREATE ROUTINE LOAD mirror_customers ON customers
                WITH MERGE
                COLUMNS (op, old_id, new_id, name, balance, born_days, updated_micros,
                    id = coalesce(new_id, old_id),
                    born = DATE '1970-01-01' + INTERVAL born_days DAY,
                    updated = from_microsecond(updated_micros))
                DELETE ON op = 'd'
                PROPERTIES (
                    "format" = "json",
                    "tombstones" = "delete",
                    "jsonpaths" = '["$.op", "$.before.id", "$.after.id", "$.after.name", "$.after.balance", "$.after.born", "$.after.updated"]')
                FROM KAFKA (
                    "kafka_broker_list" = "localhost:9092",
                    "kafka_topic" = "shop.public.customers",
                    "property.kafka_default_offsets" = "OFFSET_BEGINNING");
                """;
        String row =
                "{\"id\": %d, \"name\": \"%s\", \"balance\": \"12.50\", \"born\": 19727, \"updated\": 1704448800250000}";
        String event = "{\"before\": %s, \"after\": %s, \"op\": \"%s\", \"source\": {\"lsn\": %d}, \"ts_ms\": 1}";
        String now = Instant.now().toString();
        sendRecord(0, now, "{\"id\": 1}", event.formatted(null, row.formatted(1, "Ann"), "r", 10));
        sendRecord(0, now, "{\"id\": 2}", event.formatted(null, row.formatted(2, "Bo"), "c", 11));
        sendRecord(0, now, "{\"id\": 1}", event.formatted(null, row.formatted(1, "Anna"), "u", 12));
        sendRecord(0, now, "{\"id\": 2}", event.formatted("{\"id\": 2, \"name\": null}", null, "d", 13));
        sendRecord(0, now, "{\"id\": 2}", null);
        sendRecord(1, now, "{\"id\": 3}", event.formatted(null, row.formatted(3, "Cy"), "c", 14));
        sendRecord(1, now, "{\"schema\": {}, \"payload\": {\"id\": 3}}", null);
        fixture.execute(example.replace("localhost:9092", topic.kafka().getBootstrapServers())
                .replace("shop.public.customers", topic.name()));

        fixture.getMillrace().catchUp("mirror_customers");

        assertThat(fixture.queryRows("SELECT * FROM customers"))
                .containsExactly("1|Anna|12.50|2024-01-05|2024-01-05 10:00:00.25");
    }

    private StatementResult createJob(String nameAndClauses, String settings) {
        return fixture.execute(
                """
                CREATE ROUTINE LOAD %s FROM KAFKA ("kafka_broker_list" = "%s", "kafka_topic" = "%s",
                "property.kafka_default_offsets" = "offset_beginning"%s)""".formatted(nameAndClauses, topic.kafka().getBootstrapServers(), topic.name(), settings));
    }

    private void sendRecord(int partition, String time, String key, String value) {
        var record = new ProducerRecord<>(
                topic.name(), partition, Instant.parse(time).toEpochMilli(), encodeUtf8(key), encodeUtf8(value));
        record.headers().add("trace", encodeUtf8("first")).add("trace", encodeUtf8("last"));
        try (Producer<byte[], byte[]> producer = topic.kafka().createProducer()) {
            var _ = producer.send(record);
        }
    }

    private static byte[] encodeUtf8(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }
}
