package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.FileAccess;
import io.millrace.api.InvalidJobException;
import io.millrace.api.sink.DdlInterpreter;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.fixtures.DatabaseTestBase;
import io.millrace.fixtures.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/// Describes tables that do not exist, as the console's preview does.
@ParameterizedClass
@EnumSource(value = TestDatabase.class, names = "H2", mode = EnumSource.Mode.EXCLUDE)
final class DdlInterpreterTest extends DatabaseTestBase {
    private static final TableName TABLE = TableName.of("t");

    @Test
    void definitionIsDescribedLikeTheTableThatItCreates() {
        fixture.execute("CREATE TABLE parents (id INT PRIMARY KEY)");
        String definition = """
                t (id %s, parent INT, name VARCHAR(9) NOT NULL DEFAULT 'a', price DECIMAL(7, 2), note TEXT, data JSON,
                    created %s, opens TIME, is_paid BOOLEAN, %s UNIQUE (name, price),
                    CONSTRAINT parent_key FOREIGN KEY (parent) REFERENCES parents (id), CHECK (price > 0))""".formatted(
                        db.prepareIdentityColumn(fixture),
                        db.getTimestampType(),
                        db == TestDatabase.MARIADB
                                ? "flags BIT(3), size SMALLINT UNSIGNED, kind ENUM('a'), a TINYTEXT, b MEDIUMTEXT, c LONGTEXT, FULLTEXT (a),"
                                : "");

        assertMatchesCreatedTable(definition);
    }

    @Test
    void partitionedTableIsDescribed() {
        assertMatchesCreatedTable("t (id INT PRIMARY KEY)"
                + switch (db) {
                    case POSTGRES, MARIADB -> " PARTITION BY HASH (id)";
                    case SQLITE, DUCKDB, H2 -> "";
                });
    }

    @Test
    void invalidDefinitionIsRejectedWithTheDatabaseMessage() {
        assertThatThrownBy(() -> describeDefinition("t (twice INT, twice INT)"))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContainingAll("The database rejected the statement", "twice");
    }

    private void assertMatchesCreatedTable(String definition) {
        Table described = describeDefinition(definition);

        // This fails if the description has left a table.
        fixture.execute("CREATE TABLE " + definition);
        assertThat(described)
                .usingRecursiveComparison()
                .ignoringFields("id")
                .isEqualTo(getSink().describe(TABLE));
    }

    private Table describeDefinition(String definition) {
        return ((DdlInterpreter) getSink()).describeDefinition(TABLE, definition, FileAccess.UNRESTRICTED);
    }

    private Sink getSink() {
        return fixture.getMillrace().getDatasources().getTargetSink();
    }
}
