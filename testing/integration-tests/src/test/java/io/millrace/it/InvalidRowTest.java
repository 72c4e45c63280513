package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class InvalidRowTest extends ForEachDatabase {
    private static final String CHECKED_COLUMNS = "id INT PRIMARY KEY, name VARCHAR(5) NOT NULL CHECK (name <> 'bad')";

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            x,a;       line 1, column id: 'x' is not a number
            2.5,a;     line 1, column id: '2.5' is not an integer
            3e9000,a;  line 1, column id: '3e9000'
            2,\\N;     line 1, column name: the field is empty or NULL
            2,a,b;     line 1:
            2,bad;     the database rejected the row '2,bad'
            1,again;   the database rejected the row '1,again'
            """)
    void jobPausesOnInvalidRowAfterLoadingEarlierRows(String invalidRow, String reason) {
        fixture.createJob(CHECKED_COLUMNS, "");

        assertThat(fixture.loadUntilFailure("1,a", invalidRow, "3,c"))
                .startsWith("s offset 1, ")
                .contains(reason)
                .endsWith("RESUME ROUTINE LOAD FOR j SKIP ERROR");
        assertThat(fixture.selectRows()).containsExactly("1|a");
        assertThat(fixture.showJob()).containsEntry("State", "PAUSED");

        fixture.execute("RESUME ROUTINE LOAD FOR j");
        assertThat(fixture.loadUntilFailure()).contains(reason);

        fixture.execute("RESUME ROUTINE LOAD FOR j SKIP ERROR");
        assertThat(fixture.load())
                .extracting(LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(2L, 1L);
        assertThat(fixture.selectRows()).containsExactly("1|a", "3|c");
        assertThat(fixture.showJob("SHOW ROUTINE LOAD ERRORS FOR j"))
                .containsEntry("Row", invalidRow)
                .containsEntry("Location", "offset 1");
    }

    @Test
    void invalidUtf8IsRejectedWithItsBytes() {
        fixture.createJob(CHECKED_COLUMNS, "PROPERTIES ('max_error_number' = '1')");
        byte[] message = {'1', ',', 'a', (byte) 0xFF};
        fixture.memorySource.append("s", message);

        fixture.load();

        Reject reject = fixture.getMillrace().rejects("j", 9).getFirst();
        assertThat(reject.copyRawBytes()).isEqualTo(message);
        assertThat(reject.reason()).contains("'a\\xFF' is not valid UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x,c", "3,bad"})
    void messageIsLoadedAtomically(String invalidRow) {
        fixture.createJob(CHECKED_COLUMNS, "");

        assertThat(fixture.loadUntilFailure("1,a", "2,b\n" + invalidRow + "\n4,d"))
                .contains("offset 1, line 2");
        assertThat(fixture.selectRows()).containsExactly("1|a");

        fixture.execute("RESUME ROUTINE LOAD FOR j SKIP ERROR");
        assertThat(fixture.loadUntilFailure("5,bad")).contains("offset 2");
        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "4|d");
    }

    @Test
    void firstInvalidRowIsReportedWhetherDecoderOrDatabaseDetectsIt() {
        fixture.createJob(CHECKED_COLUMNS, "");
        fixture.memorySource.append("s", MillraceFixture.generateMessages(0, 30_000));
        fixture.memorySource.append("s", "7,twice", "30000,bad", "x,y");

        assertThat(fixture.loadUntilFailure(MillraceFixture.generateMessages(40_000, 50_000)))
                .contains("offset 30000,", "'7,twice'");
        assertThat(fixture.countRows()).isEqualTo(30_000);
    }

    @Test
    void rowCanReferenceAnEarlierRowInABatchWithAnInvalidRow() {
        fixture.createJob(
                "id INT PRIMARY KEY, parent INT REFERENCES t (id)"
                        + (db == TestDatabase.SQLITE || db == TestDatabase.POSTGRES
                                ? " DEFERRABLE INITIALLY DEFERRED"
                                : ""),
                "PROPERTIES ('max_error_number' = '9')");

        fixture.load("1,", "2,1", "3,99", "4,2");

        assertThat(fixture.selectRows()).containsExactly("1|NULL", "2|1", "4|2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "IGNORE", "REPLACE"})
    void exactlyTheInvalidRowsAreRejected(String mode) {
        fixture.createJob(CHECKED_COLUMNS, mode + " PROPERTIES ('max_error_number' = '99999')");
        var random = new Random(7);
        List<String> messages = IntStream.range(0, 20_000)
                .mapToObj(id -> id + "," + (random.nextInt(60) > 0 ? "ok" : random.nextBoolean() ? "bad" : "too,many"))
                .toList();

        fixture.load(messages.toArray(String[]::new));

        assertThat(fixture.queryRows("SELECT id || ',' || name FROM t ORDER BY id"))
                .isEqualTo(messages.stream().filter(row -> row.endsWith("ok")).toList());
        assertThat(fixture.getMillrace().rejects("j", 9999).stream()
                        .map(reject -> new String(reject.copyRawBytes(), UTF_8)))
                .containsExactlyElementsOf(
                        messages.stream().filter(row -> !row.endsWith("ok")).toList());
    }

    @Test
    void replayLoadsEachFixedRowOnceAndKeepsTheRest() {
        fixture.execute("CREATE TABLE parents (id INT PRIMARY KEY)");
        fixture.createJob("id INT, parent INT REFERENCES parents (id)", "PROPERTIES ('max_error_number' = '9999')");
        fixture.memorySource.append(
                "s", IntStream.range(0, 1200).mapToObj(id -> id + ",1").toArray(String[]::new));
        fixture.load("x,1", "7,2");
        fixture.execute("INSERT INTO parents VALUES (1)");

        assertThat(fixture.showJob("REPLAY ROUTINE LOAD ERRORS FOR j"))
                .containsEntry("Loaded", "1200")
                .containsEntry("StillRejected", "2");
        assertThat(fixture.showJob("REPLAY ROUTINE LOAD ERRORS FOR j"))
                .containsEntry("Loaded", "0")
                .containsEntry("StillRejected", "2");

        assertThat(fixture.countRows()).isEqualTo(1200);
        assertThat(fixture.load("8,1"))
                .extracting(LoadCounters::read, LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(1203L, 1201L, 2L);
        assertThat(fixture.getMillrace().rejects("j", 9))
                .extracting(Reject::location)
                .containsExactly("offset 1200", "offset 1201");
        assertThat(fixture.execute("PURGE ROUTINE LOAD ERRORS FOR j").notices())
                .containsExactly("Deleted 2 rejected rows.");
    }

    @Test
    void replayUsesTheCurrentDefinitionAndRequiresForceToReplace() {
        fixture.createJob(CHECKED_COLUMNS, "REPLACE PROPERTIES ('max_error_number' = '9')");
        fixture.load("1;a");
        fixture.execute(
                "PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j FROM STREAM (FORMAT = (FIELD_DELIMITER = ';'))");

        assertThatThrownBy(() -> fixture.execute("REPLAY ROUTINE LOAD ERRORS FOR j"))
                .hasMessageContaining("FOR j FORCE");
        fixture.execute("REPLAY ROUTINE LOAD ERRORS FOR j FORCE");

        assertThat(fixture.selectRows()).containsExactly("1|a");
    }
}
