package io.millrace.sink.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.core.internal.commit.StagedCommitProtocol;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.FakeDorisServer.Fault;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.RawHttpServer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the requests that are sent to Doris.
final class DorisTest extends StreamLoadTestBase {
    @Test
    void rowsAreSentAsCsvWithAUniqueLabel() {
        createJob("");

        assertThat(fixture.load("1,a", "2,\\N", "3,杭州").loaded()).isEqualTo(3);

        assertThat(doris.getRows()).containsExactly("1|a", "2|NULL", "3|杭州");
        assertThat(doris.loads.getFirst()).containsAllEntriesOf(Map.of("format", "csv", "strict_mode", "true"));
        assertThat(doris.loads.getFirst().get("label")).matches("datax_doris_writer_[-\\p{XDigit}]{36}");
    }

    @Test
    void absentValueIsOmittedAndUnchangedValueUsesFlexibleUpdate() {
        doris.table.keysType = "UNIQUE_KEYS";
        fixture.execute("CREATE ROUTINE LOAD j ON t REPLACE PROPERTIES ('datasource' = 'doris', 'ledger' = 'target')"
                + MillraceFixture.FROM_JSON_MEMORY);

        fixture.load("""
                {"id":1,"name":"a"} {"id":2} {"id":3,"name":null}
                {"id":1,"name":"__debezium_unavailable_value"} {"id":4,"name":"b"} {"id":5}""");

        assertThat(doris.getRows()).containsExactly("1|a", "2|DEFAULT", "3|NULL", "1|UNCHANGED", "4|b", "5|DEFAULT");
        assertThat(doris.loads).hasSize(3).noneMatch(headers -> headers.containsKey("timezone"));
    }

    @Test
    void rowCountOfZeroDoesNotShowThatTheTableIsEmpty() {
        createJob("");
        Sink sink = fixture.getMillrace()
                .getDatasources()
                .getSink(BoundJob.of(fixture.getMillrace().getJobRecord("j")).job());
        Table table = sink.describe(TableName.of("t"));
        assertThat(sink.findRows(table)).isEqualTo(RowPresence.UNKNOWN);

        fixture.load("1,a");

        assertThat(sink.findRows(table)).isEqualTo(RowPresence.PRESENT);
    }

    @Test
    void valueThatCsvCannotRepresentConvertsItsBatchToJson() {
        createJob("");

        fixture.load("1,plain", "2,\\N", "3,a\\tb\\nc\"d", "4,\\\\N");
        fixture.load("5,plain");

        assertThat(doris.getRows()).containsExactly("1|plain", "2|NULL", "3|a\tb\nc\"d", "4|\\N", "5|plain");
        assertThat(doris.loads).extracting(load -> load.get("format")).containsExactly("json", "csv");
    }

    @Test
    void pauseResolvesThePendingBatch() {
        createJob("");
        doris.faults.add(Fault.RUN_THEN_COMMIT);
        var sent = new CompletableFuture<Fault>();
        doris.onFault = sent::complete;
        fixture.memorySource.append("s", "1,a");

        try (Run _ = fixture.getMillrace().start(List.of("j"))) {
            sent.join();
            fixture.execute("PAUSE ROUTINE LOAD FOR j");

            assertThat(doris.getRows()).containsExactly("1|a");
            assertThat(fixture.getMillrace().getCounters("j").loaded()).isOne();
        }
    }

    @Test
    void propertiesAreForwardedAfterARestart() {
        fixture.createJob(
                "PARTITION (p1, p2) PROPERTIES ('datasource' = 'doris', 'ledger' = 'target', 'exec_mem_limit' = '3333333333', 'send_batch_parallelism' = '2', 'load_to_single_tablet' = 'true')");
        fixture.restart();

        fixture.load("1,a");

        assertThat(doris.loads.getFirst())
                .containsAllEntriesOf(Map.of(
                        "exec_mem_limit",
                        "3333333333",
                        "send_batch_parallelism",
                        "2",
                        "load_to_single_tablet",
                        "true",
                        "partitions",
                        "p1,p2"));
    }

    @Test
    void deletionSetsTheDeleteSign() {
        doris.table.keysType = "UNIQUE_KEYS";
        createJob("WITH MERGE DELETE ON name = 'gone'");

        fixture.load("1,a", "2,gone");

        assertThat(doris.loads.getFirst().get("columns")).endsWith("`__DORIS_DELETE_SIGN__`");
        assertThat(doris.getRows()).hasSize(2).contains("1|a|0").anyMatch(row -> row.matches("2\\|.*\\|1"));
    }

    @Test
    void ratioAllowsNoInvalidRowAndTimeoutHasADefault() {
        createJob("");
        fixture.load("1,a", "2,b");
        alterJob("PROPERTIES ('load_props' = 'timeout=60')");
        fixture.load("3,c");

        assertThat(doris.loads.getFirst()).containsEntry("timeout", "900");
        assertThat(Double.parseDouble(doris.loads.getFirst().get("max_filter_ratio")))
                .isEqualTo(0.25);
        assertThat(doris.loads.getLast()).containsEntry("timeout", "60");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "where=id > 1",
                "merge_type=MERGE",
                "delete=id = 1",
                "empty_field_as_null=true",
                "enable_merge_commit=true",
                "skip_header=1"
            })
    void headerThatDropsOrChangesRowsIsRejected(String header) {
        assertThatThrownBy(() -> createJob("", ", 'load_props' = '%s'".formatted(header)))
                .hasMessageContaining(header.substring(0, header.indexOf('=')) + " cannot be set");
    }

    @Test
    void frontendThatReportsAnInternalErrorIsSkipped() throws IOException {
        try (var unhealthy = new RawHttpServer(
                exchange -> exchange.sendResponse(200, "", "{\"code\": 500, \"data\": \"no master\"}"))) {
            fixture.execute(
                    "CREATE OR REPLACE DATASOURCE doris (url = 'jdbc:mysql://%1$s/db', load_url = '127.0.0.1:%2$d,%1$s', user = 'loader', password = '%3$s')"
                            .formatted(doris.getLoadUrl(), unhealthy.getPort(), FakeDorisServer.PASSWORD));
            createJob("");

            assertThat(fixture.load("1,a").loaded()).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({"DORIS, 13, ABSENT", "DORIS_SEPARATED_STORAGE, 11, ABSENT", "DORIS_SEPARATED_STORAGE, 13, FORGOTTEN"})
    void sentinelOfAnOldBatchProvesNothingWithSeparatedStorage(
            FakeDorisServer.Mode mode, int ageHours, Outlet.Fate expectedFate) {
        doris.mode = mode;
        createJob("");
        fixture.load("1,a");
        BoundJob job = BoundJob.of(fixture.getMillrace().getJobRecord("j"));
        var protocol =
                (StagedCommitProtocol) fixture.getMillrace().getDatasources().getSink(job.job());
        var note = new BatchNote(
                doris.loads.getFirst().get("label"), Instant.now().minus(Duration.ofHours(ageHours)), Map.of());

        assertThat(protocol.outlet().fate(job.createWritePlan(protocol), new Outlet.Parcel("unsent", 1, note.encode())))
                .isEqualTo(expectedFate);
    }

    @Test
    void noteOfTheFirstReleaseIsDecoded() {
        assertThat(BatchNote.decode("sentinel\nformat\ncsv"))
                .isEqualTo(new BatchNote("sentinel", Instant.EPOCH, Map.of("format", "csv")));
    }
}
