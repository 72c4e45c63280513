package io.millrace.sink.jdbc.store;

import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import java.util.List;
import org.jdbi.v3.core.Handle;

/// Stores a name record in the unique column `live_name` of its job's row.
record NameDao(Handle handle, String jobsTable) implements RecordDao {
    /// Returns the `live_name` of a job that has no name record. It is not NULL, because databases differ in
    /// whether two NULLs violate a unique constraint.
    static String formatPlaceholder(long jobId) {
        return "(stopped job " + jobId + ")";
    }

    @Override
    public List<LedgerRecord> readRecords(LedgerQuery query) {
        String sql = "SELECT name, job_id FROM %s WHERE live_name = name%s"
                .formatted(jobsTable, query.ids().size() == 1 ? " AND live_name = ?" : "");
        return handle.select(sql, query.ids().size() == 1 ? query.ids().toArray() : new Object[0])
                .<LedgerRecord>map((row, _) -> new LedgerRecord.OfName(row.getString(1), row.getLong(2)))
                .list();
    }

    @Override
    public boolean writeRecords(List<LedgerWrite> writes) {
        LedgerWrite write = writes.getFirst();
        List<LedgerRecord> stored = readRecords(LedgerQuery.ofKey(write.key()));
        return switch (write) {
            case LedgerWrite.Insert(LedgerRecord.OfName(String name, long jobId)) ->
                stored.isEmpty() && replaceName(jobId, formatPlaceholder(jobId), name);
            case LedgerWrite.Delete _ ->
                !stored.isEmpty()
                        && stored.getFirst() instanceof LedgerRecord.OfName(String name, long jobId)
                        && replaceName(jobId, name, formatPlaceholder(jobId));
            default -> throw RecordDao.createUnsupportedException(write);
        };
    }

    private boolean replaceName(long jobId, String expectedName, String newName) {
        String sql = "UPDATE %s SET live_name = ? WHERE job_id = ? AND live_name = ?".formatted(jobsTable);
        return handle.execute(sql, newName, jobId, expectedName) == 1;
    }
}
