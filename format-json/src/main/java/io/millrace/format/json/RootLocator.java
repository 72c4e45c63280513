package io.millrace.format.json;

import io.millrace.json.JsonPath;
import io.millrace.schema.row.FieldSelection;
import java.util.List;

/// Scans documents, and delegates the value at `json_root`. If an object has duplicate keys, the first one matches. Not
/// thread-safe.
final class RootLocator {
    private final List<JsonPath.Step> steps;

    /// For each step, resolves a key to whether it is the step's key.
    private final List<KeyReader<Boolean>> keyReaders;

    private final JsonScanner scanner;
    private final Runnable rootReader;
    private final boolean stopsAtRoot;

    /// @param rootReader consumes the value at the position of `scanner`
    RootLocator(FieldSelection selection, JsonScanner scanner, Runnable rootReader) {
        this.scanner = scanner;
        this.rootReader = rootReader;
        steps = selection.root().steps();
        stopsAtRoot = selection.isProjection() && !steps.isEmpty();
        keyReaders = steps.stream()
                .map(step -> new KeyReader<>(1, key -> step.equals(new JsonPath.Member(key))))
                .toList();
    }

    /// Consumes a document, and returns whether it has a value at the root. A projection skips all input after that.
    boolean scanDocument() {
        return scanValue(0);
    }

    private boolean scanValue(int stepIndex) {
        byte first = scanner.peekToken();
        if (stepIndex == steps.size()) {
            rootReader.run();
            return true;
        } else if (first == '{' && steps.get(stepIndex) instanceof JsonPath.Member) {
            return scanItems(stepIndex, '}');
        } else if (first == '[' && steps.get(stepIndex) instanceof JsonPath.Element) {
            return scanItems(stepIndex, ']');
        }
        scanner.skipValue();
        return false;
    }

    private boolean scanItems(int stepIndex, char closingBracket) {
        boolean hasMatch = false;
        boolean hasRoot = false;
        boolean hasItem = scanner.enterContainer(closingBracket);
        for (int itemIndex = 0; hasItem; itemIndex++) {
            boolean isMatch = steps.get(stepIndex) instanceof JsonPath.Element(int index)
                    ? itemIndex == index
                    : keyReaders.get(stepIndex).readKey(scanner);
            if (isMatch && !hasMatch) {
                hasMatch = true;
                hasRoot = scanValue(stepIndex + 1);
                if (stopsAtRoot) {
                    scanner.setPosition(scanner.getEnd());
                    return hasRoot;
                }
            } else {
                scanner.skipValue();
            }
            hasItem = scanner.advanceToNextItem(closingBracket);
        }
        return hasRoot;
    }
}
