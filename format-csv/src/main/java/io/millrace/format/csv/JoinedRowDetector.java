package io.millrace.format.csv;

import static io.millrace.toolkit.ByteSearch.NO_BYTE;

import io.millrace.api.Remediation;
import io.millrace.toolkit.ByteSearch;
import java.util.BitSet;
import java.util.List;

/// Detects a multi-line row that is probably several rows joined by two stray quotes.
final class JoinedRowDetector {
    static final CsvError ERROR = CsvError.of(
            "The row's quotes join lines that each look like a row.",
            Remediation.setOption("If they are separate rows", CsvOptions.ENCLOSURE.name(), "''"),
            Remediation.setOption("If they are one row", CsvOptions.REJECT_JOINED_ROWS.name(), "FALSE"));

    private final CsvDialect unquotedDialect;
    private final ByteSearch lineEndSearch;

    JoinedRowDetector(CsvDialect dialect) {
        unquotedDialect = dialect.withSyntax(dialect.fieldDelimiter(), ByteSequence.NONE, dialect.escape());
        lineEndSearch = new ByteSearch(dialect.lineDelimiter().getFirstByte(), NO_BYTE, NO_BYTE, NO_BYTE);
    }

    /// Whether the row `text[startIndex, endIndex)` has several lines of `fieldCount` fields each, with literals in the
    /// same column.
    boolean matchesRow(byte[] text, int startIndex, int endIndex, int fieldCount) {
        if (lineEndSearch.find(text, startIndex, endIndex) >= endIndex - 1) {
            return false;
        }
        var literalIndexes = new BitSet();
        literalIndexes.set(0, fieldCount);
        var lines = new StringRowReader(unquotedDialect, text, startIndex, endIndex);
        while (lines.hasNext() && !literalIndexes.isEmpty()) {
            List<String> fields = lines.readRow();
            if (fields.size() != fieldCount) {
                return false;
            }
            for (int i = 0; i < fieldCount; i++) {
                literalIndexes.set(
                        i,
                        literalIndexes.get(i) && FieldCategory.of(fields.get(i)).isLiteral());
            }
        }
        return !literalIndexes.isEmpty();
    }
}
