package io.millrace.format.csv;

import io.millrace.toolkit.Identifiers;
import java.util.List;

/// The parsing rules of a CSV job. [CsvOptions] documents and validates them.
///
/// @param enclosure one byte, or [ByteSequence#NONE]
/// @param escape one byte, or [ByteSequence#NONE]
record CsvDialect(
        CompatibilityMode compatibilityMode,
        ByteSequence lineDelimiter,
        ByteSequence fieldDelimiter,
        ByteSequence enclosure,
        ByteSequence escape,
        List<ByteSequence> nullIf,
        boolean skipsBlankLines,
        boolean trimsSpace,
        boolean trimsDoubleQuotes,
        boolean isEmptyNull,
        boolean allowsMissingColumns,
        boolean allowsExtraColumns,
        boolean skipsEmptyRows,
        boolean readsUnquotedNull,
        boolean hasStrictQuotes,
        long skippedLineCount,
        boolean hasHeader,
        boolean skipsRepeatedHeader,
        boolean rejectsJoinedRows,
        EmptyFields emptyFields) {

    /// Which empty fields are NULL.
    record EmptyFields(boolean isUnquotedNull, List<String> forceNotNull, List<String> forceNull) {
        boolean isNull(String column, boolean isQuoted) {
            return isQuoted
                    ? Identifiers.findMatch(column, forceNull).isPresent()
                    : isUnquotedNull
                            && Identifiers.findMatch(column, forceNotNull).isEmpty();
        }
    }

    CsvDialect {
        nullIf = List.copyOf(nullIf);
    }

    /// Whether spaces around a field's quotes are ignored, and those inside the quotes are kept.
    boolean trimsAroundQuotes() {
        return trimsSpace && compatibilityMode == CompatibilityMode.STARROCKS && fieldDelimiter.getFirstByte() != ' ';
    }

    /// This dialect with another field delimiter, quote character and escape character.
    CsvDialect withSyntax(ByteSequence fieldDelimiter, ByteSequence enclosure, ByteSequence escape) {
        return new CsvDialect(
                compatibilityMode,
                lineDelimiter,
                fieldDelimiter,
                enclosure,
                escape,
                nullIf,
                skipsBlankLines,
                trimsSpace,
                trimsDoubleQuotes,
                isEmptyNull,
                allowsMissingColumns,
                allowsExtraColumns,
                skipsEmptyRows,
                readsUnquotedNull,
                hasStrictQuotes,
                skippedLineCount,
                hasHeader,
                skipsRepeatedHeader,
                rejectsJoinedRows,
                emptyFields);
    }
}
