package io.millrace.format.csv;

import io.millrace.api.Settings;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import java.util.Collections;

/// Searches the rows of the entire input, and stops at the first match.
final class FieldSearch extends Fields.Discarding {
    interface FieldPredicate {
        boolean test(int index, byte[] utf8, int startIndex, int endIndex);
    }

    private final FieldPredicate predicate;
    private boolean hasMatch;
    private boolean hasInvalidRow;

    private FieldSearch(int fieldCount, FieldPredicate predicate) {
        super(Collections.nCopies(fieldCount, ""));
        this.predicate = predicate;
    }

    /// Whether any field satisfies `predicate`, when rows of `fieldCount` fields are read by position under `settings`.
    static boolean containsField(DetectionInput input, Settings settings, int fieldCount, FieldPredicate predicate) {
        var search = new FieldSearch(fieldCount, predicate);
        input.decode(CsvFormat.of(settings), search, () -> search.hasMatch);
        return search.hasMatch;
    }

    /// Whether any row cannot be read as `fieldCount` fields under `settings`.
    static boolean containsInvalidRow(DetectionInput input, Settings settings, int fieldCount) {
        var search = new FieldSearch(fieldCount, (_, _, _, _) -> false);
        input.decode(CsvFormat.of(settings), search, () -> search.hasInvalidRow);
        return search.hasInvalidRow;
    }

    @Override
    public void text(int fieldIndex, byte[] utf8, int startIndex, int endIndex) {
        hasMatch |= predicate.test(fieldIndex, utf8, startIndex, endIndex);
    }

    @Override
    public void badRow(Origin origin, String reason) {
        hasInvalidRow = true;
    }
}
