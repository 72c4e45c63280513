package io.millrace.format.csv;

import static io.millrace.format.csv.CsvOptions.SKIP_HEADER;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import java.util.List;
import java.util.stream.LongStream;

/// Checks that the preamble, which is the lines above a header, has no data row, so that skipping it loses none.
///
/// @param categories the category of the column of each of the header's fields
record PreambleValidator(
        CsvSample sample,
        Settings dialect,
        CsvSample.Row header,
        List<String> columnNames,
        List<FieldCategory> categories) {
    /// @throws InvalidJobException if a line above the header is another header or may be a row
    void validatePreamble() {
        // Each line is parsed separately, since a preamble may have an unbalanced quote.
        List<CsvSample.Row> lines = LongStream.range(
                        sample.getUserSettings().get(SKIP_HEADER), header.precedingLineCount())
                .mapToObj(line -> sample.readRows(dialect, line, 1).getFirst())
                .toList();
        for (int i = 0; i < lines.size(); i++) {
            CsvSample.Row line = lines.get(i);
            if (i + 1 < lines.size() && isHeaderOf(line, lines.get(i + 1))) {
                throw new InvalidJobException(
                        "%s is a second header, below the header on line %d and its rows. Split the file before line %d."
                                .formatted(
                                        header.formatDescription(),
                                        line.precedingLineCount() + 1,
                                        header.precedingLineCount() + 1),
                        List.of(createSkipRemediation("To load only the rows below it")));
            } else if (isRow(line)) {
                throw new InvalidJobException(
                        "%s may be the header, but line %d above it may be a data row."
                                .formatted(header.formatDescription(), line.precedingLineCount() + 1),
                        List.of(createSkipRemediation("To skip the lines above the header"), CsvError.MAP_BY_POSITION));
            }
        }
    }

    private Remediation createSkipRemediation(String purpose) {
        return Remediation.setOption(purpose, SKIP_HEADER.name(), String.valueOf(header.precedingLineCount()));
    }

    private boolean isHeaderOf(CsvSample.Row line, CsvSample.Row next) {
        long matchCount = line.countMatchingNames(columnNames);
        return matchCount > 0
                && next.countNonBlankFields() > 0
                && next.fields().size() == line.fields().size()
                && !next.isMetadata()
                && (matchCount == line.countNonBlankFields()
                        || (2 * matchCount >= line.countNonBlankFields() && !line.hasLiteral() && next.hasLiteral()));
    }

    private boolean isRow(CsvSample.Row line) {
        if (line.isMetadata() || (line.fields().size() == 1 && categories.size() > 1)) {
            return false;
        }
        return categories.stream().anyMatch(FieldCategory::isLiteral)
                ? line.matchesCategories(categories)
                : line.countNonBlankFields() >= header.countNonBlankFields();
    }
}
