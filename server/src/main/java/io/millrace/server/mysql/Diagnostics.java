package io.millrace.server.mysql;

import io.millrace.api.Wording;
import io.millrace.sql.StatementResult;
import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The messages, warnings or error of the last statement, for `SHOW WARNINGS`.
final class Diagnostics {
    private static final String NOTE = "Note";
    private static final String ERROR = "Error";

    private record Condition(String level, int number, String message) {}

    private List<Condition> conditions = List.of();

    void recordResult(StatementResult result) {
        var warnings = new HashSet<>(result.metadata().warnings());
        conditions = result.notices().stream()
                .map(notice ->
                        new Condition(warnings.contains(notice) ? "Warning" : NOTE, MySqlError.GENERIC.number, notice))
                .toList();
    }

    void recordError(MySqlException error) {
        conditions = List.of(new Condition(ERROR, error.getNumber(), error.getMessage()));
    }

    long countWarnings() {
        return conditions.stream()
                .filter(condition -> !condition.level().equals(NOTE))
                .count();
    }

    StatementResult createResult(SessionStatement.ShowWarnings show) {
        var rows = new ArrayList<List<@Nullable String>>();
        for (Condition condition : conditions) {
            if (rows.size() < show.limit()
                    && (!show.isErrorsOnly() || condition.level().equals(ERROR))) {
                rows.add(MetadataResults.createRow(
                        condition.level(),
                        Integer.toString(condition.number()),
                        Wording.escapeControlCharacters(condition.message())));
            }
        }
        return StatementResult.ofRows(
                List.of("Level", "Code", "Message"),
                List.of(JDBCType.VARCHAR, JDBCType.INTEGER, JDBCType.VARCHAR),
                rows,
                List.of());
    }
}
