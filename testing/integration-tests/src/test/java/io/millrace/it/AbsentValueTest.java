package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.MillraceFixture;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// A missing JSON key is not NULL: the column gets its default, or keeps the stored value.
final class AbsentValueTest extends ForEachDatabase {
    private static final String PLACEHOLDER = "'__debezium_unavailable_value'";
    private static final String PARTIAL_UPDATE_PROPERTIES =
            "PROPERTIES ('partial_columns' = 'true', 'max_error_number' = '1000000')";

    @Test
    void missingKeyGetsTheDefaultAndExplicitNullDoesNot() {
        createJob("id INT, status VARCHAR(9) DEFAULT 'it''s new', n INT DEFAULT 5 NOT NULL, note VARCHAR(9)", "");

        loadJson("{'id':1}", "{'id':2,'status':null,'n':1}", "{'id':3,'status':'paid','note':'x'}");
        loadJson("{'id':4}", "{'id':5}");
        loadJson("{ }");

        assertThat(fixture.queryRows("SELECT * FROM t ORDER BY coalesce(id, 9)"))
                .containsExactly(
                        "1|it's new|5|NULL",
                        "2|NULL|1|NULL",
                        "3|paid|5|x",
                        "4|it's new|5|NULL",
                        "5|it's new|5|NULL",
                        "NULL|it's new|5|NULL");
    }

    @Test
    void eachRowGetsItsOwnGeneratedValue() {
        createJob(
                "id %s, v INT, created %s DEFAULT CURRENT_TIMESTAMP"
                        .formatted(
                                db.prepareIdentityColumn(fixture), db.isMySql() ? "DATETIME" : db.getTimestampType()),
                "");

        loadJson("{'v':1}", "{'v':2}");
        loadJson("{'v':3}", "{'v':4,'id':100,'created':'2001-01-01 00:00:00'}", "{'v':5}");

        assertThat(fixture.queryRows("SELECT count(DISTINCT id), count(created), min(id) FROM t"))
                .containsExactly("5|5|1");
        assertThat(fixture.queryRows("SELECT v FROM t WHERE id = 100 AND created < '2002-01-01'"))
                .containsExactly("4");
    }

    @Test
    void replaceResetsAbsentValuesToTheirDefaults() {
        createJob("id INT PRIMARY KEY, a INT DEFAULT 7, b INT", "REPLACE");
        loadJson("{'id':1,'a':1,'b':1}", "{'id':2,'a':2,'b':2}", "{'id':3,'a':3,'b':3}");

        loadJson("{'id':1}", "{'id':2,'a':4}");
        loadJson("{'id':3,'b':5}");

        assertThat(fixture.selectRows()).containsExactly("1|7|NULL", "2|4|NULL", "3|7|5");
    }

    @Test
    void ignoreFindsADuplicateWhoseKeyIsADefault() {
        createJob("tenant INT DEFAULT 1 NOT NULL, id INT NOT NULL, v INT, PRIMARY KEY (tenant, id)", "IGNORE");

        loadJson("{'id':1,'v':1}");

        assertThat(loadJson("{'id':1,'v':2}", "{'tenant':2,'id':1,'v':3}").ignored())
                .isOne();
        assertThat(fixture.selectRows()).containsExactly("1|1|1", "2|1|3");
    }

    @Test
    void absentKeyOrVersionNeverGetsADefault() {
        createJob(
                "id INT DEFAULT 1 NOT NULL PRIMARY KEY, version INT DEFAULT 100, v INT",
                "REPLACE ORDER BY version PROPERTIES ('max_error_number' = '1')");
        loadJson("{'id':1,'version':5,'v':1}");

        loadJson("{'id':1,'v':2}", "{'version':6,'v':3}");

        assertThat(fixture.selectRows()).containsExactly("1|5|1");
        assertThat(listRejectReasons()).singleElement().asString().contains("column id: the field is absent");
    }

    @Test
    void partialUpdateKeepsAbsentValuesAndChecksConstraintsOnTheMergedRow() {
        createJob(
                "id INT PRIMARY KEY, name VARCHAR(9) NOT NULL, a INT DEFAULT 0, b INT DEFAULT 9, CHECK (a < b)",
                PARTIAL_UPDATE_PROPERTIES.replace(
                        "'partial_columns' = 'true'", "'unique_key_update_mode' = 'UPDATE_FLEXIBLE_COLUMNS'"));
        loadJson("{'id':1,'name':'x','a':-10}", "{'id':2,'name':'y'}");

        loadJson("{'id':1,'b':-5}", "{'id':3,'name':'z'}", "{'id':2,'a':null}", "{'id':3,'a':3}", "{'id':4,'a':1}");

        assertThat(fixture.selectRows()).containsExactly("1|x|-10|-5", "2|y|NULL|9", "3|z|3|9");
        assertThat(listRejectReasons()).singleElement().asString().containsIgnoringCase("name");
    }

    @Test
    void placeholderKeepsTheStoredValueAndRequiresAStoredRow() {
        createJob(
                "id INT PRIMARY KEY, body VARCHAR(9) NOT NULL, upper_body VARCHAR(9), n INT DEFAULT 7, other INT DEFAULT 1",
                "REPLACE COLUMNS (id, body, n, op, upper_body = upper(body)) DELETE ON op = 'd' PROPERTIES ('max_error_number' = '9')");
        loadJson("{'id':1,'body':'long','n':1}", "{'id':2,'body':'old','n':1}");
        fixture.execute("UPDATE t SET other = 2");

        loadJson(
                "{'id':1,'body':%s}".formatted(PLACEHOLDER),
                "{'id':2,'op':'d','body':%s}".formatted(PLACEHOLDER),
                "{'id':2,'body':%s,'n':2}".formatted(PLACEHOLDER),
                "{'id':3,'body':'new','n':1}",
                "{'id':3,'body':%s,'n':3}".formatted(PLACEHOLDER));

        assertThat(fixture.selectRows()).containsExactly("1|long|LONG|7|1", "3|new|NEW|3|1");
        assertThat(listRejectReasons()).singleElement().asString().contains("no row with its key (id) is stored");
    }

    @Test
    void placeholderIsNeverInserted() {
        createJob("id INT, body VARCHAR(99)", "");

        assertThat(fixture.loadUntilFailure(toJson("{'id':1,'body':%s}".formatted(PLACEHOLDER))))
                .contains("column body", "REPLICA IDENTITY FULL");
    }

    @Test
    void replacedRowKeepsItsGeneratedId() {
        createJob(
                "id %s, code INT UNIQUE, v INT"
                        .formatted(db.prepareIdentityColumn(fixture).replace("ALWAYS", "BY DEFAULT")),
                "REPLACE PROPERTIES ('conflict_key' = 'code')");
        loadJson("{'code':10,'v':1}", "{'code':20,'v':1}");

        loadJson("{'code':10,'v':2}", "{'code':30}");

        assertThat(fixture.selectRows())
                .hasSize(3)
                .startsWith("1|10|2", "2|20|1")
                .last()
                .asString()
                .endsWith("|30|NULL");
    }

    /// The model applies the changes sequentially. With few keys, every chunk merges many changes of each key.
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void randomPartialUpdatesMatchTheSequentialModel(boolean isVersioned) {
        createJob(
                "id INT PRIMARY KEY, version INT, c0 INT DEFAULT -1, c1 INT, c2 VARCHAR(9) DEFAULT '-1', c3 DECIMAL(9), c4 BIGINT",
                "COLUMNS (id, version, c0, c1, c2, c3, c4, op) DELETE ON op = 'd' "
                        + (isVersioned ? "ORDER BY version " : "") + PARTIAL_UPDATE_PROPERTIES);
        var random = new Random(14);
        var expected = new TreeMap<Integer, List<String>>();
        var deletionVersions = new HashMap<Integer, Integer>();
        for (int batch = 0; batch < 4; batch++) {
            var messages = new ArrayList<String>();
            for (int index = 0; index < 400; index++) {
                int id = random.nextInt(40 * (batch + 1));
                int version = 10 * batch + random.nextInt(20);
                var message = new StringJoiner(",", "{", "}").add("'id':" + id).add("'version':" + version);
                List<String> row = new ArrayList<>(
                        expected.getOrDefault(id, List.of("" + id, "-1", "-1", "NULL", "-1", "NULL", "NULL")));
                boolean isApplied = !isVersioned
                        || version >= Math.max(Integer.parseInt(row.get(1)), deletionVersions.getOrDefault(id, -1));
                row.set(1, "" + version);
                for (int column = 0; column < 5; column++) {
                    if (random.nextInt(3) == 0) {
                        String value = random.nextInt(5) == 0 ? "NULL" : "" + random.nextInt(1000);
                        message.add("'c%d':%s".formatted(column, value.toLowerCase(Locale.ROOT)));
                        row.set(2 + column, value);
                    }
                }
                if (batch > 1 && random.nextInt(10) == 0) {
                    message.add("'op':'d'");
                    deletionVersions.merge(id, version, Math::max);
                    row = null;
                }
                if (isApplied) {
                    List<String> next = row;
                    expected.compute(id, (_, _) -> next);
                }
                messages.add(message.toString());
            }

            assertThat(loadJson(messages.toArray(String[]::new)).rejected()).isZero();
            assertThat(fixture.selectRows())
                    .isEqualTo(expected.values().stream()
                            .map(row -> String.join("|", row))
                            .toList());
        }
    }

    /// The additional keys put `a` and `A` into different lookup statements.
    @Test
    void updatesOfKeysThatDifferOnlyInCaseKeepTheirOrder() {
        String keyType = switch (db) {
            case SQLITE -> "TEXT COLLATE NOCASE";
            case H2 -> "VARCHAR_IGNORECASE(9)";
            default -> "VARCHAR(9)";
        };
        createJob("id %s PRIMARY KEY, v INT, w INT".formatted(keyType), PARTIAL_UPDATE_PROPERTIES);
        fixture.execute("INSERT INTO t VALUES ('a', 0, 0)");
        var messages = new ArrayList<>(List.of("{'id':'a','v':1}", "{'id':'a','v':2}"));
        IntStream.range(0, 300).mapToObj("{'id':'k%d'}"::formatted).forEach(messages::add);
        messages.add("{'id':'A','v':3}");

        loadJson(messages.toArray(String[]::new));

        assertThat(fixture.queryRows("SELECT v FROM t WHERE id = 'A'")).containsExactly("3");
    }

    @Test
    void invalidRowsAreIsolatedAmongRowsWithDefaults() {
        createJob(
                "id INT PRIMARY KEY, a INT DEFAULT 7, b INT DEFAULT 8, v INT CHECK (v > 0)",
                "REPLACE PROPERTIES ('max_error_number' = '9')");

        loadJson("{'id':1,'v':1}", "{'id':2,'v':0}", "{'id':3,'v':1}", "{'id':4,'v':0,'a':1}", "{'id':1,'v':2,'a':1}");

        assertThat(fixture.selectRows()).containsExactly("1|1|8|2", "3|7|8|1");
        assertThat(listRejectReasons()).hasSize(2);
    }

    private void createJob(String columns, String clauses) {
        fixture.execute("CREATE TABLE t (%s)".formatted(columns));
        fixture.execute("CREATE ROUTINE LOAD j ON t " + clauses + MillraceFixture.FROM_JSON_MEMORY);
    }

    private LoadCounters loadJson(String... messages) {
        return fixture.load(Stream.of(messages).map(AbsentValueTest::toJson).toArray(String[]::new));
    }

    private static String toJson(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    private List<String> listRejectReasons() {
        return fixture.getMillrace().rejects("j", 10).stream()
                .map(Reject::reason)
                .toList();
    }
}
