package io.millrace.format.csv;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.format.Fields;
import io.millrace.toolkit.Identifiers;
import java.text.Normalizer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The part of a stream or message before the rows: the skipped lines and the header line.
///
/// @param fields the fields of the header line; empty if there is none
/// @param endIndex the index at which the rows start
/// @param fieldIndexes for each field of a row, its index in the job's fields, or [#UNUSED]
/// @param error the error that makes every row under this header invalid, or null
record CsvHeader(
        List<String> fields,
        int endIndex,
        List<Integer> fieldIndexes,
        @Nullable CsvError error) {
    static final int UNUSED = -1;

    private static final Pattern WORD_SEPARATORS = Pattern.compile("[\\s\\p{Z}_-]+");

    /// Reads the header at the start of `text[startIndex, endIndex)`.
    static CsvHeader read(CsvDialect dialect, List<String> fieldNames, byte[] text, int startIndex, int endIndex) {
        var reader = new StringRowReader(dialect, text, startIndex, endIndex);
        reader.skipLines(dialect.skippedLineCount());
        while (dialect.hasHeader() && reader.hasNext()) {
            List<String> fields = reader.readRow();
            if (!fields.stream().allMatch(String::isBlank)) {
                List<Integer> fieldIndexes = mapFields(fields, fieldNames);
                return new CsvHeader(
                        fields,
                        reader.getPosition(),
                        fieldIndexes,
                        findError(dialect, fields, fieldIndexes, fieldNames));
            }
        }
        return new CsvHeader(
                List.of(),
                reader.getPosition(),
                IntStream.range(0, fieldNames.size()).boxed().toList(),
                null);
    }

    /// Maps each of the header's `fields` to its index in `fieldNames`. `Unit Price` matches `unit_price`.
    static List<Integer> mapFields(List<String> fields, List<String> fieldNames) {
        if (fieldNames.size() >= fields.size() - (fields.getLast().isBlank() ? 1 : 0)
                && !Set.copyOf(fields).containsAll(fieldNames)) {
            for (UnaryOperator<List<String>> naming : Identifiers.NAMINGS) {
                List<String> derivedNames = naming.apply(fields);
                if (Set.copyOf(derivedNames).containsAll(fieldNames)) {
                    // The columns were named after this header, including its blank and duplicate names.
                    return derivedNames.stream().map(fieldNames::indexOf).toList();
                }
            }
        }
        List<String> normalizedNames =
                fieldNames.stream().map(CsvHeader::normalizeName).toList();
        List<Integer> matchedIndexes = fields.stream()
                .map(field -> findMatchingName(field, fieldNames, normalizedNames))
                .toList();
        return IntStream.range(0, fields.size())
                .mapToObj(i -> {
                    if (matchedIndexes.get(i) != UNUSED || fields.get(i).isBlank()) {
                        return matchedIndexes.get(i);
                    }
                    int fieldIndex = Identifiers.NAMINGS.stream()
                            .map(naming -> fieldNames.indexOf(
                                    naming.apply(List.of(fields.get(i))).getFirst()))
                            .filter(index -> index != UNUSED)
                            .findFirst()
                            .orElse(UNUSED);
                    return matchedIndexes.contains(fieldIndex) ? UNUSED : fieldIndex;
                })
                .toList();
    }

    private static int findMatchingName(String field, List<String> fieldNames, List<String> normalizedNames) {
        return Identifiers.findMatch(field, fieldNames)
                .or(() -> Identifiers.findMatch(field.strip(), fieldNames))
                .map(fieldNames::indexOf)
                .orElseGet(() -> {
                    String normalizedField = normalizeName(field);
                    return Collections.frequency(normalizedNames, normalizedField) == 1
                            ? normalizedNames.indexOf(normalizedField)
                            : UNUSED;
                });
    }

    private static String normalizeName(String name) {
        return WORD_SEPARATORS
                .matcher(Normalizer.normalize(name, Normalizer.Form.NFC))
                .replaceAll("")
                .toLowerCase(Locale.ROOT);
    }

    private static @Nullable CsvError findError(
            CsvDialect dialect, List<String> fields, List<Integer> fieldIndexes, List<String> fieldNames) {
        String subject = "The header " + Wording.quote(String.join(", ", fields));
        if (fields.size() > Fields.MAX_FIELD_COUNT) {
            return CsvError.createTooManyFields(subject);
        }
        if (fieldIndexes.stream().allMatch(fieldIndex -> fieldIndex == UNUSED)) {
            return CsvError.of(subject + " matches no column.", CsvError.SET_FIELD_DELIMITER, CsvError.SET_SKIP_HEADER);
        }
        for (int fieldIndex = 0; fieldIndex < fieldNames.size(); fieldIndex++) {
            int count = Collections.frequency(fieldIndexes, fieldIndex);
            if (count > 1) {
                return CsvError.of("%s names the column %s twice. Rename one of the fields."
                        .formatted(subject, Wording.quote(fieldNames.get(fieldIndex))));
            }
            if (count == 0 && !dialect.allowsMissingColumns()) {
                return CsvError.of(
                        "%s is missing the column %s.".formatted(subject, Wording.quote(fieldNames.get(fieldIndex))),
                        Remediation.setOption("To omit the column", CsvError.COLUMNS, ""),
                        Remediation.setOption("To load it as NULL", CsvOptions.ALLOW_MISSING_COLUMNS.name(), "TRUE"));
            }
        }
        return null;
    }
}
