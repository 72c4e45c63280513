package io.millrace.server.console;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Strings;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Format;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Source;
import io.millrace.core.Millrace;
import io.millrace.core.inference.InferredJob;
import io.millrace.core.inference.SchemaInferrer;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.ClientPolicy;
import io.millrace.sql.InferredScript;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/// Infers the script for a Kafka topic, as `millrace infer` does.
record TopicInferrer(Millrace millrace, ClientPolicy policy) {
    private static final String SOURCE_TYPE = "kafka";

    /// The values of the console's form. An empty string selects the default.
    record Request(
            String topic,
            String schema,
            String table,
            String formatType,
            boolean flattensObjects,
            Map<String, String> sourceOptions,
            Map<String, String> formatOptions) {}

    /// The inferred script.
    ///
    /// @param script has `${form:KEY}` instead of the literal secret of the request's option `KEY`
    record Response(String script, List<Message> warnings) {}

    Response inferScript(Request request) {
        Settings formatSettings = Settings.of(request.formatOptions());
        List<String> formats = listFormats(request.formatType(), formatSettings);
        Job userJob = createJob(request);
        // The options that name files or hold secrets depend on the format, so each candidate is checked.
        List<Job> restrictedJobs = formats.stream()
                .map(format -> policy.restrictJob(userJob.toBuilder()
                        .format(new PluginConfig(format, formatSettings))
                        .build()))
                .toList();

        var warnings = new ArrayList<Message>();
        Consumer<DetectionWarning> warningListener =
                warning -> warnings.add(Message.of(warning.reason(), warning.remediations()));
        SchemaInferrer inferrer =
                millrace.inference().withFlattening(request.flattensObjects() ? SchemaInferrer.MAX_FLATTEN_DEPTH : 0);
        InferredJob inferred = inferrer.inferJobOrMirror(restrictedJobs.getFirst(), formats, warningListener);
        Job job = InferredScript.selectJob(
                inferred, request.topic(), !request.table().isEmpty());
        job.findEnvelope()
                .ifPresent(envelope -> warningListener.accept(DetectionWarning.of(
                        "The messages are change events of %s, so the job creates and updates their tables."
                                .formatted(envelope),
                        Remediation.setOption("To load each event as one row instead", "json_root", "'$'"))));
        Job displayedJob = job.toBuilder()
                // CREATE adds the server's file root again.
                .properties(job.properties().filterKeys(key -> !JobOptions.FILE_ROOT.matchesKey(key)))
                .source(replaceSecrets(Source.class, job.source(), request.sourceOptions()))
                .format(replaceSecrets(Format.class, job.format(), request.formatOptions()))
                .build();
        return new Response(InferredScript.formatScript(displayedJob, inferrer, warningListener), warnings);
    }

    private Job createJob(Request request) {
        var table = new TableName(
                Strings.emptyToNull(request.schema()),
                request.table().isEmpty() ? InferredScript.deriveTableName(request.topic()) : request.table());
        Settings userSettings =
                Settings.of(request.sourceOptions()).normalizeKeys(listOptions(Source.class, SOURCE_TYPE));
        Settings settings = Settings.NONE
                .with("kafka_topic", request.topic())
                .with("kafka_offsets", "OFFSET_BEGINNING")
                .with(userSettings);
        return InferredScript.createJobBuilder(table)
                .source(new PluginConfig(SOURCE_TYPE, settings))
                .format(new PluginConfig("csv", Settings.NONE))
                .build();
    }

    /// Returns `formatType`, or else the candidates that declare the most keys of `settings`.
    private List<String> listFormats(String formatType, Settings settings) {
        if (!formatType.isEmpty()) {
            return List.of(formatType);
        }
        return InferredScript.listCandidateFormats(millrace.getPlugins(), settings).stream()
                .collect(groupingBy(format -> countDeclaredKeys(format, settings), TreeMap::new, toList()))
                .lastEntry()
                .getValue();
    }

    private long countDeclaredKeys(String format, Settings settings) {
        return settings.values().keySet().stream()
                .filter(key -> listOptions(Format.class, format).stream().anyMatch(option -> option.matchesKey(key)))
                .count();
    }

    private PluginConfig replaceSecrets(Class<?> kind, PluginConfig config, Map<String, String> userOptions) {
        Settings settings = config.settings();
        for (Option<?> option : listOptions(kind, config.type())) {
            for (Map.Entry<String, String> entry : userOptions.entrySet()) {
                if (option.matchesKey(entry.getKey()) && InferredScript.isLiteralSecret(option, entry.getValue())) {
                    settings = settings.with(option.name(), "${form:%s}".formatted(entry.getKey()));
                }
            }
        }
        return config.withSettings(settings);
    }

    private List<Option<?>> listOptions(Class<?> kind, String type) {
        return millrace.getPlugins().find(kind, type).options();
    }
}
