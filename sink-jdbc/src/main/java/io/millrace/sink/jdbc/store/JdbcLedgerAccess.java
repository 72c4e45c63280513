package io.millrace.sink.jdbc.store;

import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.SQLException;
import java.util.List;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;
/// The ledger's records in the transaction of `session`. The caller runs it inside [JdbcSession#runCallback], which
/// translates its errors.

public record JdbcLedgerAccess(JdbcSession session, LedgerTables tables) implements LedgerAccess {
    @Override
    public List<LedgerRecord> readLedger(LedgerQuery query) {
        return createDao(query.kind()).readRecords(query);
    }

    @Override
    public boolean writeLedger(List<LedgerWrite> writes) {
        try {
            for (int start = 0, end; start < writes.size(); start = end) {
                LedgerWrite first = writes.get(start);
                end = start + 1;
                while (end < writes.size() && canShareStatement(first, writes.get(end))) {
                    end++;
                }
                if (!createDao(first.key().kind()).writeRecords(writes.subList(start, end))) {
                    return false;
                }
            }
            return true;
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, null);
        }
    }

    @Override
    public long deleteRejects(long jobId) {
        return session.getHandle()
                .execute("DELETE FROM %s WHERE job_id = ?".formatted(tables.getRejectsTable()), jobId);
    }

    @Override
    public void clearDeletionVersions(long jobId) {
        new DeletionStore(session, tables, jobId).deleteAll();
    }

    private static boolean canShareStatement(LedgerWrite first, LedgerWrite next) {
        if (first.key().kind() != next.key().kind() || !first.getClass().equals(next.getClass())) {
            return false;
        }
        return switch (first.key().kind()) {
            case JOB, NAME -> false;
            case LEASE -> first instanceof LedgerWrite.Update;
            case PROGRESS, REJECT ->
                first.key().jobId() == next.key().jobId()
                        && (!(first instanceof LedgerWrite.SetToken write)
                                || next.equals(
                                        new LedgerWrite.SetToken(next.key(), write.expectedVersion(), write.token())));
        };
    }

    private RecordDao createDao(LedgerKey.Kind kind) {
        return switch (kind) {
            case JOB -> new JobDao(session, tables);
            case NAME -> new NameDao(session.getHandle(), tables.getJobsTable());
            case LEASE -> new LeaseDao(session.getHandle(), tables.getJobsTable());
            case PROGRESS -> new ProgressDao(session.getHandle(), tables.getProgressTable());
            case REJECT -> new RejectDao(session, tables);
        };
    }
}
