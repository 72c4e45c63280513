package io.millrace.server.mysql;

import static java.util.Objects.requireNonNullElse;

import io.millrace.core.expression.LikePattern;
import io.millrace.sql.StatementResult;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The results of MySQL's `SHOW` statements that clients send to describe the server.
final class MetadataResults {
    static final String CHARACTER_SET = "utf8mb4";
    static final String COLLATION = "utf8mb4_general_ci";

    static final StatementResult CHARACTER_SETS = createResult(
            List.of("Charset", "Description", "Default collation", "Maxlen"),
            List.of(createRow(CHARACTER_SET, "UTF-8 Unicode", COLLATION, "4")));
    static final StatementResult COLLATIONS = createResult(
            List.of("Collation", "Charset", "Id", "Default", "Compiled", "Sortlen"),
            List.of(createRow(
                    COLLATION, CHARACTER_SET, Integer.toString(ResponseWriter.UTF8MB4_COLLATION), "Yes", "Yes", "1")));
    static final StatementResult ENGINES =
            createResult(List.of("Engine", "Support", "Comment", "Transactions", "XA", "Savepoints"), List.of());
    static final StatementResult PLUGINS =
            createResult(List.of("Name", "Status", "Type", "Library", "License"), List.of());
    static final StatementResult STATUS = createResult(List.of("Variable_name", "Value"), List.of());
    static final StatementResult NO_TABLES = createResult(List.of("TABLE_SCHEMA", "TABLE_NAME"), List.of());

    private MetadataResults() {}

    static StatementResult listDatabases(List<String> names, String pattern) {
        return createResult(
                List.of("Database"),
                names.stream()
                        .filter(LikePattern.of(pattern))
                        .sorted()
                        .map(MetadataResults::createRow)
                        .toList());
    }

    static StatementResult listTables(List<String> names, SessionStatement.ShowTables show, @Nullable String database) {
        String nameColumn = "Tables_in_" + requireNonNullElse(show.database(), requireNonNullElse(database, "target"));
        return createResult(
                show.isFull() ? List.of(nameColumn, "Table_type") : List.of(nameColumn),
                names.stream()
                        .filter(LikePattern.of(show.pattern()))
                        .sorted()
                        .map(name -> show.isFull() ? createRow(name, "BASE TABLE") : createRow(name))
                        .toList());
    }

    static StatementResult createResult(List<String> columns, List<List<@Nullable String>> rows) {
        return new StatementResult(columns, rows, List.of());
    }

    static List<@Nullable String> createRow(String... values) {
        return new ArrayList<@Nullable String>(List.of(values));
    }
}
