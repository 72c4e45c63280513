package io.millrace.format.json;

import io.millrace.api.Remediation;
import io.millrace.api.format.Fields;
import io.millrace.schema.row.FieldSelection;
import io.millrace.schema.row.RowErrors;
import io.millrace.schema.value.InvalidMessageException;
import org.jspecify.annotations.Nullable;

/// Reads the fields of one row. Values are ranges of the message's bytes, so numbers lose no digits and most values are
/// not copied.
final class JsonRowReader {
    private final JsonFormat format;
    private final Fields out;
    private final JsonScanner scanner;
    private final FieldEmitter emitter;
    private boolean hasMatch;
    private @Nullable InvalidMessageException error;

    JsonRowReader(JsonFormat format, JsonScanner scanner, Fields out) {
        this.format = format;
        this.scanner = scanner;
        this.out = out;
        emitter = new FieldEmitter(scanner, out);
    }

    /// Consumes the row at the scanner's position. Returns its error, or `null` if it is valid.
    @Nullable
    InvalidMessageException readRow(PathTrieNode root) {
        emitter.beginRow();
        hasMatch = false;
        error = null;
        int start = scanner.getPosition();
        readValue(root);
        if (error != null) {
            return error;
        }
        return hasMatch || isValidWithoutMatch(start)
                ? emitter.endRow()
                : createMismatchError(scanner.getBytes()[start]);
    }

    private InvalidMessageException createMismatchError(byte first) {
        if (format.selection().isProjection() && first != '{') {
            return new InvalidMessageException("The event or its row is not a JSON object.");
        } else if (!format.findsFieldsByName()) {
            return RowErrors.createUnmatchedPathsError();
        }
        return switch (first) {
            case '{' -> RowErrors.createUnmatchedObjectError(out.names());
            case '[' ->
                new InvalidMessageException(
                        "The row is an array.",
                        format.stripsArray()
                                ? Remediation.setOption(
                                        "To load its elements as fields, with a path for each",
                                        FieldSelection.PATHS.name(),
                                        "'[\"$[0]\", \"$[1]\"]'")
                                : Remediation.setOption(
                                        "To load each element as a row", JsonFormat.STRIP_OUTER_ARRAY.name(), "TRUE"));
            default -> new InvalidMessageException("The row is not a JSON object.");
        };
    }

    private void readValue(PathTrieNode node) {
        byte first = scanner.peekToken();
        int start = scanner.getPosition();
        KeyReader<PathTrieNode> keyReader = node.getKeyReader();
        if (keyReader != null && first == '{') {
            readMembers(keyReader);
        } else if (first == '[' && node.hasElements()) {
            readElements(node);
        } else {
            scanner.skipValue();
            if (first == 'n') {
                setDescendantsNull(node, start);
            }
        }
        if (node.isUnmapped()) {
            emitter.addUnmappedField(node, start, scanner.getPosition());
        }
        for (PathTrieNode.Target target : node.getTargets()) {
            hasMatch = true;
            emitter.addValue(target, start);
        }
    }

    private void readMembers(KeyReader<PathTrieNode> keyReader) {
        for (boolean hasMember = scanner.enterContainer('}'); hasMember; hasMember = scanner.advanceToNextItem('}')) {
            PathTrieNode member = keyReader.readKey(scanner);
            if (member.getError() != null) {
                error = member.getError();
            }
            readValue(member);
        }
    }

    private void readElements(PathTrieNode parent) {
        int index = 0;
        for (boolean hasElement = scanner.enterContainer(']');
                hasElement;
                hasElement = scanner.advanceToNextItem(']')) {
            readValue(parent.getElement(index++));
        }
    }

    /// A path that leads through the explicit null at `nullStart` is NULL, and not absent.
    private void setDescendantsNull(PathTrieNode parent, int nullStart) {
        for (PathTrieNode child : parent.getChildren()) {
            for (PathTrieNode.Target target : child.getTargets()) {
                emitter.addValue(target, nullStart);
            }
            setDescendantsNull(child, nullStart);
        }
    }

    private boolean isValidWithoutMatch(int start) {
        byte[] bytes = scanner.getBytes();
        return bytes[start] == '{'
                && (!format.selection().requiresMatch()
                        || bytes[JsonText.skipWhitespace(bytes, start + 1, scanner.getEnd())] == '}');
    }
}
