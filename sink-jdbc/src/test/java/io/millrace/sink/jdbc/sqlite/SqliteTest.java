package io.millrace.sink.jdbc.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.Millrace;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Behavior that is specific to SQLite.
final class SqliteTest {
    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    @BeforeEach
    void createFixture() {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            NUMERIC(38,18);       0.123456789012345678;     keeps only 15 digits
            NUMERIC(38,0);        12345678901234567890123;  keeps only 15 digits
            REAL;                 NaN;                      NaN as NULL
            INTEGER PRIMARY KEY;  \\N;                      NOT NULL
            """)
    void valueThatSqliteWouldAlterIsAnInvalidRow(String type, String value, String reason) {
        fixture.createJob("n " + type, "");

        assertThat(fixture.loadUntilFailure("1", value)).contains("offset 1, line 1, column n", reason);
    }

    @Test
    void walModeIsEnabledOnlyByCreatingAJob() {
        fixture.execute("CREATE TABLE t (n INT); SHOW ROUTINE LOAD");
        assertThat(fixture.queryRows("PRAGMA journal_mode")).containsExactly("delete");

        fixture.createJob("");

        assertThat(fixture.queryRows("PRAGMA journal_mode")).containsExactly("wal");
    }

    @Test
    void connectionWithAnOutdatedSchemaAcceptsANewKey() {
        fixture.createJob("id INT", "");
        Millrace other = fixture.openInstance();
        MillraceFixture.execute(other, "CREATE UNIQUE INDEX t_id ON t (id)");
        Table table = other.getDatasources().getTargetSink().describe(new TableName(null, "t"));
        var plan = new WritePlan(
                table,
                table.columns(),
                WriteMode.REPLACE,
                List.of("id"),
                List.of(),
                null,
                false,
                List.of(),
                ZoneOffset.UTC,
                Settings.NONE);

        assertThat(fixture.getMillrace().getDatasources().getTargetSink().prepare(plan))
                .isEqualTo(table.id());
    }

    @Test
    void decimalsThatFitKeepEveryDigit() {
        fixture.createJob("n NUMERIC(30,2)", "");

        fixture.load("0.07", "1234567890123.45", "9223372036854775807");

        assertThat(fixture.selectRows()).containsExactly("0.07", "1234567890123.45", "9223372036854775807");
    }

    @ParameterizedTest
    @ValueSource(strings = {"IGNORE", "REPLACE", "ROLLBACK"})
    void conflictClauseOfTheTableDropsNoRow(String clause) {
        fixture.createJob("id INT UNIQUE ON CONFLICT " + clause, "");

        assertThat(fixture.loadUntilFailure("1", "1")).contains("offset 1");
        assertThat(fixture.selectRows()).containsExactly("1");
    }

    @Test
    void triggerThatRollsBackPausesTheJobAndLosesNoRow() {
        fixture.createJob("id INT", "PROPERTIES ('max_error_number' = '9')");
        fixture.execute(
                "CREATE TRIGGER g BEFORE INSERT ON t WHEN NEW.id = 2 BEGIN SELECT RAISE(ROLLBACK, 'no twos'); END");
        assertThat(fixture.loadUntilFailure("1", "2", "3")).contains("no twos");

        fixture.execute("DROP TRIGGER g; RESUME ROUTINE LOAD FOR j");
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1", "2", "3");
    }

    @Test
    void schemaIsIgnoredAndVacuumKeepsTheTablesIdentity() {
        fixture.execute("CREATE TABLE gone (x); CREATE TABLE t (id INT); CREATE ROUTINE LOAD j ON shop.T"
                + MillraceFixture.FROM_MEMORY);
        fixture.execute("DROP TABLE gone; VACUUM");

        assertThat(fixture.load("1").loaded()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            jdbc:sqlite::memory:;                        Specify a file
            jdbc:sqlite:/no/such/dir/x.db;               Check the database's URL
            postgres://me:hunter2@localhost/db;          must start with jdbc:
            jdbc:postgresql://me:hunter2@localhost/db;   malformed
            jdbc:oracle:thin:me/hunter2@localhost;       jar in a plugin directory
            """)
    void invalidUrlIsRejectedWithoutRevealingItsPassword(String url, String message) {
        assertThatThrownBy(() -> {
                    try (Millrace millrace = Millrace.open(url)) {
                        MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD");
                    }
                })
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void datasourceStoresAnAbsolutePath() {
        fixture.execute("CREATE DATASOURCE near ('url' = 'jdbc:sqlite:target/near.db')");

        assertThat(fixture.showJob("SHOW DATASOURCES"))
                .containsEntry("Url", "jdbc:sqlite:" + Path.of("target/near.db").toAbsolutePath());
    }
}
