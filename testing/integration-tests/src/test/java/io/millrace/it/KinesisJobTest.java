package io.millrace.it;

import static io.millrace.sandbox.KinesisSandbox.formatShardId;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.job.Job;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.KinesisSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// End-to-end jobs on kinesalite, and the remediations of their errors.
final class KinesisJobTest {
    private static final String FROM_TRIM_HORIZON = "'property.kinesis_default_pos' = 'TRIM_HORIZON'";

    private final KinesisSandbox kinesis = KinesisSandbox.getShared();
    private final String stream = kinesis.newStream(2);

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    /// The `FROM` clause for `stream` in the sandbox, with additional source `settings`.
    static String formatFromClause(String stream, String settings) {
        return KinesisSandbox.getShared().getSourceSettings(stream).entrySet().stream()
                .map(setting -> "'%s' = '%s', ".formatted(setting.getKey(), setting.getValue()))
                .collect(joining("", " FROM KINESIS (", "'kinesis_poll_interval_ms' = '200', " + settings + ")"));
    }

    @BeforeEach
    void createTable() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, name TEXT)");
    }

    @Test
    void dorisStatementLoadsTheTableAndRoundTripsThroughShowCreate() {
        kinesis.send(stream, 0, "{\"id\": 1}", "{\"id\": 2}");
        fixture.execute("""
                CREATE ROUTINE LOAD j ON t COLUMNS (id, name = message_topic()) PROPERTIES ("format" = "json")
                FROM KINESIS ("kinesis_region" = "us-east-1", "aws.kinesis_stream" = "%s", "kinesis_endpoint" = "%s",
                    "aws.access_key" = "dummy-access", "property.aws.secret_key" = "dummy-secret",
                    "property.kinesis_default_pos" = "TRIM_HORIZON")""".formatted(stream, kinesis.getEndpoint()));
        assertThat(fixture.showJob().get("Lag")).matches("\\{\"shardId-0+\":[1-9]\\d*,\"shardId-0+1\":0}");

        assertThat(catchUpAndSelectRows()).containsExactly("1|" + stream, "2|" + stream);
        Map<String, String> status = fixture.showJob();
        assertThat(status).containsEntry("DataSourceType", "KINESIS");
        assertThat(status.get("DataSourceProperties"))
                .contains(stream, "us-east-1", formatShardId(0) + "," + formatShardId(1));
        assertThat(status.get("Progress")).containsPattern("\"shardId-0+\":\"\\d{56}\"");
        String createStatement =
                fixture.showJob("SHOW CREATE ROUTINE LOAD FOR j").get("CreateStmt");
        assertThat(createStatement + status).doesNotContain("dummy");

        Job originalJob = fixture.getMillrace().report("j").job();
        fixture.execute("STOP ROUTINE LOAD FOR j; DELETE FROM t; " + createStatement.replace("LOAD `j`", "LOAD `k`"));
        assertThat(fixture.getMillrace().report("k").job().source()).isEqualTo(originalJob.source());
        assertThat(fixture.getMillrace().catchUp("k").loaded()).isEqualTo(2);
    }

    @Test
    void theLastRowOfEachKeyWinsThroughASplitAndAMerge() {
        createJob("REPLACE PARALLEL 2", "");
        sendVersion("first");
        kinesis.splitShard(stream, 0);
        sendVersion("second");
        kinesis.mergeShards(stream, 3, 1);
        sendVersion("third");
        // The job starts at LATEST, and ALTER must not move the pending child shards there.
        fixture.execute(
                "PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j FROM KINESIS ('kinesis_poll_interval_ms' = '201')");
        fixture.execute("RESUME ROUTINE LOAD FOR j");

        assertThat(fixture.getMillrace().catchUp("j").loaded()).isEqualTo(300);
        assertThat(fixture.queryRows("SELECT name, count(*) FROM t GROUP BY name"))
                .containsExactly("third|100");
    }

    @Test
    void aRecreatedStreamPausesTheJob() {
        createJob("", FROM_TRIM_HORIZON);
        kinesis.recreateStream(stream, 1);
        kinesis.send(stream, 0, "1,new");

        assertThat(applyRemediation("deleted and recreated")).containsExactly("1|new");
    }

    @Test
    void aListedShardThatClosesPausesTheJob() {
        createJob("", "'kinesis_shards' = '%s', 'kinesis_shards_pos' = 'LATEST'".formatted(formatShardId(0)));
        kinesis.send(stream, 0, "1,parent");
        kinesis.send(stream, 1, "2,not listed");
        kinesis.splitShard(stream, 0);
        kinesis.send(stream, 3, "3,child");

        assertThat(applyRemediation("was resharded")).containsExactly("1|parent", "3|child");
    }

    /// kinesalite retains records for a day, so the test backdates the job's checkpoint instead.
    @Test
    void anExpiredCheckpointPausesTheJob() {
        createJob("", FROM_TRIM_HORIZON);
        kinesis.send(stream, 0, "1,kept");
        kinesis.send(stream, 1, "2,elsewhere");
        fixture.execute(
                "UPDATE millrace_progress SET next_position = regexp_replace(next_position, '/[0-9]+/', '/0/') WHERE split LIKE '%0'");

        assertThat(applyRemediation("may have lost records")).containsExactly("1|kept", "2|elsewhere");
    }

    /// kinesalite never deletes a shard, so the test gives the job a shard that does not exist.
    @Test
    void missingShardPausesTheJob() {
        createJob("", FROM_TRIM_HORIZON);
        kinesis.send(stream, 0, "1,kept");
        fixture.execute("UPDATE millrace_progress SET split = '%s/%s' WHERE split LIKE '%%1'"
                .formatted(stream, formatShardId(7)));

        assertThat(applyRemediation("no longer has " + formatShardId(7))).containsExactly("1|kept");
    }

    private void createJob(String clauses, String settings) {
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t COLUMNS TERMINATED BY ',' " + clauses + formatFromClause(stream, settings));
    }

    private void sendVersion(String version) {
        kinesis.sendByKey(
                stream,
                IntStream.range(0, 100).mapToObj(id -> id + "," + version).toArray(String[]::new));
    }

    private List<String> applyRemediation(String expectedReason) {
        String reason = fixture.loadUntilFailure();
        assertThat(reason).contains(expectedReason);
        fixture.execute(reason.substring(reason.indexOf("ALTER ROUTINE LOAD")));
        return catchUpAndSelectRows();
    }

    private List<String> catchUpAndSelectRows() {
        fixture.getMillrace().catchUp("j");
        return fixture.selectRows();
    }
}
