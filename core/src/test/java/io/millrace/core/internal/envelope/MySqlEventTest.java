package io.millrace.core.internal.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.testkit.MemoryTable;
import org.junit.jupiter.api.Test;

/// The events are written from the documentation and the sources of Canal and Maxwell.
final class MySqlEventTest extends EnvelopeTestBase {
    @Test
    void appliesCanalEventsWithSeveralRows() {
        createJob(createBuilder("", "canal"));

        LoadCounters counters = loadMessages(
                createCanalEvent("INSERT", "[{'id':'9','v':'truncated'}]", "null"),
                createCanalEvent("TRUNCATE", "null", "null"),
                createCanalEvent("ALTER", "null", "null"),
                createCanalEvent(
                        "INSERT",
                        "[{'id':'1','v':'a'},{'id':'2','v':'b'},{'id':'3','v':'c'},{'id':'4','v':'d'}]",
                        "null"),
                createCanalEvent("UPDATE", "[{'id':'1','v':null},{'id':'2','v':''}]", "[{'v':'a'},null]"),
                createCanalEvent(
                        "UPDATE", "[{'id':'30','v':'c'},{'id':'2','v':'e'}]", "[{'id':'3'},{'id':'2','v':''}]"),
                createCanalEvent("DELETE", "[{'id':'4','v':'d'}]", "null"));

        assertThat(table.formatRows()).containsExactlyInAnyOrder("1,NULL", "2,e", "30,c");
        assertThat(counters.filtered()).isEqualTo(1);
    }

    @Test
    void rejectedCanalRowIsAnEventWithOnlyThatRow() {
        createJob(createBuilder("t", "canal").maxErrors(2));

        loadMessages(
                createCanalEvent("INSERT", "[{'id':'1','v':'a'},{'id':'x','v':'b'},{'id':'3','v':'c'}]", "null"),
                createCanalEvent("UPDATE", "[{'id':'y','v':'a'},{'id':'4','v':'c'}]", "[{'id':'1'},{'id':'3'}]"));

        assertThat(table.formatRows()).containsExactlyInAnyOrder("1,a", "4,c");
        assertThat(listRejectedRows())
                .containsExactly(
                        toJson(createCanalEvent("INSERT", "[{'id':'x','v':'b'}]", "null")),
                        toJson(createCanalEvent("UPDATE", "[{'id':'y','v':'a'}]", "[{'id':'1'}]")));
    }

    @Test
    void appliesMaxwellEvents() {
        createJob(createBuilder("", "maxwell").where(Expression.call(Operator.NOT, isEqual(readField("v"), "out"))));

        loadMessages(
                "{'database':'d','table':'t','type':'table-create','def':{}}",
                "{'database':'d','table':'t','type':'bootstrap-start','data':{}}",
                "{'database':'d','table':'t','type':'bootstrap-insert','data':{'id':1,'v':'a'}}",
                "{'database':'d','table':'t','type':'bootstrap-complete','data':{}}",
                "{'database':'d','table':'t','type':'insert','data':{'id':2,'v':'b'}}",
                "{'database':'d','table':'t','type':'insert','data':{'id':3,'v':'c'}}",
                "{'database':'d','table':'t','type':'update','data':{'id':10,'v':'a'},'old':{'id':1}}",
                "{'database':'d','table':'t','type':'update','data':{'id':2,'v':'out'},'old':{'v':'b'}}",
                "{'database':'d','table':'t','type':'delete','data':{'id':3,'v':'c'}}");

        assertThat(table.formatRows()).containsExactly("10,a");
    }

    @Test
    void rejectsUnknownTypeAndUpdateWithoutKey() {
        sink.createTable("log", MemoryTable.integerColumn("id"));
        createJob(createBuilder("log", "canal").maxErrors(3));

        loadMessages(
                createCanalEvent("insert", "[{'id':'1'}]", "null"),
                createCanalEvent("UPDATE", "[{'id':'1'},{'id':'2'}]", "null"));

        assertThat(listRejects())
                .extracting(Reject::reason)
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("unknown type 'insert'"),
                        reason -> assertThat(reason).contains("no primary or unique key"),
                        reason -> assertThat(reason).contains("no primary or unique key"));
    }

    private static String createCanalEvent(String type, String data, String old) {
        return "{'data':%s,'database':'d','old':%s,'pkNames':null,'table':'t','type':'%s'}".formatted(data, old, type);
    }
}
