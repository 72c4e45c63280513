package io.millrace.benchmarks.loader;

import static java.util.stream.Collectors.joining;

import io.millrace.benchmarks.baseline.JdbcRowWriter;
import io.millrace.benchmarks.data.ColumnKind;
import io.millrace.benchmarks.data.DatabaseKind;
import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.data.TableSchema;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.JdbcUrl;
import io.millrace.benchmarks.harness.Loader;
import io.millrace.benchmarks.harness.Usage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/// The sink connectors, each on the same [ConnectWorker].
public final class ConnectLoaders {
    public static final Loader MILLRACE = new Loader("Millrace inside Connect", ConnectLoaders::measureMillrace);

    /// It reads neither CSV nor nested objects, so it gets the rows as [MessageEncoding#CONNECT_JSON] or
    /// [MessageEncoding#CONNECT_AVRO].
    public static final Loader DEBEZIUM = new Loader("Connect with Debezium's sink", ConnectLoaders::measureDebezium);

    private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
    private static final String UNNEST_SETTING = "dialect.postgres.unnest.insert.enabled";

    private ConnectLoaders() {}

    /// Applies the `messageCount` change events in the topics that match `topicPattern` with Debezium's sink.
    public static Usage measureDebeziumMirror(
            BenchmarkEnvironment environment,
            String topicPattern,
            MessageEncoding encoding,
            long messageCount,
            String url)
            throws Exception {
        Map<String, Object> settings = createDebeziumSettings(url);
        settings.put("topics.regex", topicPattern);
        settings.put("tasks.max", Runtime.getRuntime().availableProcessors());
        settings.putAll(createConverterSettings(environment, encoding));
        settings.put("insert.mode", "upsert");
        settings.put("primary.key.mode", "record_key");
        settings.put("delete.enabled", true);
        settings.put("use.reduction.buffer", true);
        settings.put(UNNEST_SETTING, true);
        // A tombstone has no source, so the table's name comes from the topic.
        settings.put("transforms", "table");
        settings.put("transforms.table.type", "org.apache.kafka.connect.transforms.RegexRouter");
        settings.put("transforms.table.regex", ".*[.](.*)");
        settings.put("transforms.table.replacement", "$1");
        // The sink does not use headers, which the default converter would parse.
        settings.put("header.converter", ConnectWorker.BYTE_ARRAY_CONVERTER);
        return new ConnectWorker(environment, "debezium", List.of()).measureConnector(messageCount, settings);
    }

    /// Returns the settings that convert keys and values to and from Avro, or else JSON with schemas.
    public static Map<String, Object> createConverterSettings(
            BenchmarkEnvironment environment, MessageEncoding encoding) {
        var settings = new HashMap<String, Object>();
        for (String messagePart : List.of("key", "value")) {
            settings.putAll(
                    encoding == MessageEncoding.AVRO
                            ? createAvroConverterSettings(environment, messagePart)
                            : Map.of(messagePart + ".converter", JSON_CONVERTER));
        }
        return settings;
    }

    private static Usage measureMillrace(BenchmarkEnvironment environment, Scenario scenario, String url)
            throws Exception {
        Map<String, Object> settings = Map.of(
                "connector.class",
                "io.millrace.connect.MillraceSinkConnector",
                "statement",
                environment.formatCreateJob(scenario),
                "target",
                url,
                "consumer.override.bootstrap.servers",
                environment.kafka.getBootstrapServers(),
                "consumer.override.isolation.level",
                "read_committed",
                "header.converter",
                ConnectWorker.BYTE_ARRAY_CONVERTER);
        return new ConnectWorker(environment, "millrace", environment.addProfilerOption())
                .measureConnector(scenario, settings);
    }

    private static Usage measureDebezium(BenchmarkEnvironment environment, Scenario scenario, String url)
            throws Exception {
        Map<String, Object> settings = createDebeziumSettings(url);
        settings.put("collection.name.format", "target");
        // The sink's unnest inserts fail on enum and array columns.
        settings.put(UNNEST_SETTING, scenario.dataset().schema() != TableSchema.EVENTS);
        boolean isAvro = scenario.dataset().encoding() == MessageEncoding.AVRO;
        if (isAvro) {
            settings.putAll(createAvroConverterSettings(environment, "value"));
        } else {
            settings.put(
                    "value.converter.schema.content",
                    formatSchema(scenario.dataset().schema()));
        }
        MessageEncoding encoding = isAvro ? MessageEncoding.CONNECT_AVRO : MessageEncoding.CONNECT_JSON;
        return new ConnectWorker(environment, "debezium", List.of())
                .measureConnector(scenario.with(scenario.dataset().withEncoding(encoding)), settings);
    }

    /// Returns the settings that use Confluent's framing with Apicurio's converter.
    ///
    /// @param messagePart `key` or `value`
    private static Map<String, Object> createAvroConverterSettings(
            BenchmarkEnvironment environment, String messagePart) {
        String converter = messagePart + ".converter";
        return Map.of(
                converter,
                "io.apicurio.registry.utils.converter.AvroConverter",
                converter + ".apicurio.registry.url",
                environment.datasets.getNativeRegistryUrl(),
                converter + ".apicurio.registry.auto-register",
                true,
                converter + ".apicurio.registry.as-confluent",
                true,
                converter + ".apicurio.registry.use-id",
                "contentId",
                converter + ".apicurio.registry.headers.enabled",
                false);
    }

    private static Map<String, Object> createDebeziumSettings(String url) {
        JdbcUrl login = JdbcUrl.parse(url);
        String driverOptions = DatabaseKind.fromUrl(url) == DatabaseKind.MARIADB
                ? "&useBulkStmts=true"
                : "&reWriteBatchedInserts=true&stringtype=unspecified";
        var settings = new HashMap<String, Object>();
        settings.put("connector.class", "io.debezium.connector.jdbc.JdbcSinkConnector");
        settings.put("connection.url", url + driverOptions);
        settings.put("connection.username", login.user());
        settings.put("connection.password", login.password());
        settings.put("batch.size", JdbcRowWriter.BATCH_SIZE);
        settings.put("value.converter", JSON_CONVERTER);
        return settings;
    }

    private static String formatSchema(TableSchema schema) {
        return schema.getColumns().stream()
                .map(column -> "{'field': '%s', 'optional': true, 'type': %s}"
                        .formatted(column.name(), formatType(column.kind())))
                .collect(joining(", ", "{'type': 'struct', 'name': 'target', 'fields': [", "]}"))
                .replace('\'', '"');
    }

    private static String formatType(ColumnKind kind) {
        return switch (kind) {
            case BIGINT -> "'int64'";
            case INT -> "'int32'";
            case BOOLEAN -> "'boolean'";
            case DECIMAL -> "'bytes', 'name': 'org.apache.kafka.connect.data.Decimal', 'parameters': {'scale': '2'}";
            case DATE -> "'int32', 'name': 'org.apache.kafka.connect.data.Date'";
            case TIMESTAMP -> "'int64', 'name': 'org.apache.kafka.connect.data.Timestamp'";
            case INSTANT -> "'string', 'name': 'io.debezium.time.ZonedTimestamp'";
            case UUID -> "'string', 'name': 'io.debezium.data.Uuid'";
            case JSON -> "'string', 'name': 'io.debezium.data.Json'";
            case TEXT, ENUM -> "'string'";
            case TEXT_ARRAY -> "'array', 'items': {'type': 'string'}";
        };
    }
}
