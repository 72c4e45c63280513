package io.millrace.core.internal.envelope;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.json.JsonPath;
import io.millrace.schema.row.FieldSelection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Validates the options of a job's envelope, and creates it.
public final class EnvelopeFactory {
    private EnvelopeFactory() {}

    /// Returns the envelope of `job` in `format`, or `null` if the job has none.
    ///
    /// @throws InvalidJobException if the job's options or clauses cannot work with its envelope, or without one
    public static @Nullable Envelope createEnvelope(Job job, Format format) {
        Settings settings = job.format().settings();
        EnvelopeType type = job.findEnvelope().orElse(null);
        Map<String, String> pathsByArgument = new LinkedHashMap<>();
        job.streamExpressions().forEach(expression -> collectPaths(expression, pathsByArgument));
        for (Option<?> option : EnvelopeOptions.DEBEZIUM) {
            if (settings.find(option).isPresent() && type != EnvelopeType.DEBEZIUM) {
                throw new InvalidJobException(
                        "%s applies only to ENVELOPE = 'DEBEZIUM'. Remove it.".formatted(option.name()));
            }
        }
        if (type == null) {
            if (!pathsByArgument.isEmpty()) {
                throw new InvalidJobException(
                        ErrorCode.INVALID_JOB,
                        "The job calls envelope_field, but has no envelope.",
                        Remediation.setOption("If the messages are change events", EnvelopeType.OPTION.name(), ""));
            }
            return null;
        }
        checkFormat(job, type, format);
        checkClauses(job);
        if (type == EnvelopeType.DEBEZIUM) {
            var debeziumSettings = DebeziumSettings.of(job);
            return () -> new DebeziumReader(format, debeziumSettings, pathsByArgument);
        }
        return () -> type == EnvelopeType.CANAL
                ? new CanalReader(format, pathsByArgument)
                : new MaxwellReader(format, pathsByArgument);
    }

    private static void checkFormat(Job job, EnvelopeType type, Format format) {
        boolean isDebezium = type == EnvelopeType.DEBEZIUM;
        if (!format.supportsProjections() || (format.isBinary() && !isDebezium)) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB,
                    "ENVELOPE = '%s' requires the format %s, but the job has the format %s."
                            .formatted(
                                    type,
                                    isDebezium ? "JSON, AVRO or PROTOBUF" : "JSON",
                                    Wording.quote(job.format().type())),
                    Remediation.setOption("If the events are JSON", "TYPE", "'JSON'"));
        }
        Settings settings = job.format().settings();
        rejectIf(
                !settings.get(FieldSelection.ROOT).steps().isEmpty(),
                FieldSelection.ROOT.name(),
                "the envelope determines where the rows are");
        rejectIf(
                !format.findsFieldsByName(),
                FieldSelection.PATHS.name(),
                "fields match columns by name. COLUMNS can rename them");
        rejectIf(
                !settings.getValues("unexpected_keys").isEmpty(),
                "unexpected_keys",
                "schema_evolution handles the fields that have no column");
    }

    private static void checkClauses(Job job) {
        rejectIf(job.mode() == WriteMode.IGNORE, "IGNORE", "events update existing rows");
        rejectIf(
                job.deleteOn() != null,
                "DELETE ON",
                "events state their deletions. WHERE deletes the rows that stop passing it");
        rejectIf(
                job.properties().get(JobOptions.TOMBSTONES),
                "'tombstones' = 'delete'",
                "the envelope determines what a tombstone means");
    }

    private static void rejectIf(boolean isSpecified, String clause, String reason) {
        if (isSpecified) {
            throw new InvalidJobException(
                    "ENVELOPE cannot be combined with %s, because %s. Remove %1$s.".formatted(clause, reason));
        }
    }

    /// Adds the argument of each call of `envelope_field` in `expression`, with its JSON path.
    private static void collectPaths(Expression expression, Map<String, String> pathsByArgument) {
        if (expression instanceof Expression.FunctionCall(String name, List<Expression> arguments)
                && name.equals("envelope_field")) {
            if (arguments.size() != 1 || !(arguments.getFirst() instanceof Expression.StringLiteral(String argument))) {
                throw new InvalidJobException(
                        "envelope_field requires one string literal, as in envelope_field('source.ts_ms').");
            }
            String path = argument.startsWith("$.") ? argument : "$." + argument;
            try {
                if (JsonPath.parse(path).steps().isEmpty()) {
                    throw new IllegalArgumentException("expected the path of a field");
                }
            } catch (IllegalArgumentException e) {
                throw new InvalidJobException(
                        "Invalid path %s in envelope_field: %s.".formatted(Wording.quote(argument), e.getMessage()));
            }
            pathsByArgument.put(argument, path);
        }
        expression.arguments().forEach(argument -> collectPaths(argument, pathsByArgument));
    }
}
