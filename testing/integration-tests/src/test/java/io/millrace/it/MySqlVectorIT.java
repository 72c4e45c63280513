package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.Reject;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Loads and copies `VECTOR` columns, for `testing/real-servers/run`.
@Tag("mysql-9")
final class MySqlVectorIT {
    private static final String VECTOR_HEX = "51069E3F000000C0";

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture mysql;

    @BeforeEach
    void createTables() {
        mysql = new MillraceFixture(TestDatabase.MARIADB.createDatabase(directory));
        mysql.execute("""
                CREATE TABLE t (id INT PRIMARY KEY, v VECTOR(2), f FLOAT DEFAULT 1);
                CREATE TABLE s LIKE t;
                INSERT INTO s VALUES (1, STRING_TO_VECTOR('[1.2345678,-2]'), 0.5), (2, NULL, NULL)""");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "IGNORE", "REPLACE", "ORDER BY f"})
    void jsonArrayIsLoadedAndAnInvalidOneIsRejected(String clauses) {
        mysql.execute("CREATE ROUTINE LOAD j ON t %s PROPERTIES ('max_error_number' = '9') %s"
                .formatted(clauses, MillraceFixture.FROM_JSON_MEMORY));

        mysql.load(
                "{\"id\":1,\"v\":[1.2345678,-2],\"f\":1}",
                "{\"id\":2,\"f\":1}",
                "{\"id\":3,\"v\":[1,2,3],\"f\":1}",
                "{\"id\":4,\"v\":[1,null],\"f\":1}");

        assertThat(mysql.queryRows("SELECT id, hex(v) FROM t")).containsExactly("1|" + VECTOR_HEX, "2|NULL");
        assertThat(mysql.getMillrace().rejects("j", 9))
                .extracting(Reject::column)
                .containsExactly("v", "v");
    }

    @Test
    void partialUpdateChangesOnlyTheVectorsThatArePresent() {
        mysql.execute(
                "INSERT INTO t SELECT * FROM s; CREATE ROUTINE LOAD j ON t PROPERTIES ('partial_columns' = 'true')"
                        + MillraceFixture.FROM_JSON_MEMORY);

        mysql.load("{\"id\":1,\"f\":7}", "{\"id\":2,\"v\":[1]}");

        assertThat(mysql.queryRows("SELECT id, hex(v), f FROM t"))
                .containsExactly("1|" + VECTOR_HEX + "|7", "2|0000803F|NULL");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'table' = 's'",
                "'querySql' = 'SELECT id, v AS e, 1 FROM s a'",
                "'querySql' = 'SELECT id, coalesce(v), 1 FROM s'"
            })
    void vectorIsCopiedExactly(String settings) {
        runCopy(mysql, mysql, settings);

        assertThat(mysql.queryRows("SELECT id, hex(v) FROM t")).containsExactly("1|" + VECTOR_HEX, "2|NULL");
    }

    @ParameterizedTest(name = "MARIADB and {0} {1}")
    @CsvSource({"POSTGRES, REAL[]", "POSTGRES, JSONB", "DUCKDB, FLOAT[2]", "SQLITE, TEXT"})
    void vectorIsCopiedToAnotherTypeAndBack(TestDatabase otherDatabase, String type) {
        try (var other = new MillraceFixture(otherDatabase.createDatabase(directory))) {
            other.execute("CREATE TABLE t (id INT, v %s, f REAL)".formatted(type));

            runCopy(mysql, other, "'querySql' = 'SELECT id, v AS e, f FROM s a'");
            runCopy(other, mysql, "'table' = 't'");
        }

        assertThat(mysql.queryRows("SELECT id, hex(v) FROM t")).containsExactly("1|" + VECTOR_HEX, "2|NULL");
    }

    @Test
    void passThroughQueryReturnsAVectorColumn() {
        assertThat(mysql.queryRows("SELECT * FROM s")).hasSize(2).endsWith("2|NULL|NULL");
    }

    private static void runCopy(MillraceFixture source, MillraceFixture target, String settings) {
        target.execute("CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'jdbc', 'url' = '%s', %s)"
                .formatted(source.url, settings));
        target.getMillrace().catchUp("j");
    }
}
