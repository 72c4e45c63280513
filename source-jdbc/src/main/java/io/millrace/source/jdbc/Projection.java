package io.millrace.source.jdbc;

import static java.util.stream.Collectors.joining;

import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.NestedType;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Wraps a query so that the server converts the columns whose default representation is lossy.
final class Projection {
    private static final int MAX_MYSQL_NAME_LENGTH = 64;

    /// The types that DuckDB's driver returns losslessly.
    private static final Pattern DUCKDB_EXACT_TYPES = Pattern.compile(
            "BOOLEAN|U?[A-Z]*INT(EGER)?|BIGNUM|FLOAT|DOUBLE|DECIMAL\\([\\d,]+\\)|VARCHAR|BLOB|BIT|GEOMETRY(\\([^)]*\\))?");

    private Projection() {}

    /// Returns `query`, or an outer query over it if any of its columns needs a conversion.
    ///
    /// @param isOrdered whether the rows must stay ordered by their first column
    static String wrapQuery(
            SourceConnection connection, String query, QuerySchema schema, ZoneId zone, boolean isOrdered)
            throws SQLException {
        SourceDialect dialect = connection.getDialect();
        List<QuerySchema.Field> fields = schema.fields();
        // MySQL 5.7 cannot rename the columns of a subquery.
        boolean keepsLabels = dialect == SourceDialect.MYSQL && hasValidLabels(fields);
        List<String> names = IntStream.range(0, fields.size())
                .mapToObj(i -> keepsLabels
                        ? IdentifierQuoter.BACKTICKS.quote(fields.get(i).name())
                        : "c" + i)
                .toList();
        List<String> expressions = IntStream.range(0, fields.size())
                .mapToObj(i ->
                        getTemplate(dialect, fields.get(i).typeName(), zone).formatted(names.get(i)))
                .toList();
        if (expressions.equals(names)) {
            return query;
        }
        String hint = dialect == SourceDialect.MYSQL ? MySqlInstants.prepareSubquery(connection, "millrace_query") : "";
        String select = expressions.stream().collect(joining(", ", "SELECT " + hint, " FROM "));
        String order = isOrdered ? " ORDER BY 1" : "";
        return keepsLabels
                ? "%s(%s\n) millrace_query%s".formatted(select, query, order)
                : "WITH millrace_query(%s) AS (%s\n) %smillrace_query%s"
                        .formatted(String.join(", ", names), query, select, order);
    }

    private static boolean hasValidLabels(List<QuerySchema.Field> fields) {
        return fields.stream()
                        .map(field -> field.name().toLowerCase(Locale.ROOT))
                        .filter(name -> !name.isBlank() && name.length() <= MAX_MYSQL_NAME_LENGTH)
                        .distinct()
                        .count()
                == fields.size();
    }

    /// Returns the select expression for a column of type `typeName`, with `%s` for the column.
    private static String getTemplate(SourceDialect dialect, String typeName, ZoneId zone) {
        return switch (dialect) {
            // The text of money depends on the locale.
            case POSTGRES ->
                typeName.equals("money") ? "%s::numeric" : typeName.equals("_money") ? "%s::numeric[]" : "%s";
            case MYSQL -> MySqlInstants.isAmbiguous(typeName, zone) ? MySqlInstants.CONVERSION : "%s";
            case DUCKDB -> getDuckDbTemplate(typeName);
            case SQLITE, GENERIC -> "%s";
        };
    }

    private static String getDuckDbTemplate(String typeName) {
        if (DUCKDB_EXACT_TYPES.matcher(typeName).matches()) {
            return "%s";
        } else if (typeName.equals("TIMESTAMP WITH TIME ZONE")) {
            // DuckDB's default text omits the seconds of an offset.
            return "if(isfinite(%1$s), make_timestamp(epoch_us(%1$s))::VARCHAR || '+00:00', %1$s::VARCHAR)";
        } else if (typeName.startsWith("UNION(") && typeName.endsWith(")")) {
            // The default text omits the tag.
            return "if(%1$s IS NULL, NULL, json_object(union_tag(%1$s)::VARCHAR, %1$s::VARCHAR)::VARCHAR)";
        }
        // As text, a JSON member is quoted, so that its null differs from NULL.
        String typeWithTextMembers = NestedType.replaceJsonMembers(typeName);
        return typeWithTextMembers.equals(typeName)
                ? "%s::VARCHAR"
                : "%s::" + typeWithTextMembers.replace("%", "%%") + "::VARCHAR";
    }
}
