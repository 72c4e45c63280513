package io.millrace.sink.jdbc.dialect;

import io.millrace.api.sink.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// A foreign key, whose `columns` of the table `child` reference the `parentColumns` of the table `parent`.
///
/// @param id distinguishes the foreign keys between the same tables
public record ForeignKey(
        String id,
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> parentColumns,
        Action onDelete,
        Action onUpdate) {
    /// What happens to the referencing rows when a referenced row changes.
    public enum Action {
        /// `NO ACTION` or `RESTRICT`.
        NONE,
        CASCADE,
        SET_NULL,
        SET_DEFAULT;

        /// Parses the SQL keywords of an action, such as `SET NULL`.
        public static Action parseKeywords(String keywords) {
            return switch (keywords) {
                case "CASCADE" -> CASCADE;
                case "SET NULL" -> SET_NULL;
                case "SET DEFAULT" -> SET_DEFAULT;
                default -> NONE;
            };
        }
    }

    /// Reads one column of a foreign key from a row with the columns: id, child schema, child table, column, parent
    /// schema, parent table, parent column, delete action, update action.
    public static ForeignKey readColumn(ResultSet row) throws SQLException {
        return new ForeignKey(
                row.getString(1),
                new TableName(row.getString(2), row.getString(3)),
                List.of(row.getString(4)),
                new TableName(row.getString(5), row.getString(6)),
                List.of(row.getString(7)),
                Action.parseKeywords(row.getString(8)),
                Action.parseKeywords(row.getString(9)));
    }

    /// Combines `parts`, which have one column each and are in column order, into whole foreign keys.
    public static Collection<ForeignKey> mergeColumns(List<ForeignKey> parts) {
        return parts.stream()
                .collect(Collectors.toMap(
                        part -> List.of(part.id, part.child, part.parent), part -> part, ForeignKey::appendColumns))
                .values();
    }

    private ForeignKey appendColumns(ForeignKey other) {
        return new ForeignKey(
                id,
                child,
                Stream.concat(columns.stream(), other.columns.stream()).toList(),
                parent,
                Stream.concat(parentColumns.stream(), other.parentColumns.stream())
                        .toList(),
                onDelete,
                onUpdate);
    }
}
