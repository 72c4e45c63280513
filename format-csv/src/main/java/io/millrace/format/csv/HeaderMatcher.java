package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;

/// Detects a header among the rows, as in concatenated files. A data row costs one array lookup in most cases.
final class HeaderMatcher {
    enum Match {
        NONE,
        /// The same names in the same order.
        REPEATED_HEADER,
        /// The same names in another order, or with names added or removed.
        DIFFERENT_HEADER
    }

    private final CsvDialect dialect;
    private final List<String> names;
    private final Set<String> distinctNames;
    private final FieldScanner scanner;
    private final int quote;
    /// Indexed by the first byte of a name: a bit for its length modulo 64.
    private final long[] nameLengths = new long[1 << Byte.SIZE];

    /// @param header the fields of the first header; empty if there is no header
    HeaderMatcher(CsvDialect dialect, List<String> header) {
        this.dialect = dialect;
        names = header.stream().map(String::strip).toList();
        distinctNames = Set.copyOf(names);
        scanner = new FieldScanner(dialect);
        quote = dialect.enclosure().getFirstByte();
        // A single name could also be a value.
        for (int i = 0; i < header.size() && header.size() > 1; i++) {
            byte[] name = header.get(i).replace("\"", "\"\"").getBytes(UTF_8);
            nameLengths[(name.length == 0 ? dialect.fieldDelimiter().getFirstByte() : name[0]) & 0xFF] |=
                    1L << name.length;
        }
    }

    /// Matches the row at the start of `text[startIndex, endIndex)`.
    Match matchRow(byte[] text, int startIndex, int endIndex) {
        int firstIndex = startIndex + 1 < endIndex && text[startIndex] == quote ? startIndex + 1 : startIndex;
        long lengths = firstIndex < endIndex ? nameLengths[text[firstIndex] & 0xFF] : 0;
        return lengths != 0 && startsWithName(text, startIndex, endIndex, lengths)
                ? compareFields(text, startIndex, endIndex)
                : Match.NONE;
    }

    private boolean startsWithName(byte[] text, int startIndex, int endIndex, long lengths) {
        scanner.open(text, startIndex, endIndex);
        var _ = scanner.scanField();
        int length = scanner.getFieldEnd() - scanner.getFieldStart();
        scanner.close();
        return (lengths >>> length & 1) != 0;
    }

    private Match compareFields(byte[] text, int startIndex, int endIndex) {
        List<String> fields = new StringRowReader(dialect, text, startIndex, endIndex)
                .readRow().stream().map(String::strip).toList();
        if (fields.equals(names)) {
            return dialect.skipsRepeatedHeader() ? Match.REPEATED_HEADER : Match.NONE;
        }
        long matchCount = fields.stream()
                .distinct()
                .filter(field -> !field.isEmpty() && distinctNames.contains(field))
                .count();
        boolean isHeader = fields.size() == names.size()
                ? matchCount == names.size()
                : matchCount > 1 && 2 * matchCount >= Math.min(fields.size(), names.size());
        return isHeader ? Match.DIFFERENT_HEADER : Match.NONE;
    }
}
