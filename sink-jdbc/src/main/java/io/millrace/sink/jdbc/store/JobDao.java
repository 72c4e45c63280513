package io.millrace.sink.jdbc.store;

import static io.millrace.sink.jdbc.store.ColumnCodecs.readText;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.source.Split;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jdbi.v3.core.statement.Update;

/// Stores job records in the jobs table.
record JobDao(JdbcSession session, LedgerTables tables) implements RecordDao {
    @Override
    public List<LedgerRecord> readRecords(LedgerQuery query) {
        return readJobs(query, new ArrayList<>());
    }

    /// Returns the jobs of the current format, and adds the ids of the jobs of format 1 to `outdatedIds`. A query
    /// by name also selects the rows of other formats, so that it migrates or rejects the whole ledger.
    List<LedgerRecord> readJobs(LedgerQuery query, List<Long> outdatedIds) {
        String name = query.jobName();
        String sql = formatSql("SELECT * FROM %s WHERE job_id BETWEEN ? AND ?")
                + (name == null ? "" : " AND (name = ? OR format <> " + LedgerTables.FORMAT + ")");
        var select = session.getHandle().select(sql + " ORDER BY job_id", query.minJobId(), query.maxJobId());
        return (name == null ? select : select.bind(2, name))
                .reduceResultSet(new ArrayList<LedgerRecord>(), (jobs, row, _) -> {
                    if (row.getInt("format") == 1) {
                        outdatedIds.add(row.getLong("job_id"));
                    } else {
                        jobs.add(new LedgerRecord.OfJob(mapRow(row)));
                    }
                    return jobs;
                });
    }

    long getMaxJobId() throws SQLException {
        return session.execute(formatSql("SELECT max(job_id) FROM %s"));
    }

    @Override
    public boolean writeRecords(List<LedgerWrite> writes) {
        LedgerWrite write = writes.getFirst();
        String expectedVersion = write.expectedVersion();
        String condition = " WHERE job_id = :id" + (expectedVersion == null ? "" : " AND revision = :expected");
        Map<String, Long> conditionValues = expectedVersion == null
                ? Map.of("id", write.key().jobId())
                : Map.of("id", write.key().jobId(), "expected", Long.parseLong(expectedVersion));
        Function<String, Update> prepare =
                sql -> session.getHandle().createUpdate(formatSql(sql)).bindMap(conditionValues);
        return switch (write) {
            case LedgerWrite.Insert(LedgerRecord.OfJob(JobRecord job)) ->
                session.queryStrings(formatSql("SELECT job_id FROM %s WHERE job_id = ?"), job.id())
                                .isEmpty()
                        && writeJob(job, prepare.apply("""
                        INSERT INTO %s VALUES (:id, :format, :name, :liveName, :revision, :created, :state, :since,
                            :reason, :blocked, :definition, :original, NULL, 0, '', :kind, :errorCode, :remediations)""").bind("liveName", NameDao.formatPlaceholder(job.id())));
            case LedgerWrite.Update(LedgerRecord.OfJob(JobRecord job), var _) ->
                writeJob(job, prepare.apply("""
                    UPDATE %s SET format = :format, name = :name, revision = :revision, created_ms = :created,
                        state = :state, state_since_ms = :since, reason = :reason, blocked_split = :blocked,
                        definition = :definition, original = :original, kind = :kind, error_code = :errorCode,
                        remediations = :remediations""" + condition));
            case LedgerWrite.Lock _ ->
                prepare.apply("UPDATE %s SET revision = revision" + condition).execute() == 1;
            case LedgerWrite.Delete _ ->
                prepare.apply("DELETE FROM %s" + condition).execute() == 1;
            default -> throw RecordDao.createUnsupportedException(write);
        };
    }

    private static boolean writeJob(JobRecord job, Update statement) {
        JobRecord.Status status = job.status();
        Split blockedSplit = status.blockedSplit();
        int rowCount = statement
                .bind("format", LedgerTables.FORMAT)
                .bind("name", job.name())
                .bind("kind", job.kind().name())
                .bind("errorCode", status.errorCode().name())
                .bind("revision", job.revision())
                .bind("created", job.created().toEpochMilli())
                .bind("state", status.state().name())
                .bind("since", status.since().toEpochMilli())
                .bind("reason", status.reason())
                .bind("remediations", ColumnCodecs.encodeRemediations(status.remediations()))
                .bind("blocked", blockedSplit == null ? null : blockedSplit.id())
                .bind("definition", job.definition())
                .bind("original", job.original())
                .execute();
        return rowCount == 1;
    }

    private static JobRecord mapRow(ResultSet row) throws SQLException {
        int format = row.getInt("format");
        if (format > LedgerTables.FORMAT) {
            throw new MillraceException(
                    "The ledger has format %d, but this release supports formats up to %d. Upgrade Millrace."
                            .formatted(format, LedgerTables.FORMAT));
        }
        String blockedSplit = row.getString("blocked_split");

        return new JobRecord(
                row.getLong("job_id"),
                row.getString("name"),
                JobKind.valueOf(row.getString("kind")),
                row.getLong("revision"),
                Instant.ofEpochMilli(row.getLong("created_ms")),
                new JobRecord.Status(
                        JobRecord.State.valueOf(row.getString("state")),
                        Instant.ofEpochMilli(row.getLong("state_since_ms")),
                        ErrorCode.valueOf(row.getString("error_code")),
                        readText(row, "reason"),
                        ColumnCodecs.decodeRemediations(readText(row, "remediations")),
                        blockedSplit == null ? null : new Split(blockedSplit)),
                readText(row, "definition"),
                readText(row, "original"),
                null);
    }

    private String formatSql(String template) {
        return template.formatted(tables.getJobsTable());
    }
}
