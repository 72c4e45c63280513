package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.runtime.JobEvent;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Tests that a JSON key without a column is counted, pauses the job, or gets a column, depending on the policy.
final class SchemaEvolutionTest extends ForEachDatabase {
    @Test
    void ignoredFieldIsLoggedOnceAndCountedAcrossRestarts() {
        createJob("id INT", "WHERE id > 0");

        loadJson("{'id':1,'Unit Price':3}", "{'id':0,'filtered':1}", "{'id':2,'Unit Price':4,'tag':null}");
        fixture.restart();
        loadJson("{'id':3,'Unit Price':5}");

        assertThat(fixture.showJob().get("UnmappedFields")).isEqualTo("{\"Unit Price\":3,\"tag\":1}");
        List<String> warnings = listWarnings("'Unit Price'");
        assertThat(warnings).hasSize(1);

        fixture.execute(extractStatements(warnings.getFirst()));
        loadJson("{'id':4,'Unit Price':6}");
        assertThat(fixture.selectRows()).containsExactly("1|NULL", "2|NULL", "3|NULL", "4|6");
    }

    @Test
    void numberOfCountedFieldNamesIsLimited() {
        createJob("id INT", "");

        loadJson(IntStream.range(0, 150).mapToObj("{'id':1,'k%d':1}"::formatted).toArray(String[]::new));

        assertThat(fixture.getMillrace().report("j").unmappedFields())
                .hasSize(101)
                .containsEntry("(other fields)", 50L);
    }

    @Test
    void resumeLoadsAManuallyAddedColumnAndKeepsItsStoredValues() {
        createJob("id INT PRIMARY KEY, v INT", "REPLACE PROPERTIES ('schema_evolution' = 'pause')");

        String reason = fixture.loadUntilFailure(toJson("{'id':1,'v':1,'tag':null}", "{'id':2,'v':2,'tag':'x'}"));
        assertThat(reason).contains("offset 1", "'tag'");
        assertThat(fixture.selectRows()).containsExactly("1|1");

        fixture.execute(extractStatements(reason));
        loadJson("{'id':2}");
        assertThat(fixture.selectRows()).containsExactly("1|1|NULL", "2|NULL|x");
    }

    @Test
    void columnIsAddedForItsFirstValueAndIsResetByReplace() {
        createJob(
                "id INT PRIMARY KEY, skipped INT",
                "REPLACE COLUMNS (id) PROPERTIES ('schema_evolution' = 'add_columns')");

        LoadCounters counters = loadJson(
                "{'id':1,'never':null,'skipped':1}",
                "{'id':2,'Coupon Code':'it\\\"s','big':12345678901}",
                "{'id':3,'big':1,'doc':[1]}",
                "{'id':3}");

        assertThat(counters.read()).isEqualTo(4);
        assertThat(fixture.execute("SELECT * FROM t").columns())
                .containsExactly("id", "skipped", "coupon_code", "big", "doc");
        assertThat(fixture.selectRows())
                .containsExactly("1|NULL|NULL|NULL|NULL", "2|NULL|it\"s|12345678901|NULL", "3|NULL|NULL|NULL|NULL");
    }

    @Test
    void manuallyAddedColumnIsLoadedOnlyWithAddColumns() {
        createJob("id INT PRIMARY KEY", "REPLACE");
        fixture.execute("ALTER TABLE t ADD COLUMN tag VARCHAR(9)");
        loadJson("{'id':1,'tag':'a'}");
        assertThat(listWarnings("FOR j ADD COLUMN tag; RESUME"))
                .singleElement()
                .asString()
                .doesNotContain("ALTER TABLE");

        fixture.execute("""
                PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j PROPERTIES ('schema_evolution' = 'add_columns');
                RESUME ROUTINE LOAD FOR j""");
        loadJson("{'id':2,'tag':'b'}", "{'id':2}");

        assertThat(fixture.selectRows()).containsExactly("1|NULL", "2|b");
    }

    @Test
    void newColumnDoesNotTakeOverACamelCaseField() {
        createJob("event_id INT PRIMARY KEY", "PROPERTIES ('schema_evolution' = 'add_columns')");
        assertThat(fixture.loadUntilFailure(toJson("{'eventId':1}", "{'eventId':2,'eventid':9}", "{'eventId':3}")))
                .contains("offset 1", "the field 'eventId'", "instead of 'event_id'");
        assertThat(fixture.selectRows()).containsExactly("1");

        fixture.execute("""
                ALTER ROUTINE LOAD FOR j PROPERTIES ('schema_evolution' = 'ignore'); RESUME ROUTINE LOAD FOR j""");
        loadJson();
        assertThat(fixture.selectRows()).containsExactly("1", "2", "3");
        assertThat(listWarnings("If 'event_id' is loaded from a camel-case field"))
                .hasSize(1);
    }

    @Test
    void similarColumnIsAddedOnlyIfTheMessageHasTheLoadedField() {
        createJob("id INT, user_name INT, file_name INT", "PROPERTIES ('schema_evolution' = 'add_columns')");
        assertThat(fixture.loadUntilFailure(toJson("{'id':1,'user_name':2,'username':3}", "{'id':2,'filename':4}")))
                .contains("offset 1", "instead of 'file_name'", "add the column manually");

        fixture.execute("ALTER TABLE t ADD COLUMN filename INT; RESUME ROUTINE LOAD FOR j");
        loadJson();
        assertThat(fixture.selectRows()).containsExactly("1|2|NULL|3|NULL", "2|NULL|NULL|NULL|4");
    }

    @Test
    void columnIsWidenedForALargeValueButNotForAMalformedOne() {
        createJob(
                "id INT, n INT DEFAULT 7 NOT NULL, label VARCHAR(2)",
                "PROPERTIES ('schema_evolution' = 'add_columns', 'max_error_number' = '9')");

        loadJson("{'id':1,'n':'n/a'}", "{'id':2,'n':2.5,'label':'long'}", "{'id':12345678901}");

        // SQLite cannot change a column's type, and its integers already have 64 bits.
        assertThat(fixture.queryRows("SELECT id, CAST(n * 2 AS %s), label FROM t ORDER BY 1"
                        .formatted(db.isMySql() ? "SIGNED" : "INT")))
                .isEqualTo(
                        db == TestDatabase.SQLITE
                                ? List.of("12345678901|14|NULL")
                                : List.of("2|5|long", "12345678901|14|NULL"));
    }

    @Test
    void replayAddsTheColumnsOfItsRows() {
        createJob("id INT CHECK (id > 0)", "PROPERTIES ('max_error_number' = '1')");
        loadJson("{'key':1,'tag':'a'}");
        fixture.execute("""
                PAUSE ROUTINE LOAD FOR j;
                ALTER ROUTINE LOAD FOR j COLUMNS (`key`, id = `key`) PROPERTIES ('schema_evolution' = 'add_columns')""");

        assertThat(fixture.getMillrace().lifecycle().replayRejects("j", false).loaded())
                .isOne();
        assertThat(fixture.selectRows()).containsExactly("1|a");
    }

    @Test
    void formatWithoutFieldNamesIsNotSupported() {
        assertThatThrownBy(() -> fixture.createJob("id INT", "PROPERTIES ('schema_evolution' = 'pause')"))
                .hasMessageContaining("matches fields to columns by name");
    }

    private void createJob(String columns, String clauses) {
        fixture.execute("CREATE TABLE t (%s)".formatted(columns));
        fixture.execute("CREATE ROUTINE LOAD j ON t " + clauses + MillraceFixture.FROM_JSON_MEMORY);
    }

    private LoadCounters loadJson(String... messages) {
        return fixture.load(toJson(messages));
    }

    private static String[] toJson(String... singleQuoted) {
        return Stream.of(singleQuoted).map(text -> text.replace('\'', '"')).toArray(String[]::new);
    }

    private List<String> listWarnings(String substring) {
        return fixture.events.stream()
                .flatMap(
                        event -> event instanceof JobEvent.Warning warning ? Stream.of(warning.text()) : Stream.empty())
                .filter(text -> text.contains(substring))
                .toList();
    }

    private static String extractStatements(String advice) {
        return advice.substring(advice.indexOf("ALTER TABLE"));
    }
}
