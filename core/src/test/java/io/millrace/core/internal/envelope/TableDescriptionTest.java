package io.millrace.core.internal.envelope;

import static io.millrace.core.internal.envelope.EnvelopeTestBase.applyReader;
import static io.millrace.core.internal.envelope.EnvelopeTestBase.createBuilder;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.Type;
import io.millrace.api.format.RowSchema.Field;
import io.millrace.schema.value.ColumnTypes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TableDescriptionTest {
    private static final String TYPED_EVENT = """
            {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','name':'p.s.t.Value','fields':[
              {'field':'id','type':'string','name':'io.debezium.data.Uuid'},
              {'field':'spans','type':'array','optional':true,'items':{'type':'int64','name':'io.debezium.time.MicroDuration'}},
              {'field':'at','type':'int64','optional':true,'default':0,'name':'io.debezium.time.MicroTime'}]}]},
             'payload':{'op':'c','after':{'id':'x','spans':null,'at':null},'source':{'connector':'mysql'}}}""";

    @Test
    void debeziumSchemaGivesTypesAndKeyGivesKey() {
        TableDescription table =
                describeTable("debezium", "{'id':'x','__dbz__physicalTableIdentifier':'y'}", TYPED_EVENT);

        List<Field> fields = table.schema().fields();
        assertThat(table.key()).containsExactly("id");
        assertThat(table.hasDeclaredTypes()).isTrue();
        assertThat(fields).extracting(Field::isNullable).containsExactly(false, true, true);
        assertThat(fields.get(0).isUuid()).isTrue();
        assertThat(fields.get(1).element()).matches(Field::isInterval);
        assertThat(fields.get(2).type()).isEqualTo(new Type.Time(6, -3_020_399_000_000L, 3_020_399_000_000L));
    }

    @Test
    void warningsNameConnectorSettings() {
        assertThat(String.join(
                        " ",
                        applyReader(createBuilder("t", "debezium"), null, TYPED_EVENT, EnvelopeReader::listWarnings)))
                .contains(
                        "skipped.operations=none",
                        "replace.null.with.default=false",
                        "interval.handling.mode=string",
                        "cascading foreign key");
    }

    @Test
    void fillersOfDeletionGiveNoTypes() {
        TableDescription table = describeTable("debezium", "{'id':1}", "{'op':'d','before':{'id':1,'a':0,'b':null}}");

        assertThat(table.schema().fields()).extracting(Field::name).containsExactly("id");
        assertThat(table.nullFields()).containsExactlyInAnyOrder("a", "b");
        assertThat(table.hasDeclaredTypes()).isFalse();
    }

    @Test
    void canalDeclaresMySqlTypes() {
        TableDescription table = describeTable("canal", null, """
                {'type':'INSERT','database':'d','table':'t','pkNames':['id'],'data':[{'id':'1'}],
                 'mysqlType':{'id':'bigint(20) unsigned','a':'decimal(10,2)','b':'VARCHAR(5)','c':'datetime(3)','d':'blob'}}""");

        assertThat(table.key()).containsExactly("id");
        assertThat(table.schema().fields())
                .extracting(Field::type)
                .containsExactly(
                        ColumnTypes.UINT64,
                        new Type.Decimal(10, 2),
                        new Type.Text(5),
                        new Type.Timestamp(3, false),
                        ColumnTypes.BINARY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'database':'d','table':'t','pk.userid':1}", "['d','t',[{'userid':1}]]"})
    void maxwellKeyIsInMessageKey(String key) {
        TableDescription table =
                describeTable("maxwell", key, "{'type':'insert','table':'t','data':{'userId':1,'a':null}}");

        assertThat(table.key()).containsExactly("userId");
        assertThat(table.nullFields()).containsExactly("a");
    }

    private static TableDescription describeTable(String envelope, String key, String value) {
        return applyReader(createBuilder("t", envelope), key, value, EnvelopeReader::describeTable)
                .orElseThrow();
    }
}
