package io.millrace.it.mirror;

import static java.util.stream.Collectors.joining;

import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.MariaDbSandbox;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGInterval;
import tools.jackson.databind.json.JsonMapper;

/// A column type: its name in each database, its random values, and how its values are compared across databases.
enum ColumnKind {
    SMALLINT("smallint", "SMALLINT", "INTEGER"),
    INTEGER("integer", "INT", "INTEGER"),
    BIGINT("bigint", "BIGINT", "INTEGER"),
    BOOLEAN("boolean", "BOOLEAN", "BOOLEAN"),
    DECIMAL("numeric(14,4)", "DECIMAL(14,4)", "DECIMAL(14,4)"),
    FLOAT("real", "FLOAT", "REAL"),
    DOUBLE("double precision", "DOUBLE", "REAL"),
    VARCHAR("varchar(40)", "VARCHAR(40)", "TEXT"),
    TEXT("text", "MEDIUMTEXT", "TEXT"),
    BINARY("bytea", "MEDIUMBLOB", "BLOB"),
    DATE("date", "DATE", "DATE"),
    TIME("time", "TIME(6)", "TIME"),
    TIMESTAMP_MILLIS("timestamp(3)", "DATETIME(3)", "TIMESTAMP"),
    TIMESTAMP_MICROS("timestamp", "DATETIME(6)", "TIMESTAMP"),
    INSTANT("timestamptz", "TIMESTAMP(6) NULL", "TIMESTAMPTZ"),
    UUID("uuid", "UUID", "TEXT"),
    JSON("jsonb", "JSON", "JSON"),
    ENUM("order_status", "ENUM('new','paid','shipped')", "TEXT"),
    UNBOUNDED_DECIMAL("numeric", "DECIMAL(40,12)", "TEXT"),
    INTERVAL("interval", "VARCHAR(100)", "TEXT"),
    TEXT_ARRAY("text[]", "JSON", "JSON"),
    INTEGER_ARRAY("integer[]", "JSON", "JSON"),
    UNSIGNED_BIGINT("numeric(20)", "BIGINT UNSIGNED", "TEXT"),
    YEAR("smallint", "YEAR", "INTEGER"),
    SET("text", "SET('a','b','c')", "TEXT");

    /// PostgreSQL stores a value of this size out of line, and omits it from an update that does not change it.
    private static final int LARGE_VALUE_BYTES = 6000;

    private static final List<String> TEXTS =
            List.of("", "plain", "it's \"quoted\"", "back\\slash", "tab\tand\nnewline", "żółć 数据 🙂", "null", "{a,b}");

    private final String postgresType;
    private final String mariaDbType;
    private final String sqliteType;

    ColumnKind(String postgresType, String mariaDbType, String sqliteType) {
        this.postgresType = postgresType;
        this.mariaDbType = mariaDbType;
        this.sqliteType = sqliteType;
    }

    /// Returns the kinds that are native to `source`.
    static List<ColumnKind> listKinds(TestDatabase source) {
        List<ColumnKind> excluded = source == TestDatabase.POSTGRES
                ? List.of(UNSIGNED_BIGINT, YEAR, SET)
                : List.of(UNBOUNDED_DECIMAL, INTERVAL, TEXT_ARRAY, INTEGER_ARRAY);
        return Stream.of(values()).filter(kind -> !excluded.contains(kind)).toList();
    }

    /// Returns the kind whose [#getColumnName] is `columnName`. Other columns are compared as text.
    static ColumnKind fromColumnName(String columnName) {
        return Stream.of(values())
                .filter(kind -> kind.getColumnName().equals(columnName))
                .findFirst()
                .orElse(TEXT);
    }

    String getColumnName() {
        return name().toLowerCase(Locale.ROOT) + "_value";
    }

    String getSqlType(TestDatabase database) {
        return switch (database) {
            case POSTGRES -> postgresType;
            case MARIADB -> this == UUID && MariaDbSandbox.isMySql() ? "CHAR(36)" : mariaDbType;
            default -> sqliteType;
        };
    }

    /// Returns a statement parameter: null, bytes, or a value whose `toString` the source parses.
    @Nullable
    Object generateValue(Random random) {
        if (random.nextInt(8) == 0) {
            return null;
        }
        String text = TEXTS.get(random.nextInt(TEXTS.size()));
        boolean isLarge = random.nextInt(3) == 0;
        byte[] bytes = new byte[isLarge ? LARGE_VALUE_BYTES : random.nextInt(8)];
        random.nextBytes(bytes);
        String longText = isLarge ? text + HexFormat.of().formatHex(bytes) : text;
        LocalDateTime timestamp = LocalDate.ofEpochDay(random.nextInt(-40_000, 40_000))
                .atTime(LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000));
        return switch (this) {
            case SMALLINT -> (short) random.nextInt();
            case INTEGER -> random.nextInt();
            case BIGINT -> random.nextLong();
            case BOOLEAN -> random.nextInt(2);
            case DECIMAL -> BigDecimal.valueOf(random.nextLong() % 100_000_000_000_000L, 4);
            // MariaDB prints only six digits of a FLOAT.
            case FLOAT -> random.nextInt(-99_999, 99_999) / 100.0;
            case DOUBLE -> random.nextGaussian() * Math.pow(10, random.nextInt(-20, 20));
            case VARCHAR -> text;
            case TEXT -> longText;
            case BINARY -> bytes;
            case DATE -> timestamp.toLocalDate();
            case TIME -> timestamp.toLocalTime();
            case TIMESTAMP_MILLIS -> timestamp.withNano(random.nextInt(1000) * 1_000_000);
            case TIMESTAMP_MICROS -> timestamp;
            case INSTANT -> timestamp.withYear(random.nextInt(1971, 2037));
            // MariaDB rejects some combinations of version and variant, and Debezium corrupts a trailing zero byte.
            case UUID -> java.util.UUID.nameUUIDFromBytes(bytes).toString().replaceFirst("00$", "01");
            case JSON ->
                JsonMapper.shared().writeValueAsString(Map.of("items", List.of(longText, random.nextInt(), true)));
            case ENUM -> List.of("new", "paid", "shipped").get(random.nextInt(3));
            case UNBOUNDED_DECIMAL -> BigDecimal.valueOf(random.nextLong(), random.nextInt(12));
            case INTERVAL ->
                "%d months %d days %s".formatted(random.nextInt(-30, 30), random.nextInt(40), timestamp.toLocalTime());
            case TEXT_ARRAY -> "{\"%s\",NULL}".formatted(longText.replaceAll("[\"\\\\]", "\\\\$0"));
            case INTEGER_ARRAY ->
                random.ints(bytes.length / 4).mapToObj(Integer::toString).collect(joining(",", "{", "}"));
            case UNSIGNED_BIGINT -> Long.toUnsignedString(random.nextLong());
            case YEAR -> random.nextInt(1901, 2156);
            case SET -> List.of("", "a", "a,c").get(random.nextInt(3));
        };
    }

    /// Returns the value in `column` of `row`, in a form that is the same for every database.
    @Nullable
    Object readValue(ResultSet row, String column) throws SQLException {
        String text = row.getString(column);
        if (text == null) {
            return null;
        }
        return switch (this) {
            case BOOLEAN -> row.getBoolean(column);
            // SQLite stores a decimal as a double, and prints 17 digits of it.
            case DECIMAL, UNBOUNDED_DECIMAL ->
                new BigDecimal(row.getObject(column).toString()).stripTrailingZeros();
            case FLOAT -> Float.parseFloat(text);
            case DOUBLE -> row.getDouble(column);
            case BINARY -> HexFormat.of().formatHex(row.getBytes(column));
            case TIME -> LocalTime.parse(text);
            // MariaDB's driver omits the leading zeros of a DATETIME(3)'s fraction from the text.
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS ->
                row.getObject(column) instanceof String
                        ? LocalDateTime.parse(text.replace(' ', 'T'))
                        : row.getObject(column, LocalDateTime.class);
            // Only MariaDB prints no offset. Its session is in UTC.
            case INSTANT ->
                OffsetDateTime.parse(text.replace(' ', 'T') + (text.matches(".* .*[+-].*") ? "" : "Z"))
                        .toInstant();
            case INTERVAL -> new PGInterval(text);
            case JSON, TEXT_ARRAY, INTEGER_ARRAY ->
                JsonMapper.shared()
                        .readTree(
                                row.getObject(column) instanceof Array array
                                        ? JsonMapper.shared().writeValueAsString(array.getArray())
                                        : text);
            default -> text;
        };
    }
}
