package io.millrace.it;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.fixtures.MillraceFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// `ALTER ROUTINE LOAD ... ADD COLUMN`.
final class AddColumnTest extends PostgresTableTestBase {
    private static final String MESSAGE = """
            {"id": 1, "name": "a", "user": {"city": "Oslo", "ages": [7]}, "note": "n"}""";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "COLUMNS (id, name)",
                "COLUMNS (id, text, name = text) PROPERTIES ('jsonpaths' = '[\"$.id\", \"$.name\"]')",
                "PROPERTIES ('jsonpaths' = '[\"$.id\", \"$.name\"]')"
            })
    void columnsAreAddedWithTheirPathsAndTheJobCanBeRecreated(String clauses) {
        fixture.execute("CREATE ROUTINE LOAD j ON t " + clauses + MillraceFixture.FROM_JSON_MEMORY);
        fixture.execute("ALTER TABLE t ADD age INT, ADD city TEXT, ADD note TEXT, ADD doubled INT");

        alterJob("ADD COLUMN city PATH '$.user.city', ADD COLUMN note");
        alterJob("ADD COLUMN age PATH '$.user.ages[0]' ADD COLUMN doubled = id * 2");
        fixture.load(MESSAGE);
        String statement =
                requireNonNull(fixture.showJob("SHOW CREATE ROUTINE LOAD FOR j").get("CreateStmt"));
        fixture.execute("STOP ROUTINE LOAD j; DROP ROUTINE LOAD j; " + statement);
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a|7|Oslo|n|2", "1|a|7|Oslo|n|2");
    }

    @Test
    void csvColumnIsTheNextField() {
        fixture.createJob("COLUMNS (name, id)");
        fixture.execute("ALTER TABLE t ADD path TEXT");

        alterJob("ADD COLUMN path");
        fixture.load("a,1,p");

        assertThat(fixture.selectRows()).containsExactly("1|a|p");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            ADD COLUMN NAME;                       already has the column 'NAME'
            ADD COLUMN nmae;                       Did you mean
            ADD COLUMN note PATH '$.note';         The format csv has no paths
            ADD COLUMN note = 1 PATH '$.note';     either an expression or a PATH
            ADD COLUMN note COLUMNS (id);          cannot be combined with COLUMNS
            """)
    void invalidColumnIsRefused(String clauses, String expected) {
        fixture.createJob("");

        assertThatThrownBy(() -> alterJob(clauses))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(expected);
    }

    private void alterJob(String clauses) {
        fixture.execute("PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD FOR j " + clauses + "; RESUME ROUTINE LOAD j");
    }
}
