package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.Reject;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;

/// Loading a random table of all column types stores the same values as a plain `INSERT`. `-Dmillrace.seed` sets the
/// seed.
final class RoundTripTest {
    private static final long SEED = Long.getLong("millrace.seed", 1);

    @TempDir
    Path directory;

    static Stream<Arguments> listDatabasePairs() {
        return ColumnValues.DATABASES.stream()
                .flatMap(source -> ColumnValues.DATABASES.stream().map(target -> Arguments.of(source, target)));
    }

    @ParameterizedTest
    @MethodSource("listDatabasePairs")
    void copyPreservesEachValueOrRejectsItsRow(TestDatabase source, TestDatabase target) throws SQLException {
        var random = new Random(
                SEED * 31 + source.name().hashCode() + 2L * target.name().hashCode());
        String sourceUrl = source.createDatabase(directory);
        // MariaDB supports named time zones only if its time zone tables are loaded.
        String zone = source == TestDatabase.MARIADB ? "+05:30" : "Europe/Berlin";
        try (var fixture = new MillraceFixture(target.createDatabase(directory))) {
            int index = 0;
            for (RandomTable table : RandomTable.generateAll(source, target, random)) {
                String name = "t" + index++;
                table.createTable(source, sourceUrl, name, table.getValidIds(source));
                table.createTable(target, fixture.url, name, List.of());
                table.createTable(target, fixture.url, name + "_expected", table.getValidIds(target));

                fixture.execute("""
                        CREATE ROUTINE LOAD %s ON %<s PROPERTIES ('max_error_number' = '999', 'timezone' = '%s')
                        FROM STREAM (TYPE = 'jdbc', 'url' = '%s', 'table' = '%1$s')""".formatted(name, zone, sourceUrl));
                fixture.getMillrace().catchUp(name);

                List<Integer> validIds = table.getValidIds(target);
                List<Reject> rejects = fixture.getMillrace().rejects(name, 999);
                assertThat(rejects)
                        .filteredOn(reject -> validIds.contains(
                                Integer.valueOf(reject.location().substring("id ".length()))))
                        .extracting(Reject::reason)
                        .isEmpty();
                assertThat(table.readValues(target, fixture.url, name))
                        .containsExactlyElementsOf(table.readValues(target, fixture.url, name + "_expected"));
                assertThat(rejects).hasSize(table.rows().size() - validIds.size());
            }
        }
    }

    @Test
    void csvExportOfPostgresLoadsIntoAnEqualTable() throws SQLException, IOException {
        String url = TestDatabase.POSTGRES.createDatabase(directory);
        int index = 0;
        for (RandomTable table :
                RandomTable.generateAll(TestDatabase.POSTGRES, TestDatabase.POSTGRES, new Random(SEED))) {
            String name = "t" + index++;
            table.createTable(TestDatabase.POSTGRES, url, name, List.of());
            table.createTable(TestDatabase.POSTGRES, url, name + "_expected", table.getValidIds(TestDatabase.POSTGRES));
            Path file = directory.resolve(name + ".csv");
            exportCsv(url, name + "_expected", file);

            CliProcess.Result result =
                    new CliProcess.Launcher(directory, url).run("load", file.toString(), "--table", name);

            assertThat(result.exitCode()).as(result.stderr()).isZero();
            assertThat(table.readValues(TestDatabase.POSTGRES, url, name))
                    .containsExactlyElementsOf(table.readValues(TestDatabase.POSTGRES, url, name + "_expected"));
        }
    }

    private static void exportCsv(String url, String table, Path file) throws SQLException, IOException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                Writer out = Files.newBufferedWriter(file)) {
            statement.execute("SET TIME ZONE 'Europe/Berlin'");
            connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY %s TO STDOUT (FORMAT csv, HEADER)".formatted(table), out);
        }
    }
}
