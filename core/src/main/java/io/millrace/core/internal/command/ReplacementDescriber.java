package io.millrace.core.internal.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobDiff;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.job.Job;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/// Tells the user what a `CREATE OR REPLACE` has changed, and where the job continues.
///
/// @param previousJob the job before the statement
/// @param source the source of `definition`
record ReplacementDescriber(JobPluginFactory pluginFactory, StoredJob previousJob, BoundJob definition, Source source) {
    private static final int MAX_LISTED_SPLITS = 10;

    /// @param positions the job's positions before the statement
    /// @param startPositions the positions of the splits that the statement has added
    String describeReplacement(Map<Split, Position> positions, Map<Split, Position> startPositions) {
        var sentences = new ArrayList<String>();
        sentences.add("Replaced the definition of the job %s.".formatted(previousJob.getName()));
        Optional<BoundJob> previous = BoundJob.find(previousJob.record());
        previous.flatMap(old -> describeChanges(old.job())).ifPresent(sentences::add);

        Map<Split, Position> selected = InternalSplits.filterSourceSplits(source, positions);
        Set<Split> previousSplits = previous.flatMap(
                        old -> OverlapDetector.findSelectedSplits(pluginFactory, old.job(), positions.keySet()))
                .orElse(selected.keySet());
        Set<Split> keptSplits = Sets.intersection(previousSplits, selected.keySet());
        Set<Split> removedSplits = Sets.difference(previousSplits, selected.keySet());
        var addedPositions = new HashMap<>(startPositions);
        addedPositions.putAll(Maps.filterKeys(selected, split -> !keptSplits.contains(split)));

        if (removedSplits.isEmpty() && addedPositions.isEmpty()) {
            sentences.add("It keeps its progress.");
        } else if (!keptSplits.isEmpty()) {
            sentences.add("It keeps its progress in %s.".formatted(formatSplits(keptSplits, Split::id)));
        }
        if (!removedSplits.isEmpty()) {
            sentences.add("It no longer reads %s, whose progress stays stored."
                    .formatted(formatSplits(removedSplits, Split::id)));
        }
        if (!addedPositions.isEmpty()) {
            sentences.add("It now reads %s."
                    .formatted(formatSplits(
                            addedPositions.keySet(),
                            split -> formatStart(split, requireNonNull(addedPositions.get(split))))));
        }
        if (!selected.isEmpty()) {
            previous.ifPresent(old -> sentences.addAll(describeUnmovedProgress(old)));
        }
        return String.join(" ", sentences);
    }

    private Optional<String> describeChanges(Job previous) {
        JobConfigResolver configResolver = pluginFactory.configResolver();
        try {
            List<String> changes = JobDiff.listChanges(
                    configResolver.applyDefaults(previous), definition.job(), configResolver::redactSecrets);
            return changes.isEmpty()
                    ? Optional.empty()
                    : Optional.of("Changed %s.".formatted(String.join("; ", changes)));
        } catch (InvalidJobException _) {
            // Without the previous definition's plugins, its secrets cannot be identified.
            return Optional.empty();
        }
    }

    /// Describes the changes that a user may expect to move the job.
    private List<String> describeUnmovedProgress(BoundJob previous) {
        var sentences = new ArrayList<String>();
        Settings oldSettings = previous.job().source().settings();
        Settings newSettings = definition.job().source().settings();
        pluginFactory.configResolver().listSourceOptions(definition.job()).stream()
                .filter(option -> option.alterEffect() == Option.AlterEffect.START_POSITION)
                .map(Option::name)
                .filter(name -> !oldSettings.getValues(name).equals(newSettings.getValues(name)))
                .forEach(name -> sentences.add(
                        "%s does not move stored progress. To move it, set the option with ALTER ROUTINE LOAD."
                                .formatted(name)));
        if (!previous.binding().table().equals(definition.binding().table())) {
            sentences.add(
                    "The messages before its stored progress are not loaded into the new table. To load them, use ALTER ROUTINE LOAD with RESET.");
        }
        return sentences;
    }

    private String formatStart(Split split, Position position) {
        return source instanceof Gauge gauge
                ? split.id() + " from " + gauge.mark(split, position).next()
                : split.id();
    }

    private static String formatSplits(Set<Split> splits, Function<Split, String> formatter) {
        String text = splits.stream()
                .sorted(Comparator.comparing(Split::id))
                .limit(MAX_LISTED_SPLITS)
                .map(formatter)
                .collect(joining(", "));
        int omittedCount = splits.size() - MAX_LISTED_SPLITS;
        return Wording.escapeControlCharacters(text) + (omittedCount > 0 ? " and %d more".formatted(omittedCount) : "");
    }
}
