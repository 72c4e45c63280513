package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The `SHOW` statements of a job without `ON`.
final class MultiTableReportTest {
    @AutoClose
    MillraceFixture fixture;

    @BeforeEach
    void createJob(@TempDir Path directory) {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        fixture.execute("""
                CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b (name TEXT, id INT);
                CREATE ROUTINE LOAD j IGNORE WHERE id > 0 PROPERTIES ('table_prefix' = 'true', 'max_error_number' = '2000')""" + MillraceFixture.FROM_MEMORY);
    }

    @Test
    void tableCountersAddUpToThoseOfTheJobAndSurviveARestart() {
        fixture.load("a|1", "a|1", "b|x,0", "b|x,y");
        fixture.restart();
        fixture.load("a|2", "no prefix");

        assertThat(fixture.queryRows("SHOW ROUTINE LOAD TABLES FOR j"))
                .containsExactly("a|3|2|0|1|0", "b|2|0|1|0|1", "NULL|1|0|0|0|1");
        assertThat(fixture.queryRows(
                        "SHOW ROUTINE LOAD TABLES FOR j WHERE ErrorRows = '1' ORDER BY TotalRows DESC LIMIT 1"))
                .containsExactly("b|2|0|1|0|1");
        assertThat(fixture.showJob("SHOW ROUTINE LOAD WHERE TableName = 'B' AND IsMultiTable = 'true'"))
                .containsEntry("TableName", "")
                .containsEntry("TableNum", "2")
                .containsEntry("PartitionNum", "1")
                .containsEntry("Progress", "{\"s\":\"5\"}");
        assertThat(fixture.queryRows("SHOW ROUTINE LOAD WHERE TableName = 'c'")).isEmpty();
    }

    @Test
    void replayMovesARowFromRejectedToLoadedInItsTable() {
        fixture.load("b|x,1.5", "a|x");
        fixture.execute(
                "PAUSE ROUTINE LOAD FOR j; DROP TABLE b; CREATE TABLE b (name TEXT, id REAL); ALTER ROUTINE LOAD FOR j COLUMNS (*); REPLAY ROUTINE LOAD ERRORS FOR j");

        assertThat(fixture.queryRows("SHOW ROUTINE LOAD TABLES FOR j")).containsExactly("a|1|0|0|0|1", "b|1|1|0|0|0");
    }

    @Test
    void rejectsOfOneTableAreFoundBehindThoseOfOthers() {
        fixture.load("a|" + "x\n".repeat(1100), "b|ann,y");

        assertThat(fixture.showJob("SHOW ROUTINE LOAD ERRORS FOR j WHERE TableName = 'b'"))
                .containsEntry("TableName", "b")
                .containsEntry("Row", "ann,y")
                .containsEntry("FieldStart", "5");
    }

    @Test
    void jobRowListsOnlyThePartitionsWithTheGreatestLag() {
        IntStream.range(0, 300).forEach(index -> fixture.memorySource.append("p" + index));
        fixture.load();
        fixture.memorySource.append("p299", "a|1", "a|2");

        Map<String, String> job = fixture.showJob();

        assertThat(job).containsEntry("PartitionNum", "301").containsEntry("TotalLag", "2");
        assertThat(job.get("Lag").split(",")).hasSize(100).startsWith("{\"p299\":2");
        assertThat(job.get("DataSourceProperties")).contains("\"omittedPartitions\":201");
        assertThat(fixture.queryRows("SHOW ROUTINE LOAD PARTITIONS FOR j ORDER BY Lag DESC"))
                .hasSize(301)
                .startsWith("p299|-1|0|2");
    }
}
