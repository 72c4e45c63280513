package io.millrace.it;

import static io.millrace.fixtures.MillraceFixture.FROM_MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.TestDatabase;
import java.util.ArrayList;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Tests deletions, `ORDER BY` versions, partial updates and tombstones.
final class ChangeStreamTest extends ForEachDatabase {
    private static final String UUID_SUFFIX = "0000000-0000-0000-0000-000000000000,";
    private static final String KEYED_COLUMNS = "id INT PRIMARY KEY, name VARCHAR(9) NOT NULL";

    @Test
    void changesOfAKeyKeepTheirOrderWithinABatch() {
        fixture.createJob(KEYED_COLUMNS, "WITH MERGE COLUMNS (id, name, op) DELETE ON op = 'd'");
        fixture.load("2,old,u", "3,old,u");

        LoadCounters counters = fixture.load("1,a,u", "1,\\N,d", "1,b,u", "2,c,u", "2,,d", "4,,d");

        assertThat(fixture.selectRows()).containsExactly("1|b", "3|old");
        assertThat(counters.loaded()).isEqualTo(counters.read());
    }

    @Test
    void withDeleteRequiresOnlyTheKey() {
        fixture.createJob(KEYED_COLUMNS, "WITH DELETE COLUMNS (id)");
        fixture.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b')");

        assertThat(fixture.loadUntilFailure("1", "7", "\\N")).contains("offset 2", "a deletion requires its key");
        assertThat(fixture.selectRows()).containsExactly("2|b");
    }

    @Test
    void opFieldSelectsUpsertOrDelete() {
        fixture.createJob(KEYED_COLUMNS, "COLUMNS (id, name, __op)");

        assertThat(fixture.loadUntilFailure("1,a,0", "2,b,upsert", "3,c,0", "1,a,1", "2,b,DELETE", "3,c,x"))
                .contains("The delete marker 'x' is not");
        assertThat(fixture.selectRows()).containsExactly("3|c");
    }

    @Test
    void partialUpdateKeepsTheOtherColumns() {
        fixture.createJob(
                "id INT PRIMARY KEY, name VARCHAR(9), note VARCHAR(9) DEFAULT 'none'",
                "COLUMNS (id, name) PROPERTIES ('partial_columns' = 'true')");
        fixture.execute("INSERT INTO t VALUES (1, 'a', 'kept')");

        fixture.load("1,x", "2,y");

        assertThat(fixture.selectRows()).containsExactly("1|x|kept", "2|y|none");
    }

    @Test
    void partialUpdateWithoutARequiredColumnOnlyUpdatesExistingRows() {
        fixture.createJob(
                "id INT PRIMARY KEY, name VARCHAR(9), keeper INT NOT NULL",
                "COLUMNS (id, name) PROPERTIES ('partial_update' = 'true')");
        fixture.execute("INSERT INTO t VALUES (1, 'a', 10), (3, 'c', 30)");

        assertThat(fixture.loadUntilFailure("1,x", "3,z", "2,y"))
                .contains("offset 2", "keeper", "only change a row that exists");
        assertThat(fixture.selectRows()).containsExactly("1|x|10", "3|z|30");
    }

    @Test
    void tombstoneDeletesOnlyIfEnabled() {
        fixture.createJob(KEYED_COLUMNS, "COLUMNS (id, name, __op)");
        fixture.load("1,a,0", "2,b,0", "3,c,0");
        fixture.memorySource.appendKeyed("s", "1", null);
        assertThat(fixture.load().filtered()).isOne();

        fixture.execute(
                "PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD j PROPERTIES ('tombstones' = 'delete'); RESUME ROUTINE LOAD j");
        fixture.memorySource.appendKeyed("s", "2", null);
        fixture.memorySource.appendKeyed("s", "3", "3,c,1");
        fixture.memorySource.appendKeyed("s", "3", null);
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a");
    }

    @Test
    void tombstoneWithInvalidKeyIsRejectedAndReplayedAsATombstone() {
        fixture.createJob(KEYED_COLUMNS, "PROPERTIES ('tombstones' = 'delete', 'max_error_number' = '9')");
        fixture.load("1000,a", "2,b");
        Stream.of("1'000", "2\n2", "2,b").forEach(key -> fixture.memorySource.appendKeyed("s", key, null));
        fixture.memorySource.appendTombstone("s");

        assertThat(fixture.load().rejected()).isEqualTo(4);
        assertThat(fixture.getMillrace().rejects("j", 9))
                .allSatisfy(reject -> assertThat(reject.reason()).containsPattern("tombstone('s| has no) key"));
        fixture.execute("PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD j FROM STREAM (FORMAT = (DECIMAL_SEPARATOR = '.'))");
        assertThat(fixture.showJob("REPLAY ROUTINE LOAD ERRORS FOR j FORCE")).containsEntry("StillRejected", "3");
        assertThat(fixture.selectRows()).containsExactly("2|b");
    }

    @Test
    void keysThatCompareEqualInTheDatabaseKeepTheirOrder() {
        fixture.createJob("id %s PRIMARY KEY, n INT".formatted(getCaseInsensitiveKeyType()), "COLUMNS (id, n, __op)");

        fixture.load(
                "a" + UUID_SUFFIX + "1,0",
                "A" + UUID_SUFFIX + "1,1",
                "B" + UUID_SUFFIX + "2,1",
                "b" + UUID_SUFFIX + "2,0");

        assertThat(fixture.queryRows("SELECT n FROM t")).containsExactly("2");
    }

    @Test
    void deletionVersionAppliesToKeysThatCompareEqual() {
        fixture.createJob(
                "id %s PRIMARY KEY, v INT".formatted(getCaseInsensitiveKeyType()), "COLUMNS (id, v, __op) ORDER BY v");

        fixture.load("a" + UUID_SUFFIX + "9,0", "A" + UUID_SUFFIX + "10,1", "A" + UUID_SUFFIX + "2,0");

        assertThat(fixture.queryRows("SELECT v FROM t")).isEmpty();
    }

    /// DuckDB does not support cascades, so it runs without the foreign key.
    @Test
    void deletionDoesNotCascadeToARowWithANewParent() {
        String foreignKey = db == TestDatabase.DUCKDB ? "" : ", FOREIGN KEY (p) REFERENCES t (id) ON DELETE CASCADE";
        fixture.createJob("id INT PRIMARY KEY, p INT" + foreignKey, "COLUMNS (id, p, __op)");
        fixture.load("1,,0", "2,,0", "3,1,0", "4,3,0");

        fixture.load("3,2,0", "1,,1");

        assertThat(fixture.selectRows()).containsExactly("2|NULL", "3|2", "4|3");
    }

    @Test
    void deletionIgnoresInvalidValuesThatItDoesNotUse() {
        fixture.createJob(
                "id INT PRIMARY KEY, born DATE, gone DATE",
                "COLUMNS (id, born, gone, op) DELETE ON op = 'd' OR gone IS NULL");
        fixture.load("1,2024-01-05,2024-01-05,u", "2,2024-01-05,2024-01-05,u");

        assertThat(fixture.loadUntilFailure("1,0000-00-00,,d", "2,2024-01-05,junk,u"))
                .contains("offset 3", "column gone");
        assertThat(fixture.queryRows("SELECT id FROM t")).containsExactly("2");
    }

    @Test
    void opStillDeletesIfAnExpressionUsesIt() {
        fixture.createJob(KEYED_COLUMNS, "REPLACE COLUMNS (id, name, __op) WHERE __op <> 'x'");

        fixture.load("1,a,0", "2,b,c", "3,c,x", "1,a,1");

        assertThat(fixture.selectRows()).containsExactly("2|b");
    }

    @Test
    void fixedLengthKeyMatchesWithPaddingAndIsNotTruncated() {
        fixture.createJob(
                "id %s PRIMARY KEY, name VARCHAR(9) NOT NULL"
                        .formatted(
                                db == TestDatabase.POSTGRES
                                        ? "BIT(4)"
                                        : db == TestDatabase.MARIADB ? "BINARY(6)" : "CHAR(6)"),
                "COLUMNS (id, __op = 'delete')");
        fixture.execute("INSERT INTO t VALUES ('1010', 'a'), ('1111', 'b')");

        fixture.load("10101", "1111");

        assertThat(fixture.queryRows("SELECT name FROM t")).containsExactly("a");
    }

    @Test
    void deletionMatchesKeysOfEveryType() {
        String binaryType = db == TestDatabase.POSTGRES
                ? "BYTEA"
                : db == TestDatabase.MARIADB || db == TestDatabase.H2 ? "VARBINARY(9)" : "BLOB";
        String textType = db == TestDatabase.DUCKDB ? "VARCHAR COLLATE NOCASE" : "VARCHAR(20)";
        fixture.createJob(
                "a DATE, b %s, c DECIMAL(9,2), d %s, e BOOLEAN, f %s, PRIMARY KEY (a, b, c, d, e, f)"
                        .formatted(db.getTimestampType(), binaryType, textType),
                "COLUMNS (a, b, c, d, e, f, __op)");
        String key = "2024-01-05,2024-01-05 10:00:00.25,1.5,é',true,\"it's\" {}?";
        fixture.load(key + ",0", key + "x,0");

        fixture.load(key + ",1");

        assertThat(fixture.queryRows("SELECT f FROM t")).containsExactly("\"it's\" {}?x");
    }

    @Test
    void changesRequireAKeyAndOrderByRequiresAnOrderedType() {
        fixture.execute("CREATE TABLE t (id INT UNIQUE, name VARCHAR(9))");

        assertThatThrownBy(() -> fixture.createJob("COLUMNS (name) DELETE ON name = ''"))
                .hasMessageContaining("DELETE ON requires a primary or unique key");
        assertThatThrownBy(() -> fixture.createJob("IGNORE COLUMNS (id, __op)"))
                .hasMessageContaining("cannot be combined with IGNORE");
        assertThatThrownBy(() -> fixture.createJob("ORDER BY name"))
                .hasMessageContaining("requires a numeric or date/time column");
    }

    /// The result must equal that of applying the changes sequentially, regardless of batch boundaries.
    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    void randomChangesMatchTheSequentialModel(boolean isOrdered, boolean hasInvalidRows) {
        fixture.execute(
                "CREATE TABLE t (shop VARCHAR(9), id INT, n INT CHECK (n >= 0), version INT, PRIMARY KEY (shop, id))");
        fixture.execute(
                "CREATE ROUTINE LOAD j ON t COLUMNS (shop, id, n, version, __op) %s PROPERTIES ('max_error_number' = '999')"
                                .formatted(isOrdered ? "ORDER BY version" : "")
                        + FROM_MEMORY);
        var random = new Random(5);
        var model = new TreeMap<String, Integer[]>();
        var deletionVersions = new TreeMap<String, Integer>();
        for (int batch = 0, n = 0; batch < 6; batch++) {
            var messages = new ArrayList<String>();
            for (int i = random.nextInt(200); i >= 0; i--, n++) {
                String key = "%s,%d".formatted(random.nextBoolean() ? "a" : "b", random.nextInt(10));
                Integer version = random.nextInt(10) == 0 ? null : n / 20 + random.nextInt(10);
                boolean isDeletion = random.nextInt(3) == 0;
                Integer[] stored = model.get(key);
                if (hasInvalidRows && random.nextInt(100) == 0) {
                    messages.add("c,%d,-1,0,0".formatted(n));
                }
                messages.add("%s,%d,%s,%d".formatted(key, n, version == null ? "" : version, isDeletion ? 1 : 0));
                Integer deletionVersion = deletionVersions.get(key);
                if (isDeletion && version != null) {
                    deletionVersions.merge(key, version, Math::max);
                }
                if (isOrdered
                        && !isDeletion
                        && deletionVersion != null
                        && (version == null || version < deletionVersion)) {
                    continue;
                }
                if (!isOrdered
                        || stored == null
                        || stored[1] == null
                        || (version == null ? isDeletion : version >= stored[1])) {
                    model.put(key, isDeletion ? null : new Integer[] {n, version});
                }
            }
            fixture.load(messages.toArray(String[]::new));

            model.values().removeIf(Objects::isNull);
            assertThat(fixture.queryRows("SELECT shop, id, n FROM t ORDER BY 1, 2"))
                    .isEqualTo(model.entrySet().stream()
                            .map(row -> row.getKey().replace(',', '|') + "|" + row.getValue()[0])
                            .toList());
        }
        assertThat(fixture.getMillrace().getCounters("j").rejected() > 0).isEqualTo(hasInvalidRows);
    }

    /// Returns a column type that compares case-insensitively.
    private String getCaseInsensitiveKeyType() {
        return switch (db) {
            case SQLITE -> "TEXT COLLATE NOCASE";
            case MARIADB -> "VARCHAR(40) COLLATE utf8mb4_general_ci";
            case POSTGRES, DUCKDB, H2 -> "UUID";
        };
    }
}
