package io.millrace.format.csv;

import static io.millrace.format.csv.CsvOptions.PARSE_HEADER;
import static io.millrace.format.csv.CsvOptions.SKIP_HEADER;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.sink.Column;
import io.millrace.toolkit.Identifiers;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Detects the delimiter and the header: by the column names of the table if there is one, and otherwise by the
/// categories of the fields.
final class LayoutDetector {
    private static final int MAX_PREAMBLE_LINES = 100;

    private final List<CsvSample> samples;
    private final boolean isFile;
    private final List<Column> columns;
    private final List<String> columnNames;
    private final Settings userSettings;

    LayoutDetector(List<CsvSample> samples, boolean isFile, List<Column> columns) {
        this.samples = samples;
        this.isFile = isFile;
        this.columns = columns;
        columnNames = columns.stream().map(Column::name).toList();
        userSettings = samples.getFirst().getUserSettings();
    }

    /// @throws InvalidJobException if the first row may be either a header or data
    Layout detectLayout() {
        boolean mayHaveHeader =
                !userSettings.values().containsKey(PARSE_HEADER.name()) || userSettings.get(PARSE_HEADER);
        Optional<Layout> layoutByNames = mayHaveHeader && !columns.isEmpty() ? findHeaderByNames() : Optional.empty();
        if (layoutByNames.isPresent()) {
            return layoutByNames.get();
        }
        DelimiterDetector.Candidate candidate = new DelimiterDetector(samples).selectDialect(columns.size());
        var positionalLayout = new Layout(
                candidate.dialect(), candidate.fieldCount(), Optional.empty(), candidate.getRowsWithFieldCount());
        if (!mayHaveHeader) {
            return positionalLayout;
        }
        Optional<Layout> layoutByCategories = columns.isEmpty() ? findHeaderByCategories(candidate) : Optional.empty();
        return layoutByCategories.orElseGet(() -> requireDataRow(positionalLayout));
    }

    /// Finds the first line that matches the most column names.
    private Optional<Layout> findHeaderByNames() {
        CsvSample sample = samples.getFirst();
        Optional<Layout> best = Optional.empty();
        long bestMatchCount = 0;
        long firstLine = userSettings.get(SKIP_HEADER);
        for (long line = firstLine;
                line < firstLine + MAX_PREAMBLE_LINES && bestMatchCount < columnNames.size();
                line++) {
            for (Settings dialect : sample.getCandidateDialects()) {
                for (CsvSample.Row row : sample.readRows(dialect, line, 1)) {
                    long matchCount = row.countMatchingNames(columnNames);
                    if (matchCount > bestMatchCount
                            && row.countNonBlankFields() > 0
                            && 2 * matchCount >= Math.min(row.countNonBlankFields(), columnNames.size())) {
                        bestMatchCount = matchCount;
                        best = Optional.of(createLayout(
                                dialect, row, sample.readRows(dialect, row.lastLineNumber(), CsvSample.MAX_ROWS)));
                    }
                }
            }
        }
        return best;
    }

    /// A file that was piped into a topic has its header at the start of one of the partitions.
    private Optional<Layout> findHeaderByCategories(DelimiterDetector.Candidate candidate) {
        List<CsvSample.Row> matchingRows = candidate.getRowsWithFieldCount();
        List<CsvSample.Row> rows = isFile ? dropPreamble(matchingRows) : matchingRows;
        Stream<CsvSample.Row> headers =
                isFile ? rows.stream().limit(1) : candidate.firstRows().stream().filter(candidate::hasFieldCount);
        return headers.map(header -> createLayout(candidate.dialect(), header, rows))
                .filter(LayoutDetector::hasUnambiguousHeader)
                .findFirst()
                .or(() -> userSettings.values().containsKey(PARSE_HEADER.name())
                        ? Optional.of(createLayout(candidate.dialect(), matchingRows.getFirst(), matchingRows))
                        : Optional.empty());
    }

    /// Drops preamble rows: those that a spreadsheet has padded with delimiters, metadata, and those that a blank line
    /// separates from a header. [PreambleValidator] checks that they are not data.
    private static List<CsvSample.Row> dropPreamble(List<CsvSample.Row> rows) {
        List<CsvSample.Row> remainingRows = rows.stream()
                .dropWhile(row -> 2 * row.countNonBlankFields() <= row.fields().size() && !isIndexedHeader(row))
                .toList();
        for (int i = 1; i < remainingRows.size() - 1; i++) {
            CsvSample.Row previous = remainingRows.get(i - 1);
            CsvSample.Row row = remainingRows.get(i);
            if (previous.hasLiteral() && !previous.isMetadata()) {
                break;
            } else if ((row.precedingLineCount() > previous.lastLineNumber() || previous.isMetadata())
                    && !row.isMetadata()
                    && !row.hasLiteral()
                    && row.countNonBlankFields() == row.fields().size()) {
                return remainingRows.subList(i, remainingRows.size());
            }
        }
        return remainingRows;
    }

    /// A data frame's header has no name for the index, which is its first field. A preamble starts in that field.
    private static boolean isIndexedHeader(CsvSample.Row row) {
        return row.fields().getFirst().isBlank() && !row.fields().getLast().isBlank();
    }

    private static Layout createLayout(Settings dialect, CsvSample.Row header, List<CsvSample.Row> rows) {
        int fieldCount = header.fields().size();
        return new Layout(
                dialect,
                fieldCount,
                Optional.of(header),
                rows.stream()
                        .filter(row -> row.fields().size() == fieldCount
                                && !row.fields().equals(header.fields()))
                        .toList());
    }

    /// Whether the first row has no literal, and has a name above a column of literals. A row that also occurs among
    /// the values of all other columns is data.
    private static boolean hasUnambiguousHeader(Layout layout) {
        List<String> fields = layout.getFirstRow().fields();
        List<Integer> uniqueIndexes = IntStream.range(0, layout.fieldCount())
                .filter(i -> layout.rows().stream()
                        .noneMatch(
                                row -> row.hasLiteral() && row.fields().get(i).equals(fields.get(i))))
                .boxed()
                .toList();
        return !layout.getFirstRow().hasLiteral()
                && 2 * uniqueIndexes.size() > layout.fieldCount()
                && uniqueIndexes.stream().anyMatch(i -> isNameAboveLiterals(layout, i));
    }

    private static boolean isNameAboveLiterals(Layout layout, int index) {
        return FieldCategory.of(layout.getFirstRow().fields().get(index)) == FieldCategory.TEXT
                && layout.getCategory(index).isLiteral();
    }

    /// Without a header, the first row must be unambiguously data, unless the user has specified where the data starts.
    private Layout requireDataRow(Layout layout) {
        boolean isStartSpecified = userSettings.values().containsKey(SKIP_HEADER.name())
                && !userSettings.values().containsKey(PARSE_HEADER.name());
        if (isStartSpecified || !isFile || isDataRow(layout)) {
            return layout;
        }
        CsvSample.Row first = layout.getFirstRow();
        if (columns.isEmpty()) {
            throw new InvalidJobException(
                    "%s may be a header or a row.".formatted(first.formatDescription()),
                    List.of(
                            Remediation.setOption("If it is a header", PARSE_HEADER.name(), "TRUE"),
                            Remediation.setOption("If it is a row", PARSE_HEADER.name(), "FALSE")));
        }
        throw new InvalidJobException(
                "No line contains the column names (%s). %s may be a header or a row."
                        .formatted(Wording.quote(String.join(", ", columnNames)), first.formatDescription()),
                List.of(
                        CsvError.MAP_BY_POSITION,
                        Remediation.setOption("To skip the lines above the first row", SKIP_HEADER.name(), "")));
    }

    private boolean isDataRow(Layout layout) {
        CsvSample.Row first = layout.getFirstRow();
        boolean hasGeneratedNames =
                columnNames.equals(Identifiers.toColumnNames(Collections.nCopies(layout.fieldCount(), "")));
        if (columns.isEmpty() || hasGeneratedNames) {
            return first.hasLiteral()
                    && !hasYearColumns(first)
                    && IntStream.range(0, layout.fieldCount()).noneMatch(i -> isNameAboveLiterals(layout, i));
        }
        return layout.fieldCount() == columns.size()
                && first.matchesCategories(columns.stream()
                        .map(column -> FieldCategory.of(column.type()))
                        .toList());
    }

    /// Whether the row ends in consecutive years, as the header `country,2023,2024` does.
    private static boolean hasYearColumns(CsvSample.Row row) {
        List<String> lastFields = row.fields()
                .subList(Math.max(0, row.fields().size() - 2), row.fields().size());
        return lastFields.size() == 2
                && lastFields.stream().allMatch(field -> field.matches("(19|20)\\d\\d"))
                && Math.abs(Integer.parseInt(lastFields.getFirst()) - Integer.parseInt(lastFields.getLast())) == 1;
    }
}
