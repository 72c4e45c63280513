package io.millrace.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Factory;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.Millrace;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.testkit.MemorySource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// Sign-in, the list of jobs, and the rendering of users' text.
final class ConsoleTest extends AbstractConsoleTest {
    @Test
    void noDataIsShownWithoutToken() {
        fixture.createJob("id INT", "");
        BROWSER.open(server.getUrl());
        BROWSER.awaitText("#login", "API token");

        BROWSER.submitText("wrong");
        BROWSER.awaitText("#error", "The token is missing or invalid");
        assertThat(BROWSER.getText("main")).isEmpty();

        BROWSER.submitText(TOKEN);
        BROWSER.awaitText("tbody .badge", "Unassigned");

        BROWSER.activateControl("Sign out");
        BROWSER.awaitText("#login", "API token");
        assertThat(BROWSER.evaluate("sessionStorage.length")).isEqualTo("0");
    }

    @Test
    void readTokenShowsNoActions() {
        fixture.createJob("id INT", "PROPERTIES ('max_error_number' = '1')");
        fixture.loadUntilFailure("x", "y");
        BROWSER.open(server.getUrl() + "/#job=j");
        BROWSER.awaitText("#login", "API token");

        BROWSER.submitText("read");

        BROWSER.awaitText("mark", "x");
        assertThat(getVisibleActions()).isEmpty();
        BROWSER.activateControl("← All jobs");
        BROWSER.awaitText("#jobs", "Failed");
        assertThat(getVisibleActions()).isEmpty();
        BROWSER.open(server.getUrl() + "/#create");
        BROWSER.awaitText("main", "The read token cannot create jobs.");
        assertThat(getVisibleActions()).isEmpty();
    }

    @Test
    void listOf200JobsShowsFailedFirstAndRestoresItsPosition() throws IOException {
        fixture.createJob("id INT", "");
        fixture.load("1");
        fixture.execute(IntStream.range(1, 200)
                .mapToObj(index -> "CREATE ROUTINE LOAD %s ON t %s;"
                        .formatted(index == 199 ? "z".repeat(64) : "job" + index, MillraceFixture.FROM_MEMORY))
                .collect(joining()));
        fixture.execute("""
                PAUSE ROUTINE LOAD FOR job2;
                UPDATE millrace_jobs SET state = 'HALTED', error_code = 'GENERIC_ERROR', reason = 'The table was dropped.'
                WHERE name = 'job99' OR name LIKE 'z%'""");
        BROWSER.open(server.getConsoleUrl());

        BROWSER.awaitText("#jobs tr", "The table was dropped.");
        assertThat(listTexts("#jobs a"))
                .startsWith("job99," + "z".repeat(64) + ",j,job1,job3,")
                .endsWith(",job2");
        assertThat(listTexts("#states button")).isEqualTo("All 200,Failed 2,Unassigned 197,Paused 1");
        assertThat(BROWSER.evaluate("document.title")).isEqualTo("(2 failed) Jobs · Millrace");
        assertResponsiveLayout("list");

        BROWSER.activateControl("Paused 1");
        assertThat(listTexts("#jobs a")).isEqualTo("job2");
        BROWSER.activateControl("Unassigned 197");
        BROWSER.typeIntoField("Sort order", "Greatest");
        assertThat(listTexts("#jobs a")).startsWith("job1,").endsWith(",j");

        BROWSER.activateControl("job30");
        BROWSER.awaitText("#definition", "job30");
        assertThat(BROWSER.evaluate("scrollY")).isEqualTo("0");
        var _ = BROWSER.evaluate("history.back()");
        BROWSER.awaitText("a:focus", "job30");
        assertThat(Double.parseDouble(BROWSER.evaluate("scrollY"))).isGreaterThan(500);

        BROWSER.fillField("Filter jobs", "JOB15");
        assertThat(listTexts("#jobs a")).startsWith("job15,job150,").endsWith(",job159");
    }

    @Test
    void pollsOpenNoSourceAndDoNotWaitForOneThatHangs() {
        var openedSourceCount = new AtomicInteger();
        Factory<Source> factory = new Factory<>(Source.class, "hanging", List.of(), _ -> {
            openedSourceCount.incrementAndGet();
            return new HangingSource(fixture.memorySource);
        });
        try (Millrace millrace = fixture.createBuilder(fixture.url)
                        .plugin(() -> List.of(factory))
                        .open();
                var metrics = new PrometheusExporter(false);
                var watchingServer = new ApiServer(millrace, ApiToken.of(TOKEN), metrics, "127.0.0.1", 0)) {
            var _ = MillraceFixture.execute(
                    millrace, "CREATE TABLE t (id INT); CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'hanging')");
            metrics.watch(millrace);
            BROWSER.open(watchingServer.getConsoleUrl() + "&job=j");
            BROWSER.awaitText("#definition", "HANGING");
            int initialCount = openedSourceCount.get();

            fixture.execute("UPDATE millrace_jobs SET reason = 'A stored reason.'");
            triggerPoll();

            BROWSER.awaitText("#reason", "A stored reason.");
            assertThat(openedSourceCount).hasValue(initialCount);
        }
    }

    @Test
    void unreadableDatasourceIsReportedInsteadOfMissingJob() throws IOException {
        Path database = directory.resolve("other.db");
        fixture.execute("CREATE DATASOURCE other ('url' = 'jdbc:sqlite:%s')".formatted(database));
        Files.writeString(database, "This is not a database.".repeat(100));

        BROWSER.open(server.getConsoleUrl() + "&job=j");

        BROWSER.awaitText("#reason", "The state of this job is unknown");
        BROWSER.awaitText("#error", "The jobs of datasource other are omitted.");
    }

    @Test
    void namesAndMessagesAreNotParsedAsHtml() {
        String name = "<b>a`; b\\'&#";
        String markup = "<script>document.title=1</script><img src=x>";
        fixture.execute(
                "CREATE TABLE t (id INT); CREATE ROUTINE LOAD `%s` ON t PROPERTIES ('max_error_number' = '1') %s"
                        .formatted(name.replace("`", "``"), MillraceFixture.FROM_MEMORY));
        fixture.memorySource.append("<i>", markup + "\033[2J" + Character.toString(0x202E));
        fixture.getMillrace().catchUp(name);
        BROWSER.open(server.getConsoleUrl());

        BROWSER.activateControl(name);
        BROWSER.awaitText("mark", markup + "\\x1B[2J\\u202E");
        BROWSER.activateControl("Pause");
        BROWSER.awaitText("#reason", "Paused by a user.");

        assertThat(fixture.getMillrace().getJobRecord(name).status().state()).isEqualTo(JobRecord.State.PAUSED);
        assertThat(BROWSER.evaluate("document.querySelectorAll('main :is(script, img, b, i)').length"))
                .isEqualTo("0");
    }

    /// A source whose lag query returns only when its thread is interrupted.
    private record HangingSource(MemorySource delegate) implements Source, Gauge {
        @Override
        public Map<Split, Position> discover(Map<Split, Position> committed) {
            return delegate.discover(committed);
        }

        @Override
        public Map<Split, Position> start(Set<Split> known) {
            return delegate.start(known);
        }

        @Override
        public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
            return delegate.open(positions, bufferBytes);
        }

        @Override
        public Mark mark(Split split, Position next) {
            return delegate.mark(split, next);
        }

        @Override
        public Map<Split, Long> lag(Map<Split, Position> positions) {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
            throw new OutageException("The lag query was interrupted.");
        }
    }
}
