package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.millrace.api.InvalidJobException;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.Job;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;

/// Helpers for the parser tests.
final class ParserTestUtils {
    private ParserTestUtils() {}

    static List<Statement> parseStatements(String script) {
        return Script.parse(script).entries().stream()
                .map(Script.Entry::statement)
                .toList();
    }

    static Statement parseStatement(String sql) {
        List<Statement> statements = parseStatements(sql);
        assertThat(statements).hasSize(1);
        return statements.getFirst();
    }

    static Job parseJob(String sql) {
        return ((Statement.Create) parseStatement(sql)).job();
    }

    static Expression parseCondition(String condition) {
        return parseJob("CREATE ROUTINE LOAD j ON t WHERE " + condition + " FROM STREAM ()")
                .where();
    }

    static AbstractStringAssert<?> assertThatParseError(String script) {
        return assertThatInvalidJobMessage(() -> Script.parse(script));
    }

    static AbstractStringAssert<?> assertThatInvalidJobMessage(Runnable action) {
        return assertThat(assertThatExceptionOfType(InvalidJobException.class)
                .isThrownBy(action::run)
                .actual()
                .getMessage());
    }
}
