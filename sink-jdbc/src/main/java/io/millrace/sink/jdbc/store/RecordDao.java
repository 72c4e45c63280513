package io.millrace.sink.jdbc.store;

import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/// Maps the ledger records of one kind to the rows or columns of a table, in a session.
interface RecordDao {
    /// Some databases limit an `IN` list to 1,000 values.
    int MAX_LIST_SIZE = 500;

    List<LedgerRecord> readRecords(LedgerQuery query);

    /// Applies a group of writes that one statement can express, and returns whether all their conditions hold.
    boolean writeRecords(List<LedgerWrite> writes) throws SQLException;

    /// Runs `sql`, which ends with a column, for the ids of `writes` as `IN` lists after `parameters`. Returns
    /// whether it has affected a row for each id.
    static boolean executeForIds(Handle handle, String sql, List<LedgerWrite> writes, Object... parameters) {
        int rowCount = writes.stream()
                .map(write -> write.key().id())
                .gather(Gatherers.windowFixed(MAX_LIST_SIZE))
                .mapToInt(ids -> handle.execute(
                        sql + formatInList(ids.size()),
                        Stream.concat(Stream.of(parameters), ids.stream()).toArray()))
                .sum();
        return rowCount == writes.size();
    }

    static String formatInList(int size) {
        return " IN (%s)".formatted(String.join(", ", Collections.nCopies(size, "?")));
    }

    /// Returns whether each statement of a batch has updated its row. A driver may omit the update counts, and then
    /// `verifier` decides.
    static boolean isFullyApplied(int[] updateCounts, BooleanSupplier verifier) {
        return IntStream.of(updateCounts).noneMatch(count -> count == 0)
                && (IntStream.of(updateCounts).allMatch(count -> count == 1) || verifier.getAsBoolean());
    }

    static IllegalArgumentException createUnsupportedException(LedgerWrite write) {
        return new IllegalArgumentException("%s does not apply to a record of kind %s."
                .formatted(write.getClass().getSimpleName(), write.key().kind()));
    }
}
