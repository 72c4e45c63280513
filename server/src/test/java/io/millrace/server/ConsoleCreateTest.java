package io.millrace.server;

import static io.millrace.fixtures.MillraceFixture.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.StubSchemaRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Creates jobs from the topics of a real broker.
final class ConsoleCreateTest extends AbstractConsoleTest {
    private static final String AVRO_SCHEMA = """
            {"type":"record","name":"Row","fields":[{"name":"id","type":"int"},{"name":"name","type":"string"}]}""";
    private static final String PROTOBUF_SCHEMA = "syntax = \"proto3\"; message Row { int32 id = 1; string name = 2; }";

    private final KafkaSandbox kafka = KafkaSandbox.getShared();

    @Test
    void inferredScriptIsEditedPreviewedAndExecuted() throws IOException {
        String topic = kafka.newTopic(1);
        kafka.send(
                topic,
                0,
                "{\"id\": 1, \"at\": {\"city\": \"Lisbon\"}}",
                "{\"id\": 2, \"at\": {\"city\": null}}",
                "{\"id\": 3, \"at\": {\"city\": \"<b>Oslo\"}}",
                "{\"id\": 4,");
        openForm(topic);
        BROWSER.fillField("Table", "t");

        BROWSER.toggleCheckbox("Flatten nested objects");

        String script = inferScript();
        assertThat(script).startsWith("CREATE TABLE IF NOT EXISTS").contains("CREATE ROUTINE LOAD `load_t` ON `t`");
        BROWSER.fillField(
                "Statements",
                script.replace("FROM STREAM", "WHERE id > 1 PROPERTIES ('max_error_number' = '1')\nFROM STREAM"));
        BROWSER.activateControl("Preview rows");

        BROWSER.awaitText("#preview", "4 messages read.");
        assertThat(listTexts("#preview h3"))
                .isEqualTo("2 rows would be written,1 row would be filtered,1 row would be rejected");
        assertThat(BROWSER.getText("#preview")).contains("<b>Oslo", "NULL");
        assertThat(fixture.queryRows("SELECT name FROM sqlite_master")).isEmpty();
        BROWSER.resize(1100, 1500);
        assertResponsiveLayout("create");

        createAndLoadJob("load_t");
        assertThat(fixture.queryRows("SELECT id, at_city FROM t ORDER BY id")).containsExactly("2|NULL", "3|<b>Oslo");

        BROWSER.activateControl("Alter");
        BROWSER.fillField(
                "ALTER statement", "ALTER ROUTINE LOAD FOR load_t FROM KAFKA ('kafka_offsets' = 'OFFSET_END')");
        activateAndConfirm("Apply", "rows may be skipped or loaded twice");
        BROWSER.awaitText("#outcome", "Altered");
    }

    @Test
    void changeEventsBecomeMirror() {
        kafka.createTopic("console.public.items", 1);
        sendMessage(new ProducerRecord<>("console.public.items", "{\"id\":1}".getBytes(UTF_8), """
                {"op":"c","before":null,"after":{"id":1,"name":"pen"},"source":{"connector":"postgresql","name":"console","db":"shop","schema":"public","table":"items","lsn":1}}""".getBytes(UTF_8)));
        openForm("console.public.items");

        String script = inferScript();
        assertThat(script).startsWith("CREATE ROUTINE LOAD `mirror_console`\n").contains("console[.].*", "DEBEZIUM");
        BROWSER.activateControl("Preview rows");
        BROWSER.awaitText("#preview", "set infer_column_types = 'true'");

        BROWSER.fillField(
                "Statements", script.replace("FROM STREAM", "PROPERTIES ('infer_column_types' = 'true')\nFROM STREAM"));
        BROWSER.activateControl("Preview rows");
        BROWSER.awaitText("#preview", "1 row would be written");
        assertThat(BROWSER.getText("#preview pre")).startsWith("CREATE TABLE");

        createAndLoadJob("mirror_console");
        assertThat(fixture.queryRows("SELECT * FROM items")).containsExactly("1|pen");
    }

    @ParameterizedTest
    @CsvSource({"AVRO, 0e04c3a9", "PROTOBUF, 0008071202c3a9"})
    void registryPasswordIsUsedButNeverShown(String format, String hexPayload) {
        try (var registry = StubSchemaRegistry.start()) {
            registry.requireAuthorization(
                    "Basic " + Base64.getEncoder().encodeToString("ann:it's $& secret".getBytes(UTF_8)));
            int schemaId = registry.register(format, format.equals("AVRO") ? AVRO_SCHEMA : PROTOBUF_SCHEMA);
            openForm(createTopic(
                    StubSchemaRegistry.addPrefix(schemaId, HexFormat.of().parseHex(hexPayload))));
            BROWSER.fillField("Table", "t");
            BROWSER.fillField("Schema registry URL", registry.getUrl());
            BROWSER.activateControl("Authentication");
            BROWSER.fillField("Registry user", "ann");
            BROWSER.fillField("Registry password", "it's $& secret");

            assertThat(inferScript())
                    .contains(format, "${form:schema_registry_password}")
                    .doesNotContain("secret");
            BROWSER.activateControl("Preview rows");
            BROWSER.awaitText("#preview", "é");
            createAndLoadJob("load_t");

            assertThat(BROWSER.getText("main")).doesNotContain("$&");
            assertThat(fixture.selectRows()).containsExactly("7|é");
        }
    }

    @Test
    void schemaFileMustBeInFileRoot() throws IOException {
        openForm(createTopic(HexFormat.of().parseHex("0e04c3a9")));
        BROWSER.fillField("Table", "t");
        BROWSER.activateControl("More options");
        Path outsideFile = Files.writeString(directory.resolve("row.avsc"), AVRO_SCHEMA);
        Path insideFile = Files.copy(outsideFile, fileRoot.resolve("row.avsc"));

        BROWSER.fillField("Schema file on the server", outsideFile.toString());
        BROWSER.activateControl("Infer statements");
        BROWSER.awaitText("#inference-outcome.error", "outside the file root");

        BROWSER.fillField("Schema file on the server", insideFile.toString());
        String script = inferScript();
        BROWSER.fillField("Statements", script.replace(insideFile.toString(), outsideFile.toString()));
        BROWSER.activateControl("Preview rows");
        BROWSER.awaitText("#script-outcome.error", "outside the file root");

        BROWSER.fillField("Statements", script);
        createAndLoadJob("load_t");
        assertThat(fixture.selectRows()).containsExactly("7|é");
    }

    private String createTopic(byte[] message) {
        String topic = kafka.newTopic(1);
        sendMessage(new ProducerRecord<>(topic, message));
        return topic;
    }

    private void sendMessage(ProducerRecord<byte[], byte[]> message) {
        try (var producer = kafka.createProducer()) {
            var _ = producer.send(message);
        }
    }

    private void openForm(String topic) {
        BROWSER.open(server.getConsoleUrl());
        BROWSER.activateControl("Create job");
        BROWSER.fillField("Brokers", kafka.getBootstrapServers());
        BROWSER.fillField("Topic", topic);
    }

    private static String inferScript() {
        BROWSER.activateControl("Infer statements");
        waitUntilAsserted(() -> assertThat(BROWSER.evaluate("document.activeElement.ariaLabel"))
                .as(BROWSER.getText("#inference-outcome"))
                .isEqualTo("Statements"));
        return BROWSER.evaluate("document.activeElement.value");
    }

    private void createAndLoadJob(String jobName) {
        BROWSER.activateControl("Create job");
        BROWSER.awaitText("#outcome", jobName);
        assertThat(BROWSER.getText("h1")).isEqualTo(jobName);
        var _ = fixture.getMillrace().catchUp(jobName);
    }
}
