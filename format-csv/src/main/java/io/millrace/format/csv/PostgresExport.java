package io.millrace.format.csv;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Tests whether a file could have been written by PostgreSQL's `COPY ... (FORMAT csv, HEADER)`. There, a line of
/// delimiters is a row of NULLs. In a spreadsheet's file it is padding.
final class PostgresExport {
    private static final Pattern NON_POSTGRES_LITERAL = Pattern.compile("(?i)true|false|\\d+/\\d+/\\d+.*");

    private PostgresExport() {}

    /// Whether `sample` starts with exactly the header that `COPY` writes for `columnNames`.
    static boolean matchesHeader(CsvSample sample, List<String> columnNames) {
        return sample.getText()
                .startsWith(columnNames.stream()
                        .map(name -> name.matches("[^,\"\r\n]*") ? name : '"' + name.replace("\"", "\"\"") + '"')
                        .collect(joining(",", "", "\n")));
    }

    /// Whether `rows` have no blank line and no literal in a notation that `COPY` does not write.
    static boolean matchesRows(List<CsvSample.Row> rows, List<FieldCategory> categories) {
        return rows.stream()
                .map(CsvSample.Row::fields)
                .allMatch(fields -> fields.size() == categories.size()
                        ? !hasNonPostgresLiteral(fields, categories)
                        : fields.size() > 1 || !fields.getFirst().isBlank());
    }

    private static boolean hasNonPostgresLiteral(List<String> fields, List<FieldCategory> categories) {
        return IntStream.range(0, fields.size())
                .anyMatch(i -> categories.get(i).isLiteral()
                        && NON_POSTGRES_LITERAL.matcher(fields.get(i)).matches());
    }
}
