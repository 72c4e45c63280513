package io.millrace.core.fileload;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.source.FileLoadSupport;
import io.millrace.api.source.FileLoadSupport.Relation;
import io.millrace.core.Millrace;
import io.millrace.core.fileload.FileLoadRequest.RerunPolicy;
import io.millrace.core.fileload.FileLoadResult.Outcome;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Defines, resumes and runs the job of one file.
final class FileLoadExecution {
    private final Millrace millrace;
    private final LoadHistory history;
    private final Path file;
    private final Job job;
    private final FileLoadSupport.@Nullable Match<LoadHistory.Entry> match;
    private final Duration startTime;

    /// @param match the job that has read from `file` before, or `null` if the file is new
    FileLoadExecution(
            Millrace millrace,
            FileLoadSupport source,
            LoadHistory history,
            Path file,
            Job plannedJob,
            FileLoadSupport.@Nullable Match<LoadHistory.Entry> match) {
        this.millrace = millrace;
        this.history = history;
        this.file = file;
        this.match = match;
        startTime = millrace.getScheduler().getMonotonicTime();
        job = plannedJob.toBuilder()
                .name(
                        match == null
                                ? history.findUnusedName(plannedJob.name())
                                : match.job().record().name())
                .source(new PluginConfig(
                        source.getSourceType(), plannedJob.source().settings().with(source.getCompleteFileSettings())))
                .build();
    }

    FileLoadResult loadFile(RerunPolicy policy, FileLoadListener listener) {
        LoadCounters stored = match == null ? LoadCounters.ZERO : match.job().getCounters();
        MillraceException conflict = findConflict(policy);
        if (conflict != null) {
            return createResult(Outcome.CONFLICT, stored, stored, conflict);
        }
        try {
            if (!defineJob(policy)) {
                return createResult(Outcome.ALREADY_LOADED, stored, stored, null);
            }
        } catch (InvalidJobException e) {
            throw FileLoader.addFileName(file, e);
        }
        LoadCounters previous = millrace.getCounters(job.name());
        // The current settings may accept rows that earlier runs rejected.
        if (job.mode() != WriteMode.REPLACE && !millrace.rejects(job.name(), 1).isEmpty()) {
            var _ = millrace.lifecycle().replayRejects(job.name(), false);
        }
        Optional<JobEvent.StateChanged> finalState =
                listener.runJob(file, job.name(), () -> millrace.startUntilCaughtUp(List.of(job.name())));
        LoadCounters total = millrace.getCounters(job.name());
        if (finalState.isPresent() && !isAtEndOfFile(finalState.get().state())) {
            return createResult(
                    Outcome.FAILED, previous, total, finalState.get().toException());
        }
        // The paused state records that no process is loading the file.
        var _ = millrace.lifecycle().pause(job.name());
        boolean isUnchanged =
                previous.read() > 0 && total.read() == previous.read() && total.loaded() == previous.loaded();
        return createResult(
                finalState.isEmpty() ? Outcome.CANCELLED : isUnchanged ? Outcome.ALREADY_LOADED : Outcome.LOADED,
                previous,
                total,
                null);
    }

    /// Returns an error if `policy` does not determine how the file continues.
    private @Nullable MillraceException findConflict(RerunPolicy policy) {
        if (match == null
                || policy == RerunPolicy.RESTART
                || match.job().getCounters().loaded() == 0) {
            return null;
        }
        String loadedRows = Wording.formatCount(match.job().getCounters().loaded(), "row");
        String fileName = Wording.escapeControlCharacters(String.valueOf(file.getFileName()));
        if (match.relation() == Relation.CHANGED) {
            return new MillraceException(
                    ErrorCode.SOURCE_DATA_LOSS,
                    "%s has changed within the part that was loaded (%s).".formatted(fileName, loadedRows),
                    suggestRestart("To load it from its start"));
        } else if (match.job().ambiguity() != null && policy != RerunPolicy.KEEP_PROGRESS) {
            return new MillraceException(
                    ErrorCode.TABLE_REPLACED,
                    "An earlier run loaded %s of %s into %s, but %s."
                            .formatted(
                                    loadedRows,
                                    fileName,
                                    job.table(),
                                    match.job().ambiguity()),
                    Remediation.of(
                            Remediation.Action.RESUME_RUN,
                            "If the table has those rows or does not need them",
                            Job.quoteName(job.name())),
                    suggestRestart("If they are missing"));
        }
        return null;
    }

    /// Stores the job in the running state, with the progress of earlier runs unless the file starts over.
    ///
    /// @return `false` if earlier runs have left no work
    /// @throws InvalidJobException if continuing could duplicate rows, or parse one file with two value formats
    private boolean defineJob(RerunPolicy policy) {
        Job definition = job;
        if (match != null) {
            LoadHistory.Entry previous = match.job();
            JobRecord.State state = previous.record().status().state();
            LoadCounters counters = previous.getCounters();
            if (policy == RerunPolicy.RESTART || match.relation() == Relation.CHANGED) {
                if (state != JobRecord.State.STOPPED) {
                    history.restoreJob(job.name());
                    var _ = millrace.lifecycle().stop(job.name());
                }
            } else if (counters.loaded() > 0 && state == JobRecord.State.STOPPED) {
                throw new InvalidJobException(
                        "The job that loads this file was stopped after it had loaded %s."
                                .formatted(Wording.formatCount(counters.loaded(), "row")),
                        List.of(suggestRestart("To load the file from its start")));
            } else if (counters.loaded() > 0) {
                definition = inheritValueFormats(previous.definition().job(), counters.loaded());
                if (previous.ambiguity() != null) {
                    history.restoreJob(job.name());
                    history.confirmProgress(millrace.getJobRecord(job.name()));
                }
                if (match.relation() == Relation.COMPLETE
                        && state == JobRecord.State.PAUSED
                        && counters.rejected() == 0) {
                    return false;
                }
            }
        }
        var _ = millrace.create(definition, JobKind.FILE_LOAD, CreateMode.REPLACE, true);
        var _ = millrace.lifecycle().resume(job.name(), JobKind.FILE_LOAD, false);
        return true;
    }

    /// Returns the job with the date, timestamp and number formats with which `previous` has loaded rows.
    private Job inheritValueFormats(Job previous, long loadedCount) {
        Settings settings = job.format().settings();
        for (Option<?> option : ValueFormatOptions.OPTIONS) {
            List<String> previousValue = previous.format().settings().values().get(option.name());
            List<String> currentValue = settings.values().get(option.name());
            if (previousValue != null && currentValue != null && !previousValue.equals(currentValue)) {
                String literal = Wording.quote(previousValue.getFirst());
                throw new InvalidJobException(
                        "An earlier run loaded %s with %s = %s, but this run would use %s."
                                .formatted(
                                        Wording.formatCount(loadedCount, "row"),
                                        option.name(),
                                        literal,
                                        Wording.quote(currentValue.getFirst())),
                        List.of(
                                Remediation.setOption(
                                        "If those rows are correct", option.name(), literal.replace("\\", "\\\\")),
                                suggestRestart("Otherwise delete them. To load the file from its start")));
            }
            settings = previousValue == null ? settings : settings.with(option.name(), previousValue.getFirst());
        }
        return job.withFormatSettings(settings);
    }

    /// A concurrent load of the same file pauses the job when it reaches the end.
    private boolean isAtEndOfFile(ExecutionState state) {
        return state == ExecutionState.CAUGHT_UP
                || (state == ExecutionState.PAUSED
                        && millrace.report(job.name()).splits().stream()
                                .allMatch(split ->
                                        split.lag().orElse(file.toFile().length()) == 0));
    }

    private Remediation suggestRestart(String purpose) {
        return Remediation.of(Remediation.Action.RESTART_RUN, purpose, Job.quoteName(job.name()));
    }

    private FileLoadResult createResult(
            Outcome outcome, LoadCounters previous, LoadCounters total, @Nullable MillraceException error) {
        Duration elapsed = millrace.getScheduler().getMonotonicTime().minus(startTime);
        return new FileLoadResult(file, job, outcome, previous, total, elapsed, history.wasTableEmpty(), error);
    }
}
