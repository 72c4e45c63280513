package io.millrace.core.fileload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import io.millrace.api.InvalidJobException;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.FileLoadSupport;
import io.millrace.core.Millrace;
import io.millrace.core.inference.SchemaInferrer;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.PluginConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/// Builds the job of each file as if the file were new, with its detected format and columns.
record FileJobPlanner(
        Millrace millrace, Sink sink, FileLoadSupport source, FileLoadRequest request, FileLoadListener listener) {
    private static final int MAX_FILE_NAME_LENGTH = 40;
    private static final int HASH_LENGTH = 12;

    private interface FormatDetector {
        Job detectFormat(Job job, List<String> formats, Consumer<DetectionWarning> warningListener);
    }

    boolean hasTable() {
        try {
            var _ = resolveTableName();
            return true;
        } catch (InvalidJobException _) {
            // Any cause other than a missing table recurs after the table is created.
            return false;
        }
    }

    /// Returns the jobs that load `files` into the existing table.
    List<Job> planJobs(List<Path> files) {
        TableName table = resolveTableName();
        SchemaInferrer inferrer = createInferrer();
        return files.stream()
                .map(file -> {
                    Job job = createJob(file, table);
                    String policy = request.createsTable() && job.columns().isEmpty() ? "add_columns" : "ignore";
                    return detectFormat(
                            file,
                            job.toBuilder()
                                    .property(JobOptions.SCHEMA_EVOLUTION.name(), policy)
                                    .build(),
                            inferrer::detectFormat);
                })
                .toList();
    }

    /// Creates the table with a schema that is inferred from all `files`, and returns their jobs.
    List<Job> createTableAndPlanJobs(List<Path> files) {
        SchemaInferrer inferrer = createInferrer();
        List<Job> inferredJobs = files.stream()
                .map(file -> detectFormat(file, createJob(file, request.table()), inferrer::inferJob))
                .toList();
        String statement = inferrer.generateCreateTable(request.table(), listener::onWarning);
        listener.onCreateTable(statement);
        // A sink that generates DDL can also execute it.
        try (var session = ((SqlSessionProvider) sink).openSession()) {
            var _ = session.execute(statement);
        }
        // The job name depends on the table name in the database's catalog, which is known only at this point.
        TableName table = resolveTableName();
        return IntStream.range(0, files.size())
                .mapToObj(i -> createJob(files.get(i), table).toBuilder()
                        .columns(inferredJobs.get(i).columns())
                        .format(inferredJobs.get(i).format())
                        .properties(inferredJobs.get(i).properties())
                        .build())
                .toList();
    }

    private SchemaInferrer createInferrer() {
        return millrace.inference().withFlattening(request.flattenDepth());
    }

    private TableName resolveTableName() {
        return millrace.retryWhileLocked(() -> sink.describe(request.table())).name();
    }

    private Job detectFormat(Path file, Job job, FormatDetector detector) {
        try {
            return detector.detectFormat(
                    job,
                    request.formatSelector().apply(file),
                    warning -> listener.onWarning(new DetectionWarning(
                            file.getFileName() + ": " + warning.reason(), warning.remediations())));
        } catch (InvalidJobException e) {
            throw FileLoader.addFileName(file, e);
        }
    }

    /// The name and the comment are persisted, and must remain those that release 0.1.0 generated.
    private Job createJob(Path file, TableName table) {
        String fileName =
                Ascii.truncate(String.valueOf(file.getFileName()).replaceAll("\\W", "_"), MAX_FILE_NAME_LENGTH, "");
        String hash = Hashing.sha256()
                .hashString(file + "\0" + table, UTF_8)
                .toString()
                .substring(0, HASH_LENGTH);
        Job.Builder builder = Job.builder("load_%s_%s".formatted(fileName, hash), table);
        request.jobCustomizer().accept(builder);
        Job job = builder.source(new PluginConfig(source.getSourceType(), source.createPathSettings(file)))
                .comment("millrace load")
                .build();
        if (job.format().settings().values().keySet().stream().anyMatch(EnvelopeType.OPTION::matchesKey)) {
            throw new InvalidJobException(
                    "A file load does not apply change events. Remove ENVELOPE, or create a routine load with FROM STREAM (TYPE = 'FILE', ...).");
        }
        return job;
    }
}
