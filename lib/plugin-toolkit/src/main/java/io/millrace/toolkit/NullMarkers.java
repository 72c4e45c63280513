package io.millrace.toolkit;

import java.util.regex.Pattern;

/// Recognizes the placeholders that data commonly has for a missing value, such as `NA`, `\N` and `#N/A`.
public final class NullMarkers {
    private static final Pattern MARKER =
            Pattern.compile("(?i)|\\\\N|n/?a|nan|null|nil|none|unknown|missing|[-?]+|#.+");

    private NullMarkers() {}

    /// Returns whether `text` is blank or such a placeholder.
    public static boolean isNullMarker(String text) {
        return MARKER.matcher(text.strip()).matches();
    }
}
