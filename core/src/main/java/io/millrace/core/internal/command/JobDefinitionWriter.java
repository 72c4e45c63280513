package io.millrace.core.internal.command;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.JobDeleter;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobCodec;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.tables.BindingStore;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.Scheduler;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/// Validates the definition of a `CREATE` and stores it. A method that returns an `Optional` returns the message for
/// the user, or nothing if the ledger was changed concurrently.
///
/// @param job the normalized definition
record JobDefinitionWriter(
        JobPluginFactory pluginFactory,
        JobCatalog catalog,
        DatasourceRegistry datasources,
        Scheduler scheduler,
        Job job,
        Consumer<String> warningListener) {
    boolean insertUnboundRun(SplitProgress initialProgress) {
        Ledger ledger = getDatasource().getLedger();
        JobRecord record = createRecord(
                job,
                JobKind.BATCH_RUN,
                ledger.getMaxJobId() + 1,
                JobRecord.State.PAUSED,
                TableBinding.createUnbound(job.table()));
        return ledger.insertJob(record, List.of(initialProgress));
    }

    Optional<String> tryInsert(JobKind kind, long id) {
        try (JobValidator validator = openValidator()) {
            TableBinding binding = validator.bindTable();
            Map<Split, Position> startPositions = resolveStartPositions(validator, List.of());
            List<SplitProgress> progress = EndPositions.addEndPositions(
                            job,
                            validator.getSource(),
                            List.of(),
                            _ -> JobValidator.applyStartPositions(List.of(), startPositions, scheduler.instant()))
                    .apply(List.of());
            JobRecord record = createRecord(validator.addFileContent(job), kind, id, JobRecord.State.RUNNING, binding);
            warnOfOverlaps(record, validator, startPositions.keySet());
            if (!getDatasource().getLedger().insertJob(record, progress)) {
                deleteUnusedSecrets(record);
                return Optional.empty();
            }
            return Optional.of(
                    "Created the job %s, which loads %s.".formatted(job.name(), describeTables(binding.table())));
        }
    }

    Optional<String> tryReplace(StoredJob existing) {
        if (!existing.datasource().name().equals(getDatasource().name())) {
            throw new InvalidJobException(
                    "The progress of job %s is stored in another database.".formatted(job.name()),
                    List.of(Remediation.of(
                            Remediation.Action.STOP, "To move the job, first run", existing.getQuotedName())));
        }
        try (JobValidator validator = openValidator()) {
            Optional<BoundJob> previous = BoundJob.find(existing.record());
            TableBinding binding = inheritBinding(validator.bindTable(), previous.map(BoundJob::binding));
            boolean keepsTables = previous.filter(old -> old.binding().table().equals(binding.table()))
                    .isPresent();
            List<TableBinding> bindings =
                    keepsTables && job.isMultiTable() ? validator.rebindTables(existing, true, false) : List.of();
            List<SplitProgress> progress = existing.readProgress();
            Map<Split, Position> startPositions = resolveStartPositions(validator, progress);
            UnaryOperator<List<SplitProgress>> change = EndPositions.addEndPositions(
                    job,
                    validator.getSource(),
                    progress,
                    locked -> JobValidator.applyStartPositions(
                            keepsTables ? locked : BindingStore.removeTables(locked),
                            startPositions,
                            scheduler.instant()));
            Job storedJob = getConfigResolver()
                    .externalizeSecrets(
                            previous.map(old -> getConfigResolver().reuseSecrets(job, old.job()))
                                    .orElse(job),
                            null);
            var definition =
                    new BoundJob(getConfigResolver().applyDefaults(validator.addFileContent(storedJob)), binding);
            JobRecord record = resumeIfFailed(existing.record())
                    .withDefinition(JobCodec.encode(definition), JobCodec.encode(storedJob));
            warnOfOverlaps(
                    record,
                    validator,
                    SplitProgress.toPositions(change.apply(progress)).keySet());
            boolean isStored = new BindingStore(existing).updateJob(record, bindings, change);
            deleteUnusedSecrets(isStored ? existing.record() : record);
            return isStored
                    ? Optional.of(new ReplacementDescriber(pluginFactory, existing, definition, validator.getSource())
                            .describeReplacement(SplitProgress.toPositions(progress), startPositions))
                    : Optional.empty();
        }
    }

    /// Keeps the definition of `existing`, whose secrets may be missing from this home or may have been rotated.
    Optional<String> tryUpdateSecrets(StoredJob existing) {
        Job originalJob = JobCodec.decodeJob(existing.record().original());
        BoundJob definition = existing.getDefinition();
        JobRecord record = resumeIfFailed(existing.record());
        if (getConfigResolver().isEquivalent(job, originalJob)) {
            Job newOriginal = getConfigResolver().externalizeSecrets(job, originalJob);
            Job updatedJob = definition.job().toBuilder()
                    .source(updateUnalteredSettings(
                            definition.job().source(), originalJob.source(), newOriginal.source()))
                    .format(updateUnalteredSettings(
                            definition.job().format(), originalJob.format(), newOriginal.format()))
                    .build();
            if (!updatedJob.equals(definition.job())) {
                record = record.withDefinition(
                        JobCodec.encode(new BoundJob(updatedJob, definition.binding())), JobCodec.encode(newOriginal));
            }
        }
        boolean isAltered = !getConfigResolver().isEquivalent(definition.job(), originalJob);
        return record.equals(existing.record())
                        || !existing.isLive()
                        || existing.getLedger().updateJob(record, progress -> progress)
                ? Optional.of("The job %s exists already%s, and keeps its progress."
                        .formatted(job.name(), isAltered ? ", with the changes that ALTER made" : ""))
                : Optional.empty();
    }

    private Map<Split, Position> resolveStartPositions(JobValidator validator, List<SplitProgress> progress) {
        validator.checkFormatConnection();
        Map<Split, Position> startPositions = validator.resolveStartPositions(progress);
        validator.warnIgnoredOptions(job.properties());
        validator.warnAboutOrder(startPositions.size());
        return startPositions;
    }

    private void warnOfOverlaps(JobRecord record, JobValidator validator, Set<Split> splits) {
        new OverlapDetector(pluginFactory, catalog)
                .listWarnings(getDatasource(), record, validator.getSource(), splits)
                .forEach(warningListener);
    }

    private String describeTables(TableName table) {
        if (!job.isMultiTable()) {
            return table.toString();
        }
        return table.schema() == null ? "many tables" : "tables of " + table.schema();
    }

    /// It keeps the previous table id, so that the job detects a table that was recreated without the loaded rows.
    private static TableBinding inheritBinding(TableBinding binding, Optional<TableBinding> previousBinding) {
        return previousBinding
                .filter(previous -> previous.isBound()
                        && (binding.isBound()
                                ? previous.table().equals(binding.table())
                                : previous.table()
                                        .name()
                                        .equalsIgnoreCase(binding.table().name())))
                .map(previous ->
                        binding.isBound() ? binding.inheritFrom(previous).withTableId(previous.tableId()) : previous)
                .orElse(binding);
    }

    /// Returns `current` with the value from `newOriginal` for each setting that no `ALTER` has changed.
    private static PluginConfig updateUnalteredSettings(
            PluginConfig current, PluginConfig original, PluginConfig newOriginal) {
        Map<String, List<String>> currentValues = current.settings().values();
        Map<String, List<String>> originalValues = original.settings().values();
        Settings unaltered = newOriginal
                .settings()
                .filterKeys(key -> Objects.equals(currentValues.get(key), originalValues.get(key)));
        return current.withSettings(current.settings().with(unaltered));
    }

    private JobRecord createRecord(Job userJob, JobKind kind, long id, JobRecord.State state, TableBinding binding) {
        Job storedJob = getConfigResolver().externalizeSecrets(userJob, null);
        Instant now = scheduler.instant();
        return new JobRecord(
                id,
                job.name(),
                kind,
                0,
                now,
                JobRecord.Status.of(state, now),
                JobCodec.encode(new BoundJob(getConfigResolver().applyDefaults(storedJob), binding)),
                JobCodec.encode(storedJob.withFileContent(null)),
                null);
    }

    private JobRecord resumeIfFailed(JobRecord record) {
        return record.status().state() == JobRecord.State.HALTED
                ? record.withStatus(JobRecord.Status.of(JobRecord.State.RUNNING, scheduler.instant()))
                : record;
    }

    private void deleteUnusedSecrets(JobRecord record) {
        new JobDeleter(catalog, datasources, getConfigResolver().secrets()).deleteUnusedSecrets(record);
    }

    private JobValidator openValidator() {
        return new JobValidator(pluginFactory, datasources, job, warningListener);
    }

    private JobConfigResolver getConfigResolver() {
        return pluginFactory.configResolver();
    }

    private Datasource getDatasource() {
        return datasources.getLedgerDatasource(job);
    }
}
