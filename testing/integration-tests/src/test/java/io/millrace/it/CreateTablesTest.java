package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.data.Type;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/// Tests `create_tables`, and `schema_evolution` in jobs without `ON`. A single quote in a message is a double quote.
final class CreateTablesTest extends ForEachDatabase {
    private static final String FROM_DEBEZIUM =
            " FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', ENVELOPE = 'DEBEZIUM'))";
    private static final String ID_FIELD = "{'field':'id','type':'int32'}";
    private static final String UUID_FIELD =
            "{'field':'u','type':'string','optional':true,'name':'io.debezium.data.Uuid'}";
    private static final String UUID_VALUE = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

    @Test
    void tableIsCreatedFromValuesAndANullFieldGetsItsColumnLater() {
        append("t", null, "{'id':1,'Unit Price':2,'note':null}", "{'id':1,'note':7,'other':1}");
        append("u", "{'id':1}", "not JSON", null, "{'id':1}", "{'id':1}");
        String clauses =
                "PROPERTIES ('create_tables' = 'true', 'max_error_number' = '1')" + MillraceFixture.FROM_JSON_MEMORY;
        DryRunResult dryRun = checkJob(clauses);

        LoadCounters counters = runJob(clauses);

        assertThat(dryRun.statements())
                .hasSize(3)
                .anyMatch(statement -> statement.matches("ALTER TABLE .*t. ADD COLUMN .note. BIGINT"));
        assertThat(List.of(counters.loaded(), counters.filtered(), counters.rejected()))
                .containsExactly(4L, 1L, 1L);
        assertThat(describeTable("t").getColumnNames()).containsExactly("id", "unit_price", "note");
        assertThat(fixture.selectRows()).containsExactlyInAnyOrder("1|2|NULL", "1|NULL|7");
        assertThat(fixture.queryRows("SELECT * FROM u")).containsExactly("1", "1");
    }

    @Test
    void declaredTableGetsTheMessageKeyAndTheComputedColumns() {
        for (String key : List.of("a", "A", "a ", "á", "a")) {
            append("s", "{'k':'%s','n':1}".formatted(key), "{'v':1,'n':1,'k':'%s'}".formatted(key));
        }

        runJob("ON t REPLACE COLUMNS (k, n, v, twice = v * 2) PROPERTIES ('create_tables' = 'true')"
                + MillraceFixture.FROM_JSON_MEMORY);

        assertThat(describeTable("t").keys()).containsExactly(new Table.Key(List.of("k", "n"), true));
        assertThat(fixture.selectRows()).containsExactlyInAnyOrder("a|1|1|2", "A|1|1|2", "a |1|1|2", "á|1|1|2");
    }

    @Test
    void concurrentWorkersCreateAndAlterEachTableOnce() {
        for (int split = 0; split < 4; split++) {
            append("s" + split, null, "{'to':'t','id':1}", "{'to':'u','id':2}", "{'to':'t','id':3,'v':4}");
        }

        runJob(
                "ROUTE BY `to` PROPERTIES ('create_tables' = 'true', 'schema_evolution' = 'add_columns', 'parallel' = '4')"
                        + MillraceFixture.FROM_JSON_MEMORY);

        assertThat(fixture.queryRows("SELECT count(*), sum(id), sum(v) FROM t")).containsExactly("8|16|16");
        assertThat(fixture.queryRows("SELECT count(*) FROM u")).containsExactly("4");
    }

    @Test
    void mirrorGetsTypesThatHoldEveryValue() {
        appendEvent("t", "t", "[" + ID_FIELD + "]", "null");
        appendEvent("t", "c", """
                [%s, %s,
                 {'field':'d','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'30'}},
                 {'field':'n','type':'struct','name':'io.debezium.data.VariableScaleDecimal','fields':[{'field':'scale','type':'int32'},{'field':'value','type':'bytes'}]},
                 {'field':'i','type':'int64','name':'io.debezium.time.MicroDuration'},
                 {'field':'j','type':'string','name':'io.debezium.data.Json'},
                 {'field':'a','type':'array','items':{'type':'int32'}},
                 {'field':'b','type':'bytes','optional':true}]""".formatted(ID_FIELD, UUID_FIELD), """
                {'id':1,'u':'%s','d':'AQAAAAAAAAAAAQ==','n':{'scale':40,'value':'AQ=='},'i':1000000,'j':'[1]','a':[2],'b':null}""".formatted(UUID_VALUE));

        runJob("PROPERTIES ('create_tables' = 'true', 'reorder_timeout' = '0')" + FROM_DEBEZIUM);

        Table table = describeTable("t");
        assertThat(table.keys()).containsExactly(new Table.Key(List.of("id"), true));
        assertThat(table.columns().getLast().type()).isEqualTo(new Type.Binary());
        assertThat(fixture.queryRows("SELECT u, d FROM t")).containsExactly(UUID_VALUE + "|47223664828696452136.97");
        assertThat(new BigDecimal(fixture.queryRows("SELECT n FROM t").getFirst()))
                .isEqualByComparingTo("1E-40");
        assertThat(fixture.queryRows("SELECT i, j, a FROM t"))
                .containsExactly("00:00:01|[1]|" + (db == TestDatabase.POSTGRES ? "{2}" : "[2]"));
        if (db == TestDatabase.POSTGRES) {
            assertThat(table.columns())
                    .extracting(Column::typeName)
                    .containsExactly("bigint", "uuid", "numeric", "numeric", "interval", "jsonb", "bigint[]", "bytea");
        }
    }

    @Test
    void avroAndProtobufSchemasDefineColumnsThatHaveNoValueYet() throws IOException {
        Path avroFile = Files.writeString(directory.resolve("t.avsc"), """
                {"type":"record","name":"T","fields":[{"name":"id","type":"int"},
                 {"name":"u","type":["null",{"type":"string","logicalType":"uuid"}]},
                 {"name":"born","type":["null",{"type":"int","logicalType":"date"}]}]}""");
        Path protoFile = Files.writeString(
                directory.resolve("t.proto"),
                "syntax = \"proto3\"; message T { uint64 id = 1; optional bytes b = 2; }");
        String clauses =
                " PROPERTIES ('create_tables' = 'true') FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = '%s', schema_file = '%s'))";
        // Avro reads the id 4 and two nulls. Protobuf reads the id 0, and stops at the invalid tag 0.
        fixture.memorySource.append("s", new byte[] {8, 0, 0});
        runJob("ON t" + clauses.formatted("AVRO", avroFile));
        fixture.memorySource.append("s", new byte[] {8, -1, -1, -1, -1, -1, -1, -1, -1, -1, 1});

        fixture.execute("CREATE ROUTINE LOAD k ON p"
                + clauses.formatted("PROTOBUF", protoFile)
                        .replace("PROPERTIES (", "PROPERTIES ('max_error_number' = '1', "));
        fixture.getMillrace().catchUp("k");

        assertThat(fixture.selectRows()).containsExactly("4|NULL|NULL");
        List<Column> columns = describeTable("t").columns();
        assertThat(columns.get(1).typeName().equalsIgnoreCase("uuid"))
                .isEqualTo(db == TestDatabase.POSTGRES || db == TestDatabase.DUCKDB);
        assertThat(columns.get(2).type()).isInstanceOf(Type.Date.class);
        assertThat(fixture.queryRows("SELECT * FROM p")).containsExactly("18446744073709551615|NULL");
        assertThat(describeTable("p").columns().getLast().type()).isEqualTo(new Type.Binary());
    }

    @Test
    void mirrorPausesForANewColumnAndResumeAdoptsIt() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        appendEvent("t", "c", "[%s, %s]".formatted(ID_FIELD, UUID_FIELD), "{'id':1,'u':'%s'}".formatted(UUID_VALUE));

        MillraceException error = runUntilPause("PROPERTIES ('reorder_timeout' = '0')" + FROM_DEBEZIUM);

        assertThat(error.getErrorCode()).isEqualTo(ErrorCode.SCHEMA_MISMATCH);
        String statements = error.getRemediations().getFirst().argument();
        assertThat(statements.contains("UUID")).isEqualTo(db == TestDatabase.POSTGRES || db == TestDatabase.DUCKDB);
        fixture.execute(statements);
        fixture.getMillrace().catchUp("j");
        assertThat(fixture.selectRows()).containsExactly("1|" + UUID_VALUE);
    }

    @Test
    void debeziumEventWithoutASchemaCreatesATableOnlyWithInferColumnTypes() {
        append("p.s.t", "{'id':1}", "{'op':'c','after':{'id':1,'born':19000},'source':{'db':'d','table':'t'}}");

        MillraceException error =
                runUntilPause("PROPERTIES ('create_tables' = 'true', 'reorder_timeout' = '0')" + FROM_DEBEZIUM);

        assertThat(error.getRemediations()).extracting(Remediation::subject).contains("infer_column_types");
        fixture.execute(
                "ALTER ROUTINE LOAD FOR j PROPERTIES ('infer_column_types' = 'true'); RESUME ROUTINE LOAD FOR j");
        fixture.getMillrace().catchUp("j");
        assertThat(fixture.selectRows()).containsExactly("1|19000");
    }

    @Test
    void droppedTableIsCreatedAgainOnlyAfterAlter() {
        append("t", null, "{'id':1}");
        runJob("PROPERTIES ('create_tables' = 'true')" + MillraceFixture.FROM_JSON_MEMORY);
        fixture.execute("DROP TABLE t");
        append("t", null, "{'id':2}");

        MillraceException error = catchThrowableOfType(
                MillraceException.class, () -> fixture.getMillrace().catchUp("j"));

        assertThat(error.getErrorCode()).isEqualTo(ErrorCode.TABLE_REPLACED);
        fixture.execute(error.getRemediations().getLast().formatStatements().orElseThrow());
        fixture.getMillrace().catchUp("j");
        assertThat(fixture.selectRows()).containsExactly("2");
    }

    @Test
    void columnThatIsDroppedWhileTheJobRunsPausesItUntilAlter() {
        fixture.execute("CREATE TABLE t (id INT, v INT); CREATE ROUTINE LOAD j" + MillraceFixture.FROM_JSON_MEMORY);
        append("t", null, "{'id':1,'v':1}");
        try (Run run = fixture.getMillrace().start(List.of("j"))) {
            MillraceFixture.waitUntilAsserted(() ->
                    assertThat(fixture.getMillrace().getCounters("j").loaded()).isOne());
            fixture.execute("ALTER TABLE t DROP COLUMN v");
            append("t", null, "{'id':2}");

            MillraceException error = run.await().getFirst().toException();

            assertThat(error.getErrorCode()).isEqualTo(ErrorCode.SCHEMA_MISMATCH);
            fixture.execute(
                    error.getRemediations().getFirst().formatStatements().orElseThrow());
        }
        fixture.getMillrace().catchUp("j");
        assertThat(fixture.selectRows()).containsExactly("1", "2");
    }

    @Test
    void sequencesOfAllTablesAreAdvanced() {
        fixture.execute("CREATE TABLE t (id %s, v INT)".formatted(db.prepareIdentityColumn(fixture)));
        append("t", null, "{'id':7,'v':1}");
        runJob(MillraceFixture.FROM_JSON_MEMORY);

        fixture.execute("INSERT INTO t (v) VALUES (2)");

        assertThat(fixture.selectRows()).containsExactly("7|1", "8|2");
    }

    @Test
    void namesThatDifferInCaseDoNotShareATable() {
        append("s", null, "t|{'id':1}", "T|{'id':2}");

        MillraceException error = runUntilPause(
                "PROPERTIES ('create_tables' = 'true', 'table_prefix' = 'true')" + MillraceFixture.FROM_JSON_MEMORY);

        assertThat(error.getReason()).contains("'t' and 'T' have the same table");
        assertThat(fixture.selectRows()).containsExactly("1");
    }

    private void append(String topic, @Nullable String key, @Nullable String... values) {
        for (String value : values) {
            fixture.memorySource.appendToTopic(
                    topic,
                    key == null ? null : key.replace('\'', '"'),
                    value == null ? null : value.replace('\'', '"'));
        }
    }

    private void appendEvent(String table, String operation, String fields, String row) {
        append("p.s." + table, operation.equals("t") ? null : "{'id':1}", """
                {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','optional':true,'fields':%s}]},
                 'payload':{'op':'%s','before':null,'after':%s,'source':{'db':'d','table':'%s'}}}""".formatted(fields, operation, row, table));
    }

    private DryRunResult checkJob(String clauses) {
        var create = (Statement.Create) Script.parse("CREATE ROUTINE LOAD j " + clauses)
                .entries()
                .getFirst()
                .statement();
        return fixture.getMillrace().check(create.job(), 100, 10);
    }

    private LoadCounters runJob(String clauses) {
        fixture.execute("CREATE ROUTINE LOAD j " + clauses);
        return fixture.getMillrace().catchUp("j");
    }

    private MillraceException runUntilPause(String clauses) {
        fixture.execute("CREATE ROUTINE LOAD j " + clauses);
        return catchThrowableOfType(
                MillraceException.class, () -> fixture.getMillrace().catchUp("j"));
    }

    private Table describeTable(String name) {
        return fixture.getMillrace().getDatasources().getTargetSink().describe(TableName.of(name));
    }
}
