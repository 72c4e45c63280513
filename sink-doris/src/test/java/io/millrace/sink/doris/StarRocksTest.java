package io.millrace.sink.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.FakeDorisTable.Column;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// Tests what differs in StarRocks.
final class StarRocksTest extends StreamLoadTestBase {
    private static final String DELETE_ON = "COLUMNS (id, name, note, op) DELETE ON op = 'd'";

    @BeforeEach
    void selectStarRocks() {
        doris.mode = FakeDorisServer.Mode.STARROCKS;
        doris.table.keysType = "PRIMARY_KEYS";
    }

    @Test
    void lineDelimiterUsesItsOwnHeader() {
        createJob("", ", 'load_props' = 'row_delimiter=\\\\x02'");

        fixture.load("1,a\\nb", "2,\\N");

        assertThat(doris.loads.getFirst())
                .containsEntry("row_delimiter", "\\x02")
                .containsEntry("format", "csv");
        assertThat(doris.getStoredRows()).containsExactly("1|a\nb", "2|NULL");
    }

    @Test
    void rowThatFollowsTheDeletionOfItsKeyIsStored() {
        doris.table.columns.add(new Column("note", "STRING", false, null));
        createJob(DELETE_ON);
        fixture.load("1,a,x,c", "2,b,x,c");

        LoadCounters counters = fixture.load("1,\\N,\\N,d", "1,c,y,c", "2,\\N,\\N,d", "3,d,y,c", "3,\\N,\\N,d");

        assertThat(counters.loaded()).isEqualTo(7);
        assertThat(doris.getStoredRows()).containsExactly("1|c|y");
        assertThat(doris.loads).hasSize(2);
    }

    @Test
    void partialRowDoesNotKeepTheValuesOfADeletedRow() {
        doris.table.columns.add(Column.of("note", "STRING"));
        createJsonJob(DELETE_ON, ", 'partial_columns' = 'true'");
        fixture.load("{\"id\": 1, \"name\": \"a\", \"note\": \"x\"} {\"id\": 2, \"name\": \"b\", \"note\": \"x\"}");

        fixture.load(
                "{\"id\": 1, \"op\": \"d\"} {\"id\": 1, \"name\": \"c\"} {\"id\": 2, \"name\": \"d\"} {\"id\": 2, \"note\": \"y\"}");

        assertThat(doris.getStoredRows()).containsExactly("1|c|NULL", "2|d|y");
    }

    @Test
    void absentValueGetsItsDefaultAndPlaceholderKeepsTheStoredValue() {
        doris.table.columns.addAll(
                List.of(new Column("note", "STRING", true, "none"), new Column("created", "STRING", true, "now()")));
        createJsonJob("REPLACE", "");

        fixture.load("""
                {"id": 1, "name": "a", "note": "x"} {"id": 2} {"id": 3, "note": null}
                {"id": 4, "name": "b", "created": "today"}
                {"id": 4, "name": "%s", "note": "y", "created": "later"}""".formatted(PLACEHOLDER));

        assertThat(doris.getStoredRows())
                .containsExactly("1|a|x|now()", "2|NULL|none|now()", "3|NULL|NULL|now()", "4|b|y|later");
        assertThat(doris.loads).hasSize(3);
    }

    @Test
    void documentsAndArraysAreNotSentAsJsonStrings() {
        doris.table.columns.addAll(List.of(Column.of("document", "JSON"), Column.of("tags", "ARRAY")));
        createJsonJob("", "");

        fixture.load("""
                {"id": 1, "name": "a", "document": {"k":1}, "tags": [1,2]}
                {"id": 2, "name": "[\\t]", "document": [true], "tags": []}""");

        assertThat(doris.loads.getFirst()).containsEntry("format", "json").containsEntry("ignore_json_size", "true");
        assertThat(doris.getStoredRows()).containsExactly("1|a|{\"k\":1}|[1,2]", "2|[\t]|[true]|[]");
    }

    @Test
    void orderByIsTheMergeConditionAndExcludesDeletions() {
        doris.table.columns.add(Column.of("note", "INT"));
        assertThatThrownBy(() -> createJob(DELETE_ON + " ORDER BY note"))
                .hasMessageContaining("deletions with a merge condition");
        createJsonJob("ORDER BY note", ", 'implicit_op' = 'true'");

        fixture.load("{\"id\": 1, \"name\": \"new\", \"note\": 2} {\"id\": 1, \"name\": \"old\", \"note\": 1}");

        assertThat(fixture.loadUntilFailure("{\"id\": 1, \"__op\": 1}")).contains("deletions with a merge condition");
        assertThat(doris.getStoredRows()).containsExactly("1|new|2");
    }

    @Test
    void uniqueKeyTableOnlyReplacesWholeRows() {
        doris.table.keysType = "UNIQUE_KEYS";
        assertThatThrownBy(() -> createJob("WITH DELETE")).hasMessageContaining("only into a Primary Key table");
        assertThatThrownBy(() -> createJob("REPLACE", ", 'partial_columns' = 'true'"))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("Only primary key table");
        createJsonJob("REPLACE", "");

        assertThat(fixture.loadUntilFailure("{\"id\": 1, \"name\": \"%s\"}".formatted(PLACEHOLDER)))
                .contains("keeps a stored value");
    }

    @Test
    void releaseWithoutTheDetailedSchemaIsLoaded() {
        doris.table.isOldRelease = true;
        doris.table.columns.add(new Column("note", "STRING", true, "none"));
        createJsonJob("", "");

        fixture.load("{\"id\": 1, \"name\": \"a\"} {\"id\": 2, \"note\": \"x\"}");

        assertThat(doris.getStoredRows()).containsExactly("1|a|none", "2|NULL|x");
    }
}
