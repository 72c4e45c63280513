package io.millrace.core.inference;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Guesser;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.job.Job;
import io.millrace.schema.row.FieldSelection;
import io.millrace.toolkit.FieldMatch;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/// Gives each member of a nested object its own column and path: `buyer_name` for `$.buyer.name`.
final class ObjectFlattener {
    private final JobPluginFactory pluginFactory;
    private final int depth;

    /// A path has the same column in all inputs of a table.
    private final Map<List<String>, String> columnsByKeys = new HashMap<>();

    private final Set<String> usedNames = new HashSet<>();

    /// @param depth the number of nesting levels to flatten, or 0 for none
    ObjectFlattener(JobPluginFactory pluginFactory, int depth) {
        this.pluginFactory = pluginFactory;
        this.depth = depth;
    }

    boolean isEnabled() {
        return depth > 0;
    }

    /// Returns `selection` with the paths and the columns of the flattened objects, or an empty `Optional` if the
    /// input has no nested object.
    ///
    /// @param selection what was detected for `userJob` without a table
    /// @param allowedColumns the columns that may be loaded, or an empty list for any
    /// @throws InvalidJobException if `userJob` has paths, or its format has none
    Optional<FormatSelection> flattenObjects(
            Job userJob, FormatSelection selection, DetectionInput input, List<String> allowedColumns) {
        var scanner = new ShapeScanner(pluginFactory, removeDetectedPaths(userJob, selection.job()), input);
        List<ObjectShape> leaves = scanner.findLeaves(depth);
        if (leaves.stream().noneMatch(leaf -> leaf.getKeys().size() > 1)) {
            return Optional.empty();
        }
        var warnings = new ArrayList<DetectionWarning>();
        // A top-level key has the same column as without flattening.
        leaves.stream()
                .sorted(Comparator.comparingInt(leaf -> leaf.getKeys().size()))
                .forEach(leaf -> assignColumn(leaf, warnings));
        var leavesByColumn = new LinkedHashMap<String, ObjectShape>();
        var unmappedNames = new ArrayList<String>();
        for (ObjectShape leaf : leaves) {
            String name = requireNonNull(columnsByKeys.get(leaf.getKeys()));
            Optional<String> column =
                    allowedColumns.isEmpty() ? Optional.of(name) : Identifiers.findMatch(name, allowedColumns);
            if (column.isPresent()) {
                leavesByColumn.put(column.get(), leaf);
            } else if (leaf.hasValue() && userJob.columns().isEmpty()) {
                unmappedNames.add(name);
            }
        }
        validateColumns(userJob, leavesByColumn.keySet());
        warnings.add(DetectionWarning.of(
                "Nested objects are flattened with jsonpaths, so the job will not load keys that are added later."));
        List<String> columns = List.copyOf(leavesByColumn.keySet());
        Job job = scanner.applyPaths(List.copyOf(leavesByColumn.values())).toBuilder()
                .columns(List.of())
                .build();
        return Optional.of(new FormatSelection(
                job,
                Optional.of(new Guesser.DetectedFormat(
                        job.format().settings(), columns, false, List.of(), unmappedNames, warnings))));
    }

    private Job removeDetectedPaths(Job userJob, Job detectedJob) {
        if (pluginFactory.configResolver().listFormatOptions(detectedJob).stream()
                .noneMatch(option -> option.matchesKey(FieldSelection.PATHS.name()))) {
            throw new InvalidJobException("Format %s has no nested objects to flatten. Omit the flattening."
                    .formatted(Wording.quote(detectedJob.format().type())));
        } else if (userJob.format().settings().values().keySet().stream().anyMatch(FieldSelection.PATHS::matchesKey)) {
            throw new InvalidJobException("Flattening generates jsonpaths. Specify only one of the two.");
        }
        return detectedJob.withFormatSettings(
                detectedJob.format().settings().filterKeys(key -> !FieldSelection.PATHS.matchesKey(key)));
    }

    private void assignColumn(ObjectShape leaf, List<DetectionWarning> warnings) {
        if (leaf.hasTooManyKeys()) {
            warnings.add(DetectionWarning.of("%s has more than %d distinct keys, so it is not flattened."
                    .formatted(Wording.quote(leaf.formatPath()), ObjectShape.MAX_KEY_COUNT)));
        }
        if (columnsByKeys.containsKey(leaf.getKeys())) {
            return;
        }
        String baseName = FieldMatch.toColumnName(
                leaf.getKeys().stream().map(FieldMatch::toColumnName).collect(joining("_")));
        String name = baseName;
        for (int suffix = 2; !usedNames.add(name); suffix++) {
            name = baseName + "_" + suffix;
        }
        columnsByKeys.put(leaf.getKeys(), name);
        if (!name.equals(baseName)) {
            warnings.add(DetectionWarning.of("The column of %s is %s, because another key has the column %s."
                    .formatted(Wording.quote(leaf.formatPath()), Wording.quote(name), Wording.quote(baseName))));
        }
    }

    private void validateColumns(Job userJob, Set<String> matchedColumns) {
        for (String column : userJob.columns()) {
            var _ = Identifiers.resolveName(column, new TreeSet<>(usedNames), "column", "the flattened input");
        }
        if (matchedColumns.isEmpty()) {
            throw new InvalidJobException("Table %s has none of the flattened columns %s. Add the columns."
                    .formatted(userJob.table(), Wording.quote(String.join(", ", new TreeSet<>(usedNames)))));
        }
    }
}
