package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Factory;
import io.millrace.api.Plugin;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.JobEvent;
import io.millrace.fixtures.DatabaseTestBase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sql.SqlSession;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// These tests mostly wait and do not depend on the dialect, so they run on two databases only.
@ParameterizedClass
@EnumSource(names = {"SQLITE", "POSTGRES"})
final class RecoveryTest extends DatabaseTestBase {
    @ParameterizedTest
    @CsvSource(textBlock = """
            false, false, 0.0
            true,  false, 0.5
            true,  true,  1.0
            """)
    void settingFallsBackFromDefinitionToOriginalToDefault(
            boolean isMissingFromDefinition, boolean isMissingFromOriginal, String expected) {
        fixture.createJob("id INT", "PROPERTIES ('max_filter_ratio' = '0.5')");
        fixture.execute("PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j PROPERTIES ('max_filter_ratio' = '0.0')");
        if (isMissingFromDefinition) {
            replaceInJobColumn("definition", "property.max_filter_ratio=0.0", "");
        }
        if (isMissingFromOriginal) {
            replaceInJobColumn("original", "property.max_filter_ratio=0.5", "");
        }
        fixture.restart();

        assertThat(fixture.showJob().get("JobProperties")).contains("\"max_filter_ratio\":\"%s\"".formatted(expected));
        fixture.execute("RESUME ROUTINE LOAD FOR j");
        if (expected.equals("0.5")) {
            assertThat(fixture.load("1", "x").rejected()).isEqualTo(1);
        } else {
            assertThat(fixture.loadUntilFailure("1", "x")).contains("offset 1");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            max_filter_ratio=1.0;  max_filter_ratio=lots;  Invalid value 'lots' for max_filter_ratio
            timezone=UTC;          timezone=Mars;          Invalid value 'Mars' for timezone
            TRIM_SPACE;            TRIM_TABS;              Unknown option 'TRIM_TABS'
            source=memory;         source=gone;            no source 'gone'
            mode=INSERT;           ~~;                     corrupt
            """)
    void invalidStoredSettingFailsOnlyThatJob(String stored, String corrupted, String reason) {
        fixture.createJob("id INT", "");
        fixture.execute("CREATE ROUTINE LOAD valid_job ON t" + MillraceFixture.FROM_MEMORY);
        replaceInJobColumn("definition", stored, corrupted);
        fixture.memorySource.append("s", "1");

        fixture.openInstance().startAll();

        MillraceFixture.waitUntilAsserted(
                () -> assertThat(fixture.showJob().get("ReasonOfStateChanged")).contains(reason));
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactly("1"));
        assertThat(fixture.execute("SHOW ROUTINE LOAD").rows()).hasSize(2);

        String statement = "CREATE OR REPLACE ROUTINE LOAD j ON t" + MillraceFixture.FROM_MEMORY;
        assertThat(fixture.execute(statement).notices().getFirst()).contains("cannot run as it is stored");
        try (var shell = new SqlSession(fixture.getMillrace(), SqlSession.Caller.SHELL)) {
            shell.execute(statement);
        }
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactly("1", "1"));
    }

    @Test
    void memoryLimitBoundsReaderBuffersAndBatches() {
        var bufferSizes = new CopyOnWriteArrayList<Long>();
        var recordingSource = new Source() {
            @Override
            public Map<Split, Position> start(Set<Split> knownSplits) {
                return fixture.memorySource.start(knownSplits);
            }

            @Override
            public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
                bufferSizes.add(bufferBytes);
                return fixture.memorySource.open(positions, bufferBytes);
            }
        };
        fixture.execute("CREATE TABLE t (id INT, name TEXT)");
        fixture.memorySource.append("idle");
        fixture.memorySource.append("s", "x,bad");
        fixture.memorySource.append(
                "s", Collections.nCopies(300, "1," + "n".repeat(10_000)).toArray(String[]::new));
        Plugin plugin = () -> List.of(new Factory<>(Source.class, "watched", List.of(), _ -> recordingSource));

        try (Millrace millrace =
                fixture.createBuilder(fixture.url).plugin(plugin).open()) {
            MillraceFixture.execute(millrace, """
                    CREATE ROUTINE LOAD j ON t PARALLEL 9 PROPERTIES ('exec_mem_limit' = '2000000', 'max_error_number' = '1')
                    FROM STREAM (TYPE = 'watched', FORMAT = (FIELD_DELIMITER = ','))""");
            assertThat(millrace.catchUp("j").loaded()).isEqualTo(300);
        }

        assertThat(bufferSizes).containsOnly(500_000L);
        assertThat(fixture.events)
                .filteredOn(JobEvent.Committed.class::isInstance)
                .allMatch(event -> ((JobEvent.Committed) event).batch().bytes() < 250_000);
    }

    private void replaceInJobColumn(String column, String oldText, String replacement) {
        assertThat(fixture.queryRows("SELECT %s FROM millrace_jobs WHERE name = 'j'".formatted(column))
                        .getFirst())
                .contains(oldText);
        fixture.execute("UPDATE millrace_jobs SET %s = replace(%<s, '%s', '%s') WHERE name = 'j'"
                .formatted(column, oldText, replacement));
    }
}
