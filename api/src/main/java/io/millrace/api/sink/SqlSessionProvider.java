package io.millrace.api.sink;

import io.millrace.api.FileAccess;
import java.sql.JDBCType;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// An optional capability of a [Sink]: running pass-through statements, such as a script's `CREATE TABLE`.
public interface SqlSessionProvider {
    /// Opens a session that shares no state with the jobs.
    Session openSession();

    /// Like [#openSession()], for statements that may open only `files`. An embedded database must override it.
    default Session openSession(FileAccess files) {
        return openSession();
    }

    /// One connection, for one thread.
    interface Session extends AutoCloseable {
        /// Runs one statement, and returns its rows if it is a query.
        ///
        /// @throws io.millrace.api.InvalidJobException if the target rejects the statement
        Optional<QueryResult> execute(String sql);

        /// Returns the number of rows that the last statement changed, or 0 if it is unknown.
        default long getUpdateCount() {
            return 0;
        }

        /// Returns the schemas that can qualify a table's name, starting with the session's default schema.
        default List<String> listSchemas() {
            return List.of();
        }

        /// Returns the names of the tables in `schema`, which is one of [#listSchemas].
        default List<String> listTables(String schema) {
            return List.of();
        }

        /// Makes `schema`, which is one of [#listSchemas], the session's default schema.
        default void setSchema(String schema) {}

        /// Returns `false` if the connection is lost.
        default boolean isConnected() {
            return true;
        }

        /// Cancels the running statement, if any. Any thread may call it.
        void cancel();

        @Override
        void close();
    }

    /// The result of a query, as text.
    record QueryResult(List<String> columns, List<JDBCType> columnTypes, List<List<@Nullable String>> values) {

        /// Creates a result whose columns are all `VARCHAR`.
        public QueryResult(List<String> columns, List<List<@Nullable String>> values) {
            this(columns, Collections.nCopies(columns.size(), JDBCType.VARCHAR), values);
        }
    }
}
