package io.millrace.core;

import static io.millrace.testkit.MemoryTable.integerColumn;
import static io.millrace.testkit.MemoryTable.textColumn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation.Action;
import io.millrace.api.Settings;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Expression.ColumnReference;
import io.millrace.core.expression.Expression.StringLiteral;
import io.millrace.core.expression.Operator;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.DryRunResult.Outcome;
import io.millrace.testkit.MemoryTable;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/// Tests the statements of a job without `ON`, and changes to its tables.
final class MultiTableLifecycleTest extends MultiTableTestBase {
    @Test
    void clausesThatCannotApplyAreRejectedByCreate() {
        assertRejected(createJobBuilder().routeBy(new StringLiteral("a")), "cannot be combined with ON");
        assertRejected(createJobBuilder().property("table_prefix", "true"), "cannot be combined with ON");
        assertRejected(createPrefixBuilder().routeBy(new StringLiteral("a")), "cannot be combined with ROUTE BY");
        assertRejected(createMultiTableBuilder().partitions(List.of("p1")), "PARTITION");
        assertRejected(createMultiTableBuilder().routeBy(Expression.function("no_such_function")), "no_such_function");
        assertRejected(createMultiTableBuilder().where(Expression.function("no_such_function")), "no_such_function");
        assertRejected(
                createMultiTableBuilder().format("csv", Map.of()).routeBy(new ColumnReference("kind")),
                "no field names");
        assertRejected(createMirrorBuilder().routeBy(new ColumnReference("kind")), "a deletion does not have");
        assertRejected(createMirrorBuilder().mode(WriteMode.IGNORE), "IGNORE");
        assertRejected(createMultiTableBuilder().property("create_tables", "true"), "cannot create tables");
        assertRejected(createPrefixBuilder().property("create_tables", "true"), "names its fields");
    }

    @Test
    void targetWithoutMultiTableTransactionsIsRejectedByCreate() {
        var singleTableSink = (Sink) Proxy.newProxyInstance(
                Sink.class.getClassLoader(),
                new Class<?>[] {Sink.class},
                (_, method, arguments) -> method.invoke(sink, arguments));
        try (Millrace other = Millrace.builder(singleTableSink)
                .plugin(() -> List.of(source.factory()))
                .open()) {
            assertThat(assertFails(
                            ErrorCode.INVALID_JOB,
                            () -> other.create(createMultiTableBuilder().build())))
                    .hasMessageContaining("cannot commit several tables together");
        }
    }

    @Test
    void sharedClausesApplyToEachTable() {
        tableA.setPrimaryKey("id");
        tableB.setPrimaryKey("id");
        appendJson("a", "{'id':1,'op':'u'}", "{'id':2,'op':'u'}", "{'id':1,'op':'d'}", "{'id':0,'op':'u'}");
        appendJson("b", "{'id':3,'op':'u'}");
        millrace.create(createMultiTableBuilder()
                .columns("id", "op")
                .where(new ColumnReference("id"))
                .deleteOn(Expression.call(Operator.EQUAL, new ColumnReference("op"), new StringLiteral("d")))
                .build());

        millrace.catchUp("j");

        assertThat(tableA.formatRows()).containsExactly("2,NULL");
        assertThat(tableB.formatRows()).containsExactly("3,NULL");
        assertThat(readTableCounters()).containsEntry("a", LoadCounters.ofRows(3, 1, 0, 0));
    }

    @Test
    void tableThatLacksAReferencedColumnPausesTheJobAndIsNamed() {
        appendJson("b", "{'id':1}");
        millrace.create(createMultiTableBuilder()
                .where(Expression.call(Operator.EQUAL, new ColumnReference("v"), new StringLiteral("x")))
                .build());

        assertThat(assertPauses(ErrorCode.INVALID_JOB)).hasMessageContaining("do not apply to table b");
    }

    @Test
    void replacedTablePausesTheJobOnlyAtItsNextMessage() {
        loadBothTables(createMultiTableBuilder());
        MemoryTable newTable = sink.createTable("a", integerColumn("id"), textColumn("v"));
        appendJson("b", "{'id':3}");
        assertThat(millrace.catchUp("j").loaded()).isEqualTo(3);

        appendJson("a", "{'id':4}");
        MillraceException error = assertPauses(ErrorCode.TABLE_REPLACED);

        assertThat(error.getRemediations().getLast().argument()).isEqualTo("COLUMNS (*)");
        millrace.alter("j", JobUpdate.of(Settings.NONE.with("max_batch_rows", "5"), Settings.NONE, Settings.NONE));
        millrace.lifecycle().resume("j", false);
        assertPauses(ErrorCode.TABLE_REPLACED);
        millrace.create(createMultiTableBuilder().comment("replaced").build(), CreateMode.REPLACE, false);
        assertPauses(ErrorCode.TABLE_REPLACED);
        millrace.alter("j", JobUpdate.RESET);
        resumeJob(false);
        assertThat(newTable.formatRows()).containsExactly("1,NULL", "4,NULL");
    }

    @Test
    void replacedTableThatHasNoLoadedRowsIsAccepted() {
        appendJson("a", "{'id':0}");
        appendJson("b", "{'id':1}");
        millrace.create(
                createMultiTableBuilder().where(new ColumnReference("id")).build());
        millrace.catchUp("j");
        MemoryTable newTable = sink.createTable("a", integerColumn("id"), textColumn("v"));

        appendJson("a", "{'id':2}");
        millrace.catchUp("j");

        assertThat(newTable.formatRows()).containsExactly("2,NULL");
    }

    @Test
    void replayLoadsEachRejectIntoItsTableAndRequiresForceForAKeyedTable() {
        var isValid = new AtomicBoolean();
        tableB.setPrimaryKey("id").addConstraint(_ -> isValid.get(), new RowError("Not yet."));
        source.append("s", "a|1,x", "b|2,y");
        millrace.create(createPrefixBuilder()
                .property("replace_on_key", "true")
                .maxErrors(9)
                .build());
        millrace.catchUp("j");
        assertThat(readTableCounters()).containsEntry("b", LoadCounters.ofRows(0, 0, 0, 1));
        isValid.set(true);

        assertThat(listActions(assertFails(
                        ErrorCode.INVALID_JOB, () -> millrace.lifecycle().replayRejects("j", false))))
                .containsExactly(Action.FORCE_REPLAY);
        assertThat(millrace.lifecycle().replayRejects("j", true).loaded()).isOne();

        assertThat(tableB.formatRows()).containsExactly("2,y");
        assertThat(readTableCounters()).containsEntry("b", LoadCounters.ofRows(1, 0, 0, 0));
    }

    @Test
    void dryRunReportsRowsByTableAndStoresNothing() {
        source.append("s", "a|1,x", "b|0,y", "b|bad,y", "c|1", "b|2,z");

        DryRunResult result = millrace.check(
                createPrefixBuilder().where(new ColumnReference("id")).build(), 10, 10);

        assertThat(result.tables())
                .extracting(table -> table.plan().table().name().name(), DryRunResult.TablePlan::rowCounts)
                .containsExactly(
                        tuple("a", Map.of(Outcome.WRITTEN, 1)),
                        tuple("b", Map.of(Outcome.WRITTEN, 1, Outcome.FILTERED, 1, Outcome.REJECTED, 1)));
        assertThat(result.getRows(Outcome.REJECTED).getLast().reason()).contains("'c', which does not exist");
        assertThat(new Ledger(sink).listJobs()).isEmpty();
    }

    @Test
    void adviceForAnUnmappedFieldNamesTheTableAndListsNoColumns() {
        appendJson("a", "{'id':1,'extra':2}");
        millrace.create(createMultiTableBuilder().build());

        millrace.catchUp("j");

        assertThat(millrace.report("j").unmappedFields()).containsOnlyKeys("a.extra");
        assertThat(events.toString()).contains("'a.extra'", "ALTER ROUTINE LOAD FOR j COLUMNS (*)");
    }

    private void loadBothTables(Job.Builder builder) {
        appendJson("a", "{'id':1}");
        appendJson("b", "{'id':2}");
        millrace.create(builder.build());
        millrace.catchUp("j");
    }

    private void assertRejected(Job.Builder builder, String expectedText) {
        assertThat(assertFails(ErrorCode.INVALID_JOB, () -> millrace.create(builder.build())))
                .hasMessageContaining(expectedText);
    }
}
