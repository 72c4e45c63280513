package io.millrace.core.internal.catalog;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.function.Function;

/// One revision of a job, and the database whose ledger stores it.
///
/// @param definitionParser parses the definition of a record, and may cache the result
public record StoredJob(Datasource datasource, JobRecord record, Function<JobRecord, BoundJob> definitionParser) {
    public String getName() {
        return record.name();
    }

    /// Returns the job's name as a SQL identifier.
    public String getQuotedName() {
        return Job.quoteName(record.name());
    }

    public JobRecord.State getState() {
        return record.status().state();
    }

    /// Returns whether the job is not stopped.
    public boolean isLive() {
        return getState() != JobRecord.State.STOPPED;
    }

    /// Returns the parsed definition.
    ///
    /// @throws InvalidJobException if it is corrupt
    public BoundJob getDefinition() {
        return definitionParser.apply(record);
    }

    public Ledger getLedger() {
        return datasource.getLedger();
    }

    public List<Reject> listRejects(int limit) {
        return getLedger().listRejects(record.id(), "", limit);
    }

    public List<SplitProgress> readProgress() {
        return getLedger().readProgress(record.id());
    }

    /// Stores `newStatus`, and returns `false` if this revision is no longer the current one.
    public boolean updateStatus(JobRecord.Status newStatus) {
        return getLedger().updateJob(record.withStatus(newStatus), progress -> progress);
    }

    public StoredJob withRecord(JobRecord newRecord) {
        return new StoredJob(datasource, newRecord, definitionParser);
    }

    /// Returns a copy whose definition has `binding`. It stores nothing.
    public StoredJob withBinding(TableBinding binding) {
        return withRecord(new BoundJob(getDefinition().job(), binding).applyTo(record));
    }

    /// Returns this job.
    ///
    /// @throws InvalidJobException if it is stopped
    public StoredJob requireLive() {
        if (!isLive()) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "Job %s is stopped, which is final. Its name can be used for a new job.".formatted(getName()));
        }
        return this;
    }

    /// Returns this job.
    ///
    /// @throws InvalidJobException if its kind is not `expectedKind`
    public StoredJob requireKind(JobKind expectedKind) {
        if (record.kind() == expectedKind) {
            return this;
        }
        String reason = switch (record.kind()) {
            case ROUTINE_LOAD -> "Job %s is a routine load, and this load requires its name.";
            case FILE_LOAD -> "Job %s is a file load. To resume it, load its file again.";
            case BATCH_RUN -> "Job %s is a batch run, which only its job file can resume.";
            case ARCHIVE, TOMBSTONE -> throw new IllegalStateException("Not a job: " + record.kind());
        };
        Remediation stop = Remediation.of(Remediation.Action.STOP, "To release the name", getQuotedName());
        Remediation resume = Remediation.of(Remediation.Action.RESUME_RUN, "To continue it", getQuotedName());
        throw record.kind() == JobKind.BATCH_RUN
                ? new InvalidJobException(ErrorCode.INVALID_JOB_STATE, reason.formatted(getName()), resume, stop)
                : new InvalidJobException(ErrorCode.INVALID_JOB_STATE, reason.formatted(getName()), stop);
    }

    /// Returns the name of the datasource that the definition specifies for the ledger, or an empty string.
    String getDeclaredDatasourceName() {
        try {
            return DatasourceRegistry.getLedgerDatasourceName(getDefinition().job());
        } catch (InvalidJobException _) {
            // A corrupt definition fails the job with this error when it starts.
            return "";
        }
    }
}
