package io.millrace.core.internal.command;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobArchive;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.JobCodec;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/// Executes `CREATE ROUTINE LOAD`. It is idempotent: running a script again resumes its jobs and reverts no `ALTER`.
/// Every method expects a [normalized][JobConfigResolver#normalize] job.
public record CreateJobCommand(
        JobConfigResolver configResolver,
        JobPluginFactory pluginFactory,
        JobCatalog catalog,
        DatasourceRegistry datasources,
        Scheduler scheduler) {
    /// Creates `job`, and returns a message for the user followed by any warnings.
    ///
    /// @param forceRecreate whether a stopped or corrupt job is replaced even if `job` is the definition that
    ///     created it
    public List<String> createJob(Job job, JobKind kind, CreateMode mode, boolean forceRecreate) {
        Supplier<List<String>> statement = () -> StatementRetrier.retryOnConflict(job.name(), () -> {
            var messages = new ArrayList<String>();
            return tryCreate(job, kind, mode, forceRecreate, messages::add).map(message -> {
                messages.addFirst(message);
                return List.copyOf(messages);
            });
        });
        return kind == JobKind.ROUTINE_LOAD
                ? catalog.executeLogged(datasources.getLedgerDatasource(job), job.name(), statement)
                : statement.get();
    }

    /// Stores `job` as a paused batch run without describing its table, so that the ledger can record the statements
    /// that prepare the table.
    ///
    /// @return `false` if another process inserted a job concurrently
    public boolean insertUnboundRun(Job job, SplitProgress initialProgress) {
        return createWriter(job, _ -> {}).insertUnboundRun(initialProgress);
    }

    /// Replaces the definition of an existing job and binds it to its table again. It keeps the progress, and returns
    /// the warnings.
    public List<String> redefineJob(Job job) {
        return StatementRetrier.retryOnConflict(job.name(), () -> {
            var warnings = new ArrayList<String>();
            return createWriter(job, warnings::add)
                    .tryReplace(catalog.getJob(job.name()))
                    .map(_ -> List.copyOf(warnings));
        });
    }

    /// Validates everything in `job` that needs no server, and returns a validator for the rest.
    public JobValidator openValidator(Job job, Consumer<String> warningListener) {
        return new JobValidator(pluginFactory, datasources, job, warningListener);
    }

    private JobDefinitionWriter createWriter(Job job, Consumer<String> warningListener) {
        return new JobDefinitionWriter(pluginFactory, catalog, datasources, scheduler, job, warningListener);
    }

    /// Returns the message for the user, or an empty `Optional` if the ledger was changed concurrently.
    private Optional<String> tryCreate(
            Job job, JobKind kind, CreateMode mode, boolean forceRecreate, Consumer<String> warningListener) {
        Ledger ledger = datasources.getLedgerDatasource(job).getLedger();
        // The id is read first, so that an insert fails if any job was created after the search below.
        long nextId = ledger.getMaxJobId() + 1;
        StoredJob existing = catalog.findLatestJob(job.name())
                .filter(other -> other.isLive() || other.record().kind() == kind)
                .map(other -> other.requireKind(kind))
                .orElse(null);
        JobDefinitionWriter writer = createWriter(job, warningListener);
        if (existing != null && shouldKeep(job, existing, mode, forceRecreate)) {
            if (existing.isLive()
                    && ignoreCorruption(() -> pluginFactory.hasChangedFile(
                                    job, existing.getDefinition().job()))
                            .orElse(false)) {
                if (mode == CreateMode.REPLACE) {
                    return writer.tryReplace(existing);
                }
                warningListener.accept(
                        "The format's file has changed, but the job keeps the content that was stored with it. To store the new content, use CREATE OR REPLACE ROUTINE LOAD.");
            }
            return tryKeep(job, existing, writer);
        } else if (existing == null || !existing.isLive()) {
            return kind == JobKind.FILE_LOAD && new JobArchive(ledger).restoreFileLoad(job.name(), scheduler.instant())
                    ? Optional.empty()
                    : writer.tryInsert(kind, nextId);
        }
        return switch (mode) {
            case REPLACE -> writer.tryReplace(existing);
            case IF_NOT_EXISTS ->
                Optional.of("The job %s exists with another definition, and is unchanged.".formatted(job.name()));
            case FAIL ->
                throw new InvalidJobException(
                        ErrorCode.JOB_ALREADY_EXISTS,
                        "The job %s exists with another definition.".formatted(job.name()),
                        suggestReplace("To change it and keep its progress", existing),
                        Remediation.of(
                                Remediation.Action.STOP,
                                "To start a new job instead, first run",
                                existing.getQuotedName()));
        };
    }

    /// A script that runs at every start must not overwrite a corrupt definition. An interactive user may.
    private boolean shouldKeep(Job job, StoredJob existing, CreateMode mode, boolean forceRecreate) {
        if (forceRecreate && (!existing.isLive() || (mode == CreateMode.REPLACE && !isValid(existing)))) {
            return false;
        }
        return matchesStoredJob(job, () -> JobCodec.decodeJob(existing.record().original()))
                || matchesStoredJob(job, () -> existing.getDefinition().job());
    }

    private boolean matchesStoredJob(Job job, Supplier<Job> reader) {
        return ignoreCorruption(() -> configResolver.isEquivalent(job, reader.get()))
                .orElse(false);
    }

    private Optional<String> tryKeep(Job job, StoredJob existing, JobDefinitionWriter writer) {
        return isValid(existing)
                ? writer.tryUpdateSecrets(existing)
                : Optional.of(Remediation.formatMessage(
                        "The job %s exists already, but cannot run as it is stored.".formatted(job.name()),
                        List.of(suggestReplace("To redefine it in the shell and keep its progress", existing))));
    }

    private static Remediation suggestReplace(String purpose, StoredJob job) {
        return new Remediation(Remediation.Action.CREATE_OR_REPLACE, purpose, job.getQuotedName(), "ROUTINE LOAD");
    }

    /// A file load that was restored from the archive has only a part of its definition, and no columns.
    private boolean isValid(StoredJob job) {
        return ignoreCorruption(() -> {
                    pluginFactory.resolveJob(job.getDefinition().job(), _ -> {}).close();
                    return job.record().kind() != JobKind.FILE_LOAD
                            || job.getDefinition().binding().isBound();
                })
                .orElse(false);
    }

    /// Returns the result of `reader`, or an empty `Optional` if the stored text that it reads is corrupt.
    private static <T> Optional<T> ignoreCorruption(Supplier<T> reader) {
        try {
            return Optional.of(reader.get());
        } catch (InvalidJobException _) {
            return Optional.empty();
        }
    }
}
