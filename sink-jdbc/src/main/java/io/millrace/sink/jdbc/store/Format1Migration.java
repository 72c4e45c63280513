package io.millrace.sink.jdbc.store;

import io.millrace.api.ErrorCode;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.io.IOException;
import java.io.StringReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/// Migrates the rows of one job from format 1 in the session's transaction. The tables already have the new columns.
///
/// Format 1 encodes kinds and causes in names and messages. The strings here are those that release 0.1.0 stored.
record Format1Migration(JdbcSession session, LedgerTables tables, long jobId) {
    private record JobRow(
            String name, String reason, @Nullable String blockedSplit, Properties definition) {
        static JobRow read(ResultSet row) throws SQLException {
            return new JobRow(
                    row.getString("name"),
                    ColumnCodecs.readText(row, "reason"),
                    row.getString("blocked_split"),
                    parseProperties(ColumnCodecs.readText(row, "definition")));
        }
    }

    /// Returns `false` if another process has migrated the job. The new revision and the invalidated claims fence a
    /// process of the old release, and the new format number prevents it from reading the job again.
    boolean migrateJob() {
        String upgrade = "UPDATE %s SET format = 2, revision = revision + 1 WHERE job_id = ? AND format = 1"
                .formatted(tables.getJobsTable());
        if (session.getHandle().execute(upgrade, jobId) == 0) {
            return false;
        }
        session.getHandle()
                .execute("UPDATE %s SET claim = '' WHERE job_id = ?".formatted(tables.getProgressTable()), jobId);
        List<SplitProgress> progress = new ProgressDao(session.getHandle(), tables.getProgressTable())
                .readRecords(LedgerQuery.ofJob(LedgerKey.Kind.PROGRESS, jobId)).stream()
                        .map(record -> ((LedgerRecord.OfProgress) record).progress())
                        .toList();
        JobRow job = session.getHandle()
                .select("SELECT * FROM %s WHERE job_id = ?".formatted(tables.getJobsTable()), jobId)
                .map((row, _) -> JobRow.read(row))
                .one();
        Optional<String> batchSplit = findUnresolvedBatchSplit(job, progress);
        session.getHandle()
                .createUpdate("UPDATE %s SET kind = ?, error_code = ?, blocked_split = ? WHERE job_id = ?"
                        .formatted(tables.getJobsTable()))
                .bind(0, deriveKind(job, progress).name())
                .bind(1, (batchSplit.isPresent() ? ErrorCode.UNRESOLVED_BATCH : deriveErrorCode(job)).name())
                .bind(2, batchSplit.orElse(job.blockedSplit()))
                .bind(3, jobId)
                .execute();
        deriveRejectColumns(job.definition());
        return true;
    }

    /// The name alone is ambiguous, because a user may have chosen it.
    private static JobKind deriveKind(JobRow job, List<SplitProgress> progress) {
        if (job.name().startsWith("run:")
                && progress.stream().anyMatch(split -> split.split().id().equals("(steps)"))) {
            return JobKind.BATCH_RUN;
        }
        return job.name().matches("load_\\w*_[0-9a-f]{12}")
                        && "millrace load".equals(job.definition().getProperty("comment"))
                ? JobKind.FILE_LOAD
                : JobKind.ROUTINE_LOAD;
    }

    private static ErrorCode deriveErrorCode(JobRow job) {
        return switch (job.reason()) {
            case "", "Finished." -> ErrorCode.NONE;
            case "Paused by a user.", "Stopped by a user." -> ErrorCode.USER_REQUEST;
            default -> job.blockedSplit() == null ? ErrorCode.GENERIC_ERROR : ErrorCode.INVALID_ROW;
        };
    }

    /// Returns the split whose pending batch has the label that appears in the job's reason.
    private static Optional<String> findUnresolvedBatchSplit(JobRow job, List<SplitProgress> progress) {
        return progress.stream()
                .filter(split -> {
                    String label = parseProperties(split.pendingCommit()).getProperty("setting.parcels[0]");
                    return label != null && job.reason().contains(label);
                })
                .map(split -> split.split().id())
                .findFirst();
    }

    /// Longer names are applied last, so that a column named `a: b` takes precedence over one named `a`.
    private void deriveRejectColumns(Properties definition) {
        String update = "UPDATE %s SET column_name = ? WHERE job_id = ? AND reason LIKE ? ESCAPE '!'"
                .formatted(tables.getRejectsTable());
        definition.stringPropertyNames().stream()
                .filter(key -> key.startsWith("bound.columns.loaded") || key.startsWith("clause.columns"))
                .sorted(Comparator.reverseOrder())
                .map(definition::getProperty)
                .distinct()
                .sorted(Comparator.comparingInt(String::length))
                .forEach(column -> session.getHandle()
                        .execute(
                                update,
                                column,
                                jobId,
                                "column %s: %%"
                                        .formatted(Wording.escapeControlCharacters(column)
                                                .replaceAll("[!%_]", "!$0"))));
    }

    private static Properties parseProperties(String text) {
        var properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException _) {
            // A corrupt definition fails its job when the job starts, and must not block the other jobs.
        }
        return properties;
    }
}
