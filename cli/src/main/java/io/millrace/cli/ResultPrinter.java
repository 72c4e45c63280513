package io.millrace.cli;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Wording;
import io.millrace.sql.StatementResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/// Prints results as a table, vertically with one line per column, or as JSON.
final class ResultPrinter {
    /// A wider table is printed vertically, since its lines would wrap.
    private static final int MAX_TABLE_WIDTH = 200;

    private final ConsoleOutput output;
    private final boolean asJson;

    ResultPrinter(ConsoleOutput output, boolean asJson) {
        this.output = output;
        this.asJson = asJson;
    }

    void printResult(StatementResult result, boolean isVertical) {
        if (!result.columns().isEmpty()) {
            output.printResult(asJson ? formatJson(result) : formatText(result, isVertical));
        }
        result.notices().forEach(output::printMessage);
    }

    private static String formatJson(StatementResult result) {
        var objects = new ArrayList<Map<String, @Nullable String>>();
        for (List<@Nullable String> row : result.rows()) {
            var object = new LinkedHashMap<String, @Nullable String>();
            for (int i = 0; i < row.size(); i++) {
                String name = result.columns().get(i);
                object.put(object.containsKey(name) ? name + "_" + (i + 1) : name, row.get(i));
            }
            objects.add(object);
        }
        return LogFormat.formatJson(objects);
    }

    private static String formatText(StatementResult result, boolean isVertical) {
        if (result.rows().isEmpty()) {
            return "(no rows)";
        }
        List<String> names = formatCells(new ArrayList<>(result.columns()));
        List<List<String>> rows =
                result.rows().stream().map(ResultPrinter::formatCells).toList();
        int[] widths = IntStream.range(0, names.size())
                .map(i -> Stream.concat(Stream.of(names), rows.stream())
                        .mapToInt(row -> getDisplayWidth(row.get(i)))
                        .max()
                        .orElseThrow())
                .toArray();
        boolean fitsTable = IntStream.of(widths).sum() + 3 * widths.length <= MAX_TABLE_WIDTH
                && rows.stream().flatMap(List::stream).noneMatch(cell -> cell.contains("\n"));
        return fitsTable && !isVertical ? formatTable(names, rows, widths) : formatVertical(names, rows);
    }

    private static String formatTable(List<String> names, List<List<String>> rows, int[] widths) {
        List<String> separators = IntStream.of(widths).mapToObj("-"::repeat).toList();
        return Stream.concat(Stream.of(names, separators), rows.stream())
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - getDisplayWidth(row.get(i))))
                        .collect(joining("  "))
                        .stripTrailing())
                .collect(joining("\n"));
    }

    private static String formatVertical(List<String> names, List<List<String>> rows) {
        int maxNameWidth =
                names.stream().mapToInt(ResultPrinter::getDisplayWidth).max().orElseThrow();
        var lines = new StringJoiner("\n");
        for (int row = 0; row < rows.size(); row++) {
            lines.add("%s %d. row %1$s".formatted("*".repeat(27), row + 1));
            for (int i = 0; i < names.size(); i++) {
                // Continuation lines are indented, so that they cannot be mistaken for columns.
                String value = rows.get(row).get(i).replace("\n", "\n" + " ".repeat(maxNameWidth + 2));
                lines.add(" ".repeat(maxNameWidth - getDisplayWidth(names.get(i))) + names.get(i) + ": " + value);
            }
        }
        return lines.toString();
    }

    private static List<String> formatCells(List<@Nullable String> values) {
        return values.stream()
                .map(value -> value == null ? "NULL" : Wording.escapeControlCharacters(value))
                .toList();
    }

    private static int getDisplayWidth(String text) {
        return new AttributedString(text).columnLength();
    }
}
