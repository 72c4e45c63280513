package io.millrace.core.monitoring;

import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Split;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/// The state, progress and lag of a job.
///
/// @param database the description of the job's database, without secrets
/// @param job the definition with its secrets masked, or `null` if it is corrupt
/// @param unmappedFields the number of occurrences of each field that has no loaded column
/// @param tables the counters of each table, sorted by name
/// @param totalLag the lag of all splits if each is known: the greatest if it is a time, and otherwise their sum
/// @param splits the splits that the job's source selects
/// @param windowErrorCount the number of rejected rows in the current window of the error limits
/// @param hasActiveLease whether a process is running the job
/// @param lastError the error that prevents progress, such as a transient failure, or an empty string
/// @param isLedgerReadOnly whether the job has no active lease, and no process could acquire one
public record JobReport(
        JobRecord record,
        String database,
        @Nullable Job job,
        LoadCounters counters,
        List<TableReport> tables,
        Map<String, Long> unmappedFields,
        long windowErrorCount,
        List<SplitReport> splits,
        OptionalLong totalLag,
        boolean hasActiveLease,
        String lastError,
        boolean isLedgerReadOnly) {
    public JobReport {
        tables = List.copyOf(tables);
        splits = List.copyOf(splits);
    }

    /// The outcomes of the rows of one table.
    ///
    /// @param table the name without the schema, or `null` for the rows that have no table, such as heartbeats
    public record TableReport(@Nullable String table, LoadCounters counters) {}

    /// The position of a split.
    ///
    /// @param lag the number of unread messages, if the source reports it
    public record SplitReport(Split split, Gauge.Mark displayPosition, OptionalLong lag) {}

    public String getName() {
        return record.name();
    }

    public JobRecord.State getState() {
        return record.status().state();
    }

    /// Returns whether the job is waiting for a process to acquire its lease.
    public boolean isUnassigned() {
        return getState() == JobRecord.State.RUNNING && !hasActiveLease && !isLedgerReadOnly;
    }

    public String formatStatusMessage() {
        return record.status().formatMessage();
    }
}
