package io.millrace.schema.row;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.schema.value.InvalidMessageException;
import java.util.List;

/// The errors of a message whose fields cannot be matched to the columns.
public final class RowErrors {
    private RowErrors() {}

    /// Two keys are equally close to `column`.
    public static InvalidMessageException createAmbiguousColumnError(String column) {
        return new InvalidMessageException(
                "The row has two keys that match column %s equally.".formatted(Wording.quote(column)),
                FieldSelection.suggestPaths("To select one key"));
    }

    /// `key` is equally close to several `columns`.
    public static InvalidMessageException createAmbiguousKeyError(String key, List<String> columns) {
        return new InvalidMessageException(
                "The key %s matches the columns %s equally."
                        .formatted(Wording.quote(key), Wording.quote(String.join(", ", columns))),
                FieldSelection.suggestPaths("To map the key to one column"));
    }

    /// No key of an object or record matches one of `columns`.
    public static InvalidMessageException createUnmatchedObjectError(List<String> columns) {
        return new InvalidMessageException(
                "No key of the object matches a column (%s).".formatted(Wording.quote(String.join(", ", columns))),
                Remediation.setOption("If the rows are nested", FieldSelection.ROOT.name(), ""),
                FieldSelection.suggestPaths("If the fields are nested"));
    }

    /// No path leads to a value.
    public static InvalidMessageException createUnmatchedPathsError() {
        return new InvalidMessageException(
                "No path in jsonpaths matches a value in the row.", FieldSelection.suggestPaths("To change the paths"));
    }

    /// `json_root` leads to no value.
    public static InvalidMessageException createMissingRootError(FieldSelection selection) {
        if (selection.isProjection()) {
            return new InvalidMessageException("The message has no field %s."
                    .formatted(Wording.quote(selection.root().getLastKey())));
        }
        return new InvalidMessageException(
                "The document has no value at json_root.",
                Remediation.setOption("To read the rows at another path", FieldSelection.ROOT.name(), ""));
    }
}
