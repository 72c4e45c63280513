package io.millrace.sink.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.sink.TableName;
import io.millrace.fixtures.FakeDorisServer;
import io.millrace.fixtures.FakeDorisTable;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.jdbc.IdentifierQuoter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Special characters in names and values are not interpreted in Stream Load's URL, headers and body.
final class DorisIdentifiersTest {
    private static final String SPECIAL_CHARACTERS = "'\"`\\;--/*? :name <x> %s_$1{d}.\né杭";
    private static final List<String> VALUES = List.of(
            SPECIAL_CHARACTERS,
            "'); DELETE FROM t; --",
            "\\'); DELETE FROM t; --",
            "\"; DROP TABLE t; /*",
            "\\.",
            "{fn now()} ${HOME} $$ \\");

    @AutoClose
    FakeDorisServer doris;

    @AutoClose
    MillraceFixture fixture;

    @BeforeEach
    void setUp(@TempDir Path directory) throws IOException {
        doris = new FakeDorisServer();
        doris.table.database = "../d#+" + SPECIAL_CHARACTERS;
        doris.table.name = "t" + SPECIAL_CHARACTERS;
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        fixture.execute(
                "CREATE DATASOURCE d (url = 'jdbc:mysql://%s', load_url = '%<s', user = 'loader', password = '%s')"
                        .formatted(doris.getLoadUrl(), FakeDorisServer.PASSWORD));
    }

    /// Only the first name is valid in a header.
    static Stream<String> listColumnNames() {
        return Stream.of("a`, `b" + SPECIAL_CHARACTERS.replaceAll("[^ -~]", ""), SPECIAL_CHARACTERS);
    }

    @ParameterizedTest
    @MethodSource("listColumnNames")
    void rowsAreLoadedAsCsvAndAsJson(String column) {
        doris.table.columns.set(1, FakeDorisTable.Column.of(column, "STRING"));
        createJob("");
        doris.faults.add(FakeDorisServer.Fault.COMMIT_AND_DISCONNECT);

        VALUES.forEach(value -> fixture.load("\"1\"," + IdentifierQuoter.ANSI.quote(value)));

        assertThat(doris.getRows()).isEqualTo(VALUES.stream().map("1|"::concat).toList());
        assertThat(doris.loads).extracting(load -> load.get("format")).contains("csv", "json");
    }

    @Test
    void columnNameCannotInjectAHeader() {
        String column = "a\r\nlabel: mine";
        doris.table.columns.set(1, FakeDorisTable.Column.of(column, "STRING"));

        assertThatThrownBy(() -> createJob("COLUMNS (%s, id)".formatted(IdentifierQuoter.BACKTICKS.quote(column))))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("non-ASCII column name");
    }

    private void createJob(String clauses) {
        fixture.execute("""
                CREATE ROUTINE LOAD j ON %s %s PROPERTIES (datasource = 'd', ledger = 'target')
                FROM STREAM (TYPE = 'memory', FORMAT = (FIELD_DELIMITER = ',', FIELD_OPTIONALLY_ENCLOSED_BY = '"', ESCAPE = ''))""".formatted(
                IdentifierQuoter.BACKTICKS.quote(new TableName(doris.table.database, doris.table.name)), clauses));
    }
}
