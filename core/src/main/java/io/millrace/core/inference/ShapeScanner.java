package io.millrace.core.inference;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.RowSchema;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.job.Job;
import io.millrace.json.JsonValue;
import io.millrace.schema.row.FieldSelection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Finds the nested objects of an input. It reads them through `jsonpaths`, so it works for any format that has them.
///
/// @param job has the format and its settings, without paths
record ShapeScanner(JobPluginFactory pluginFactory, Job job, DetectionInput input) {
    /// Returns the values that are columns if objects are flattened by `depth` levels.
    List<ObjectShape> findLeaves(int depth) {
        List<ObjectShape> fields = listFieldNames().stream()
                .map(name -> new ObjectShape(List.of(name)))
                .toList();
        if (fields.isEmpty()) {
            return fields;
        }
        decodePaths(fields, new ValueCollector(fields, depth));
        List<ObjectShape> leaves = listLeaves(fields);
        var matchCollector = new MatchCollector(leaves);
        decodePaths(leaves, matchCollector);
        fields.forEach(field -> field.removeUnmatchedMembers(matchCollector.matchedLeaves));
        return listLeaves(fields);
    }

    /// Returns `job` with the `jsonpaths` of `leaves`.
    Job applyPaths(List<ObjectShape> leaves) {
        return FormatSelection.addFormatSettings(
                job,
                Settings.NONE.with(
                        FieldSelection.PATHS.name(),
                        leaves.stream().map(ObjectShape::formatPath).toArray(String[]::new)));
    }

    private Set<String> listFieldNames() {
        var collector = new NameCollector();
        try (Format format = pluginFactory.createFormat(job, _ -> {});
                Decoder decoder = format.open(collector)) {
            input.decode(decoder, format.cutter(List.of()), () -> {
                // A decoder need not report a field that has the default value of its schema.
                decoder.getSchema().ifPresent(collector::addSchema);
                return collector.fieldNames.size() > Fields.MAX_FIELD_COUNT;
            });
        }
        return collector.fieldNames;
    }

    private void decodePaths(List<ObjectShape> shapes, Fields out) {
        try (Format format = pluginFactory.createFormat(applyPaths(shapes), _ -> {})) {
            input.decode(format, out, () -> false);
        }
    }

    private static List<ObjectShape> listLeaves(List<ObjectShape> fields) {
        List<ObjectShape> leaves =
                fields.stream().flatMap(ObjectShape::streamLeaves).toList();
        if (leaves.size() > Fields.MAX_FIELD_COUNT) {
            throw new InvalidJobException(
                    "Flattening results in more than %s. Flatten fewer levels."
                            .formatted(Wording.formatCount(Fields.MAX_FIELD_COUNT, "column")),
                    List.of(FieldSelection.suggestPaths("To select the values to load")));
        }
        return leaves;
    }

    private static List<String> listPaths(List<ObjectShape> shapes) {
        return shapes.stream().map(ObjectShape::formatPath).toList();
    }

    /// Expects no field, so that the decoder reports all of them as unmapped.
    private static final class NameCollector extends Fields.Discarding {
        final Set<String> fieldNames = new LinkedHashSet<>();

        NameCollector() {
            super(List.of());
        }

        @Override
        public void addUnmappedField(String name, @Nullable Type type) {
            fieldNames.add(name);
        }

        void addSchema(RowSchema schema) {
            schema.fields().forEach(field -> fieldNames.add(field.name()));
        }
    }

    /// Receives each top-level value as JSON text, and adds it to its shape.
    private static final class ValueCollector extends Fields.Discarding {
        private final List<ObjectShape> shapes;
        private final int depth;

        ValueCollector(List<ObjectShape> shapes, int depth) {
            super(listPaths(shapes));
            this.shapes = shapes;
            this.depth = depth;
        }

        @Override
        public boolean isJson(int fieldIndex) {
            return true;
        }

        @Override
        public void text(int fieldIndex, byte[] utf8, int start, int end) {
            ObjectShape shape = shapes.get(fieldIndex);
            Optional<JsonValue> object = start < end && utf8[start] == '{'
                    ? JsonValue.parse(new String(utf8, start, end - start, UTF_8))
                    : Optional.empty();
            object.ifPresentOrElse(value -> shape.addValue(value, depth), shape::markOpaque);
        }

        @Override
        public void setCanonical(int fieldIndex, byte[] ascii, int start, int end) {
            shapes.get(fieldIndex).markOpaque();
        }
    }

    /// Collects the leaves whose path yields a value other than null.
    private static final class MatchCollector extends Fields.Discarding {
        final Set<ObjectShape> matchedLeaves = new HashSet<>();
        private final List<ObjectShape> leaves;

        MatchCollector(List<ObjectShape> leaves) {
            super(listPaths(leaves));
            this.leaves = leaves;
        }

        @Override
        public void text(int fieldIndex, byte[] utf8, int start, int end) {
            matchedLeaves.add(leaves.get(fieldIndex));
        }

        @Override
        public void setCanonical(int fieldIndex, byte[] ascii, int start, int end) {
            matchedLeaves.add(leaves.get(fieldIndex));
        }
    }
}
