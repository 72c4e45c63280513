package io.millrace.api.function;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class SqlFunctionTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"f(a); 1", "f|g(a, b); 2", "f([a]); 01", "f(a[, b[, c]]); 123", "f(a, b, ...); 234"})
    void signatureDeterminesArgumentCounts(String signature, String expectedCounts) {
        SqlFunction function = declareFunction(signature, ValueType.TEXT);

        assertThat(IntStream.range(0, 5)
                        .filter(function::acceptsArgumentCount)
                        .mapToObj(String::valueOf)
                        .collect(joining()))
                .isEqualTo(expectedCounts);
    }

    @ParameterizedTest
    @ValueSource(strings = {"f", "(a)", "my-function(a)", "f(a", "f(text a)", "f(..., a)", "f|(a)"})
    void malformedSignatureIsRefused(String signature) {
        assertThatThrownBy(() -> declareFunction(signature, ValueType.TEXT)).hasMessageContaining("is invalid");
    }

    @Test
    void parameterTypesMustMatchSignature() {
        assertThatThrownBy(() -> declareFunction("f(a)")).hasMessageContaining("1 parameter, but 0 parameter types");
        assertThatThrownBy(() -> declareFunction("f()", ValueType.TEXT)).hasMessageContaining("0 parameters, but 1");
    }

    private static SqlFunction declareFunction(String signature, ParameterType... types) {
        return SqlFunction.declare(signature, "").withParameters(types).returning(ValueType.TEXT, _ -> "");
    }
}
