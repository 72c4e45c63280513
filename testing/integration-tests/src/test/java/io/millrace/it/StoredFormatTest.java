package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Settings;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.job.Home;
import io.millrace.core.runtime.CreateMode;
import io.millrace.fixtures.DatabaseTestBase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.fixtures.TestTopic;
import io.millrace.server.ApiToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/// Opens the state that an earlier build stored, from `src/test/resources/format-N`. That build supported only these
/// two databases.
@ParameterizedClass
@EnumSource(names = {"SQLITE", "POSTGRES"})
final class StoredFormatTest extends DatabaseTestBase {
    private static final Path FIXTURE = Path.of("src/test/resources/format-1");

    private final TestTopic topic = TestTopic.of(2);
    private Path home;

    @BeforeEach
    void restoreFixture() throws Exception {
        home = directory.resolve("home");
        try (Stream<Path> tree = Files.walk(FIXTURE.resolve("home"))) {
            for (Path path : tree.toList()) {
                Files.copy(path, directory.resolve(FIXTURE.relativize(path)));
            }
        }
        // The stored URL is relative, and would create a database file in the working directory.
        Path datasource = home.resolve("datasources/other");
        Files.writeString(
                datasource,
                Files.readString(datasource)
                        .replace("other.db", directory.resolve("other.db").toString()));
        topic.send(0, "1,a", "x,b", "0,c");
        topic.send(1, "2,d");
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, name TEXT)");
        if (db == TestDatabase.SQLITE) {
            fixture.execute("CREATE TRIGGER millrace_mark_1 AFTER UPDATE OF millrace_mark_1 ON t BEGIN SELECT 1; END");
        }
        fixture.execute(Files.readString(FIXTURE.resolve("ledger.sql"))
                .replace("<BINARY>", db == TestDatabase.SQLITE ? "BLOB" : "BYTEA")
                .replace("<RAW>", db == TestDatabase.SQLITE ? "X'782c62'" : "'x,b'")
                .replace(
                        "<TABLE_ID>",
                        db == TestDatabase.SQLITE
                                ? "millrace_mark_1"
                                : fixture.queryRows("SELECT 't'::regclass::oid").getFirst())
                .replace("<BROKER>", topic.kafka().getBootstrapServers())
                .replace("<TOPIC>", topic.name())
                .replace(
                        "<TOPIC_ID>",
                        topic.kafka()
                                .getAdmin()
                                .describeTopics(List.of(topic.name()))
                                .allTopicNames()
                                .get()
                                .get(topic.name())
                                .topicId()
                                .toString()));
    }

    @Test
    void jobResumesWithItsSettingsSecretProgressAndRejects() {
        topic.send(0, "3,e", "4,z", "3,again");
        Home storedHome = Home.at(home);
        try (Millrace millrace =
                fixture.createBuilder(fixture.url).home(storedHome).open()) {
            assertThat(millrace.getDatasources().getRedactedSettings("other").values())
                    .containsEntry("user", List.of("ann"));
            assertThat(ApiToken.readFrom(storedHome)).isPresent();
            millrace.getDatasources()
                    .createDatasource(
                            "other", Settings.NONE.with("url", db.createDatabase(directory)), CreateMode.REPLACE);

            Map<String, String> job =
                    MillraceFixture.getOnlyRow(MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD"));
            assertThat(job)
                    .containsEntry("State", "PAUSED")
                    .containsEntry("Comment", "café")
                    .containsEntry("Lag", "{\"0\":3,\"1\":0}");
            assertThat(job.get("JobProperties")).contains("\"max_filter_ratio\":\"0.0\"");
            assertThat(MillraceFixture.getOnlyRow(MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD ERRORS FOR j")))
                    .containsEntry("Row", "x,b");

            millrace.lifecycle().resume("j", false);
            assertThat(millrace.catchUp("j"))
                    .extracting(
                            LoadCounters::loaded, LoadCounters::filtered, LoadCounters::ignored, LoadCounters::rejected)
                    .containsExactly(3L, 2L, 1L, 1L);
        }
        assertThat(fixture.selectRows()).containsExactly("3|e");
    }

    @Test
    void newerLedgerOrHomeFormatIsRejected() throws IOException {
        fixture.execute("UPDATE millrace_jobs SET format = 3");
        Files.writeString(home.resolve("format"), "2\n");

        assertThatThrownBy(() -> fixture.execute("RESUME ROUTINE LOAD FOR j"))
                .hasMessageContainingAll("format 3", "Upgrade Millrace");
        assertThatThrownBy(() -> Home.at(home)).hasMessageContainingAll("format version '2'", "Upgrade Millrace");
    }
}
