package io.millrace.api.format;

import java.util.List;

/// The part of each message that a decoder reads, instead of the part that the format's options select. The caller
/// validates each message with the root `$`, so for any other root a decoder may ignore the bytes after it.
///
/// @param root the JSON path of the row, such as `$.after`
/// @param paths the JSON path of each field in the row, or an empty list to match fields by name. An object in which no
///     path matches is a valid row of absent fields
/// @param splitsArray whether each element of an array at `root` is a row
public record Projection(String root, List<String> paths, boolean splitsArray) {
    public Projection {
        paths = List.copyOf(paths);
    }

    /// Returns the projection that matches the members of the object at `root` by name.
    public static Projection ofRoot(String root) {
        return new Projection(root, List.of(), false);
    }
}
