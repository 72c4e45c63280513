package io.millrace.core.fileload;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableIdentity;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.FileLoadSupport;
import io.millrace.core.internal.catalog.ArchivedJob;
import io.millrace.core.internal.catalog.JobArchive;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.internal.load.InternalSplits;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// The file load jobs of one table, reconciled with the current state of that table.
final class LoadHistory {
    /// Prefixes the stored table id of a job whose rows were found missing, since other files may fill the table
    /// later.
    private static final String EMPTIED_PREFIX = "emptied:";

    /// The job of one file.
    ///
    /// @param ambiguity why it is unknown whether the table has the job's rows; `null` if the progress is valid
    record Entry(
            JobRecord record,
            BoundJob definition,
            List<SplitProgress> progress,
            boolean isArchived,
            @Nullable String ambiguity) {
        LoadCounters getCounters() {
            return LoadCounters.total(progress);
        }
    }

    private final Sink sink;
    private final Ledger ledger;
    private final JobArchive archive;
    private final InstantSource clock;
    private final List<ArchivedJob> archiveUpdates = new ArrayList<>();
    private final List<Entry> entries = new ArrayList<>();
    private final Set<String> usedNames = new HashSet<>();
    private final Map<String, TableIdentity> matchesByTableId = new HashMap<>();
    private final Table table;
    private final RowPresence rows;
    private int resetCount;
    private boolean isStale;

    private LoadHistory(
            Sink sink, InstantSource clock, TableName name, boolean isNewTable, Set<String> requestedNames) {
        this.sink = sink;
        this.clock = clock;
        ledger = new Ledger(sink);
        archive = new JobArchive(ledger);
        List<Entry> stored = readEntries(name, requestedNames);
        // The table is read after the progress, so that rows which another load commits meanwhile do not appear to be
        // missing.
        table = sink.describe(name);
        rows = stored.isEmpty() ? RowPresence.UNKNOWN : sink.findRows(table);
        // If a new table has rows, a concurrent load has written them, so its jobs are reconciled by table id.
        stored.forEach(entry -> reconcileEntry(entry, isNewTable && rows == RowPresence.ABSENT));
        isStale |= !archive.storeEntries(archiveUpdates);
    }

    /// Reads the history of the table `name`. Resets all its jobs if the table was replaced and is empty.
    ///
    /// @param isNewTable whether this load has created the table, which the table id may not show
    /// @param requestedNames the names that the jobs of the requested files would have if the files are new
    static LoadHistory read(
            Sink sink,
            InstantSource clock,
            TableName name,
            boolean isNewTable,
            Set<String> requestedNames,
            Consumer<DetectionWarning> warningListener) {
        LoadHistory history;
        int resetCount = 0;
        do {
            history = new LoadHistory(sink, clock, name, isNewTable, requestedNames);
            resetCount += history.resetCount;
        } while (history.isStale);
        if (resetCount > 0) {
            warningListener.accept(DetectionWarning.of("Table %s was replaced, so the progress of %s is reset."
                    .formatted(name, Wording.formatCount(resetCount, "file"))));
        }
        return history;
    }

    /// Returns the committed source positions of all jobs.
    List<FileLoadSupport.JobPosition<Entry>> listPositions() {
        return entries.stream()
                .flatMap(entry -> entry.progress().stream()
                        .filter(split -> !InternalSplits.isInternal(split.split()))
                        .map(split -> new FileLoadSupport.JobPosition<>(entry, split.split(), split.nextPosition())))
                .toList();
    }

    /// Returns `name`, with a suffix if the job of an earlier file at the same path has that name.
    String findUnusedName(String name) {
        String candidate = name;
        for (int suffix = 2; usedNames.contains(candidate); suffix++) {
            candidate = name + "_" + suffix;
        }
        return candidate;
    }

    /// Returns whether the table was empty before this load wrote any row.
    boolean wasTableEmpty() {
        return rows == RowPresence.ABSENT;
    }

    /// Records the user's decision that the progress of `job` is valid for the current table.
    void confirmProgress(JobRecord job) {
        var _ = ledger.updateJob(BoundJob.withTableId(job, table.id()), progress -> progress);
    }

    /// Moves the job `name` from the archive to the ledger, if it is archived.
    void restoreJob(String name) {
        var _ = archive.restoreFileLoad(name, clock.instant());
    }

    private List<Entry> readEntries(TableName name, Set<String> requestedNames) {
        var latest = new LinkedHashMap<String, JobRecord>();
        ledger.listJobs().stream()
                .filter(job -> job.kind() == JobKind.FILE_LOAD)
                .forEach(job -> latest.put(job.name(), job));
        var entriesByName = new LinkedHashMap<String, Entry>();
        for (JobRecord job : latest.values()) {
            readDefinition(job, requestedNames.contains(job.name()))
                    .filter(definition -> definition.binding().table().equals(name))
                    .map(definition -> new Entry(job, definition, ledger.readProgress(job.id()), false, null))
                    .ifPresent(entry -> entriesByName.put(job.name(), entry));
        }
        for (ArchivedJob job : archive.listEntries(JobKind.FILE_LOAD)) {
            BoundJob definition = BoundJob.of(job.record());
            if (definition.binding().table().equals(name)) {
                var entry = new Entry(job.record(), definition, job.progress(), true, null);
                entriesByName.merge(job.record().name(), entry, LoadHistory::selectLatest);
            }
        }
        return entriesByName.values().stream()
                .filter(entry -> !entry.progress().isEmpty())
                .sorted(Comparator.comparingLong(entry -> entry.record().id()))
                .toList();
    }

    /// A job that was archived after its record was read has no stored progress.
    private static Entry selectLatest(Entry stored, Entry archived) {
        boolean isMoved = archived.record().id() == stored.record().id()
                && archived.record().revision() >= stored.record().revision()
                && stored.progress().isEmpty();
        return isMoved || archived.record().id() > stored.record().id() ? archived : stored;
    }

    /// A corrupt job of another file must not block this load.
    private static Optional<BoundJob> readDefinition(JobRecord job, boolean isRequired) {
        try {
            return Optional.of(BoundJob.of(job));
        } catch (InvalidJobException e) {
            if (isRequired) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void reconcileEntry(Entry entry, boolean isNewTable) {
        String storedId = entry.definition().binding().tableId();
        boolean wasEmptied = storedId.startsWith(EMPTIED_PREFIX);
        String earlierId = storedId.substring(wasEmptied ? EMPTIED_PREFIX.length() : 0);
        TableIdentity match = matchesByTableId.computeIfAbsent(earlierId, id -> sink.compareTable(id, table));
        boolean hasLoadedRows = entry.getCounters().loaded() > 0;
        String ambiguity = null;
        if ((isNewTable && hasLoadedRows)
                || (match == TableIdentity.REPLACED && (rows == RowPresence.ABSENT || !hasLoadedRows))) {
            resetJob(entry);
            return;
        } else if (match == TableIdentity.REPLACED) {
            ambiguity = "the table has been replaced or rebuilt since, and %s rows"
                    .formatted(rows == RowPresence.PRESENT ? "has" : "may have");
        } else if (wasEmptied || (match == TableIdentity.UNKNOWN && hasLoadedRows && rows != RowPresence.PRESENT)) {
            ambiguity = "the table %s since, and the catalog cannot distinguish a truncated table from a new one"
                    .formatted(rows == RowPresence.UNKNOWN ? "may have been emptied" : "has been emptied");
            if (!wasEmptied) {
                storeTableId(entry, EMPTIED_PREFIX + table.id());
            }
        } else if (!storedId.equals(table.id())) {
            storeTableId(entry, table.id());
        }
        entries.add(new Entry(entry.record(), entry.definition(), entry.progress(), entry.isArchived(), ambiguity));
        usedNames.add(entry.record().name());
    }

    /// Stops the job and deletes its progress in one transaction, so that its file is treated as new.
    private void resetJob(Entry entry) {
        JobRecord record = entry.record().withStatus(JobRecord.Status.finished(clock.instant()));
        resetCount += updateJob(entry, record, _ -> List.of()) ? 1 : 0;
    }

    private void storeTableId(Entry entry, String tableId) {
        var _ = updateJob(entry, BoundJob.withTableId(entry.record(), tableId), progress -> progress);
    }

    /// Returns `false` if the job was changed concurrently.
    private boolean updateJob(Entry entry, JobRecord record, UnaryOperator<List<SplitProgress>> change) {
        if (entry.isArchived()) {
            archiveUpdates.add(ArchivedJob.createNextRevision(record, change.apply(entry.progress())));
            return true;
        }
        boolean isStored = ledger.updateJob(record, change);
        isStale |= !isStored;
        return isStored;
    }
}
