package io.millrace.core.internal.config;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.job.Job;
import java.util.Optional;
import java.util.OptionalLong;

/// A job as it is stored and executed: with all defaults applied, and bound to its table.
public record BoundJob(Job job, TableBinding binding) {
    /// Parses a stored job. A setting that is missing from its definition is taken from the original statement.
    ///
    /// @throws io.millrace.api.InvalidJobException if the definition or the original statement is corrupt
    public static BoundJob of(JobRecord record) {
        BoundJob stored = JobCodec.decodeBoundJob(record.definition());
        return new BoundJob(
                JobConfigResolver.merge(JobCodec.decodeJob(record.original()), stored.job()), stored.binding());
    }

    /// Like [#of], but returns an empty `Optional` if the job is corrupt.
    public static Optional<BoundJob> find(JobRecord record) {
        try {
            return Optional.of(of(record));
        } catch (InvalidJobException _) {
            return Optional.empty();
        }
    }

    /// Returns `record` with another [TableBinding#tableId].
    public static JobRecord withTableId(JobRecord record, String tableId) {
        BoundJob stored = of(record);
        return new BoundJob(stored.job, stored.binding.withTableId(tableId)).applyTo(record);
    }

    /// Returns `record` with a mark that the update of its revision changes the job's positions. Other processes
    /// poll only the record, and could not otherwise distinguish this from a new table binding.
    public static JobRecord markPositionsChanged(JobRecord record) {
        return record.withDefinition(
                JobCodec.encode(of(record), OptionalLong.of(record.revision())), record.original());
    }

    /// Returns whether `record` was [marked][#markPositionsChanged] at `revision` or later.
    public static boolean hasPositionsChangedSince(JobRecord record, long revision) {
        return JobCodec.decodeMovedRevision(record.definition()).orElse(-1) >= revision;
    }

    /// Returns `record` with this definition, and with its original statement unchanged.
    public JobRecord applyTo(JobRecord record) {
        return record.withDefinition(
                JobCodec.encode(this, JobCodec.decodeMovedRevision(record.definition())), record.original());
    }

    /// Returns the plan for writing to the table as `sink` currently describes it.
    ///
    /// @throws io.millrace.api.InvalidJobException if the table is incompatible with the job
    public WritePlan createWritePlan(Sink sink) {
        return binding.createWritePlan(job, sink.describe(binding.table()));
    }
}
