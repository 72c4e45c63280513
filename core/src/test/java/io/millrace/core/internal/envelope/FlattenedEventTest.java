package io.millrace.core.internal.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

final class FlattenedEventTest extends EnvelopeTestBase {
    @Test
    void tombstoneAndMarkerDelete() {
        createJob(createBuilder("", "debezium", "flattened", "true"));
        loadMessages("{'id':1,'v':'a'}", "{'id':2,'v':'b','__deleted':'false'}", "{'id':3,'v':'c'}");

        // A new run starts with the tombstone.
        appendMessage("{'id':1}", null);
        appendMessage("{'serverName':'p'}", "{'ts_ms':1}");
        appendMessage("{'id':'7:1'}", "{'status':'END','id':'7:1','event_count':1,'data_collections':[]}");
        loadMessages("{'id':2,'v':null,'__deleted':'true'}", "{'id':3,'v':'d'}");

        assertThat(table.formatRows()).containsExactly("3,d");
    }

    @Test
    void rowMayHaveTheFieldNamesOfAnEnvelope() {
        createJob(createBuilder("t", "debezium", "flattened", "true").property("schema_evolution", "ignore"));

        loadMessages("{'id':1,'v':'a','op':'d','status':'END','ts_ms':1,'source':'web','ddl':''}");

        assertThat(table.formatRows()).containsExactly("1,a");
    }

    @Test
    void tombstoneWithoutKeyIsInvalid() {
        createJob(createBuilder("t", "debezium", "flattened", "true").maxErrors(1));
        appendMessage(null, null);

        assertThat(loadMessages().rejected()).isEqualTo(1);
    }

    @Test
    void undeclaredFlattenedRowPausesDespiteErrorLimit() {
        createJob(createBuilder("t", "debezium").maxErrors(10));

        assertThat(loadUntilPause("{'id':1,'__deleted':'false'}")).hasMessageContaining("flattened = TRUE");
    }

    @Test
    void envelopePausesJobThatExpectsFlattenedRows() {
        createJob(createBuilder("t", "debezium", "flattened", "true").maxErrors(10));

        assertThat(loadUntilPause("{'op':'c','after':{'id':1},'source':{'connector':'mysql'}}"))
                .hasMessageContaining("flattened = FALSE");
    }
}
