package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.expression.Expression;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.sql.grammar.RoutineLoadLexer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class FunctionNameTest {
    @Test
    void everyKeywordThatPluginMayUseParsesAsFunctionName() {
        List<String> keywords = Stream.of(RoutineLoadLexer.ruleNames)
                .map(name -> name.toLowerCase(Locale.ROOT))
                .filter(name -> !FunctionRegistry.isReserved(name))
                .toList();

        assertThat(keywords)
                .contains("filter", "format")
                .allSatisfy(name -> assertThat(Expressions.parse(name + "(1)"))
                        .isEqualTo(Expression.function(name, Expression.NumericLiteral.TRUE)));
    }
}
