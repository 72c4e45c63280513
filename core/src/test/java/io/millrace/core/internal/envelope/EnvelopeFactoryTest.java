package io.millrace.core.internal.envelope;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.api.InvalidJobException;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.Job;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

final class EnvelopeFactoryTest extends EnvelopeTestBase {
    static Stream<Arguments> listInvalidJobs() {
        return Stream.of(
                arguments(createBuilder("t", "oms"), "expected DEBEZIUM, CANAL or MAXWELL"),
                arguments(
                        createBuilder("t", "debezium").format("csv", Map.of("envelope", "debezium")),
                        "requires the format JSON, AVRO or PROTOBUF"),
                arguments(createBuilder("t", "debezium", "json_root", "$.after"), "Remove json_root"),
                arguments(createBuilder("t", "debezium", "jsonpaths", "[\"$.a\",\"$.b\"]"), "Remove jsonpaths"),
                arguments(createBuilder("t", "debezium", "time_unit", "seconds"), "expected one of milliseconds"),
                arguments(createBuilder("t", "debezium", "decimal_encoding", "string, base64"), "at most one value"),
                arguments(createBuilder("t", "canal", "flattened", "true"), "applies only to ENVELOPE = 'DEBEZIUM'"),
                arguments(createBuilder("t", "debezium").mode(WriteMode.IGNORE), "Remove IGNORE"),
                arguments(createBuilder("t", "debezium").deleteOn(readField("v")), "Remove DELETE ON"),
                arguments(createBuilder("t", "debezium").columns("id", "v", "__op"), "__op"),
                arguments(createBuilder("t", "debezium").property("tombstones", "delete"), "Remove 'tombstones'"),
                arguments(createBuilder("t", "debezium").where(readEnvelopeField("a[*]")), "Invalid path"),
                arguments(
                        createBuilder("t", "debezium").where(Expression.function("envelope_field", readField("v"))),
                        "string literal"),
                arguments(
                        createBuilder("t", "debezium").format("json", Map.of()).where(readEnvelopeField("op")),
                        "has no envelope"));
    }

    @ParameterizedTest
    @MethodSource("listInvalidJobs")
    void refusesJobAtCreation(Job.Builder builder, String expectedMessage) {
        assertThatThrownBy(() -> createJob(builder))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(expectedMessage);
    }
}
