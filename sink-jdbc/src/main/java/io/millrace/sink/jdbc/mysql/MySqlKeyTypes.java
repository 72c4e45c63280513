package io.millrace.sink.jdbc.mysql;

import io.millrace.sink.jdbc.connection.JdbcSession;
import java.util.List;
import java.util.Set;

/// Chooses the types of primary key columns, because InnoDB cannot index all of a `LONGTEXT` or a `LONGBLOB`.
final class MySqlKeyTypes {
    /// InnoDB's limit on the length of a key.
    private static final int MAX_KEY_BYTES = 3072;
    /// The size of the largest type of a fixed length, `CHAR(36)`.
    private static final int FIXED_TYPE_BYTES = 144;
    private static final int BYTES_PER_CHARACTER = 4;
    private static final Set<String> UNLIMITED_TYPES = Set.of("LONGTEXT", "LONGBLOB", "JSON");
    /// A default collation would treat keys as equal that differ in case, accents or trailing spaces.
    private static final List<String> BINARY_COLLATIONS =
            List.of("utf8mb4_nopad_bin", "utf8mb4_0900_bin", "utf8mb4_bin");

    private MySqlKeyTypes() {}

    /// Returns the replacement for `type` in a key that has `keyTypes`. Its unlimited types share the key's length.
    static String formatKeyType(JdbcSession session, String type, List<String> keyTypes) {
        if (!UNLIMITED_TYPES.contains(type)) {
            return type;
        }
        long unlimitedCount =
                keyTypes.stream().filter(UNLIMITED_TYPES::contains).count();
        long sizeBytes = (MAX_KEY_BYTES - (keyTypes.size() - unlimitedCount) * FIXED_TYPE_BYTES) / unlimitedCount;
        if (type.equals("LONGBLOB")) {
            return "VARBINARY(%d)".formatted(sizeBytes);
        }
        List<String> collations = session.queryStrings(
                "SELECT collation_name FROM information_schema.collations WHERE collation_name LIKE 'utf8mb4%bin'");
        String collation = BINARY_COLLATIONS.stream()
                .filter(collations::contains)
                .findFirst()
                .orElse(BINARY_COLLATIONS.getLast());
        return "VARCHAR(%d) COLLATE %s".formatted(sizeBytes / BYTES_PER_CHARACTER, collation);
    }
}
