package io.millrace.sql;

import com.google.common.base.Ascii;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Format;
import io.millrace.api.sink.TableName;
import io.millrace.core.inference.InferredJob;
import io.millrace.core.inference.SchemaInferrer;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.PluginCatalog;
import io.millrace.toolkit.Identifiers;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/// The names, the candidate formats and the text of the script that is inferred from a topic or a file.
public final class InferredScript {
    private static final int MAX_JOB_NAME_LENGTH = 64;

    private InferredScript() {}

    /// Returns the default table name for the topic or file `inputName`.
    public static String deriveTableName(String inputName) {
        return Identifiers.toColumnNames(List.of(inputName)).getFirst();
    }

    /// Returns a builder for the job that loads `table`.
    public static Job.Builder createJobBuilder(TableName table) {
        return Job.builder(formatJobName("load_", table.name()), table);
    }

    /// Returns the format that the extension of `schema_file` implies, or else all formats. CSV is last, since any
    /// text can be parsed as CSV.
    public static List<String> listCandidateFormats(PluginCatalog plugins, Settings formatSettings) {
        return formatSettings.getValues("schema_file").stream()
                .findFirst()
                .map(path -> List.of(path.matches("(?is).*\\.(avsc|json)") ? "avro" : "protobuf"))
                .orElseGet(() -> plugins.listNames(Format.class).stream()
                        .sorted(Comparator.comparing("csv"::equals))
                        .toList());
    }

    /// Returns the job to print: for change events without a user-specified table, one that loads all tables.
    public static Job selectJob(InferredJob inferred, String inputName, boolean hasUserTable) {
        return hasUserTable || inferred.job().findEnvelope().isEmpty()
                ? inferred.job()
                : MirrorJobFactory.createMultiTableJob(inferred, inputName);
    }

    /// Returns the statement of `job`, preceded by a `CREATE TABLE` unless the job has an envelope and creates its
    /// tables itself.
    public static String formatScript(Job job, SchemaInferrer inferrer, Consumer<DetectionWarning> warningListener) {
        String createJob = StatementFormatter.formatCreate(job);
        return job.findEnvelope().isPresent()
                ? createJob
                : "%s;\n\n%s".formatted(inferrer.generateCreateTable(job.table(), warningListener), createJob);
    }

    /// Returns whether `value` is a secret of `option` that a script must not contain, as opposed to a reference.
    public static boolean isLiteralSecret(Option<?> option, String value) {
        return option.isSecret(value) && !SecretResolver.isReference(value);
    }

    static String formatJobName(String prefix, String name) {
        return Ascii.truncate(prefix + name, MAX_JOB_NAME_LENGTH, "");
    }
}
