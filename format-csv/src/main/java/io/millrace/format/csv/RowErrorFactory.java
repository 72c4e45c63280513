package io.millrace.format.csv;

import static io.millrace.format.csv.CsvOptions.ALLOW_MISSING_COLUMNS;
import static io.millrace.format.csv.CsvOptions.ENCLOSURE;
import static io.millrace.format.csv.CsvOptions.ESCAPE;
import static io.millrace.format.csv.CsvOptions.FIELD_DELIMITER;
import static io.millrace.format.csv.CsvOptions.LINE_DELIMITER;
import static io.millrace.format.csv.CsvOptions.SKIP_BLANK_LINES;
import static java.util.Comparator.comparingInt;

import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.format.csv.FieldScanner.Terminator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// Creates the errors for invalid rows. It finds remediations by scanning a row again with other common settings.
final class RowErrorFactory {
    private static final List<Remediation> BLANK_LINE_REMEDIATIONS =
            List.of(Remediation.setOption("To skip blank lines", SKIP_BLANK_LINES.name(), "TRUE"));
    static final String BLANK_LINE_HINT = Remediation.formatMessage("The line is blank.", BLANK_LINE_REMEDIATIONS);

    private static final List<OptionValue> DELIMITERS = List.of(
            new OptionValue(FIELD_DELIMITER, ",", "','"),
            new OptionValue(FIELD_DELIMITER, "\t", "'\\t'"),
            new OptionValue(FIELD_DELIMITER, ";", "';'"),
            new OptionValue(FIELD_DELIMITER, "|", "'|'"),
            new OptionValue(FIELD_DELIMITER, "\u0001", "X'01'"));
    private static final List<OptionValue> ENCLOSURES =
            List.of(new OptionValue(ENCLOSURE, "\"", "'\"'"), new OptionValue(ENCLOSURE, "'", "''''"));
    private static final List<OptionValue> ESCAPES = List.of(new OptionValue(ESCAPE, "", "''"));

    /// The names under which a Doris or StarRocks statement sets these options in `PROPERTIES`.
    private static final Map<String, String> DORIS_PROPERTY_NAMES =
            Map.of(FIELD_DELIMITER.name(), "column_separator", ENCLOSURE.name(), "enclose", ESCAPE.name(), "escape");

    /// A value of an option. `name` and `literal` are empty if it is the job's current value.
    private record OptionValue(ByteSequence bytes, String name, String literal) {
        OptionValue(Option<?> option, String value, String literal) {
            this(ByteSequence.of(value), option.name(), literal);
        }

        boolean isChange() {
            return !name.isEmpty();
        }
    }

    /// A scanner for the job's dialect with `changes` applied.
    private record Alternative(FieldScanner scanner, boolean changesEnclosure, List<OptionValue> changes) {}

    private final CsvDialect dialect;
    private final int expectedFieldCount;
    private final List<Alternative> alternatives = new ArrayList<>();

    RowErrorFactory(CsvDialect dialect, int expectedFieldCount) {
        this.dialect = dialect;
        this.expectedFieldCount = expectedFieldCount;
        // Any delimiter that does not occur in the row produces a single field, so none is suggested for one field.
        for (var delimiter : listValues(dialect.fieldDelimiter(), expectedFieldCount > 1 ? DELIMITERS : List.of())) {
            for (var enclosure : listValues(dialect.enclosure(), ENCLOSURES)) {
                for (var escape : listValues(dialect.escape(), ESCAPES)) {
                    alternatives.add(new Alternative(
                            new FieldScanner(dialect.withSyntax(delimiter.bytes(), enclosure.bytes(), escape.bytes())),
                            enclosure.isChange(),
                            Stream.of(delimiter, enclosure, escape)
                                    .filter(OptionValue::isChange)
                                    .toList()));
                }
            }
        }
        alternatives.sort(comparingInt(alternative -> alternative.changes().size()));
    }

    private static List<OptionValue> listValues(ByteSequence current, List<OptionValue> commonValues) {
        return Stream.concat(
                        Stream.of(new OptionValue(current, "", "")),
                        commonValues.stream().filter(value -> !value.bytes().equals(current)))
                .toList();
    }

    CsvError createBlankLineError() {
        return new CsvError(formatFieldCounts(1) + " The line is blank.", BLANK_LINE_REMEDIATIONS);
    }

    CsvError createFieldCountError(byte[] row, int fieldCount) {
        String reason = formatFieldCounts(fieldCount);
        List<Remediation> remediations = findRemediations(row);
        if (!remediations.isEmpty()) {
            return new CsvError(reason, remediations);
        } else if (fieldCount < expectedFieldCount) {
            return CsvError.of(
                    reason, createRemediation("To pad short rows with NULL", ALLOW_MISSING_COLUMNS.name(), "TRUE"));
        } else if (fieldCount == expectedFieldCount + 1
                && dialect.fieldDelimiter().isSuffixOf(row)) {
            return CsvError.of(
                    reason + " It ends with a field delimiter, which starts an empty field.",
                    createRemediation("To make that delimiter part of the line delimiter", LINE_DELIMITER.name(), ""));
        }
        return CsvError.of(
                reason + " A delimiter within a value must be quoted or escaped.",
                createRemediation("To name every field", CsvError.COLUMNS, ""));
    }

    CsvError createUnclosedQuoteError(byte[] row, int fieldNumber) {
        String reason = "Field %s opens a quote that is never closed, so the row extends to the end of the message."
                .formatted(fieldNumber);
        List<Remediation> remediations = findRemediations(row);
        return remediations.isEmpty() ? createQuoteError(reason) : new CsvError(reason, remediations);
    }

    CsvError createUnescapedQuoteError() {
        return createQuoteError("A quoted field has an unescaped quote. A quote within a value must be doubled.");
    }

    /// Returns the settings with which a row that was padded with NULL has all fields, or an empty string.
    String formatShortRowHint(byte[] row) {
        return Remediation.formatMessage("", findRemediations(row)).strip();
    }

    private CsvError createQuoteError(String reason) {
        return CsvError.of(
                reason + " A closing quote must directly precede a delimiter.",
                createRemediation("If quotes are literal text", ENCLOSURE.name(), "''"));
    }

    /// Returns the fewest option changes with which `row` has the expected field count. All of them are required.
    private List<Remediation> findRemediations(byte[] row) {
        List<OptionValue> changes = alternatives.stream()
                .filter(alternative -> hasExpectedFieldCount(alternative, row))
                .findFirst()
                .map(Alternative::changes)
                .orElse(List.of());
        var remediations = new ArrayList<Remediation>();
        for (OptionValue change : changes) {
            String purpose = remediations.isEmpty() ? "To match the expected field count" : "In addition";
            remediations.add(createRemediation(purpose, change.name(), change.literal()));
        }
        return remediations;
    }

    private Remediation createRemediation(String purpose, String name, String literal) {
        boolean isOceanBase = dialect.compatibilityMode() == CompatibilityMode.OCEANBASE;
        return Remediation.setOption(
                purpose, isOceanBase ? name : DORIS_PROPERTY_NAMES.getOrDefault(name, name), literal);
    }

    private boolean hasExpectedFieldCount(Alternative alternative, byte[] row) {
        FieldScanner scanner = alternative.scanner();
        scanner.open(row, 0, row.length);
        int fieldCount = 0;
        boolean hasQuotes = false;
        Terminator terminator;
        do {
            terminator = scanner.scanField();
            hasQuotes |= scanner.isQuoted();
            fieldCount++;
        } while (terminator == Terminator.FIELD_DELIMITER && fieldCount < expectedFieldCount);
        scanner.close();
        // A quote character that the row does not use would only hide its unbalanced quotes.
        return terminator == Terminator.END_OF_ROW
                && fieldCount == expectedFieldCount
                && (hasQuotes || !alternative.changesEnclosure());
    }

    private String formatFieldCounts(int fieldCount) {
        return "The row has %s %s, but the job expects %s."
                .formatted(fieldCount, fieldCount == 1 ? "field" : "fields", expectedFieldCount);
    }
}
