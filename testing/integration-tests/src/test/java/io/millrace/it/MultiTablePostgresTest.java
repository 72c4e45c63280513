package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.ledger.Reject;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.PostgresSandbox;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/// Tests the errors and faults of jobs with many tables on PostgreSQL. A single quote in a message is a double quote.
@Execution(ExecutionMode.CONCURRENT)
final class MultiTablePostgresTest {
    private final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @AfterEach
    void closeFixture() {
        fixture.close();
    }

    @Test
    void rejectNamesTheColumnThatTheServerCannotParse() {
        fixture.execute("""
                CREATE DOMAIN positive AS INT CHECK (VALUE > 0);
                CREATE TABLE t (id INT PRIMARY KEY, doc JSONB, location POINT, amount positive)""");
        appendMessages(
                "t",
                "{'id':1,'doc':[1],'location':'nowhere','amount':1}",
                "{'id':2,'location':'(1,2)','amount':-1}",
                "{'id':3,'location':'(1,2)','amount':1}");
        createJob("REPLACE PROPERTIES ('max_error_number' = '2')");

        assertThat(fixture.getMillrace().catchUp("j").loaded()).isOne();
        assertThat(fixture.getMillrace().rejects("j", 10))
                .extracting(Reject::column)
                .containsExactlyInAnyOrder("location", "amount");
    }

    @Test
    void checkDescribesTheWriteMethodOfAMultiTableTransaction() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        appendMessages("t", "{'id':1}");

        assertThat(checkJob("REPLACE").tables())
                .extracting(DryRunResult.TablePlan::writeMethod)
                .singleElement()
                .asString()
                .contains("JSON parameter");
    }

    @Test
    void rowIsNotRejectedBecauseTheSearchForInvalidRowsSeparatesItFromItsParent() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, parent INT REFERENCES t)");
        appendMessages("t", "{'id':0,'parent':-1}");
        for (int id = 1; id <= 40; id++) {
            appendMessages("t", "{'id':%d,'parent':%d}".formatted(id, Math.ceilDiv(id, 5) * 5));
        }
        createJob("REPLACE PROPERTIES ('max_error_number' = '100')");

        assertThat(fixture.getMillrace().catchUp("j").rejected()).isOne();
        assertThat(fixture.countRows()).isEqualTo(40);
    }

    @Test
    void workersRetryAfterADeadlock() {
        // The first two rows lock the same two keys in opposite orders, once both transactions have started.
        fixture.execute("""
                CREATE TABLE t (id INT);
                CREATE TABLE u (id INT);
                CREATE SEQUENCE attempts;
                CREATE FUNCTION lock_keys() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    PERFORM pg_advisory_xact_lock(NEW.id);
                    PERFORM nextval('attempts');
                    WHILE (SELECT last_value FROM attempts) < 2 LOOP PERFORM pg_sleep(0.01); END LOOP;
                    PERFORM pg_advisory_xact_lock(3 - NEW.id);
                    RETURN NEW;
                END $$;
                CREATE TRIGGER lock_keys BEFORE INSERT ON u FOR EACH ROW EXECUTE FUNCTION lock_keys()""");
        createJob("ROUTE BY `to` PROPERTIES ('parallel' = '2')");

        fixture.memorySource.append("s", "{\"to\":\"t\",\"id\":1}", "{\"to\":\"u\",\"id\":1}");
        fixture.memorySource.append("other", "{\"to\":\"t\",\"id\":2}", "{\"to\":\"u\",\"id\":2}");

        fixture.getMillrace().catchUp("j");

        assertThat(fixture.selectRows()).containsExactly("1", "2");
        assertThat(fixture.queryRows("SELECT id FROM u ORDER BY id")).containsExactly("1", "2");
        assertThat(fixture.events)
                .anyMatch(event -> event instanceof JobEvent.TransientErrorChanged(String _, String error)
                        && error.contains("deadlock"));
    }

    /// The first attempt of each DDL statement is killed before its commit, and so is the ledger's next write.
    @Test
    void ddlIsRepeatedAfterItsConnectionIsKilled() {
        appendMessages("t", "{'id':1}", "{'id':2,'v':3}");
        createJob("PROPERTIES ('create_tables' = 'true', 'schema_evolution' = 'add_columns')");
        fixture.execute("""
                CREATE SEQUENCE ddl_count;
                CREATE SEQUENCE ledger_kill_count;
                CREATE FUNCTION kill_ddl() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
                    IF nextval('ddl_count') % 2 = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF;
                END $$;
                CREATE FUNCTION kill_ledger_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    IF (SELECT last_value FROM ddl_count) / 2
                            > (SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM ledger_kill_count) THEN
                        PERFORM nextval('ledger_kill_count'), pg_terminate_backend(pg_backend_pid());
                    END IF;
                    RETURN NULL;
                END $$;
                CREATE TRIGGER kill_write AFTER INSERT OR UPDATE ON millrace_progress EXECUTE FUNCTION kill_ledger_write();
                CREATE EVENT TRIGGER kill_ddl ON ddl_command_end EXECUTE FUNCTION kill_ddl()""");

        fixture.getMillrace().catchUp("j");

        assertThat(fixture.selectRows()).containsExactly("1|NULL", "2|3");
        assertThat(fixture.queryRows("SELECT d.last_value, k.last_value FROM ddl_count d, ledger_kill_count k"))
                .containsExactly("4|2");
    }

    @Test
    void tableWithTooManyColumnsIsNotCreated() {
        appendMessages("t", createWideMessage(1000));
        appendMessages("u", createWideMessage(1001));
        createJob("PROPERTIES ('create_tables' = 'true')");

        assertThat(fixture.loadUntilFailure()).contains("more than 1,000 columns");
        assertThat(fixture.queryRows("SELECT count(*), to_regclass('u') FROM t"))
                .containsExactly("1|NULL");
    }

    /// A dry run applies the same rule as a job, which would take much longer to create the tables.
    @Test
    void jobWithAThousandTablesCreatesNoMore() {
        for (int index = 0; index <= 1000; index++) {
            appendMessages("s", "t%d|{'id':1}".formatted(index));
        }

        DryRunResult result = checkJob("PROPERTIES ('create_tables' = 'true', 'table_prefix' = 'true')");

        assertThat(result.statements()).hasSize(1000);
        assertThat(result.getRows(DryRunResult.Outcome.REJECTED))
                .singleElement()
                .asString()
                .contains("t1000", "The job has 1,000 tables");
    }

    @Test
    void createdTablesOfAMySqlSourceCauseOneWarning() {
        for (String table : List.of("t", "u")) {
            appendMessages(table, "{'database':'d','table':'%s','type':'insert','data':{'id':1}}".formatted(table));
        }
        fixture.execute("""
                CREATE ROUTINE LOAD j PROPERTIES ('create_tables' = 'true')
                FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', ENVELOPE = 'MAXWELL'))""");

        assertThat(fixture.getMillrace().catchUp("j").loaded()).isEqualTo(2);
        assertThat(fixture.events)
                .filteredOn(event -> event instanceof JobEvent.Warning warning
                        && warning.text().contains("orphan rows"))
                .hasSize(1);
    }

    @Test
    void lateEventFromKafkaIsAppliedUnlessItConflicts() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        KafkaSandbox kafka = KafkaSandbox.getShared();
        String topic = kafka.newTopic(3);
        fixture.execute("""
                CREATE ROUTINE LOAD j PROPERTIES ('reorder_timeout' = '0')
                FROM STREAM ('bootstrap.servers' = '%s', 'kafka_topic' = '%s', 'kafka_offsets' = 'OFFSET_BEGINNING',
                    FORMAT = (TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'))""".formatted(kafka.getBootstrapServers(), topic));
        try (Producer<byte[], byte[]> producer = kafka.createProducer();
                Run run = fixture.getMillrace().start(List.of("j"))) {
            sendAndWait(producer, createEvent(topic, 0, "c", 20), "20");
            sendAndWait(producer, createEvent(topic, 1, "c", 10), "10", "20");
            sendAndWait(producer, createEvent(topic, 0, "t", 40));
            var _ = producer.send(createEvent(topic, 2, "c", 30));

            assertThat(run.await().getFirst().toException().getErrorCode()).isEqualTo(ErrorCode.SOURCE_ORDER_VIOLATION);
            assertThat(fixture.selectRows()).isEmpty();
        }
    }

    private void sendAndWait(
            Producer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> event, String... expectedRows) {
        var _ = producer.send(event);
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactly(expectedRows));
    }

    /// Returns an event whose key is its `offset` in the binlog.
    private static ProducerRecord<byte[], byte[]> createEvent(String topic, int partition, String op, int offset) {
        String value = """
                {"op":"%s","after":{"id":%d},"source":{"name":"c","table":"t","file":"b.1","pos":%2$d}}""".formatted(op, offset);
        return new ProducerRecord<>(
                topic, partition, "{\"id\":%d}".formatted(offset).getBytes(UTF_8), value.getBytes(UTF_8));
    }

    private static String createWideMessage(int fieldCount) {
        return IntStream.range(0, fieldCount).mapToObj("'c%d':1"::formatted).collect(joining(",", "{", "}"));
    }

    private DryRunResult checkJob(String clauses) {
        var create =
                (Statement.Create) Script.parse("CREATE ROUTINE LOAD j " + clauses + MillraceFixture.FROM_JSON_MEMORY)
                        .entries()
                        .getFirst()
                        .statement();
        return fixture.getMillrace().check(create.job(), 10_000, 10);
    }

    private void createJob(String clauses) {
        fixture.execute("CREATE ROUTINE LOAD j " + clauses + MillraceFixture.FROM_JSON_MEMORY);
    }

    private void appendMessages(String topic, String... messages) {
        fixture.memorySource.appendToTopic(
                topic,
                null,
                Stream.of(messages).map(message -> message.replace('\'', '"')).toArray(String[]::new));
    }
}
