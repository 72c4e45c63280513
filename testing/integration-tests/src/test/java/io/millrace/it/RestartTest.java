package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.KinesisSandbox;
import io.millrace.server.ApiClient;
import io.millrace.server.ApiToken;
import io.millrace.server.StatementResponse;
import io.millrace.sql.StatementResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// A server restart does not change a job's definition, state or progress.
@Execution(ExecutionMode.CONCURRENT)
final class RestartTest {
    enum Restart {
        CLEAN_STOP,
        KILL,
        KILL_AND_EMPTY_HOME
    }

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(Restart.class)
    void alteredKafkaJobKeepsDefinitionAndBehavior(Restart restart) throws Exception {
        TestTopic topic = TestTopic.of(2);
        assertJobSurvivesRestarts(
                restart,
                topic.formatFromClause(),
                messages -> topic.send(0, messages),
                "\\{\"0\":\"2\",\"1\":\"-1\"}",
                "offset 5");
    }

    /// The kind of restart does not affect a source, so one kind is sufficient.
    @Test
    void alteredKinesisJobKeepsDefinitionAndBehavior() throws Exception {
        KinesisSandbox kinesis = KinesisSandbox.getShared();
        String stream = kinesis.newStream(2);
        assertJobSurvivesRestarts(
                Restart.KILL,
                KinesisJobTest.formatFromClause(
                        stream, "'kinesis_default_pos' = 'TRIM_HORIZON', FORMAT = (FIELD_DELIMITER = ',')"),
                messages -> kinesis.send(stream, 0, messages),
                "\\{\"shardId-0+\":\"\\d+\",\"shardId-0+1\":\"TRIM_HORIZON\"}",
                "sequence number");
    }

    /// Creates and alters a job, and compares it after each of two restarts.
    ///
    /// @param sender appends messages to the first of the source's two splits
    /// @param progressPattern the expected `Progress` column after three messages
    private void assertJobSurvivesRestarts(
            Restart restart, String fromClause, Consumer<String[]> sender, String progressPattern, String errorLocation)
            throws IOException {
        sender.accept(new String[] {"1,a", "x,tolerated", "2,b"});
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            var launcher =
                    new CliProcess.Launcher(directory, fixture.url).withEnvironmentVariable("MILLRACE_TOKEN", "key");
            String script = launcher.writeScript("""
                    CREATE TABLE IF NOT EXISTS t (id INT, name TEXT);
                    CREATE ROUTINE LOAD j ON t PROPERTIES (
                        "max_filter_ratio" = "0.5",
                        "exec_mem_limit" = "3333333333",
                        "send_batch_parallelism" = "2",
                        "load_to_single_tablet" = "true")""" + fromClause);
            Map<String, String> before;
            try (CliProcess server = launcher.start("serve", script, "--port", "0")) {
                String url = server.awaitServerUrl();
                MillraceFixture.waitUntilAsserted(
                        () -> assertThat(fixture.countRows()).isEqualTo(2));
                executeRemotely(url, """
                        PAUSE ROUTINE LOAD FOR j;
                        ALTER ROUTINE LOAD FOR j PROPERTIES ("max_filter_ratio" = "0.0")""");
                before = showJob(url);
                stopServer(server, restart);
            }
            assertThat(before).containsEntry("State", "PAUSED");
            assertThat(before.get("Progress")).matches(progressPattern);
            assertThat(before.get("JobProperties"))
                    .contains(
                            "\"max_filter_ratio\":\"0.0\"",
                            "\"exec_mem_limit\":\"3333333333\"",
                            "\"send_batch_parallelism\":\"2\"",
                            "\"load_to_single_tablet\":\"true\"");

            try (CliProcess server = getRestartLauncher(launcher, restart).start("serve", "--port", "0")) {
                assertThat(showJob(server.awaitServerUrl())).isEqualTo(before);
                stopServer(server, restart);
            }

            try (CliProcess server = getRestartLauncher(launcher, restart).start("serve", script, "--port", "0")) {
                String url = server.awaitServerUrl();
                assertThat(showJob(url)).isEqualTo(before);

                sender.accept(new String[] {"3,c", "4,d", "y,not tolerated", "5,e"});
                executeRemotely(url, "RESUME ROUTINE LOAD FOR j");
                MillraceFixture.waitUntilAsserted(() -> assertThat(showJob(url).get("ReasonOfStateChanged"))
                        .contains(errorLocation, "'y'", "max_filter_ratio = 0.0"));
                assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "3|c", "4|d");
            }
        }
    }

    private static CliProcess.Launcher getRestartLauncher(CliProcess.Launcher launcher, Restart restart) {
        return restart == Restart.KILL_AND_EMPTY_HOME ? launcher.withEmptyHome() : launcher;
    }

    private static void stopServer(CliProcess server, Restart restart) throws IOException {
        server.sendSignal(restart == Restart.CLEAN_STOP ? "TERM" : "KILL");
        assertThat(server.awaitExit().exitCode()).isEqualTo(restart == Restart.CLEAN_STOP ? 0 : 137);
    }

    private static Map<String, String> showJob(String url) {
        Map<String, String> row = MillraceFixture.getOnlyRow(executeRemotely(url, "SHOW ROUTINE LOAD FOR j"));
        // These columns are not persisted, and depend on whether the source responds to a cold JVM before a timeout.
        row.keySet().removeAll(List.of("Lag", "TotalLag", "OtherMsg"));
        return row;
    }

    private static StatementResult executeRemotely(String url, String sql) {
        var responses = new ArrayList<StatementResponse>();
        try (var client = new ApiClient(url, ApiToken.of("key"))) {
            client.execute(sql, responses::add);
        }
        return responses.getLast().result();
    }
}
