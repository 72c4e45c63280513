package io.millrace.core.internal.load;

import io.millrace.api.source.Message;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Finds the tables that a worker's rows are routed to. Not thread-safe.
public interface TableResolver {
    /// Where a row belongs.
    ///
    /// @param tableName the untrusted name from the data, or an empty string in a job with `ON`
    /// @param source the source table or else the topic, or an empty string for a replayed row
    record Route(String tableName, String source) {}

    /// A table that the job has loaded.
    ///
    /// @param sources the [Route#source] of the first route, and of the first one that has another source
    record LoadedTable(BoundTable table, List<String> sources) {}

    /// Returns the table of the job's `ON` clause.
    Optional<BoundTable> findDeclaredTable();

    /// Returns the table of `route` without I/O, or `null` unless [#bindTable] has been called for it. It returns
    /// one instance for each table.
    ///
    /// @throws UnroutableException if `message` has no valid table
    @Nullable
    BoundTable findTable(Route route, Message message);

    /// Finds or creates the table of `route`, while the worker has no open transaction.
    ///
    /// @param message the first message of the route, which describes a table that is created
    /// @throws io.millrace.api.MillraceException if the job must pause
    void bindTable(Route route, Message message);

    /// Throws [UnroutableException] if a `TRUNCATE` of one source could delete the rows of another.
    void checkTruncation(BoundTable table);

    /// Returns the tables to which a message has been routed.
    List<LoadedTable> listLoadedTables();

    /// Returns whether `table` may have had rows before the job first wrote to it. No transaction may be open.
    default boolean hadInitialRows(BoundTable table) {
        return true;
    }
}
