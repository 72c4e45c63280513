package io.millrace.format.json;

import static io.millrace.format.json.Formats.createFormat;
import static io.millrace.format.json.Formats.toJsonBytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Projection;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.InvalidRow;
import io.millrace.testkit.RecordingFields.Row;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the projections of change events. The first message of a schema and the later ones take different paths.
final class ProjectionTest {
    private static final String HEADER =
            "{'schema':{'type':'struct','fields':[{'type':'struct','field':'after','fields':[{'type':'int32','name':'io.debezium.time.Date','field':'day'}]}]},'payload':";
    private static final String PAYLOAD = "{'before':null,'after':{'day':19727},'op':'c'}";
    private static final String EVENT = HEADER + PAYLOAD + "}";
    private static final Projection EVENT_FIELDS = new Projection("$", List.of("$.after.day"), false);
    private static final Row ROW = Row.of("date 2024-01-05");

    @ParameterizedTest
    @ValueSource(strings = {EVENT, EVENT + "\n", " " + EVENT, HEADER + " " + PAYLOAD + "}", HEADER + PAYLOAD + " }"})
    void laterMessagesOfASchemaHaveTheSameRow(String message) {
        assertThat(decodeMessages(EVENT_FIELDS, EVENT, message).getTypedRows()).containsExactly(ROW, ROW);
        assertThat(decodeMessages(Projection.ofRoot("$.after"), EVENT, message).getTypedRows())
                .containsExactly(ROW, ROW);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                HEADER + PAYLOAD,
                HEADER + PAYLOAD + ",'other':1}",
                HEADER + "{'op':c}}",
                EVENT + "}",
                EVENT + "\n" + EVENT
            })
    void messageThatIsNotExactlyOneWrapperIsInvalid(String message) {
        assertThat(decodeMessages(EVENT_FIELDS, EVENT, message).getTypedRows())
                .last()
                .isInstanceOf(InvalidRow.class);
    }

    private static RecordingFields decodeMessages(Projection projection, String... messages) {
        var recorded = new RecordingFields(List.of("day"));
        try (Decoder decoder = createFormat(Settings.NONE).openProjection(projection, recorded)) {
            for (String message : messages) {
                byte[] bytes = toJsonBytes(message);
                decoder.decode(bytes, 0, bytes.length);
            }
        }
        return recorded;
    }
}
