package io.millrace.core.internal.envelope;

import com.google.common.base.Joiner;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Joins the parts of a qualified name with dots. Consecutive events usually name the same table, and then share one
/// string. Not thread-safe.
final class NameJoiner {
    private @Nullable String[] lastParts = {};
    private String lastName = "";

    /// Joins those of `parts` that are not `null`.
    String joinParts(@Nullable String... parts) {
        if (!Arrays.equals(parts, lastParts)) {
            lastParts = parts;
            lastName = Joiner.on('.').skipNulls().join(parts);
        }
        return lastName;
    }
}
