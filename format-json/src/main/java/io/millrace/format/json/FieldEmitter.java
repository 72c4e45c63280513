package io.millrace.format.json;

import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.format.json.PathTrieNode.Target;
import io.millrace.schema.row.RowErrors;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.Placeholders;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Emits one row's values to [Fields]. If several keys match a column, the closest one takes precedence, so a value
/// whose key is not the column's exact name is buffered until the row ends.
final class FieldEmitter {
    /// The closest match for one field in the row `rowNumber`.
    private static final class Match {
        long rowNumber;
        boolean isAmbiguous;
        int start;
        int end;
        boolean hasEscape;

        /// The match if it is buffered, or `null` if it is exact.
        @Nullable
        Target bufferedTarget;
    }

    private final JsonScanner scanner;
    private final Fields out;
    private final Match[] matches;
    private long rowNumber;
    private int exactMatchCount;
    private @Nullable InvalidMessageException error;

    FieldEmitter(JsonScanner scanner, Fields out) {
        this.scanner = scanner;
        this.out = out;
        matches = Stream.generate(Match::new).limit(out.names().size()).toArray(Match[]::new);
    }

    void beginRow() {
        rowNumber++;
        exactMatchCount = 0;
        error = null;
    }

    /// Adds the value from `start` to the scanner's position.
    void addValue(Target target, int start) {
        Match match = matches[target.fieldIndex()];
        if (match.rowNumber == rowNumber && !resolveConflict(match, target, start)) {
            return;
        }
        match.rowNumber = rowNumber;
        boolean hasEscape = scanner.getStrings().hasEscape();
        if (target.distance() == 0) {
            match.bufferedTarget = null;
            exactMatchCount++;
            emitValue(target, start, scanner.getPosition(), hasEscape);
        } else {
            match.bufferedTarget = target;
            match.isAmbiguous = false;
            match.start = start;
            match.end = scanner.getPosition();
            match.hasEscape = hasEscape;
        }
    }

    /// Reports the key of `node`, whose value is `[start, end)` of the input, as unmapped.
    void addUnmappedField(PathTrieNode node, int start, int end) {
        byte[] bytes = scanner.getBytes();
        Type declaredType = node.getDeclaredType();
        out.addUnmappedField(
                node.getKey(),
                declaredType == null || bytes[start] == 'n' ? ValueTypes.inferType(bytes, start, end) : declaredType);
    }

    /// Emits the buffered values and the absent fields. Returns the row's error, or `null` if the row is valid.
    @Nullable
    InvalidMessageException endRow() {
        if (exactMatchCount == matches.length) {
            return error;
        }
        for (int fieldIndex = 0; fieldIndex < matches.length; fieldIndex++) {
            Match match = matches[fieldIndex];
            Target target = match.bufferedTarget;
            if (match.rowNumber != rowNumber) {
                out.setAbsent(fieldIndex);
            } else if (target != null) {
                error = match.isAmbiguous ? RowErrors.createAmbiguousColumnError(getName(target)) : error;
                emitValue(target, match.start, match.end, match.hasEscape);
            }
        }
        return error;
    }

    /// Returns whether `target` is closer than the field's earlier `match`, and reports the other key as unmapped.
    private boolean resolveConflict(Match match, Target target, int start) {
        Target earlier = match.bufferedTarget;
        if (earlier != null && target.distance() < earlier.distance()) {
            addUnmappedField(earlier.node(), match.start, match.end);
            return true;
        } else if (earlier != null) {
            match.isAmbiguous |= target.distance() == earlier.distance();
        } else if (target.distance() == 0) {
            // No later key can be closer than an exact one.
            error = RowErrors.createAmbiguousColumnError(getName(target));
        }
        addUnmappedField(target.node(), start, scanner.getPosition());
        return false;
    }

    private void emitValue(Target target, int start, int end, boolean hasEscape) {
        byte[] bytes = scanner.getBytes();
        byte first = bytes[start];
        int fieldIndex = target.fieldIndex();
        TypedValueReader typedReader = target.typedReader();
        if (first == 'n') {
            out.setSourceRange(fieldIndex, bytes, start, end);
        } else if (typedReader == null && JsonLiterals.isNumber(first)) {
            out.setCanonical(fieldIndex, bytes, start, end);
        } else if (Placeholders.isPlaceholder(bytes, start, end)) {
            out.setPlaceholder(fieldIndex);
        } else if (typedReader != null) {
            emitTyped(target, typedReader, start, end);
        } else if (first != '"' || out.isJson(fieldIndex)) {
            out.text(fieldIndex, bytes, start, end);
        } else if (hasEscape) {
            emitUnescaped(target, start, end);
        } else {
            out.text(fieldIndex, bytes, start + 1, end - 1);
        }
    }

    private void emitTyped(Target target, TypedValueReader reader, int start, int end) {
        try {
            reader.readField(scanner.getBytes(), start, end);
        } catch (InvalidMessageException e) {
            error = new InvalidMessageException(
                    "%s The error is in the field %s.".formatted(e.getReason(), Wording.quote(getName(target))),
                    e.getRemediations());
        }
    }

    private void emitUnescaped(Target target, int start, int end) {
        out.setSourceRange(target.fieldIndex(), scanner.getBytes(), start + 1, end - 1);
        JsonStrings strings = scanner.getStrings();
        int length = strings.unescape(scanner.getBytes(), start, end);
        if (length == JsonStrings.UNPAIRED_SURROGATE) {
            error = new InvalidMessageException(
                    "The string for column %s is not valid Unicode.".formatted(Wording.quote(getName(target))));
        } else {
            out.text(target.fieldIndex(), strings.getBuffer(), 0, length);
        }
    }

    private String getName(Target target) {
        return out.names().get(target.fieldIndex());
    }
}
