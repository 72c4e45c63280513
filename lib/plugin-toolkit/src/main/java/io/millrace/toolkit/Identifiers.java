package io.millrace.toolkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/// Matches user-specified identifiers to existing names, and derives column names from field names.
public final class Identifiers {
    /// The ways in which the columns of an existing table may have been named after a list of fields.
    public static final List<UnaryOperator<List<String>>> NAMINGS =
            List.of(Identifiers::toColumnNames, Identifiers::toSnakeCaseNames);

    /// Leaves room for a numeric suffix within PostgreSQL's limit of 63 bytes.
    private static final int MAX_COLUMN_NAME_BYTES = 58;

    /// The system columns of PostgreSQL, and those that Millrace's staging tables add.
    private static final Set<String> RESERVED_NAMES =
            Set.of("xmin", "xmax", "cmin", "cmax", "ctid", "tableoid", "millrace_ordinal", "millrace_flags");

    /// A position between two words of a camel-case name. The acronyms in `userIDs`, `IPv4` and `B2B` are one word.
    private static final Pattern WORD_BOUNDARY = Pattern.compile("""
            (?x) (?<=\\p{Ll}\\p{M}?\\p{Nd}{0,9})(?=\\p{Lu})
               | (?<=[\\p{Lu}\\p{Nd}])(?=\\p{Lu}\\p{Ll})(?!.s(?!\\p{Ll})|..\\p{Nd})""");

    private Identifiers() {}

    /// Returns the name that equals `identifier`, or else the only name that equals it ignoring case.
    public static Optional<String> findMatch(String identifier, Collection<String> names) {
        if (names.contains(identifier)) {
            return Optional.of(identifier);
        }
        List<String> matches =
                names.stream().filter(identifier::equalsIgnoreCase).toList();
        return matches.size() == 1 ? Optional.of(matches.getFirst()) : Optional.empty();
    }

    /// Returns a distinct column name for each of `fields`: `unit_price` for `Unit Price`, `c3` for a blank third
    /// field.
    public static List<String> toColumnNames(List<String> fields) {
        var names = new LinkedHashSet<String>();
        for (String field : fields) {
            String normalized = Normalizer.normalize(field, Normalizer.Form.NFC)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{M}\\p{Nd}]+", "_")
                    .replaceAll("^_|_$", "");
            var truncated = CharBuffer.wrap(normalized);
            var _ = UTF_8.newEncoder().encode(truncated, ByteBuffer.allocate(MAX_COLUMN_NAME_BYTES), true);
            normalized = normalized.substring(0, truncated.position());
            String baseName = normalized.isEmpty()
                    ? "c" + (names.size() + 1)
                    : RESERVED_NAMES.contains(normalized) ? normalized + "_" : normalized;
            String name = baseName;
            for (int suffix = 2; !names.add(name); suffix++) {
                name = baseName + "_" + suffix;
            }
        }
        return List.copyOf(names);
    }

    /// Like [#toColumnNames], and also separates the words of a camel-case field: `event_id` for `eventId`. A field
    /// remains one word if another field has that name, as `event_id` does.
    public static List<String> toSnakeCaseNames(List<String> fields) {
        Set<String> plainNames = Set.copyOf(toColumnNames(fields));
        return toColumnNames(fields.stream()
                .map(field -> {
                    String words = separateWords(field);
                    return plainNames.contains(toColumnNames(List.of(words)).getFirst()) ? field : words;
                })
                .toList());
    }

    /// Returns `field` with an underscore between the words of a camel-case name. A label with a space, such as
    /// `Energy (kWh)`, is unchanged.
    public static String separateWords(String field) {
        return field.strip().contains(" ")
                ? field
                : WORD_BOUNDARY.matcher(field).replaceAll("_");
    }

    /// Like [#findMatch], for a name that must exist.
    ///
    /// @param kind the kind of object, such as `column`
    /// @param scope where the name is looked up, such as `the table orders`
    /// @throws InvalidJobException if there is no match; it suggests the closest name
    public static String resolveName(String identifier, Collection<String> names, String kind, String scope) {
        return findMatch(identifier, names)
                .orElseThrow(() -> new InvalidJobException(formatNotFound(identifier, names, kind, scope)));
    }

    /// Like [#resolveName], for a table of the target. The error has the code [ErrorCode#TABLE_NOT_FOUND].
    public static String resolveTableName(String identifier, Collection<String> names, String scope) {
        return findMatch(identifier, names)
                .orElseThrow(() -> new InvalidJobException(
                        ErrorCode.TABLE_NOT_FOUND, formatNotFound(identifier, names, "table", scope)));
    }

    /// Returns the message with which [#resolveName] fails.
    public static String formatNotFound(String identifier, Collection<String> names, String kind, String scope) {
        return "There is no %s %s in %s. %s"
                .formatted(kind, Wording.quote(identifier), scope, Wording.formatSuggestion(identifier, names))
                .strip();
    }
}
