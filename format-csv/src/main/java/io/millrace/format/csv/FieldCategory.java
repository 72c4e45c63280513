package io.millrace.format.csv;

import io.millrace.api.data.Type;
import io.millrace.toolkit.NullMarkers;
import java.util.regex.Pattern;

/// The lexical category of a field, which distinguishes data rows from headers and preambles.
enum FieldCategory {
    /// Blank, or a placeholder for a missing value.
    MISSING,
    NUMBER,
    /// A date, a time or a boolean.
    OTHER_LITERAL,
    TEXT;

    private static final Pattern NUMBER_PATTERN = Pattern.compile("(?i)[-+]?\\.?\\d[\\d.,'\\h]*+(e[-+]?\\d+)?");
    private static final Pattern LITERAL_PATTERN = Pattern.compile(
            "(?is)[-+.]?\\d[^\\p{L}]*+(t\\d.*|[ap]m|z|utc)?|\\d\\d?[- ][a-z]{3,9}[- ]\\d{4}.*|[a-z]{3,9} \\d\\d?, \\d{4}.*|true|false");

    static FieldCategory of(String field) {
        String text = field.strip();
        if (NullMarkers.isNullMarker(text)) {
            return MISSING;
        } else if (NUMBER_PATTERN.matcher(text).matches()) {
            return NUMBER;
        }
        return LITERAL_PATTERN.matcher(text).matches() ? OTHER_LITERAL : TEXT;
    }

    /// The category of the values of a column of `type`.
    static FieldCategory of(Type type) {
        return switch (type) {
            case Type.Bool _, Type.Date _, Type.Time _, Type.Timestamp _ -> OTHER_LITERAL;
            default -> type.isNumber() ? NUMBER : TEXT;
        };
    }

    /// Whether it is a number, a date, a time or a boolean, which column names rarely are.
    boolean isLiteral() {
        return this == NUMBER || this == OTHER_LITERAL;
    }

    /// Whether a column of this category can store a field of the category `field`.
    boolean accepts(FieldCategory field) {
        return this == TEXT || field == MISSING || field == NUMBER || field == this;
    }
}
