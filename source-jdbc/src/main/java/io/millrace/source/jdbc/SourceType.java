package io.millrace.source.jdbc;

import io.millrace.jdbc.MySqlVector;
import io.millrace.jdbc.NestedType;
import java.sql.Types;
import java.util.Locale;
import java.util.Set;

/// A source column's type, to the extent that value conversion depends on it. It is stored with each rejected row.
///
/// @param nestedName for [Kind#NESTED], the argument of [NestedType#parse]; otherwise an empty string
record SourceType(Kind kind, String nestedName) {
    static final SourceType PLAIN = new SourceType(Kind.PLAIN, "");

    private static final Set<String> SPATIAL_NAMES = Set.of(
            "geometry",
            "point",
            "linestring",
            "polygon",
            "multipoint",
            "multilinestring",
            "multipolygon",
            "geometrycollection",
            "geomcollection");

    enum Kind {
        PLAIN,
        BOOLEAN,
        INTEGER,
        FLOAT,
        DOUBLE,
        BINARY,
        UUID,
        /// An SRID in four bytes, and then WKB.
        MYSQL_GEOMETRY,
        WKB,
        /// PostgreSQL's `(x,y)`.
        POINT,
        NESTED,
        /// The bytes of a [MySqlVector].
        VECTOR
    }

    static SourceType of(QuerySchema.Field field, SourceDialect dialect) {
        String name = field.typeName();
        if (dialect == SourceDialect.POSTGRES && field.type() == Types.ARRAY) {
            return new SourceType(Kind.NESTED, name.replaceFirst("^_", "").replace("money", "numeric") + "[]");
        } else if (dialect == SourceDialect.DUCKDB && !(NestedType.parse(name) instanceof NestedType.Scalar)) {
            return new SourceType(Kind.NESTED, name);
        }
        return new SourceType(getScalarKind(field, dialect), "");
    }

    /// The inverse of [#format].
    static SourceType parse(String text) {
        String[] parts = text.split(" ", 2);
        return new SourceType(Kind.valueOf(parts[0]), parts.length > 1 ? parts[1] : "");
    }

    /// Returns whether `typeName` is a spatial type of MySQL or DuckDB.
    static boolean isSpatial(String typeName) {
        return SPATIAL_NAMES.contains(typeName.replaceFirst("(?s)\\(.*", "").toLowerCase(Locale.ROOT));
    }

    String format() {
        return nestedName.isEmpty() ? kind.name() : kind + " " + nestedName;
    }

    private static Kind getScalarKind(QuerySchema.Field field, SourceDialect dialect) {
        String name = field.typeName();
        boolean isMySql = dialect == SourceDialect.MYSQL;
        boolean isMySqlOrDuckDb = isMySql || dialect == SourceDialect.DUCKDB;
        if (isMySqlOrDuckDb && isSpatial(name)) {
            return isMySql ? Kind.MYSQL_GEOMETRY : Kind.WKB;
        } else if (dialect == SourceDialect.POSTGRES && name.equals("point")) {
            return Kind.POINT;
        } else if (isMySql && MySqlVector.isVectorType(name)) {
            return Kind.VECTOR;
        } else if (name.equalsIgnoreCase("uuid")) {
            return Kind.UUID;
        } else if (name.matches("bool|BOOLEAN") && !isMySql) {
            return Kind.BOOLEAN;
        } else if (name.equals("float4") || (name.startsWith("FLOAT") && isMySqlOrDuckDb)) {
            return Kind.FLOAT;
        }
        return switch (field.type()) {
            // PostgreSQL's driver reports money as a double.
            case Types.REAL, Types.FLOAT, Types.DOUBLE -> name.equals("money") ? Kind.PLAIN : Kind.DOUBLE;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> Kind.BINARY;
            default -> field.isInteger() ? Kind.INTEGER : Kind.PLAIN;
        };
    }
}
