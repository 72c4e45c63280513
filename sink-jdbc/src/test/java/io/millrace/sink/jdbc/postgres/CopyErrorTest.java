package io.millrace.sink.jdbc.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The errors of a `COPY` whose line number or SQLSTATE is misleading. Triggers imitate the errors of Citus.
final class CopyErrorTest {
    private static final String ALLOW_ERRORS = "PROPERTIES ('max_error_number' = '9')";

    /// Renames the routine of a trigger's error to the one with which Citus forwards a worker's error.
    @AutoClose
    final RewritingProxy proxy =
            new RewritingProxy(PostgresSandbox.getShared().newDatabase(), "exec_stmt_raise", "ReportCopyError");

    @AutoClose
    final MillraceFixture fixture = new MillraceFixture(proxy.getUrl());

    CopyErrorTest() throws IOException {}

    /// As for a shard on the coordinator, the nested `COPY` fails at its own line 1, with or without an outer context.
    @ParameterizedTest
    @ValueSource(strings = {"BEFORE", "AFTER"})
    void lineOfANestedCopyRejectsNoValidRow(String timing) {
        fixture.execute("""
                CREATE TABLE t (id INT, name TEXT); CREATE TABLE shard (id INT CHECK (id < 0));
                CREATE FUNCTION copy_to_shard() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN COPY shard FROM PROGRAM 'echo 1'; RETURN NEW; END $$;
                CREATE TRIGGER g %s INSERT ON t FOR EACH ROW WHEN (NEW.id = 7) EXECUTE FUNCTION copy_to_shard()""".formatted(timing));
        fixture.createJob(ALLOW_ERRORS);

        fixture.load(MillraceFixture.generateMessages(0, 20));

        assertThat(findMissingIds(20)).containsExactly("7");
    }

    @Test
    void constraintViolationOnAWorkerRejectsItsRow() {
        createWorkerError("NEW.id = 7", "duplicate key value violates unique constraint \"t_pkey_102008\"");
        fixture.createJob(ALLOW_ERRORS);

        fixture.load(MillraceFixture.generateMessages(0, 20));

        assertThat(findMissingIds(20)).containsExactly("7");
    }

    @ParameterizedTest
    @ValueSource(strings = {"duplicate key value violates unique constraint", "doppelter Schlüsselwert"})
    void duplicateKeyOnAWorkerIsUpserted(String message) {
        createWorkerError("NEW.id = 39000 AND current_query() LIKE 'COPY%'", message);
        fixture.createJob("REPLACE");

        assertThat(fixture.load(MillraceFixture.generateMessages(0, 40_000)).loaded())
                .isEqualTo(40_000);
        assertThat(fixture.queryRows("SELECT is_called FROM error_count")).containsExactly("t");
    }

    @Test
    void outageOfAWorkerIsRetried() {
        createWorkerError("NEW.id = 7 AND nextval('attempt_count') = 1", "could not extend file \"base/5/16384\"");
        fixture.createJob(ALLOW_ERRORS);
        fixture.memorySource.append("s", MillraceFixture.generateMessages(0, 20));

        fixture.openInstance().startAll();

        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.countRows()).isEqualTo(20));
    }

    @Test
    void unknownErrorOfAWorkerRejectsNoRow() {
        createWorkerError("true", "permission denied for table t_102008");
        fixture.createJob(ALLOW_ERRORS);

        assertThat(fixture.loadUntilFailure("1,a")).contains("permission denied");
        assertThat(fixture.getMillrace().getCounters("j").rejected()).isZero();
    }

    private void createWorkerError(String condition, String message) {
        fixture.execute("""
                CREATE TABLE t (id INT PRIMARY KEY, name TEXT); CREATE SEQUENCE attempt_count; CREATE SEQUENCE error_count;
                CREATE FUNCTION raise_error() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN PERFORM nextval('error_count'); RAISE '%s' USING ERRCODE = 'XX000'; END $$;
                CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW WHEN (%s) EXECUTE FUNCTION raise_error()""".formatted(message, condition));
    }

    private List<String> findMissingIds(int rowCount) {
        return fixture.queryRows("SELECT generate_series(0, %d) EXCEPT SELECT id FROM t".formatted(rowCount - 1));
    }
}
