package io.millrace.core.internal.envelope;

import static io.millrace.testkit.MemoryTable.integerColumn;
import static io.millrace.testkit.MemoryTable.textColumn;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.Type;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.RowError;
import io.millrace.core.Millrace;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobEvent;
import io.millrace.testkit.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DebeziumTest extends EnvelopeTestBase {
    private static final String PLACEHOLDER = "'__debezium_unavailable_value'";

    private int lsn;

    @Test
    void appliesEachOperation() {
        createJob(createBuilder("t", "debezium"));

        loadMessages(
                createEvent("r", "null", "{'id':9,'v':'truncated'}"),
                createEvent("t", "null", "null"),
                createEvent("r", "null", "{'id':1,'v':'a'}"),
                createEvent("c", "null", "{'id':2,'v':'b'}"),
                createEvent("c", "null", "{'id':3,'v':'c'}"),
                createEvent("u", "null", "{'id':1,'v':''}"),
                createEvent("u", "null", "{'id':3,'v':%s}".formatted(PLACEHOLDER)),
                createEvent("d", "{'id':2,'v':null}", "null"));

        assertThat(table.formatRows()).containsExactlyInAnyOrder("1,", "3,c");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'serverName':'p'} | {'ts_ms':1}
            {'id':'7:1'}       | {'status':'BEGIN','id':'7:1','event_count':null,'data_collections':null,'ts_ms':1}
            {'databaseName':''}| {'source':{'connector':'mysql','table':'t'},'ts_ms':1,'ddl':'DROP TABLE t','tableChanges':[]}
            {'prefix':'x'}     | {'op':'m','source':{'connector':'postgresql','table':''},'message':{'prefix':'x','content':''}}
            {'id':1}           |
            {'id':1}           | {'schema':null,'payload':null}
            """)
    void filtersMessageWithoutRows(String key, String value) {
        createJob(createBuilder("t", "debezium").property("preserve_source_order", "false"));
        loadMessages(createEvent("c", "null", "{'id':1,'v':'a'}"));
        appendMessage(key, value);

        assertThat(loadMessages().filtered()).isEqualTo(1);
        assertThat(table.formatRows()).containsExactly("1,a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'test':1}",
                "{'op':'x'}",
                "{'op':'c'",
                "[]",
                "{'op':'c','after':null}",
                "{'op':'d'}",
                "{'op':'c','after':{'id':1}} {'op':'t'}"
            })
    void rejectsInvalidEventAsAWhole(String value) {
        createJob(createBuilder("t", "debezium").maxErrors(1));

        loadMessages(value);

        assertThat(listRejectedRows()).containsExactly(toJson(value));
        assertThat(listRejects().getFirst().reason()).doesNotContain("json_root", "jsonpaths");
    }

    @Test
    void rejectedRowReplaysWithItsOperation() {
        var isValid = new AtomicBoolean();
        table.addConstraint(row -> isValid.get() || !"b".equals(row.get(1)), new RowError("The value is invalid."));
        createJob(createBuilder("t", "debezium").maxErrors(1));
        String update = createEvent("u", "null", "{'id':1,'v':'b'}");
        loadMessages(update);
        assertThat(listRejectedRows()).containsExactly(toJson(update));

        isValid.set(true);
        millrace.lifecycle().replayRejects("j", true);

        assertThat(table.formatRows()).containsExactly("1,b");
    }

    @Test
    void updateAndDeletionRequireKey() {
        MemoryTable log = sink.createTable("log", integerColumn("id"), textColumn("v"));
        createJob(createBuilder("log", "debezium").maxErrors(2));

        loadMessages(
                createEvent("c", "null", "{'id':1,'v':'a'}"),
                createEvent("u", "null", "{'id':1,'v':'b'}"),
                createEvent("d", "{'id':1}", "null"));

        assertThat(log.formatRows()).containsExactly("1,a");
        assertThat(listRejects())
                .hasSize(2)
                .allMatch(reject -> reject.reason().contains("has no primary or unique key"));
    }

    @Test
    void keyChangeKeepsUnchangedValue() {
        createJob(createBuilder("t", "debezium"));
        loadMessages(createEvent("c", "null", "{'id':1,'v':'large'}"));

        appendKeyChange("{'id':1}", "{'id':2}", "{'id':2,'v':%s}".formatted(PLACEHOLDER));
        loadMessages();

        assertThat(table.formatRows()).containsExactly("2,large");
    }

    @Test
    void keyChangeWithoutSourceOrderDeletesAndInserts() {
        createJob(createBuilder("t", "debezium").property("preserve_source_order", "false"));
        loadMessages(createEvent("c", "null", "{'id':1,'v':'a'}"));

        // The other partition is ahead: it has the new key, and then the old key is deleted and inserted again.
        appendMessage("{'id':1}", createEvent("d", "{'id':1}", "null"), "__debezium.newkey", "{'id':2}");
        appendMessage("{'id':1}", createEvent("c", "null", "{'id':1,'v':'b'}"));
        appendMessage("{'id':2}", createEvent("c", "null", "{'id':2,'v':'a'}"), "__debezium.oldkey", "{'id':1}");
        loadMessages();

        assertThat(table.formatRows()).containsExactlyInAnyOrder("1,b", "2,a");
    }

    @Test
    void previousKeyGetsTheTypesOfTheRow() {
        MemoryTable days = sink.createTable(
                        "days",
                        createColumn("at", new Type.Timestamp(6, false), "timestamp"),
                        textColumn("name"),
                        textColumn("v"))
                .setPrimaryKey("at", "name");
        createJob(createBuilder("days", "debezium"));
        String wrapper = """
                {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[
                {'field':'at','type':'int64','name':'io.debezium.time.Timestamp'},{'field':'name','type':'string'},
                {'field':'v','type':'string'}]}]},'payload':%s}""";
        appendMessage(
                "{'at':1500,'name':'a'}",
                wrapper.formatted(createEvent("c", "null", "{'at':1500,'name':'a\\nb','v':'large'}")));

        appendMessage(
                "{'at':2500,'name':'c'}",
                wrapper.formatted(createEvent("c", "null", "{'at':2500,'name':'c','v':%s}".formatted(PLACEHOLDER))),
                "__debezium.oldkey",
                "{'at':1500,'name':'a\nb'}");
        loadMessages();

        assertThat(days.formatRows()).containsExactly("1970-01-01 00:00:02.5,c,large");
    }

    @ParameterizedTest
    @ValueSource(strings = {"WHERE", "PRECEDING FILTER"})
    void updateThatFailsFilterDeletesStoredRow(String clause) {
        createJob(createFilteringBuilder(clause, isEqual(readField("v"), "in")));

        LoadCounters counters = loadMessages(
                createEvent("c", "null", "{'id':1,'v':'in'}"),
                createEvent("c", "null", "{'id':2,'v':'in'}"),
                createEvent("c", "null", "{'id':3,'v':'out'}"),
                createEvent("c", "null", "{'id':4,'v':'in'}"),
                createEvent("u", "null", "{'id':1,'v':'out'}"),
                createEvent("u", "null", "{'id':3,'v':'in'}"),
                createEvent("d", "{'id':2,'v':''}", "null"));
        appendKeyChange("{'id':4}", "{'id':5}", "{'id':5,'v':'out'}");
        loadMessages();

        assertThat(table.formatRows()).containsExactly("3,in");
        assertThat(counters.filtered()).isEqualTo(1);
    }

    @Test
    void updateThatFailsPrecedingFilterComputesOnlyItsKey() {
        Expression one = Expression.NumericLiteral.TRUE;
        Expression condition =
                Expression.call(Operator.AND, isEqual(readField("id"), "1"), isEqual(readField("n"), "5"));
        createJob(createFilteringBuilder("PRECEDING FILTER", condition)
                .columns("id", "n")
                .property("strict_mode", "true")
                .computedColumns(List.of(
                        new ComputedColumn("id", Expression.call(Operator.ADD, readField("id"), one)),
                        new ComputedColumn("v", Expression.call(Operator.ADD, readField("n"), one)))));

        loadMessages(createEvent("c", "null", "{'id':1,'n':'5'}"));
        assertThat(table.formatRows()).containsExactly("2,6");

        loadMessages(createEvent("u", "null", "{'id':1,'n':'not a number'}"));
        assertThat(table.formatRows()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"WHERE", "PRECEDING FILTER"})
    void conditionOnEnvelopeAlsoFiltersDeletionsAndTruncations(String clause) {
        createJob(createFilteringBuilder(
                clause,
                Expression.call(
                        Operator.AND, isEqual(readEnvelopeField("source.db"), "d"), isEqual(readField("v"), "in"))));

        loadMessages(
                createEvent("c", "null", "{'id':1,'v':'in'}"),
                createEvent("u", "null", "{'id':1,'v':'out'}").replace("'d'", "'other'"),
                createEvent("d", "{'id':1}", "null").replace("'db':'d'", "'db':'other'"),
                createEvent("t", "null", "null").replace("'db':'d'", "'db':'other'"));

        assertThat(table.formatRows()).containsExactly("1,in");
    }

    @ParameterizedTest
    @CsvSource({"c, 1", "t, 0"})
    void truncationIsAppliedOnlyIfItPassesConditionsWithoutFields(String otherOperation, int expectedRowCount) {
        Expression operation = readField("operation");
        createJob(createBuilder("t", "debezium")
                .columns("id", "v")
                .computedColumns(List.of(new ComputedColumn("operation", readEnvelopeField("op"))))
                .where(Expression.call(
                        Operator.AND,
                        Expression.call(Operator.OR, isEqual(operation, "r"), isEqual(operation, otherOperation)),
                        isEqual(readField("v"), "in"))));

        loadMessages(createEvent("r", "null", "{'id':1,'v':'in'}"), createEvent("t", "null", "null"));

        assertThat(table.formatRows()).hasSize(expectedRowCount);
    }

    @ParameterizedTest
    @ValueSource(strings = {"WHERE", "PRECEDING FILTER"})
    void placeholderThatFilterReadsIsInvalid(String clause) {
        createJob(createFilteringBuilder(clause, isEqual(readField("v"), "in")).maxErrors(2));

        loadMessages(
                createEvent("c", "null", "{'id':1,'v':'in'}"),
                createEvent("u", "null", "{'id':1,'v':%s}".formatted(PLACEHOLDER)));
        appendKeyChange("{'id':1}", "{'id':2}", "{'id':2,'v':%s}".formatted(PLACEHOLDER));
        loadMessages();

        assertThat(table.formatRows()).containsExactly("1,in");
        assertThat(listRejects())
                .hasSize(2)
                .allSatisfy(reject -> assertThat(reject.reason()).contains(clause + " needs the value"));
    }

    @Test
    void deletionComputesItsKey() {
        Expression key = Expression.call(Operator.ADD, readField("code"), readEnvelopeField("source.ts_ms"));
        createJob(createBuilder("t", "debezium")
                .columns("code", "n")
                .computedColumns(List.of(
                        new ComputedColumn("id", key),
                        new ComputedColumn("v", Expression.call(Operator.ADD, readField("n"), key)))));

        appendMessage("{'code':1}", createEvent("c", "null", "{'code':1,'n':100}"));
        appendMessage("{'code':2}", createEvent("c", "null", "{'code':2,'n':100}"));
        appendMessage("{'code':1}", createEvent("d", "{'code':1,'n':'not a number'}", "null"));
        loadMessages();

        assertThat(table.formatRows()).containsExactly("19,119");
    }

    @Test
    void targetKeyMayDifferFromSourceKey() {
        table.setPrimaryKey("v");
        createJob(createBuilder("t", "debezium").maxErrors(1));

        loadMessages(
                createEvent("c", "null", "{'id':1,'v':'a'}"),
                createEvent("c", "null", "{'id':2,'v':''}"),
                createEvent("c", "null", "{'id':3,'v':'c'}"),
                createEvent("u", "{'id':1,'v':'a'}", "{'id':1,'v':'b'}"),
                createEvent("d", "{'id':3,'v':'c'}", "null"),
                createEvent("d", "{'id':1,'v':''}", "null"));

        assertThat(table.formatRows()).containsExactlyInAnyOrder("1,b", "2,");
        assertThat(listRejects())
                .singleElement()
                .extracting(Reject::reason)
                .asString()
                .contains("REPLICA IDENTITY FULL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "{'id':1}", "{'id':1,'v':null}", "{'id':1,'v':''}"})
    void updateWithoutPreviousTargetKeyPausesTheJob(String before) {
        table.setPrimaryKey("v");
        createJob(createBuilder("t", "debezium"));

        assertThat(loadUntilPause(
                        createEvent("c", "null", "{'id':1,'v':'a'}"), createEvent("u", before, "{'id':1,'v':'b'}")))
                .hasMessageContainingAll("previous values of 'v'", "REPLICA IDENTITY FULL");
        assertThat(table.formatRows()).containsExactly("1,a");
    }

    @Test
    void flattenedRowWithOtherTargetKeyPausesTheJob() {
        table.setPrimaryKey("v");
        createJob(createBuilder("t", "debezium", "flattened", "true"));

        assertThat(loadUntilPause("{'id':1,'v':'a'}", "{'id':1,'v':'b'}"))
                .hasMessageContaining("remove ExtractNewRecordState");
        assertThat(table.formatRows()).isEmpty();
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"1", "Struct{id=1}"})
    void updateIsAppliedIfMessageKeyNamesNoFields(@Nullable String key) {
        createJob(createBuilder("t", "debezium"));

        appendMessage(key, createEvent("c", "null", "{'id':1,'v':'a'}"));
        appendMessage(key, createEvent("u", "null", "{'id':1,'v':'b'}"));
        loadMessages();

        assertThat(table.formatRows()).containsExactly("1,b");
    }

    @Test
    void replayDoesNotTruncateLaterRows() {
        createJob(createBuilder("", "debezium").maxErrors(1));
        loadUntilPause(createEvent("t", "null", "null").replace("'table':'t'", "'table':'late'"));
        millrace.lifecycle().resume("j", true);
        loadMessages();
        MemoryTable late =
                sink.createTable("late", integerColumn("id"), textColumn("v")).setPrimaryKey("id");
        loadMessages(createEvent("c", "null", "{'id':1,'v':'a'}").replace("'table':'t'", "'table':'late'"));

        millrace.lifecycle().replayRejects("j", true);

        assertThat(late.formatRows()).containsExactly("1,a");
        assertThat(listRejects())
                .singleElement()
                .extracting(Reject::reason)
                .asString()
                .contains("not replayed");
    }

    @Test
    void routesByEnvelopeField() {
        MemoryTable routed =
                sink.createTable("d_t", integerColumn("id"), textColumn("v")).setPrimaryKey("id");
        createJob(createBuilder("", "debezium")
                .routeBy(Expression.function(
                        "concat_ws",
                        new Expression.StringLiteral("_"),
                        readEnvelopeField("source.db"),
                        readEnvelopeField("source.table"))));

        loadMessages(
                createEvent("c", "null", "{'id':1,'v':'a'}"),
                createEvent("c", "null", "{'id':2,'v':'b'}"),
                createEvent("d", "{'id':1}", "null"));

        assertThat(routed.formatRows()).containsExactly("2,b");
    }

    @Test
    void dryRunNamesEachConnectorSettingOnce() {
        appendMessage("{'id':1}", createEvent("c", "null", "{'id':1,'v':'a'}"));
        appendMessage("{'id':1}", createEvent("u", "null", "{'id':1,'v':'b'}"));
        var events = new ArrayList<JobEvent>();

        try (Millrace listening = Millrace.builder(sink)
                .home(Home.inMemory())
                .plugin(() -> List.of(source.factory()))
                .listener(events::add)
                .open()) {
            listening.check(createBuilder("t", "debezium").build(), 10, 10);
        }

        assertThat(events)
                .filteredOn(event -> event.toString().contains("skipped.operations=none"))
                .hasSize(1);
    }

    private static Job.Builder createFilteringBuilder(String clause, Expression condition) {
        Job.Builder builder = createBuilder("t", "debezium");
        return clause.equals("WHERE") ? builder.where(condition) : builder.precedingFilter(condition);
    }

    private void appendKeyChange(String oldKey, String newKey, String row) {
        appendMessage(oldKey, createEvent("d", oldKey, "null"), "__debezium.newkey", newKey);
        appendMessage(oldKey, null);
        lsn--;
        appendMessage(newKey, createEvent("c", "null", row), "__debezium.oldkey", oldKey);
    }

    private String createEvent(String operation, String before, String after) {
        lsn++;
        return """
                {'before':%s,'after':%s,'op':'%s','source':{'connector':'postgresql','name':'p','db':'d','schema':'s',\
                'table':'t','ts_ms':17,'sequence':'[\\'%d\\',\\'%<d\\']'}}""".formatted(before, after, operation, lsn);
    }
}
