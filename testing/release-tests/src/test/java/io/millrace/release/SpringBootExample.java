package io.millrace.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/// Runs the executable jar of `examples/spring-boot` against Kafka and PostgreSQL.
final class SpringBootExample {
    private static final String SECRET = "hunter2-secret";
    private static final Pattern PORT = Pattern.compile("Tomcat started on port (\\d+)");

    private final Path jar;
    private final Path directory;
    private final KafkaPostgresFixture fixture = KafkaPostgresFixture.open(2);

    SpringBootExample(Path jar, Path directory) throws SQLException {
        this.jar = jar;
        this.directory = directory;
    }

    void assertLoadsExactlyOnceAcrossRestarts() throws Exception {
        assertHasOnlyChosenLibraries();
        // The application's schema.sql must create the table before the job is created.
        fixture.executeSql("DROP TABLE orders");
        fixture.kafka().send(fixture.topic(), 0, "{\"id\": -1, \"amount\": 1, \"email\": \"invalid\"}");
        sendOrders(0, 1000);

        try (ManagedProcess application = startApplication()) {
            URI actuator = waitForActuator(application);
            ManagedProcess.waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(1000));
            assertActuatorReportsJob(actuator);
            sendOrders(1000, 50_000);
            terminateApplication(application);
            assertThat(application.getOutput()).containsPattern("Rejected: .*'email_domain'.* has no @");
        }
        sendOrders(50_000, 51_000);
        try (ManagedProcess application = startApplication()) {
            var _ = waitForActuator(application);
            ManagedProcess.waitUntilAsserted(() -> fixture.assertLoadedExactlyOnce(51_000));
            terminateApplication(application);
        }
        fixture.assertLoadedExactlyOnce(51_000);
        assertThat(fixture.queryValue("SELECT string_agg(DISTINCT domain, ',') FROM orders"))
                .isEqualTo("example.com");
    }

    private void assertHasOnlyChosenLibraries() throws IOException {
        try (var archive = new JarFile(jar.toFile())) {
            assertThat(archive.stream().map(JarEntry::getName))
                    .anyMatch(name -> name.startsWith("BOOT-INF/lib/millrace-source-kafka"))
                    .noneMatch(
                            name -> name.matches(".*(sqlite|mariadb|duckdb|format-csv|avro|protobuf|javalin|jetty).*"));
        }
    }

    private static void assertActuatorReportsJob(URI actuator) {
        ManagedProcess.waitUntilAsserted(() -> {
            assertThat(readEndpoint(actuator, "health/millrace")).contains("\"UP\"", "load_orders", "LOADING");
            assertThat(readEndpoint(actuator, "metrics/millrace.rows?tag=outcome:loaded"))
                    .contains("1000.0");
            for (String endpoint : List.of("env", "configprops")) {
                assertThat(readEndpoint(actuator, endpoint))
                        .contains("ssl.key.password", "amount > 0")
                        .doesNotContain(SECRET);
            }
        });
    }

    private ManagedProcess startApplication() throws IOException {
        // A file, because Spring's system properties include the command line.
        Files.writeString(directory.resolve("application.properties"), """
                server.port=0
                spring.datasource.url=%s
                shop.brokers=%s
                shop.topic=%s
                millrace.jobs.load_orders.source.options.ssl.key.password=%s
                management.endpoints.web.exposure.include=health,metrics,env,configprops
                management.endpoint.env.show-values=always
                management.endpoint.configprops.show-values=always
                logging.level.io.millrace=debug
                """.formatted(
                        fixture.url(), fixture.kafka().getBootstrapServers(), fixture.topic(), SECRET));
        return new ManagedProcess(directory, ManagedProcess.JAVA, "-XX:TieredStopAtLevel=1", "-jar", jar);
    }

    private static URI waitForActuator(ManagedProcess application) {
        ManagedProcess.waitUntilAsserted(
                () -> assertThat(application.getOutput()).contains("Started ShopApplication"));
        String port = PORT.matcher(application.getOutput())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        return URI.create("http://127.0.0.1:%s/actuator/".formatted(port));
    }

    private static void terminateApplication(ManagedProcess application) throws IOException {
        application.sendSignal("TERM");
        assertThat(application.awaitExitCode()).isEqualTo(128 + 15);
        String output = application.getOutput();
        int poolShutdownIndex = output.indexOf("Shutdown initiated");
        assertThat(output).doesNotContain(SECRET, "event=retrying", " ERROR ");
        assertThat(output.lastIndexOf("event=committed")).as(output).isBetween(0, poolShutdownIndex);
    }

    private void sendOrders(int startId, int endId) {
        try (Producer<byte[], byte[]> producer = fixture.kafka().createProducer()) {
            for (int id = startId; id < endId; id++) {
                String order = "{\"id\": %d, \"amount\": 1, \"email\": \"a@example.com\"}".formatted(id);
                var _ = producer.send(new ProducerRecord<>(fixture.topic(), id % 2, null, order.getBytes(UTF_8)));
            }
        }
    }

    private static String readEndpoint(URI actuator, String path) throws IOException {
        try (InputStream body = actuator.resolve(path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}
