package io.millrace.format.csv;

import static io.millrace.format.csv.CsvOptions.ENCLOSURE;
import static io.millrace.format.csv.CsvOptions.ENCODING;
import static io.millrace.format.csv.CsvOptions.FIELD_DELIMITER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// The first bytes of the input and their candidate dialects, each of which is RFC 4180 with a common delimiter.
final class CsvSample {
    /// The maximum number of rows that layout detection reads.
    static final int MAX_ROWS = 500;

    private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|", ", ", "; ");
    /// Matches a quoted field, in which a line break does not end the row, or else a line delimiter as group 1.
    private static final Pattern QUOTED_FIELD_OR_LINE_END =
            Pattern.compile("(?<![^,;\t|\"\uFEFF])\"[^\"]*+\"(?=[,;\t|\"\r\n])|(\r{0,2}\n|\r)");
    private static final Pattern STARTS_WITH_DOUBLE_QUOTE = Pattern.compile("[,;\t|\n]\"");
    private static final Pattern SINGLE_QUOTED_NAMES = Pattern.compile("(?m)\uFEFF?'[^'\n]*+'([,;\t|] ?'|$)");
    private static final Pattern UTF_16_WITHOUT_BOM = Pattern.compile("\0?([ -~]\0){2}");

    /// A row with its byte offset and its line range.
    record Row(List<String> fields, int offset, long precedingLineCount, long lastLineNumber) {
        long countNonBlankFields() {
            return fields.stream().filter(field -> !field.isBlank()).count();
        }

        long countMatchingNames(List<String> names) {
            List<Integer> fieldIndexes = CsvHeader.mapFields(fields, names);
            // Matching ignores punctuation, but a delimiter at the end of a name indicates a wrong dialect.
            return IntStream.range(0, fieldIndexes.size())
                    .filter(i -> fieldIndexes.get(i) != CsvHeader.UNUSED)
                    .filter(i -> names.contains(fields.get(i)) || !fields.get(i).matches("[,;|].*|.*[,;|]"))
                    .map(fieldIndexes::get)
                    .distinct()
                    .count();
        }

        /// Whether it is a comment, or a label with a value, such as `Exported:,2024-01-05`.
        boolean isMetadata() {
            String first = fields.getFirst().strip();
            return first.endsWith(":") || first.startsWith("# ") || first.startsWith("sep=");
        }

        boolean hasLiteral() {
            return fields.stream().anyMatch(field -> FieldCategory.of(field).isLiteral());
        }

        /// Whether columns of these `categories` accept the fields by position, and one of them gets a literal.
        boolean matchesCategories(List<FieldCategory> categories) {
            List<FieldCategory> actualCategories = fields.stream()
                    .limit(categories.size())
                    .map(FieldCategory::of)
                    .toList();
            return IntStream.range(0, actualCategories.size())
                            .allMatch(i -> categories.get(i).accepts(actualCategories.get(i)))
                    && IntStream.range(0, actualCategories.size())
                            .anyMatch(i -> categories.get(i).isLiteral()
                                    && actualCategories.get(i).isLiteral());
        }

        /// The line number and the fields, as the subject of a message.
        String formatDescription() {
            return "Line %d (%s)".formatted(precedingLineCount + 1, Wording.quote(String.join(", ", fields)));
        }
    }

    private final Settings userSettings;
    private final List<Settings> candidateDialects;
    private final String text;
    private final byte[] utf8;
    private final Map<Settings, CsvDialect> dialects = new HashMap<>();

    CsvSample(byte[] firstBytes, Settings userSettings) {
        this.userSettings = userSettings;
        String prefix = new String(firstBytes, 0, Math.min(firstBytes.length, 8), ISO_8859_1);
        BinaryFormats.rejectKnownFormat(firstBytes);
        boolean hasByteOrderMark = prefix.startsWith("\u00FF\u00FE") || prefix.startsWith("\u00FE\u00FF");
        Settings encodingSettings = Settings.NONE
                .with(ENCODING.name(), hasByteOrderMark ? "UTF-16" : "UTF-8")
                .with(userSettings);
        text = new String(firstBytes, encodingSettings.get(ENCODING));
        if (UTF_16_WITHOUT_BOM.matcher(text).lookingAt()) {
            throw new InvalidJobException(
                    "The input has NUL bytes, as UTF-16 without a byte order mark does.",
                    List.of(Remediation.setOption(
                            "To decode it as UTF-16",
                            ENCODING.name(),
                            text.startsWith("\0") ? "'UTF-16BE'" : "'UTF-16LE'")));
        }
        utf8 = text.getBytes(UTF_8);
        String lineDelimiter = QUOTED_FIELD_OR_LINE_END
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("\n");
        Settings commonSettings = Settings.of(Map.of(
                        CsvOptions.LINE_DELIMITER.name(),
                        lineDelimiter.equals("\r\n") ? "\n" : lineDelimiter,
                        CsvOptions.ESCAPE.name(),
                        "",
                        CsvOptions.UNQUOTED_NULL.name(),
                        "FALSE",
                        CsvOptions.STRICT_QUOTES.name(),
                        "TRUE",
                        CsvOptions.SKIP_EMPTY_ROWS.name(),
                        "TRUE"))
                .with(encodingSettings);
        candidateDialects = listQuotes(text).stream()
                .flatMap(quote -> DELIMITERS.stream()
                        .map(delimiter ->
                                Settings.of(Map.of(FIELD_DELIMITER.name(), delimiter, ENCLOSURE.name(), quote))))
                .map(dialect -> dialect.with(commonSettings))
                .distinct()
                .toList();
    }

    /// Apostrophes are common in text, so they are only considered if no field starts with a double quote.
    private static List<String> listQuotes(String text) {
        if (!text.contains("'") || STARTS_WITH_DOUBLE_QUOTE.matcher(text).find()) {
            return List.of("\"");
        }
        return SINGLE_QUOTED_NAMES.matcher(text).lookingAt() ? List.of("'", "\"") : List.of("\"", "'");
    }

    String getText() {
        return text;
    }

    Settings getUserSettings() {
        return userSettings;
    }

    /// The dialects that the input may have, the most likely first.
    List<Settings> getCandidateDialects() {
        return candidateDialects;
    }

    /// Reads up to `maxRowCount` rows after skipping `skippedLineCount` lines.
    List<Row> readRows(Settings dialect, long skippedLineCount, int maxRowCount) {
        CsvDialect parsedDialect = dialects.computeIfAbsent(dialect, CsvOptions::createDialect);
        var reader = new StringRowReader(parsedDialect, utf8, 0, utf8.length);
        reader.skipLines(skippedLineCount);
        var rows = new ArrayList<Row>();
        for (long lineCount = skippedLineCount;
                reader.hasNext() && rows.size() < maxRowCount;
                lineCount = rows.getLast().lastLineNumber()) {
            int rowStart = reader.getPosition();
            List<String> fields = reader.readRow();
            // Excluding the row's last byte counts only the line breaks inside it.
            int innerLineBreakCount =
                    parsedDialect.lineDelimiter().countOccurrences(utf8, rowStart, reader.getPosition() - 1);
            rows.add(new Row(fields, rowStart, lineCount, lineCount + innerLineBreakCount + 1));
        }
        return rows;
    }

    /// Whether `row` has a well-formed quoted field under `dialect`.
    boolean hasQuotedField(Settings dialect, Row row) {
        var reader = new StringRowReader(
                dialects.computeIfAbsent(dialect, CsvOptions::createDialect), utf8, row.offset(), utf8.length);
        var _ = reader.readRow();
        return reader.hasReadQuotedField();
    }
}
