package io.millrace.server.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import io.millrace.api.Wording;
import io.millrace.core.expression.LikePattern;
import io.millrace.sql.StatementResult;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The system variables that clients read and set. A value is a `String` or a `Long`.
final class SessionVariables {
    /// Drivers choose their queries by this version.
    static final String VERSION = "8.4.0-millrace";

    private static final String AUTOCOMMIT = "autocommit";
    private static final String SELECT_LIMIT = "sql_select_limit";
    private static final Pattern UTF8_NAME = Pattern.compile("(?i)(utf8(mb[34])?|ascii|binary)(_\\w+)?|null|default");
    private static final Map<String, Object> DEFAULTS = createDefaults(MySqlOptions.Limits.DEFAULT);

    private final Map<String, Object> values;

    SessionVariables(MySqlOptions.Limits limits) {
        values = createDefaults(limits);
    }

    /// @param name the name in lowercase
    static boolean isVariable(String name) {
        return DEFAULTS.containsKey(name);
    }

    Object getValue(String name) {
        return requireNonNull(values.get(name));
    }

    boolean isAutoCommit() {
        return getValue(AUTOCOMMIT).equals(1L);
    }

    /// Returns the maximum number of rows in a result, with which drivers implement `setMaxRows`.
    long getSelectLimit() {
        return (Long) getValue(SELECT_LIMIT);
    }

    void resetValues() {
        values.put(AUTOCOMMIT, 1L);
        values.put(SELECT_LIMIT, Long.MAX_VALUE);
    }

    /// Sets a variable. Clients fail if their initial `SET` does, so a variable without an effect causes a warning.
    void setValue(String name, String value, Consumer<String> warningListener) {
        if (name.equals(AUTOCOMMIT)) {
            values.put(
                    name,
                    switch (value.toLowerCase(Locale.ROOT)) {
                        case "1", "on", "true", "default" -> 1L;
                        case "0", "off", "false" -> 0L;
                        default -> throw createValueError(name, value, "0 or 1");
                    });
        } else if (name.equals(SELECT_LIMIT)) {
            if (!value.matches("(?i)\\d{1,20}|default")) {
                throw createValueError(name, value, "a number of rows or DEFAULT");
            }
            values.put(name, requireNonNullElse(Longs.tryParse(value), Long.MAX_VALUE));
        } else if (name.startsWith("character_set_") || name.startsWith("collation_")) {
            if (!UTF8_NAME.matcher(value).matches()) {
                throw new MySqlException(
                        MySqlError.UNKNOWN_CHARACTER_SET,
                        "The character set %s is not supported. Use utf8mb4.".formatted(Wording.quote(value)));
            }
        } else if (!value.equalsIgnoreCase(getValue(name).toString()) && !value.equalsIgnoreCase("default")) {
            warningListener.accept("The variable %s is ignored, and is not sent to the target.".formatted(name));
        }
    }

    StatementResult listVariables(String pattern) {
        return MetadataResults.createResult(
                List.of("Variable_name", "Value"),
                values.keySet().stream()
                        .filter(LikePattern.of(pattern.toLowerCase(Locale.ROOT)))
                        .map(name ->
                                MetadataResults.createRow(name, getValue(name).toString()))
                        .toList());
    }

    private static MySqlException createValueError(String name, String value, String expected) {
        return new MySqlException(
                MySqlError.INVALID_VARIABLE_VALUE,
                "The variable %s cannot be set to %s. Expected %s.".formatted(name, Wording.quote(value), expected));
    }

    private static Map<String, Object> createDefaults(MySqlOptions.Limits limits) {
        var defaults = new TreeMap<String, Object>();
        Stream.of("client", "connection", "database", "results", "server", "system")
                .forEach(scope -> defaults.put("character_set_" + scope, MetadataResults.CHARACTER_SET));
        Stream.of("connection", "database", "server")
                .forEach(scope -> defaults.put("collation_" + scope, MetadataResults.COLLATION));
        Stream.of(AUTOCOMMIT, "auto_increment_increment").forEach(name -> defaults.put(name, 1L));
        Stream.of("lower_case_table_names", "performance_schema", "read_only", "sql_auto_is_null", "sql_safe_updates")
                .forEach(name -> defaults.put(name, 0L));
        Stream.of("transaction", "tx").forEach(prefix -> {
            defaults.put(prefix + "_isolation", "READ-COMMITTED");
            defaults.put(prefix + "_read_only", 0L);
        });
        Stream.of("interactive_timeout", "wait_timeout")
                .forEach(name -> defaults.put(name, limits.idleTimeout().toSeconds()));
        Stream.of("net_read_timeout", "net_write_timeout")
                .forEach(name -> defaults.put(name, limits.ioTimeout().toSeconds()));
        Stream.of("init_connect", "license").forEach(name -> defaults.put(name, ""));
        defaults.put(SELECT_LIMIT, Long.MAX_VALUE);
        defaults.put("connect_timeout", limits.loginTimeout().toSeconds());
        defaults.put("max_allowed_packet", (long) limits.maxPacketBytes());
        defaults.put("max_connections", (long) limits.maxConnections());
        defaults.put("sql_mode", "STRICT_TRANS_TABLES");
        defaults.put("system_time_zone", "UTC");
        defaults.put("time_zone", "+00:00");
        defaults.put("version", VERSION);
        defaults.put("version_comment", "Millrace");
        return defaults;
    }
}
