package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.source.MessageMetadata;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Loads events that were captured from Debezium, and compares the rows with those of the scripts that caused them.
@Tag("corpus")
final class DebeziumCorpusTest {
    private static final Path CORPUS = Path.of(System.getProperty("millrace.corpus", ""), "debezium");
    private static final String[] CHANGE_SCRIPTS = {
        "2-changes.sql", "3-parent-key-change.sql", "4-truncate-add-column.sql", "5-replica-identity-full.sql"
    };

    @AutoClose
    private MillraceFixture fixture;

    @BeforeEach
    void createSourceTables(@TempDir Path directory) throws IOException {
        fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory));
        executeScripts("source-ddl.sql", "1-initial-rows.sql");
    }

    /// The connector replaced a NULL `tier` with its default, and counted a month as 30.4375 days.
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            customers    | id, name, balance, born, updated, coalesce(tier, 'basic')
            orders       | *
            order_items  | *
            documents    | *
            measurements | id, local_time, extract(epoch FROM CASE id WHEN 1 THEN duration END), taken_millis, ratio, valid
            """)
    void snapshotEqualsTheSourceTable(String table, String columns) throws IOException {
        fixture.execute("CREATE TABLE t (LIKE %s)".formatted(table));
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', json_root = '$.after'))");

        fixture.load(readEvents(table).stream()
                .map(event -> event.get("value").asString(""))
                .filter(value -> value.contains("\"op\":\"r\""))
                .toArray(String[]::new));

        assertThat(selectRows(columns, "t")).isNotEmpty().isEqualTo(selectRows(columns, table));
    }

    @Test
    void documentedJobMirrorsEveryChange() throws IOException {
        executeScripts(CHANGE_SCRIPTS);
        fixture.execute(Files.readString(Path.of("../../docs/envelopes.md"))
                .split("```(sql)?", -1)[1]
                .replace("mirror_customers", "j")
                .replace(" customers", " t")
                .replaceFirst("'bootstrap.servers.*", "TYPE = 'memory',"));
        appendEvents("events-with-schemas.jsonl", "customers");

        fixture.load();

        assertThat(selectRows("*", "t"))
                .hasSize(2)
                .isEqualTo(
                        selectRows("id, name, balance, born, updated, coalesce(tier, 'basic'), country", "customers"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            events-with-schemas.jsonl    | TYPE = 'JSON'
            events-without-schemas.jsonl | TYPE = 'JSON', time_unit = 'by_precision', decimal_encoding = 'string', binary_encoding = 'base64'
            """)
    void envelopeMirrorsAllTables(String fileName, String formatOptions) throws IOException {
        executeScripts(CHANGE_SCRIPTS);
        fixture.execute("CREATE SCHEMA mirror");
        for (String table : List.of("customers", "orders", "order_items", "documents", "measurements")) {
            fixture.execute("CREATE TABLE mirror.%s (LIKE %<s INCLUDING ALL)".formatted(table));
        }
        fixture.execute(
                "CREATE ROUTINE LOAD j ON mirror.* FROM STREAM (TYPE = 'memory', FORMAT = (ENVELOPE = 'DEBEZIUM', %s))"
                        .formatted(formatOptions));
        appendEvents(fileName, "");

        fixture.load();

        for (String table : List.of("orders", "order_items", "documents")) {
            assertThat(selectRows("*", "mirror." + table)).isNotEmpty().isEqualTo(selectRows("*", table));
        }
        String columns = "id, name, balance, born, updated, coalesce(tier, 'basic'), country";
        assertThat(selectRows(columns, "mirror.customers")).isEqualTo(selectRows(columns, "customers"));
        assertThat(selectRows(
                        "id, CAST(local_time AS text), CAST(duration AS text), CAST(taken_millis AS text), ratio",
                        "mirror.measurements"))
                .containsExactly(
                        "1|10:11:12.123456|26:03:04|2024-01-05 10:00:00.123|0.1",
                        "2|00:00:00|730:30:00|1970-01-01 00:00:00|NaN");
    }

    @Test
    void truncationKeepsLaterRowsOfAllPartitions() throws IOException {
        executeScripts(CHANGE_SCRIPTS);
        fixture.execute("CREATE TABLE t (LIKE measurements INCLUDING ALL)");
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', ENVELOPE = 'DEBEZIUM', time_unit = 'by_precision'))");
        appendEvents("events-truncate.jsonl", "");

        fixture.load();

        assertThat(selectRows("*", "t")).hasSize(12).isEqualTo(selectRows("*", "measurements"));
    }

    @Test
    void flattenedEventsMirrorTheTable() throws IOException {
        executeScripts(CHANGE_SCRIPTS);
        fixture.execute("CREATE TABLE t (LIKE customers INCLUDING ALL)");
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', ENVELOPE = 'DEBEZIUM', flattened = TRUE))");
        appendEvents("events-flattened.jsonl", "");

        fixture.load();

        String columns = "id, name, balance, born, updated, coalesce(tier, 'basic'), country";
        assertThat(selectRows(columns, "t")).hasSize(2).isEqualTo(selectRows(columns, "customers"));
    }

    @Test
    void pathsAndDeleteOnMirrorEveryChange() throws IOException {
        executeScripts(CHANGE_SCRIPTS);
        fixture.execute("""
                CREATE TABLE t (id BIGINT PRIMARY KEY, name TEXT, balance DECIMAL(12,2), born DATE, updated TIMESTAMP);
                CREATE ROUTINE LOAD j ON t
                WITH MERGE
                COLUMNS (op, old_id, new_id, name, balance, born, updated, id = coalesce(new_id, old_id))
                DELETE ON op = 'd'
                PROPERTIES (
                    "format" = "json",
                    "tombstones" = "delete",
                    "jsonpaths" = '["$.op", "$.before.id", "$.after.id", "$.after.name", "$.after.balance", "$.after.born", "$.after.updated"]')
                FROM STREAM (TYPE = 'memory')
                """);
        for (JsonNode event : readEvents("customers")) {
            fixture.memorySource.appendKeyed(
                    "s", event.get("key").stringValue(), event.get("value").stringValue(null));
        }

        fixture.load();

        assertThat(selectRows("*", "t"))
                .hasSize(2)
                .isEqualTo(selectRows("id, name, balance, born, updated", "customers"));
    }

    /// Appends the events of the topics that end with `topicSuffix`, with a split for each partition.
    private void appendEvents(String fileName, String topicSuffix) throws IOException {
        for (String line : Files.readAllLines(CORPUS.resolve(fileName))) {
            JsonNode event = JsonMapper.shared().readTree(line);
            String topic = event.get("topic").stringValue();
            var headers = new HashMap<String, ByteBuffer>();
            JsonNode namesAndValues = event.get("headers");
            for (int index = 0; index < namesAndValues.size(); index += 2) {
                headers.put(
                        namesAndValues.get(index).stringValue(),
                        UTF_8.encode(namesAndValues.get(index + 1).stringValue()));
            }
            String key = event.get("key").stringValue(null);
            String value = event.get("value").stringValue(null);
            if (topic.endsWith(topicSuffix)) {
                fixture.memorySource.appendMessage(
                        topic + "-" + event.get("partition").asString(),
                        new MessageMetadata(
                                topic,
                                null,
                                null,
                                null,
                                key == null ? null : UTF_8.encode(key),
                                headers,
                                value == null),
                        value == null ? null : value.getBytes(UTF_8));
            }
        }
    }

    private void executeScripts(String... fileNames) throws IOException {
        for (String fileName : fileNames) {
            fixture.execute(Files.readString(CORPUS.resolve(fileName)));
        }
    }

    private List<String> selectRows(String columns, String table) {
        return fixture.queryRows("SELECT %s FROM %s ORDER BY 1, 2".formatted(columns, table));
    }

    private static List<JsonNode> readEvents(String table) throws IOException {
        return Files.readAllLines(CORPUS.resolve("events-with-schemas.jsonl")).stream()
                .map(JsonMapper.shared()::readTree)
                .filter(event -> event.get("topic").stringValue().endsWith("." + table))
                .toList();
    }
}
