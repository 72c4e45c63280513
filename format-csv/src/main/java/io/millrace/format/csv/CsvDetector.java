package io.millrace.format.csv;

import static io.millrace.format.csv.CsvOptions.ENCLOSURE;
import static io.millrace.format.csv.CsvOptions.FIELD_DELIMITER;
import static io.millrace.format.csv.CsvOptions.NULL_IF;
import static io.millrace.format.csv.CsvOptions.PARSE_HEADER;
import static io.millrace.format.csv.CsvOptions.SKIP_HEADER;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Guesser;
import io.millrace.api.sink.Column;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/// Detects the settings of CSV input. Without a table it first derives columns from the header, so a file is parsed in
/// the same way whether its table exists or is created from it. It reads beyond the sample only if the sample is
/// inconclusive.
final class CsvDetector {
    private static final String NULL_MARKER = "\\N";

    private final DetectionInput input;
    private final Settings userSettings;
    private final CsvSample sample;
    private final Layout layout;
    private final List<Column> tableColumns;
    private final boolean hasTable;
    private final List<DetectionWarning> warnings = new ArrayList<>();

    /// The settings detected so far. They skip any header and map the fields by position.
    private Settings settings;

    private CsvDetector(DetectionInput input, List<CsvSample> samples, List<Column> columns) {
        this.input = input;
        tableColumns = columns;
        sample = samples.getFirst();
        userSettings = sample.getUserSettings();
        hasTable = !columns.isEmpty();
        layout = new LayoutDetector(samples, input.isFile(), columns).detectLayout();
        long skippedLineCount = layout.header()
                .filter(_ -> input.isFile())
                .map(CsvSample.Row::lastLineNumber)
                .orElse(userSettings.get(SKIP_HEADER));
        settings = layout.dialect()
                .with(PARSE_HEADER.name(), "FALSE")
                .with(SKIP_HEADER.name(), String.valueOf(skippedLineCount));
    }

    /// See [Guesser#guess].
    static Guesser.DetectedFormat detectFormat(DetectionInput input, List<Column> columns, Settings userSettings) {
        List<CsvSample> samples = input.getSamples().stream()
                .map(firstBytes -> new CsvSample(firstBytes, userSettings))
                .toList();
        try {
            return new CsvDetector(input, samples, columns).detectSettings();
        } catch (InvalidJobException e) {
            BinaryFormats.rejectControlCharacters(samples.getFirst().getText());
            throw e;
        }
    }

    private Guesser.DetectedFormat detectSettings() {
        detectDelimiterVariant();
        detectQuoting();
        var mapping = new FieldMapping(layout, hasTable ? tableColumns : deriveColumns(), hasTable);
        layout.header().filter(_ -> input.isFile()).ifPresent(header -> validateHeader(header, mapping));
        List<String> unmappedFields = mapping.findUnmappedFields(warnings::add);
        detectNullMarker(mapping.listCategories());
        boolean isExport = isPostgresExport(mapping);
        detectEmptyValues(mapping, isExport);
        detectRepeatedHeader(mapping, isExport);
        List<String> headerToFilter = applyHeader(mapping);
        return new Guesser.DetectedFormat(
                settings,
                mapping.getLoadedNames(_ -> true),
                layout.getDelimiter().startsWith(";"),
                headerToFilter,
                unmappedFields,
                warnings);
    }

    private void detectDelimiterVariant() {
        String delimiter = layout.getDelimiter();
        List<String> fields = layout.getFirstRow().fields();
        if (layout.fieldCount() == 1) {
            // Any delimiter matches a single column, so choose one that no unquoted value contains.
            if (!isUserSpecified(FIELD_DELIMITER) && containsInvalidRow(",") && !containsInvalidRow("\t")) {
                setOption(FIELD_DELIMITER, "\t");
            }
        } else if (delimiter.endsWith(" ") || fields.stream().skip(1).allMatch(this::isPadded)) {
            setOption(CsvOptions.TRIM_SPACE, "TRUE");
            if (!delimiter.endsWith(" ") && createLineScanner().containsText(delimiter + " \"")) {
                setOption(FIELD_DELIMITER, delimiter + " ");
            }
        }
    }

    private boolean containsInvalidRow(String delimiter) {
        return FieldSearch.containsInvalidRow(input, settings.with(FIELD_DELIMITER.name(), delimiter), 1);
    }

    private boolean isPadded(String field) {
        return field.startsWith(" ")
                && tableColumns.stream().noneMatch(column -> column.name().equals(field));
    }

    /// Only TSV may be unquoted. Other input follows RFC 4180, and is checked for stray quotes while it is loaded,
    /// unless the sample shows that its writer quotes fields.
    private void detectQuoting() {
        if (isUserSpecified(ENCLOSURE)
                || layout.fieldCount() == 1
                || (input.isFile() && layout.header().stream().anyMatch(this::hasQuotedField))) {
            return;
        } else if (layout.getDelimiter().equals("\t")) {
            if (new TsvQuoteDetector(input, settings, layout.fieldCount())
                    .detectQuoting(createLineScanner(), warnings::add)) {
                setOption(CsvOptions.REJECT_JOINED_ROWS, "TRUE");
            } else {
                setOption(ENCLOSURE, "");
            }
        } else if (input.isFile()
                && layout.rows().stream()
                        .noneMatch(
                                row -> row.lastLineNumber() == row.precedingLineCount() + 1 && hasQuotedField(row))) {
            setOption(CsvOptions.REJECT_JOINED_ROWS, "TRUE");
        }
    }

    private boolean hasQuotedField(CsvSample.Row row) {
        return sample.hasQuotedField(settings, row);
    }

    /// A delimiter at the end of every line produces a last field without a name or a value, which gets no column.
    private List<Column> deriveColumns() {
        int fieldCount = layout.fieldCount();
        List<String> fields = layout.header().map(CsvSample.Row::fields).orElse(Collections.nCopies(fieldCount, ""));
        if (fields.stream().anyMatch(field -> field.contains("\uFFFD"))) {
            throw new InvalidJobException(
                    "%s has bytes that are invalid in the encoding."
                            .formatted(layout.getFirstRow().formatDescription()),
                    List.of(CsvError.SET_ENCODING));
        }
        boolean hasTrailingDelimiter = input.isFile()
                && layout.header().isPresent()
                && fields.getLast().isBlank()
                && !FieldSearch.containsField(
                        input,
                        settings,
                        fieldCount,
                        (index, _, startIndex, endIndex) -> index == fieldCount - 1 && startIndex < endIndex);
        return Identifiers.toSnakeCaseNames(fields.subList(0, hasTrailingDelimiter ? fieldCount - 1 : fieldCount))
                .stream()
                .map(name -> new Column(name, Type.Text.UNLIMITED, "", true, Column.Fill.NULL))
                .toList();
    }

    private void validateHeader(CsvSample.Row header, FieldMapping mapping) {
        if (header.precedingLineCount() > userSettings.get(SKIP_HEADER)) {
            new PreambleValidator(sample, settings, header, mapping.getColumnNames(), mapping.listCategories())
                    .validatePreamble();
            warnings.add(DetectionWarning.of("The header is on line %d. The lines above it are skipped."
                    .formatted(header.precedingLineCount() + 1)));
        }
    }

    /// `\N` is NULL in unquoted TSV, which is what MySQL and PostgreSQL dump, and in a file that has it in a column of
    /// literals. Otherwise it is text.
    private void detectNullMarker(List<FieldCategory> categories) {
        if (isUserSpecified(NULL_IF) || layout.fieldCount() == 1) {
            return;
        }
        boolean isInSample = sample.getText().contains(NULL_MARKER);
        boolean isDump =
                layout.getDelimiter().equals("\t") && settings.get(ENCLOSURE).isEmpty();
        if (isDump
                || ((isInSample || (!hasTable && createLineScanner().containsText(NULL_MARKER)))
                        && hasNullLiteral(categories))) {
            setOption(NULL_IF, NULL_MARKER);
            if (isInSample) {
                warnings.add(DetectionWarning.of(
                        "A field that is \\N is loaded as NULL.",
                        Remediation.setOption("To change that", NULL_IF.name(), "")));
            }
        }
    }

    private boolean hasNullLiteral(List<FieldCategory> categories) {
        ByteSequence marker = ByteSequence.of(NULL_MARKER);
        return FieldSearch.containsField(
                input,
                settings,
                categories.size(),
                (index, text, startIndex, endIndex) -> marker.matches(text, startIndex, endIndex)
                        && categories.get(index).isLiteral());
    }

    private boolean isPostgresExport(FieldMapping mapping) {
        return input.isFile()
                && layout.header().isPresent()
                && PostgresExport.matchesHeader(sample, mapping.listColumnNamesByField())
                && PostgresExport.matchesRows(listSampleRows(), mapping.listCategories());
    }

    private List<CsvSample.Row> listSampleRows() {
        return sample.readRows(settings, settings.get(SKIP_HEADER), CsvSample.MAX_ROWS);
    }

    /// Empty rows are skipped as padding, except in a database export and between the values of a single column.
    private void detectEmptyValues(FieldMapping mapping, boolean isExport) {
        List<String> requiredNames = mapping.getLoadedNames(column -> !column.nullable());
        List<String> requiredTextNames =
                mapping.getLoadedNames(column -> !column.nullable() && column.type() instanceof Type.Text);
        boolean hasEmptyRows = requiredNames.equals(requiredTextNames)
                && (isExport
                        || (layout.fieldCount() == 1
                                && (layout.header().isEmpty()
                                        || createLineScanner().containsInnerEmptyLine())));
        setOption(CsvOptions.UNQUOTED_EMPTY_AS_NULL, "TRUE");
        setOption(CsvOptions.SKIP_EMPTY_ROWS, hasEmptyRows ? "FALSE" : "TRUE");
        if (hasEmptyRows && layout.fieldCount() > 1) {
            setOption(CsvOptions.SKIP_BLANK_LINES, "TRUE");
            listSampleRows().stream()
                    .filter(row -> row.countNonBlankFields() == 0 && !isUserSpecified(CsvOptions.SKIP_EMPTY_ROWS))
                    .findFirst()
                    .ifPresent(row -> warnings.add(DetectionWarning.of(
                            "Line %d has only empty fields, and is loaded as a row."
                                    .formatted(row.precedingLineCount() + 1),
                            Remediation.setOption("To skip such rows", CsvOptions.SKIP_EMPTY_ROWS.name(), "TRUE"))));
        }
        setOption(CsvOptions.FORCE_NOT_NULL, requiredTextNames.toArray(String[]::new));
        // A writer that quotes every field has no other way to write NULL.
        setOption(
                CsvOptions.FORCE_NULL,
                mapping.getLoadedNames(column -> !isExport && column.type() instanceof Type.Other)
                        .toArray(String[]::new));
    }

    /// A line that equals the header usually comes from concatenated files. It is treated as a row only if each name is
    /// valid for its column, and the file has a single column or is a database export.
    private void detectRepeatedHeader(FieldMapping mapping, boolean isExport) {
        boolean mayBeRow = input.isFile()
                && layout.header().isPresent()
                && (isExport || layout.fieldCount() == 1)
                && mapping.acceptsHeaderAsRow();
        if (mayBeRow && !isUserSpecified(CsvOptions.SKIP_REPEATED_HEADER)) {
            setOption(CsvOptions.SKIP_REPEATED_HEADER, "FALSE");
            String header =
                    String.join(layout.getDelimiter(), layout.getFirstRow().fields());
            if (createLineScanner().containsLine(header::equals)) {
                warnings.add(DetectionWarning.of(
                        "A later line equals the header, and is loaded as a row.",
                        Remediation.setOption("To skip such lines", CsvOptions.SKIP_REPEATED_HEADER.name(), "TRUE")));
            }
        }
    }

    /// Sets the options for the header, and returns its fields if the job must filter it out of a stream.
    private List<String> applyHeader(FieldMapping mapping) {
        if (layout.header().isEmpty()) {
            warnings.add(
                    hasTable
                            ? DetectionWarning.of("The input has no header, so its fields are mapped by position to %s."
                                    .formatted(Wording.quote(String.join(", ", mapping.getColumnNames()))))
                            : DetectionWarning.of(
                                    "No header was detected, so the columns are named c1, c2 and so on.",
                                    Remediation.setOption(
                                            "If the first line is a header", CsvOptions.PARSE_HEADER.name(), "TRUE")));
            return List.of();
        }
        CsvSample.Row header = layout.getFirstRow();
        if (!hasTable) {
            warnings.add(DetectionWarning.of(
                    "%s is treated as the header%s."
                            .formatted(header.formatDescription(), input.isFile() ? "" : ", which the job filters"),
                    Remediation.setOption("If it is a row", CsvOptions.PARSE_HEADER.name(), "FALSE")));
        }
        if (!input.isFile()) {
            return header.fields();
        }
        settings = settings.with(PARSE_HEADER.name(), "TRUE")
                .with(SKIP_HEADER.name(), String.valueOf(header.precedingLineCount()));
        return List.of();
    }

    private LineScanner createLineScanner() {
        return new LineScanner(input, settings, settings.get(SKIP_HEADER));
    }

    /// Sets `option` to `values`, unless the user has specified it or `values` is empty.
    private void setOption(Option<?> option, String... values) {
        if (!isUserSpecified(option) && values.length > 0) {
            settings = settings.with(option.name(), values);
        }
    }

    private boolean isUserSpecified(Option<?> option) {
        return userSettings.values().containsKey(option.name());
    }
}
