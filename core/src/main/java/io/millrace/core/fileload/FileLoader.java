package io.millrace.core.fileload;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.FileLoadSupport;
import io.millrace.core.Millrace;
import io.millrace.core.fileload.FileLoadResult.Outcome;
import io.millrace.core.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Loads files into a table of the target. A file is recognized by its content, so a repeated load continues where
/// the previous one ended, even after the file was renamed, compressed or appended to.
public final class FileLoader {
    private final Millrace millrace;
    private final FileLoadSupport source;

    public FileLoader(Millrace millrace, FileLoadSupport source) {
        this.millrace = millrace;
        this.source = source;
    }

    /// Detects the format of every file, and then loads the files in order until one fails or is cancelled.
    ///
    /// @return a result for each file that was processed, with the conflicts last
    /// @throws InvalidJobException if a file is missing, its format is ambiguous, or its job cannot be defined
    public List<FileLoadResult> loadFiles(FileLoadRequest request, FileLoadListener listener) {
        List<Path> files =
                request.files().stream().map(FileLoader::resolveFile).distinct().toList();
        Sink sink = millrace.getDatasources().getTargetSink();
        var planner = new FileJobPlanner(millrace, sink, source, request, listener);
        boolean isNewTable = request.createsTable() && !planner.hasTable();
        List<Job> jobs = isNewTable ? planner.createTableAndPlanJobs(files) : planner.planJobs(files);
        Set<String> jobNames = jobs.stream().map(Job::name).collect(toSet());
        var history = LoadHistory.read(
                sink, millrace.getScheduler(), jobs.getFirst().table(), isNewTable, jobNames, listener::onWarning);
        Map<Path, FileLoadSupport.Match<LoadHistory.Entry>> matches = source.matchFiles(history.listPositions(), files);

        var results = new ArrayList<FileLoadResult>();
        var conflicts = new ArrayList<FileLoadResult>();
        for (int index = 0; index < files.size(); index++) {
            Path file = files.get(index);
            FileLoadResult result = new FileLoadExecution(
                            millrace, source, history, file, jobs.get(index), matches.get(file))
                    .loadFile(request.rerunPolicy(), listener);
            if (result.outcome() == Outcome.CONFLICT) {
                // The other files do not depend on how a conflict is resolved.
                conflicts.add(result);
                continue;
            }
            listener.onResult(result);
            results.add(result);
            if (!result.isComplete()) {
                break;
            }
        }
        conflicts.forEach(listener::onResult);
        millrace.lifecycle().archiveFinishedJobs(JobKind.FILE_LOAD);
        results.addAll(conflicts);
        return results;
    }

    /// Returns the real path of `file`.
    ///
    /// @throws InvalidJobException if it is not a regular file
    public static Path resolveFile(Path file) {
        try {
            if (Files.isRegularFile(file)) {
                return file.toRealPath();
            }
        } catch (IOException e) {
            throw new InvalidJobException("Cannot read %s (%s).".formatted(file, e), e);
        }
        throw new InvalidJobException(
                Files.exists(file) || file.toString().equals("-")
                        ? "%s is not a regular file. The input is read twice, so pipes and directories are not supported."
                                .formatted(file)
                        : "File %s does not exist.".formatted(file.toAbsolutePath()));
    }

    /// Returns `error` with the name of `file` before its reason.
    static InvalidJobException addFileName(Path file, InvalidJobException error) {
        return new InvalidJobException(file.getFileName() + ": " + error.getReason(), error.getRemediations(), error);
    }
}
