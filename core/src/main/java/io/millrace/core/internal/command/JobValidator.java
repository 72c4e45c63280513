package io.millrace.core.internal.command;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableCreator;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.ResolvedJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.load.ClauseValidator;
import io.millrace.core.internal.load.DryRun;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.internal.order.MergingReader;
import io.millrace.core.internal.order.OrderWarnings;
import io.millrace.core.internal.order.SampleDeduplicator;
import io.millrace.core.internal.tables.BindingStore;
import io.millrace.core.internal.tables.SimulatedTableResolver;
import io.millrace.core.internal.tables.TableBinder;
import io.millrace.core.internal.tables.TableRules;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.Scheduler;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Validates a job's definition against its table and its source before it is stored. It creates each plugin once.
public final class JobValidator implements AutoCloseable {
    private final JobPluginFactory pluginFactory;
    private final ResolvedJob resolvedJob;
    private final Job job;
    private final CommitProtocol commitProtocol;
    private final Sink sink;
    private final TableBinder binder;
    private final Consumer<String> warningListener;

    /// Validates everything in `userJob` that needs no server.
    JobValidator(
            JobPluginFactory pluginFactory,
            DatasourceRegistry datasources,
            Job userJob,
            Consumer<String> warningListener) {
        this.pluginFactory = pluginFactory;
        this.warningListener = warningListener;
        commitProtocol = datasources.getCommitProtocol(userJob, JobKind.ROUTINE_LOAD);
        resolvedJob = pluginFactory.resolveJob(userJob, warningListener);
        job = resolvedJob.job();
        sink = commitProtocol.getSink();
        binder = new TableBinder(
                job, resolvedJob.format(), resolvedJob.valueFormatOptions(), pluginFactory.getFunctions(), sink);
    }

    /// Binds the job to the current columns of its table, and has the sink validate the write plan. The binding is
    /// unbound if the job has no `ON`, or creates its table.
    public TableBinding bindTable() {
        commitProtocol.findDurabilityWarning().ifPresent(warningListener);
        return findTable(job.table(), null)
                .map(table -> prepareTable(TableBinding.of(job, table, warningListener), table))
                .orElseGet(this::validateUnboundJob);
    }

    /// Validates that the job can still write the columns of `binding`, and returns it with the current table id.
    /// The result is unbound if the job would create the table.
    TableBinding revalidateBinding(TableBinding binding) {
        return binding.isBound()
                ? findTable(binding.table(), null)
                        .map(table -> prepareTable(binding, table))
                        .orElseGet(this::validateUnboundJob)
                : bindTable();
    }

    /// Returns the new bindings of the tables that `storedJob`, which has no `ON`, has bound so far.
    ///
    /// @param bindsColumns whether `COLUMNS` is matched to the current columns again
    /// @param acceptsReplacement whether a table may have been replaced or dropped
    List<TableBinding> rebindTables(StoredJob storedJob, boolean bindsColumns, boolean acceptsReplacement) {
        return new BindingStore(storedJob)
                .listBindings().stream()
                        .map(previous -> TableBinder.findTable(sink, previous.table())
                                .map(table -> binder.prepareTable(
                                        bindsColumns
                                                ? TableBinding.of(job, table, warningListener)
                                                        .inheritFrom(previous)
                                                : previous,
                                        table))
                                .map(binding -> acceptsReplacement ? binding : binding.withTableId(previous.tableId()))
                                .orElse(acceptsReplacement ? TableBinding.createUnbound(previous.table()) : previous))
                        .toList();
    }

    /// Checks that the services that the format needs, such as a schema registry, accept its settings.
    void checkFormatConnection() {
        resolvedJob.getAuthenticatedFormat().checkConnection();
    }

    /// Returns `newJob` with the content of the format's file, exactly as it was validated.
    Job addFileContent(Job newJob) {
        return newJob.withFileContent(resolvedJob.format().getFileContent().orElse(null));
    }

    /// Returns the source, which has masks instead of its secrets if this process does not have them.
    Source getSource() {
        return resolvedJob.source();
    }

    /// Returns whether this process has the format's secrets.
    boolean hasFormatSecrets() {
        return resolvedJob.formatPlugin().secretFailure() == null;
    }

    /// Validates the source, and returns the start position of each split that has no `progress`.
    public Map<Split, Position> resolveStartPositions(List<SplitProgress> progress) {
        Map<Split, Position> knownPositions = SplitProgress.toPositions(progress);
        Source source = restoreSource(progress);
        // A split that appeared while the job was paused starts at its beginning, as if the job had been running.
        Map<Split, Position> selectedPositions = InternalSplits.filterSourceSplits(source, knownPositions);
        var startPositions = new HashMap<>(selectedPositions.isEmpty() ? Map.of() : source.discover(selectedPositions));
        startPositions.keySet().removeAll(knownPositions.keySet());
        startPositions.putAll(source.start(Sets.union(knownPositions.keySet(), Set.copyOf(startPositions.keySet()))));
        return startPositions;
    }

    /// Validates the source, and returns the start position of every split, including those that have `progress`.
    Map<Split, Position> resolveAllStartPositions(List<SplitProgress> progress) {
        return restoreSource(progress).start(Set.of());
    }

    /// Returns those of `splits` that the source's settings select.
    Set<Split> filterSelectedSplits(Set<Split> splits) {
        return splits.stream()
                .filter(split -> !InternalSplits.isTableSplit(split)
                        && resolvedJob.source().covers(split))
                .collect(toSet());
    }

    /// Returns those of `splits` that the settings would move, but that the source no longer has.
    Set<Split> findDeletedSplits(Set<Split> splits) {
        return resolvedJob.getAuthenticatedSource().findDeletedSplits(splits);
    }

    /// Warns of each of `userProperties` that has no effect on the job's target.
    void warnIgnoredOptions(Settings userProperties) {
        commitProtocol.listIgnoredOptions().stream()
                .filter(option -> userProperties.values().containsKey(option.name()))
                .forEach(option -> warningListener.accept(
                        "The property %s is stored, but has no effect here, because only Doris uses it."
                                .formatted(option.name())));
    }

    /// Warns where the job, which reads `splitCount` splits, cannot keep the source's order or use its workers.
    void warnAboutOrder(int splitCount) {
        OrderWarnings.listWarnings(job, resolvedJob.source(), splitCount).forEach(warningListener);
    }

    /// Returns the number of fields in the rows of a bounded source. An unbounded source is not contacted.
    public OptionalInt findFieldCount() {
        return resolvedJob.source().isBounded()
                ? resolvedJob.getAuthenticatedSource().width()
                : OptionalInt.empty();
    }

    /// Puts up to `maxMessages` messages through the job, and keeps up to `maxRows` rows of each outcome.
    ///
    /// @param newTable the job's table if it does not exist yet, or `null` to read it from the target
    public DryRunResult executeDryRun(Scheduler scheduler, @Nullable Table newTable, int maxMessages, int maxRows) {
        TableBinding binding = findTable(job.table(), newTable)
                .map(table -> checkFieldCount(TableBinding.of(job, table, warningListener), table))
                .orElseGet(this::validateUnboundJob);
        checkFormatConnection();
        LoadContext loadContext = createLoadContext(resolvedJob.getAuthenticatedFormat(), scheduler, binding);
        Source source = resolvedJob.getAuthenticatedSource();
        try (SampleDeduplicator deduplicator = MergingReader.isUsedBy(job, source)
                        ? new SampleDeduplicator(Objects.requireNonNull(loadContext.envelope()))
                        : null;
                var dryRun = new DryRun(
                        loadContext,
                        new SimulatedTableResolver(loadContext, binding, newTable, warningListener),
                        maxRows,
                        warningListener)) {
            return dryRun.readSample(
                    source, maxMessages, deduplicator == null ? (_, message) -> message : deduplicator::markRepetition);
        }
    }

    /// Returns `progress` with the splits of `startPositions` moved to those positions, or added if they are new.
    public static List<SplitProgress> applyStartPositions(
            List<SplitProgress> progress, Map<Split, Position> startPositions, Instant now) {
        Instant windowStart = SplitProgress.findWindowStart(progress, now);
        Map<Split, SplitProgress> progressBySplit = new LinkedHashMap<>();
        // The merge compares the states of all splits, so none of them is valid after a move.
        boolean movesSplit = progress.stream().anyMatch(split -> startPositions.containsKey(split.split()));
        progress.forEach(split -> progressBySplit.put(split.split(), movesSplit ? split.withOrderState("") : split));
        startPositions.forEach((split, position) -> progressBySplit.merge(
                split,
                SplitProgress.createInitial(split, position, windowStart),
                (previous, _) -> previous.withNextPosition(position).withSkipNextError(false)));
        return List.copyOf(progressBySplit.values());
    }

    @Override
    public void close() {
        resolvedJob.close();
    }

    private Source restoreSource(List<SplitProgress> progress) {
        Map<Split, Position> committedPositions = SplitProgress.toPositions(progress);
        committedPositions.keySet().removeIf(InternalSplits::isInternal);
        Source source = resolvedJob.getAuthenticatedSource();
        source.restorePositions(committedPositions);
        return source;
    }

    private LoadContext createLoadContext(Format format, Scheduler scheduler, TableBinding binding) {
        return LoadContext.create(
                pluginFactory,
                format,
                scheduler,
                new BoundJob(job, binding),
                JobKind.ROUTINE_LOAD,
                commitProtocol,
                List.of(),
                warning -> warningListener.accept(warning.text()));
    }

    /// Checks the job's table options, and returns the table `name` unless messages select or create the job's
    /// tables.
    ///
    /// @param newTable is returned instead of the target's table, unless it is `null`
    private Optional<Table> findTable(TableName name, @Nullable Table newTable) {
        TableRules.checkJob(job, resolvedJob.format(), sink);
        if (job.isMultiTable()) {
            return Optional.empty();
        } else if (newTable != null) {
            return Optional.of(newTable);
        }
        return job.properties().get(JobOptions.CREATE_TABLES)
                ? TableBinder.findTable(sink, name)
                : Optional.of(sink.describe(name));
    }

    private TableBinding validateUnboundJob() {
        var table = new TableName(
                ((MultiTableSink) sink).resolveSchema(job.table().schema()),
                job.table().name());
        TableBinding binding = TableBinding.createUnbound(table);
        ClauseValidator.validateExpressions(createLoadContext(resolvedJob.format(), Scheduler.SYSTEM, binding));
        if (job.properties().get(JobOptions.CREATE_TABLES)) {
            ((TableCreator) sink).checkCreatePrivileges(table);
        }
        return binding;
    }

    private TableBinding prepareTable(TableBinding binding, Table table) {
        return binder.prepareTable(checkFieldCount(binding, table), table);
    }

    /// Returns `binding`, if the source's rows have as many fields as the job expects for `table`.
    private TableBinding checkFieldCount(TableBinding binding, Table table) {
        List<String> fields = binder.listFields(binding.createWritePlan(job, table));
        int sourceFieldCount = findFieldCount().orElse(fields.size());
        if (sourceFieldCount != fields.size()) {
            throw new InvalidJobException(
                    "The source has %s, but the job expects %d: %s. They are matched by position, so specify the same number on both sides."
                            .formatted(
                                    Wording.formatCount(sourceFieldCount, "column"),
                                    fields.size(),
                                    Wording.quote(String.join(", ", fields))));
        }
        return binding;
    }
}
