package io.millrace.format.csv;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.format.Fields;
import java.util.List;
import java.util.Optional;

/// The delimiter and the header of the input.
///
/// @param dialect the settings with which the sample was parsed. Its quote character is provisional.
/// @param rows the sampled rows that have `fieldCount` fields, except the header and the lines above it
record Layout(Settings dialect, int fieldCount, Optional<CsvSample.Row> header, List<CsvSample.Row> rows) {
    Layout {
        if (fieldCount > Fields.MAX_FIELD_COUNT) {
            long lineNumber = header.orElseGet(rows::getFirst).precedingLineCount() + 1;
            CsvError error = CsvError.createTooManyFields("Line " + lineNumber);
            throw new InvalidJobException(error.reason(), error.remediations());
        }
    }

    String getDelimiter() {
        return dialect.get(CsvOptions.FIELD_DELIMITER);
    }

    /// The header, or else the first row.
    CsvSample.Row getFirstRow() {
        return header.orElseGet(rows::getFirst);
    }

    /// The category that the values of the field at `index` have in the sample. A units row, a total row and a few
    /// outliers do not make it text.
    FieldCategory getCategory(int index) {
        List<FieldCategory> categories = rows.stream()
                .filter(row -> !isLikelyHeader(row))
                .map(row -> FieldCategory.of(row.fields().get(index)))
                .filter(category -> category != FieldCategory.MISSING)
                .toList();
        long literalCount = categories.stream().filter(FieldCategory::isLiteral).count();
        long innerTextCount = categories.stream()
                .limit(Math.max(0, categories.size() - 1))
                .skip(1)
                .filter(category -> !category.isLiteral())
                .count();
        if (2 * literalCount <= categories.size() || 10 * innerTextCount > categories.size()) {
            return FieldCategory.TEXT;
        }
        return categories.contains(FieldCategory.OTHER_LITERAL) ? FieldCategory.OTHER_LITERAL : FieldCategory.NUMBER;
    }

    private boolean isLikelyHeader(CsvSample.Row row) {
        String first = row.fields().getFirst();
        return header.stream().flatMap(names -> names.fields().stream()).anyMatch(first::equalsIgnoreCase)
                && !row.hasLiteral();
    }
}
