package io.millrace.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestTopic;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// The JSON log and the metrics of one `millrace serve` process, and the files that query those metrics.
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init")
final class ServeMonitoringTest {
    private static final Path MONITORING_DIRECTORY = Path.of("..", "monitoring");
    private static final Pattern SELECTOR = Pattern.compile("(millrace_\\w+)(?:\\{([^}]*)})?");
    private static final Pattern MATCHER = Pattern.compile("(\\w+)[=!]~?=?\"([^\"]*)\"");
    private static final Pattern LABEL_LIST = Pattern.compile(
            "(?:by|without|on|ignoring) \\(([^)]*)\\)|\\{\\{ ?(?:\\$labels\\.)?(\\w+) ?}}|, (\\w+)\\)$");

    /// Prometheus adds these labels to each series.
    private static final Set<String> TARGET_LABELS = Set.of("job", "instance");

    private CliProcess.Launcher launcher;
    private CliProcess server;
    private TestTopic topic;

    /// The values of each label of each metric.
    private final Map<String, Map<String, Set<String>>> labelsByMetric = new HashMap<>();

    @BeforeAll
    void startServer(@TempDir Path directory) throws IOException {
        topic = TestTopic.of(1);
        topic.send(0, "1,a");
        Files.writeString(directory.resolve("rows.json"), "{\"id\": 1}\n");
        launcher = new CliProcess.Launcher(directory, "jdbc:sqlite:" + directory.resolve("target.db"));
        String script = launcher.writeScript("""
                CREATE TABLE t (id BIGINT CHECK (id > 0), name TEXT);
                CREATE ROUTINE LOAD orders ON t %s;
                CREATE ROUTINE LOAD files ROUTE BY 't'
                FROM STREAM (TYPE = 'FILE', 'path' = '%s', FORMAT = (TYPE = 'JSON'));
                """.formatted(
                        topic.formatFromClause("'ssl.key.password' = 'hunter2'"), directory.resolve("rows.json")));
        server =
                launcher.start("serve", script, "--port", "0", "--public-metrics", "--log-format", "json", "--verbose");
        URI metricsUri = URI.create(server.awaitServerUrl() + "/metrics");
        try (HttpClient client = HttpClient.newHttpClient()) {
            MillraceFixture.waitUntilAsserted(() -> {
                parseScrape(
                        client.send(HttpRequest.newBuilder(metricsUri).build(), HttpResponse.BodyHandlers.ofString())
                                .body());
                assertThat(labelsByMetric)
                        .containsKeys(
                                "millrace_lag_messages",
                                "millrace_lag_bytes",
                                "millrace_lag_seconds",
                                "millrace_table_rows_total");
            });
        }
    }

    @AfterAll
    void stopServer() {
        server.close();
    }

    @Test
    void logsEachChangeOnceAsJsonWithItsJob() {
        topic.send(0, "\u001B[2J\u2028,b");
        server.awaitStderr("\"event\":\"failed\"");
        executeSql("ALTER ROUTINE LOAD FOR orders PROPERTIES ('max_error_number' = '5')"
                + " FROM KAFKA ('property.ssl.key.password' = 'hunter3')");
        server.awaitStderr("\"event\":\"altered\"");
        executeSql("STOP ROUTINE LOAD FOR orders");

        String log = server.awaitStderr("\"event\":\"stopped\"");

        assertThat(log).doesNotContain("hunter", "\"event\":\"stderr\"").matches("[ -~\n]*");
        List<JsonNode> entries = log.substring(0, log.lastIndexOf('\n'))
                .lines()
                .map(JsonMapper.shared()::readTree)
                .toList();
        assertThat(entries).allSatisfy(entry -> {
            assertThat(entry.propertyNames()).containsExactly("time", "level", "job", "event", "error_code", "message");
            assertThat(Instant.parse(entry.get("time").asString())).isAfter(Instant.EPOCH);
        });
        assertThat(entries)
                .filteredOn(entry -> entry.get("job").asString("").equals("orders"))
                .map(entry -> Stream.of("level", "event", "error_code")
                        .map(name -> entry.get(name).asString(""))
                        .collect(joining(" "))
                        .strip())
                .filteredOn(summary -> !summary.matches(".* (library|progress|statement)"))
                .containsExactly(
                        "INFO created",
                        "INFO loading",
                        "ERROR failed INVALID_ROW",
                        "INFO altered",
                        "INFO stopped USER_REQUEST");
        assertThat(entries)
                .filteredOn(entry -> entry.get("message").asString().contains(" org.apache.kafka."))
                .isNotEmpty()
                .allSatisfy(entry -> assertThat(entry.get("job").asString("")).isEqualTo("orders"));
    }

    @Test
    void alertRulesUseOnlyScrapedMetricsAndLabels() throws IOException {
        List<String> rules = Stream.of(Files.readString(MONITORING_DIRECTORY.resolve("prometheus-alerts.yml"))
                        .split("- alert:", -1))
                .skip(1)
                .toList();

        assertThat(rules).hasSize(5).allSatisfy(this::assertMatchesScrape);
    }

    @Test
    void dashboardShowsEachMetricAndUsesOnlyScrapedLabels() {
        JsonNode dashboard = JsonMapper.shared().readTree(MONITORING_DIRECTORY.resolve("grafana-dashboard.json"));
        List<String> queries = Stream.concat(
                        dashboard.findParents("expr").stream()
                                .map(target -> target.get("expr").asString()
                                        + target.get("legendFormat").asString()),
                        dashboard.findValuesAsString("query").stream().filter(query -> !query.equals("prometheus")))
                .toList();

        assertThat(queries).allSatisfy(this::assertMatchesScrape);
        assertThat(labelsByMetric.keySet())
                .filteredOn(metric -> !metric.matches("millrace_commit_latency_seconds_(count|sum|max)"))
                .allSatisfy(metric -> assertThat(String.join(" ", queries)).contains(metric));
    }

    private void executeSql(String statement) {
        CliProcess.Result result = InProcessCli.runCommand(launcher, "sql", "-e", statement);
        assertThat(result.exitCode()).as(result.stderr()).isZero();
    }

    private void parseScrape(String scrape) {
        scrape.lines().map(SELECTOR::matcher).filter(Matcher::lookingAt).forEach(series -> {
            Map<String, Set<String>> labels = labelsByMetric.computeIfAbsent(series.group(1), _ -> new HashMap<>());
            MATCHER.matcher(series.group())
                    .results()
                    .forEach(label -> labels.computeIfAbsent(label.group(1), _ -> new HashSet<>())
                            .add(label.group(2)));
        });
    }

    /// Asserts that the scrape has each metric, label and literal label value that `query` names.
    private void assertMatchesScrape(String query) {
        var availableLabels = new HashSet<>(TARGET_LABELS);
        assertThat(SELECTOR.matcher(query).results()).isNotEmpty().allSatisfy(selector -> {
            assertThat(labelsByMetric).containsKey(selector.group(1));
            Map<String, Set<String>> labels = labelsByMetric.getOrDefault(selector.group(1), Map.of());
            availableLabels.addAll(labels.keySet());
            MATCHER.matcher(selector.group())
                    .results()
                    .filter(matcher -> !TARGET_LABELS.contains(matcher.group(1)))
                    .forEach(matcher -> {
                        assertThat(labels).containsKey(matcher.group(1));
                        if (!matcher.group(2).startsWith("$")) {
                            assertThat(labels.get(matcher.group(1)))
                                    .contains(matcher.group(2).split("\\|", -1));
                        }
                    });
        });
        assertThat(LABEL_LIST
                        .matcher(query)
                        .results()
                        .flatMap(match -> Stream.of(match.group(1), match.group(2), match.group(3)))
                        .filter(Objects::nonNull)
                        .flatMap(names -> Stream.of(names.split(", ", -1)))
                        .collect(toSet()))
                .isSubsetOf(availableLabels);
    }
}
