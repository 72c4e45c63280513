package io.millrace.sink.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.FakeDorisTable.Column;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests deletions, sequence columns and partial updates on a unique table of Doris.
final class DorisChangeTest extends StreamLoadTestBase {
    private static final String TOMBSTONES = ", 'tombstones' = 'delete'";

    @BeforeEach
    void addKey() {
        doris.table.keysType = "UNIQUE_KEYS";
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tombstoneDeletesARowWithNotNullColumns(boolean isOldRelease) {
        doris.table.isOldRelease = isOldRelease;
        doris.table.columns.removeLast();
        List.of("STRING", "INT", "DATEV2", "DATETIMEV2", "JSONB", "ARRAY")
                .forEach(type -> doris.table.columns.add(new Column("c_" + type, type, false, null)));
        createJob("", TOMBSTONES);
        fixture.load("1,a,1,2024-01-05,2024-01-05 10:00:00,1,[1]");
        assertThat(doris.getStoredRows()).hasSize(1);

        fixture.memorySource.appendKeyed("s", "1", null);

        assertThat(fixture.load().loaded()).isEqualTo(2);
        assertThat(doris.getRows().getLast()).isEqualTo("1||0|1970-01-01|1970-01-01 00:00:00|{}|[]|1");
        assertThat(doris.getStoredRows()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"a, '', a", "version, '', version", "b, '', b", "updated, '', updated", ", ORDER BY version, version"})
    void createRejectsTombstonesOnATableWithASequenceColumn(
            String tableProperty, String clause, String expectedColumn) {
        doris.table.columns.addAll(List.of(
                Column.of("a", "INT"),
                Column.of("version", "INT"),
                new Column("updated", "DATETIMEV2", true, "now()"),
                Column.of("b", "INT")));
        doris.table.sequenceColumn = tableProperty;
        doris.table.hasSequenceType = tableProperty == null;

        assertThatThrownBy(() -> createJob(clause, TOMBSTONES))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("no value for the sequence column %s of", expectedColumn);
    }

    @Test
    void deletionWithoutASequenceValueIsAnInvalidRow() {
        addSequenceColumn();
        createJsonJob("COLUMNS (id, name, version, op) DELETE ON op = 'd'", ", 'max_error_number' = '1'");

        LoadCounters counters = fixture.load(
                "{\"id\": 1, \"version\": 5}",
                "{\"id\": 2, \"version\": 5}",
                "{\"id\": 1, \"op\": \"d\"}",
                "{\"id\": 2, \"op\": \"d\", \"version\": 6}");

        assertThat(counters).returns(3L, LoadCounters::loaded).returns(1L, LoadCounters::rejected);
        assertThat(doris.getStoredRows()).containsExactly("1|NULL|5");
        assertThat(fixture.queryRows("SELECT reason FROM millrace_rejects"))
                .singleElement()
                .asString()
                .contains("version", "would ignore this deletion");
    }

    @Test
    void createRejectsOrderByThatTheTableOverrides() {
        addSequenceColumn();
        doris.table.columns.add(Column.of("other", "INT"));

        assertThatThrownBy(() -> createJob("ORDER BY other")).hasMessageContaining("would ignore ORDER BY other");
    }

    @Test
    void flexibleUpdateHasTheVersionOfOrderBy() {
        doris.table.columns.add(Column.of("version", "INT"));
        doris.table.hasSequenceType = true;
        createJsonJob("ORDER BY version", "");
        String update = "{\"id\": 1, \"name\": \"" + PLACEHOLDER + "\", \"version\": %d}";

        fixture.load("{\"id\": 1, \"name\": \"a\", \"version\": 5}");
        fixture.load(update.formatted(7), update.formatted(6));

        assertThat(doris.getStoredRows()).containsExactly("1|a|7");
    }

    @Test
    void createAndAlterReportTheHeadersThatTheTableRejects() {
        doris.table.isMergeOnWrite = false;
        assertThatThrownBy(() -> createJob("ORDER BY id"))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("There is no sequence column");
        doris.table.hasSequenceType = true;
        assertThatThrownBy(() -> createJob("REPLACE")).hasMessageContaining("specify it in ORDER BY");
        createJob("ORDER BY id");

        assertThatThrownBy(() -> alterJob("PROPERTIES ('partial_columns' = 'true')"))
                .hasMessageContaining("Only unique key merge on write");
    }

    /// A commit with a stored reject cannot be discarded.
    @ParameterizedTest
    @CsvSource({"'2,b', INVALID_JOB, 2", "'x,b', UNRESOLVED_BATCH, 1"})
    void alterUnblocksABatchWhoseHeadersAreRejected(String secondRow, ErrorCode expectedCode, int expectedRowCount) {
        createJob("REPLACE", ", 'partial_columns' = 'true', 'max_error_number' = '1'");
        doris.table.isMergeOnWrite = false;
        assertThat(fixture.loadUntilFailure("1,a\n" + secondRow)).contains("Only unique key merge on write");
        assertThat(fixture.getMillrace().getJobRecord("j").status().errorCode()).isEqualTo(expectedCode);

        alterJob("PROPERTIES ('partial_columns' = 'false')");

        assertThat(fixture.load())
                .returns((long) expectedRowCount, LoadCounters::loaded)
                .returns(2L - expectedRowCount, LoadCounters::rejected);
        assertThat(doris.getRows()).hasSize(expectedRowCount);
    }

    private void addSequenceColumn() {
        doris.table.columns.add(Column.of("version", "INT"));
        doris.table.sequenceColumn = "version";
    }
}
