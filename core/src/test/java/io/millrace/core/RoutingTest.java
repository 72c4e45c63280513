package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation.Action;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.core.expression.Expression.ColumnReference;
import io.millrace.core.expression.Expression.StringLiteral;
import io.millrace.core.job.Job;
import io.millrace.testkit.MemoryTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RoutingTest extends MultiTableTestBase {
    @Test
    void topicNamesTheTable() {
        appendJson("a", "{'id':1,'v':'x'}", "{'id':2,'v':'y'}");
        appendJson("b", "{'id':3,'w':'z'}");
        millrace.create(createMultiTableBuilder().parallel(2).build());

        assertThat(millrace.catchUp("j").loaded()).isEqualTo(3);

        assertThat(tableA.formatRows()).containsExactly("1,x", "2,y");
        assertThat(tableB.formatRows()).containsExactly("3,z");
        assertThat(readTableCounters())
                .containsExactly(
                        entry("a", LoadCounters.ofRows(2, 0, 0, 0)), entry("b", LoadCounters.ofRows(1, 0, 0, 0)));
        assertThat(millrace.report("j").splits())
                .extracting(split -> split.split().id())
                .containsExactlyInAnyOrder("s", "a", "b");
    }

    @Test
    void prefixNamesTheTableAndIsNotPartOfAReject() {
        source.append("s", "a|1,x", "b|2,y\nbad,z", "no prefix", "a|3,|");
        millrace.create(createPrefixBuilder().maxErrors(9).build());

        millrace.catchUp("j");

        assertThat(tableA.formatRows()).containsExactly("1,x", "3,|");
        assertThat(tableB.formatRows()).containsExactly("2,y");
        assertThat(millrace.rejects("j", 9))
                .extracting(Reject::table, Reject::line)
                .containsExactly(tuple("b", 2L), tuple(null, 1L));
        assertThat(readTableCounters()).containsEntry("b", LoadCounters.ofRows(1, 0, 0, 1));
    }

    @Test
    void routeByDividesTheRowsOfOneMessage() {
        appendJson(
                "events",
                "{'kind':'a','id':1,'v':'x'}\n{'kind':'b','id':2,'w':'y'}\n{'id':3}\n{'kind':'a','id':'bad'}\n{'kind':'a','id':4}");
        millrace.create(createMultiTableBuilder()
                .routeBy(new ColumnReference("kind"))
                .maxErrors(9)
                .build());

        assertThat(millrace.catchUp("j").read()).isEqualTo(5);

        assertThat(tableA.formatRows()).containsExactly("1,x", "4,NULL");
        assertThat(tableB.formatRows()).containsExactly("2,y");
        assertThat(millrace.rejects("j", 9))
                .extracting(Reject::table, Reject::line)
                .containsExactly(tuple(null, 3L), tuple("a", 4L));
        assertThat(millrace.report("j").unmappedFields()).isEmpty();
    }

    @Test
    void missingTablePausesTheJobRegardlessOfTheErrorLimits() {
        source.append("s", "a|1,x", "c|2", "a|3,y");
        millrace.create(createPrefixBuilder().maxErrors(9).build());

        MillraceException error = assertPauses(ErrorCode.TABLE_NOT_FOUND);

        assertThat(error.getReason()).contains("offset 1", "'c'");
        assertThat(listActions(error)).containsExactly(Action.RESUME, Action.SET_OPTION, Action.SKIP_ROW);
        assertThat(tableA.formatRows()).containsExactly("1,x");
        MemoryTable tableC = sink.createTable("c", MemoryTable.integerColumn("id"));
        assertThat(resumeJob(false).loaded()).isEqualTo(3);
        assertThat(tableC.formatRows()).containsExactly("2");
    }

    @Test
    void skippedMessageOfAMissingTableIsRoutedAgainByAReplay() {
        source.append("s", "c|2", "a|3,y");
        millrace.create(createPrefixBuilder().build());
        assertPauses(ErrorCode.TABLE_NOT_FOUND);
        assertThat(resumeJob(true).rejected()).isOne();
        assertThat(millrace.lifecycle().replayRejects("j", false).rejected()).isOne();

        MemoryTable tableC = sink.createTable("c", MemoryTable.integerColumn("id"));

        assertThat(millrace.lifecycle().replayRejects("j", false).loaded()).isOne();
        assertThat(tableC.formatRows()).containsExactly("2");
        assertThat(millrace.rejects("j", 9)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"millrace_jobs", "MILLRACE_progress", "a\u0000", "a\nb", "a\tb", "\u202ea", " "})
    void reservedOrUnprintableNameIsAnInvalidRow(String name) {
        MemoryTable namedTable = sink.createTable(name, MemoryTable.integerColumn("id"));
        source.append("s", name + "|1", "a|2,x");
        millrace.create(createPrefixBuilder().maxErrors(1).build());

        assertThat(millrace.catchUp("j").rejected()).isOne();

        assertThat(namedTable.getRows()).isEmpty();
        assertThat(tableA.formatRows()).containsExactly("2,x");
    }

    @Test
    void secondSourceOfATablePausesTheJobAfterARestart() {
        appendEvent("east", "c", "{'id':1}");
        millrace.create(createMirrorBuilder().maxErrors(9).build());
        millrace.catchUp("j");

        appendEvent("west", "c", "{'id':2}");

        assertThat(assertPauses(ErrorCode.INVALID_ROW).getMessage()).contains("east.a", "west.a", "ROUTE BY");
        assertThat(tableA.formatRows()).containsExactly("1,NULL");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void truncationOfASharedTablePausesTheJob(boolean hasDeclaredTable) {
        appendEvent("east", "c", "{'id':1}");
        appendEvent("east", "t", "null");
        Job job = createMirrorBuilder().routeBy(new StringLiteral("a")).build();
        millrace.create(
                hasDeclaredTable
                        ? Job.builder("j", "a")
                                .source(job.source())
                                .format(job.format())
                                .properties(job.properties())
                                .build()
                        : job);
        millrace.catchUp("j");
        assertThat(tableA.getRows()).isEmpty();
        appendEvent("west", "c", "{'id':2}");
        millrace.catchUp("j");

        appendEvent("east", "t", "null");

        assertThat(assertPauses(ErrorCode.INVALID_ROW).getReason()).contains("several sources");
        assertThat(resumeJob(true).rejected()).isOne();
        assertThat(tableA.formatRows()).containsExactly("2,NULL");
    }

    /// Appends an event of the source table `a` of `schema`.
    private void appendEvent(String schema, String operation, String row) {
        appendJson(
                schema,
                "{'op':'%s','before':null,'after':%s,'source':{'name':'p','db':'d','schema':'%s','table':'a'}}"
                        .formatted(operation, row, schema));
    }

    @Test
    void routeByLetsTwoSourcesShareATable() {
        appendJson("shard1", "{'id':1}");
        appendJson("shard2", "{'id':2}");
        appendJson("shard3", "{'id':3}");
        millrace.create(createMultiTableBuilder()
                .routeBy(new StringLiteral("a"))
                .parallel(4)
                .build());

        millrace.catchUp("j");

        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("1,NULL", "2,NULL", "3,NULL");
    }
}
