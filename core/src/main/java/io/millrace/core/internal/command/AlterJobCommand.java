package io.millrace.core.internal.command;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Option.AlterEffect;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.JobDeleter;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.ResolvedJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.execution.ErrorTranslator;
import io.millrace.core.internal.load.ColumnAppender;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.internal.tables.BindingStore;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.Scheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/// Executes `ALTER ROUTINE LOAD`.
public record AlterJobCommand(
        JobConfigResolver configResolver,
        JobPluginFactory pluginFactory,
        DatasourceRegistry datasources,
        JobCatalog catalog,
        ErrorTranslator errorTranslator,
        Scheduler scheduler) {
    /// Alters a paused job, and returns a message for the user followed by any warnings.
    ///
    /// @param policy receives the stored job and the requested changes, and returns the changes to apply
    public List<String> alterJob(String name, JobUpdate userUpdate, BinaryOperator<Job> policy) {
        StoredJob job = catalog.getJob(name).requireLive();
        if (job.getState() == JobRecord.State.RUNNING) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "Job %s is running, and only a paused job can be altered.".formatted(job.getName()),
                    Remediation.of(Remediation.Action.PAUSE, "First run", job.getQuotedName()));
        }
        Job currentJob = job.getDefinition().job();
        JobUpdate update = ColumnAppender.expandUpdate(userUpdate, job.getDefinition(), configResolver);
        Job changes = policy.apply(currentJob, configResolver.normalize(update.applyClauses(currentJob)));
        for (Option<String> option : List.of(JobOptions.DATASOURCE, JobOptions.LEDGER)) {
            String currentName = currentJob.properties().find(option).orElse("");
            if (!changes.properties().find(option).orElse(currentName).equalsIgnoreCase(currentName)) {
                throw new InvalidJobException(
                        "A job cannot move to another datasource, because its progress is stored in the current one. Create a new job.");
            }
        }
        var messages = new ArrayList<String>();
        messages.add(Remediation.formatMessage(
                "Altered the job %s.".formatted(job.getName()),
                List.of(Remediation.of(Remediation.Action.RESUME, "To start it", job.getQuotedName()))));
        Job mergedJob = configResolver.applyChanges(currentJob, changes);
        boolean isStored = errorTranslator.callPlugins(mergedJob, () -> {
            try (var validator = new JobValidator(pluginFactory, datasources, mergedJob, messages::add)) {
                return catalog.executeLogged(
                        job.datasource(),
                        job.getName(),
                        () -> tryApplyChanges(job, update, changes, validator, messages::add));
            }
        });
        if (!isStored) {
            throw new MillraceException(
                    ErrorCode.INVALID_JOB_STATE,
                    "Job %s was changed concurrently. Check its definition, and try again.".formatted(job.getName()));
        }
        return List.copyOf(messages);
    }

    private boolean tryApplyChanges(
            StoredJob job, JobUpdate update, Job changes, JobValidator validator, Consumer<String> warningListener) {
        Job currentJob = job.getDefinition().job();
        List<SplitProgress> progress = job.readProgress();
        Set<Split> knownSplits = progress.stream().map(SplitProgress::split).collect(toSet());
        TableBinding binding = bindTable(validator, update, job.getDefinition().binding());
        boolean hasColumns = update.columns() != null;
        // RESET removes the bindings of a job without ON, together with its progress.
        List<TableBinding> bindings = currentJob.isMultiTable() && !update.reset()
                ? validator.rebindTables(job, hasColumns, hasColumns)
                : List.of();
        // A process without the secrets can still alter the other clauses.
        if (validator.hasFormatSecrets()
                || !changes.format().settings().values().isEmpty()) {
            validator.checkFormatConnection();
        }
        boolean movesSplits = update.reset() || hasSourceOption(changes, AlterEffect.START_POSITION);
        if (movesSplits && CommitProtocol.hasPendingCommit(progress)) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "Job %s has a pending batch, so its positions cannot be changed. Resume it, and pause it again."
                            .formatted(job.getName()));
        }
        Map<Split, Position> startPositions = movesSplits
                ? validator.resolveAllStartPositions(progress)
                : changes.source().settings().values().isEmpty() ? Map.of() : validator.resolveStartPositions(progress);
        // Moving splits also removes those that the source no longer has.
        Set<Split> removedSplits = update.reset()
                ? knownSplits
                : !movesSplits
                        ? Set.of()
                        : hasSourceOption(changes, AlterEffect.SPLIT_FILTER)
                                ? validator.findDeletedSplits(
                                        Sets.filter(knownSplits, split -> !InternalSplits.isInternal(split)))
                                : Sets.difference(validator.filterSelectedSplits(knownSplits), startPositions.keySet());
        Job storedChanges = movesSplits && !update.reset()
                ? removeOneTimePositions(currentJob, changes, knownSplits, startPositions.keySet())
                : changes;
        validator.warnIgnoredOptions(changes.properties());
        validator.warnAboutOrder(startPositions.size());
        UnaryOperator<List<SplitProgress>> move = lockedProgress -> JobValidator.applyStartPositions(
                lockedProgress.stream()
                        .filter(split -> !removedSplits.contains(split.split()))
                        .toList(),
                startPositions,
                scheduler.instant());
        // The source of `validator` may select only the splits to move.
        try (ResolvedJob resolvedJob =
                pluginFactory.resolveJob(configResolver.applyChanges(currentJob, storedChanges), _ -> {})) {
            UnaryOperator<List<SplitProgress>> change =
                    EndPositions.addEndPositions(resolvedJob.job(), resolvedJob.source(), progress, move);
            Job newJob = configResolver.applyDefaults(
                    JobConfigResolver.merge(currentJob, configResolver.externalizeSecrets(storedChanges, null)));
            JobRecord record = new BoundJob(validator.addFileContent(newJob), binding)
                    .applyTo(clearBlockedSplit(
                            movesSplits ? BoundJob.markPositionsChanged(job.record()) : job.record(),
                            startPositions.keySet()));
            if (!changes.source().settings().values().isEmpty()) {
                Set<Split> splits = Sets.union(knownSplits, startPositions.keySet());
                new OverlapDetector(pluginFactory, catalog)
                        .listWarnings(job.datasource(), record, resolvedJob.source(), splits)
                        .forEach(warningListener);
            }
            boolean isStored = new BindingStore(job).updateJob(record, bindings, change);
            new JobDeleter(catalog, datasources, configResolver.secrets())
                    .deleteUnusedSecrets(isStored ? job.record() : record);
            return isStored;
        }
    }

    /// Only `COLUMNS` and `RESET` accept a table that was dropped and created again.
    private static TableBinding bindTable(JobValidator validator, JobUpdate update, TableBinding previous) {
        TableBinding binding = update.columns() == null
                ? validator.revalidateBinding(previous)
                : validator.bindTable().inheritFrom(previous);
        if (update.reset()
                || (update.columns() != null && !previous.table().name().isEmpty())) {
            return binding;
        } else if (!binding.isBound()) {
            return previous;
        }
        return previous.isBound() ? binding.withTableId(previous.tableId()) : binding;
    }

    /// Positions for splits that the job already selects are applied once and are not stored. `RESET` then still
    /// returns to the original positions, and the listed splits do not become the only selected ones.
    private Job removeOneTimePositions(Job currentJob, Job changes, Set<Split> knownSplits, Set<Split> movedSplits) {
        Set<String> otherOptions = listSourceOptionNames(changes, AlterEffect.NONE);
        Settings otherSettings = changes.source().settings().filterKeys(otherOptions::contains);
        Job otherChanges = changes.toBuilder()
                .source(new PluginConfig(changes.source().type(), otherSettings))
                .build();
        Job unmovedJob = configResolver.applyChanges(currentJob, otherChanges);
        try (var validator = new JobValidator(pluginFactory, datasources, unmovedJob, _ -> {})) {
            return !validator.filterSelectedSplits(knownSplits).isEmpty()
                            && validator.filterSelectedSplits(movedSplits).equals(movedSplits)
                    ? otherChanges
                    : changes;
        }
    }

    private boolean hasSourceOption(Job changes, AlterEffect effect) {
        return !Collections.disjoint(
                listSourceOptionNames(changes, effect),
                changes.source().settings().values().keySet());
    }

    private Set<String> listSourceOptionNames(Job job, AlterEffect effect) {
        return configResolver.listSourceOptions(job).stream()
                .filter(option -> option.alterEffect() == effect)
                .map(Option::name)
                .collect(toSet());
    }

    /// After a move, the message that failed the job is no longer the split's next one, so `SKIP ERROR` must not apply.
    private static JobRecord clearBlockedSplit(JobRecord record, Set<Split> movedSplits) {
        JobRecord.Status status = record.status();
        return status.blockedSplit() != null && movedSplits.contains(status.blockedSplit())
                ? record.withStatus(
                        new JobRecord.Status(status.state(), status.since(), status.errorCode(), status.reason()))
                : record;
    }
}
