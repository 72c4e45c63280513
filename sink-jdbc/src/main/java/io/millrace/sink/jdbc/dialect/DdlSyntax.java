package io.millrace.sink.jdbc.dialect;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/// The part of a dialect that generates DDL for target tables and their sequences. The defaults are standard SQL.
public interface DdlSyntax {
    /// The largest precision of a decimal that every database supports.
    int MAX_PRECISION = 38;

    /// Returns the SQL type of a new column that can hold all values of `type`.
    default String formatType(Type type) {
        return switch (type) {
            case Type.Bool _ -> "BOOLEAN";
            case Type.Int _ -> "BIGINT";
            case Type.WideInt integer ->
                formatType(new Type.Decimal(integer.max().toString().length(), 0));
            case Type.Binary _ -> "BLOB";
            case Type.Decimal(int precision, int scale, boolean _)
            when precision == 0 || precision > MAX_PRECISION || scale < 0 || scale > precision ->
                formatType(Type.Text.UNLIMITED);
            case Type.Decimal(int precision, int scale, boolean _) -> "DECIMAL(%d, %d)".formatted(precision, scale);
            case Type.Real _ -> "DOUBLE PRECISION";
            case Type.Date _ -> "DATE";
            case Type.Time _ -> "TIME(6)";
            case Type.Timestamp(int _, boolean zoned, var _) -> zoned ? "TIMESTAMP(6) WITH TIME ZONE" : "TIMESTAMP(6)";
            default -> "CLOB";
        };
    }

    /// Returns the SQL type of `column`.
    default String formatColumnType(ColumnDefinition column) {
        return formatType(isDuration(column.getPortableType()) ? Type.Text.UNLIMITED : column.getPortableType());
    }

    /// Returns the SQL type of `column` as one of the columns of a primary `key`.
    default String formatKeyType(JdbcSession session, ColumnDefinition column, List<ColumnDefinition> key) {
        return formatColumnType(column);
    }

    /// Returns whether `type` is a time that can be negative or exceed 24 hours, as in MySQL.
    static boolean isDuration(Type type) {
        return type instanceof Type.Time time && time.min() < 0;
    }

    /// Returns the length in UTF-8 beyond which the database truncates a name without an error.
    default int getMaxNameBytes() {
        return Integer.MAX_VALUE;
    }

    /// Returns the statements that grant the missing privileges to create `table`, whose name may be empty.
    default Optional<String> findCreateGrant(JdbcSession session, TableName table) throws SQLException {
        return Optional.empty();
    }

    /// Returns the statements that grant the missing privileges to alter `table`.
    default Optional<String> findAlterGrant(JdbcSession session, Table table) throws SQLException {
        return Optional.empty();
    }

    /// Returns the clauses that follow the column list of `CREATE TABLE`.
    default String getTableOptions() {
        return "";
    }

    default boolean supportsSchemas() {
        return true;
    }

    /// Returns the clauses that a column added to `table` needs after its type, to hold all values of `type`.
    default String formatNewColumnOptions(JdbcSession session, TableName table, Type type) {
        return "";
    }

    default boolean canWidenColumns() {
        return true;
    }

    /// Returns the statement that changes the type of `column` and preserves its other attributes.
    default String generateWidenColumn(JdbcSession session, TableName table, Column column, Type type)
            throws SQLException {
        IdentifierQuoter quoter = session.getQuoter();
        return "ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s"
                .formatted(quoter.quote(table), quoter.quote(column.name()), formatType(type));
    }

    /// Returns the update for the sequence of `column`, unless it has none or the database advances it automatically.
    default Optional<SequenceUpdate> findSequenceUpdate(JdbcSession session, TableName table, String column)
            throws SQLException {
        return Optional.empty();
    }
}
