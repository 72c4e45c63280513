package io.millrace.core.internal.catalog;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobDiff;
import io.millrace.core.job.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Logs the changes of watched jobs by comparing successive reads of their ledgers. So each change is logged once,
/// whichever process has made it. Thread-safe: reads may be concurrent, and may complete in any order.
public final class JobChangeTracker {
    /// @param firstReadNumber the value of [#readCount] when the job was first seen
    private record TrackedJob(Datasource datasource, JobRecord record, long firstReadNumber) {}

    /// @param jobName `null` for all jobs of the ledger
    private record ReadScope(
            Datasource datasource, @Nullable String jobName) {}

    private final JobLog log;
    private final UnaryOperator<Job> redactor;
    private final Map<JobIdentity, TrackedJob> trackedJobs = new HashMap<>();

    /// A read that started before a job was dropped may still return it.
    private final Set<JobIdentity> droppedJobs = new HashSet<>();

    private final Set<ReadScope> completedScopes = new HashSet<>();
    private final Set<String> watchedNames = new HashSet<>();
    private final AtomicLong readCount = new AtomicLong();
    private boolean watchesRoutineLoads;

    /// Creates a tracker that watches no job.
    ///
    /// @param redactor masks the secrets of a definition
    public JobChangeTracker(JobLog log, UnaryOperator<Job> redactor) {
        this.log = log;
        this.redactor = redactor;
    }

    /// Logs the later changes of the jobs named `jobName`.
    public synchronized void watchJob(String jobName) {
        watchedNames.add(jobName);
    }

    /// Logs the later changes of all current and future routine loads.
    public synchronized void watchRoutineLoads() {
        watchesRoutineLoads = true;
    }

    /// Returns the result of `read`, and logs how it differs from earlier reads.
    ///
    /// @param jobName the name by which `read` selects jobs, or `null` if it returns all jobs of `datasource`
    List<JobRecord> trackRead(Datasource datasource, @Nullable String jobName, Supplier<List<JobRecord>> read) {
        long readNumber = readCount.incrementAndGet();
        List<JobRecord> records = read.get();
        compareRecords(new ReadScope(datasource, jobName), readNumber, records);
        return records;
    }

    private synchronized void compareRecords(ReadScope scope, long readNumber, List<JobRecord> records) {
        Set<JobIdentity> identities = records.stream().map(JobIdentity::new).collect(toSet());
        List<JobRecord> missingRecords = trackedJobs.entrySet().stream()
                .filter(entry ->
                        scope.jobName() == null || entry.getKey().name().equals(scope.jobName()))
                .filter(entry -> !identities.contains(entry.getKey()))
                .map(Map.Entry::getValue)
                .filter(job -> job.datasource().equals(scope.datasource()) && job.firstReadNumber() < readNumber)
                .map(TrackedJob::record)
                .toList();
        missingRecords.forEach(this::removeJob);
        records.forEach(record -> compareRecord(scope.datasource(), record));
        completedScopes.add(scope);
    }

    private void removeJob(JobRecord record) {
        trackedJobs.remove(new JobIdentity(record));
        droppedJobs.add(new JobIdentity(record));
        // The record of a finished batch run is removed automatically, which is no change to a user's job.
        if (isWatched(record) && record.kind() == JobKind.ROUTINE_LOAD) {
            if (record.status().state() != JobRecord.State.STOPPED) {
                log.logMessage(record.name(), "stopped", "stopped.");
            }
            log.logMessage(record.name(), "dropped", "dropped.");
        }
    }

    private void compareRecord(Datasource datasource, JobRecord record) {
        var identity = new JobIdentity(record);
        TrackedJob previous = trackedJobs.get(identity);
        if (previous == null) {
            // A ledger can have thousands of file loads.
            if ((record.kind() == JobKind.ROUTINE_LOAD || isWatched(record)) && !droppedJobs.contains(identity)) {
                trackedJobs.put(identity, new TrackedJob(datasource, record, readCount.get()));
                logIfCreated(datasource, record);
            }
        } else if (record.revision() > previous.record().revision()) {
            trackedJobs.put(identity, new TrackedJob(datasource, record, previous.firstReadNumber()));
            if (isWatched(record)) {
                logChanges(previous.record(), record);
            }
        }
    }

    /// A job is new if an earlier read would have returned it.
    private void logIfCreated(Datasource datasource, JobRecord record) {
        if (isWatched(record)
                && record.kind() == JobKind.ROUTINE_LOAD
                && (completedScopes.contains(new ReadScope(datasource, null))
                        || completedScopes.contains(new ReadScope(datasource, record.name())))) {
            log.logMessage(record.name(), "created", describeCreation(record));
            if (record.status().state() != JobRecord.State.RUNNING) {
                log.logStoredState(record.name(), record.status());
            }
        }
    }

    /// Several statements of another process can fall between two reads. They are logged in their only valid order.
    private void logChanges(JobRecord before, JobRecord after) {
        String name = after.name();
        boolean wasRunning = before.status().state() == JobRecord.State.RUNNING;
        boolean isRunning = after.status().state() == JobRecord.State.RUNNING;
        boolean hasNewStatus = !isSameTransition(before.status(), after.status());
        if (hasNewStatus && wasRunning) {
            if (isRunning) {
                log.logMessage(name, "paused", "paused.");
            } else {
                log.logStoredState(name, after.status());
            }
        }
        describeAlteration(before, after).ifPresent(message -> log.logMessage(name, "altered", message));
        if (hasNewStatus && (isRunning || !wasRunning)) {
            if (!wasRunning && isFromLaterRun(before.status(), after.status())) {
                log.logMessage(name, "resumed", "resumed.");
            }
            log.logStoredState(name, after.status());
        }
    }

    /// An `ALTER` of the positions removes the remediations of a failure, which is no change of the state.
    private static boolean isSameTransition(JobRecord.Status before, JobRecord.Status after) {
        return before.state() == after.state()
                && before.since().equals(after.since())
                && before.reason().equals(after.reason());
    }

    /// Only a running job can fail or get a new pause time.
    private static boolean isFromLaterRun(JobRecord.Status before, JobRecord.Status after) {
        return after.state() == JobRecord.State.HALTED
                || (after.state() == JobRecord.State.PAUSED && !after.since().equals(before.since()));
    }

    private boolean isWatched(JobRecord record) {
        return watchedNames.contains(record.name()) || (watchesRoutineLoads && record.kind() == JobKind.ROUTINE_LOAD);
    }

    private static String describeCreation(JobRecord record) {
        try {
            Job job = BoundJob.of(record).job();
            return "created. It loads %s from the source %s in the format %s."
                    .formatted(
                            job.isMultiTable() ? "many tables" : job.table(),
                            job.source().type(),
                            job.format().type());
        } catch (InvalidJobException _) {
            // A corrupt definition fails the job with this error when it starts.
            return "created.";
        }
    }

    /// A change of only the table binding is not an alteration: schema evolution reports its own changes.
    private Optional<String> describeAlteration(JobRecord before, JobRecord after) {
        if (before.definition().equals(after.definition())) {
            return Optional.empty();
        }
        try {
            var changes = new ArrayList<>(JobDiff.listChanges(
                    BoundJob.of(before).job(), BoundJob.of(after).job(), redactor));
            if (BoundJob.hasPositionsChangedSince(after, before.revision())) {
                changes.add("the positions");
            }
            return changes.isEmpty()
                    ? Optional.empty()
                    : Optional.of("altered. Changed %s.".formatted(String.join("; ", changes)));
        } catch (MillraceException _) {
            // One definition is corrupt, or its secrets cannot be identified because its plugin is not installed.
            return Optional.of("altered.");
        }
    }
}
