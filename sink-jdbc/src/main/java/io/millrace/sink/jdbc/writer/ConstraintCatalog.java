package io.millrace.sink.jdbc.writer;

import io.millrace.api.sink.Column;
import io.millrace.api.sink.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/// The part of a dialect that describes one table's constraints to a [SuspectRowFinder].
public interface ConstraintCatalog {
    /// The column with the zero-based index of a row in [#formatJsonRows].
    String ORDINAL = "millrace_ordinal";

    /// The class of a constraint.
    enum ConstraintType {
        CHECK,
        FOREIGN_KEY,
        UNIQUE
    }

    /// One column of the foreign key `keyName`, as catalogs list it.
    record ForeignKeyColumn(String keyName, String name, TableName parent, String parentColumn) {}

    /// Returns the class of the constraint whose violation `error` reports, if there is one.
    Optional<ConstraintType> classifyViolation(SQLException error);

    /// Returns the SQL expressions of the `CHECK` constraints.
    List<String> readCheckExpressions() throws SQLException;

    /// Returns the columns of all foreign keys.
    List<ForeignKeyColumn> readForeignKeyColumns();

    /// Returns a query for [#ORDINAL] and `columns`. Its parameter is a JSON array that has an array of values for
    /// each row. Integers and booleans are JSON numbers, and other values are their
    /// [io.millrace.api.data.ValueText].
    String formatJsonRows(List<Column> columns);

    /// Returns the maximum size of a statement, including its parameters.
    long readMaxStatementBytes() throws SQLException;
}
