package io.millrace.core.internal.config;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.internal.SecretRedactor;
import io.millrace.api.source.Source;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.envelope.EnvelopeOptions;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.PluginConfig;
import io.millrace.toolkit.Identifiers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Applies the declared options to a job's properties, source settings and format settings: canonical names, defaults
/// and secrets. It creates no plugin.
public record JobConfigResolver(PluginRegistry plugins, SecretResolver secrets) {
    private static final List<Option<?>> COMMON_FORMAT_OPTIONS = Stream.concat(
                    ValueFormatOptions.OPTIONS.stream(), EnvelopeOptions.ALL.stream())
            .toList();

    /// Returns `userJob` with the canonical names of its plugins and options.
    ///
    /// @throws InvalidJobException if a plugin or an option is unknown
    public Job normalize(Job userJob) {
        Job job = Identifiers.findMatch(userJob.source().type(), plugins.listNames(Format.class))
                .map(requiredFormat -> userJob.toBuilder()
                        .format(new PluginConfig(
                                requiredFormat, userJob.format().settings()))
                        .build())
                .orElse(userJob);
        var optionsBySection = new LinkedHashMap<String, List<Option<?>>>();
        optionsBySection.put("job", JobOptions.ALL);
        optionsBySection.put("source", listSourceOptions(job));
        optionsBySection.put("FORMAT", listFormatOptions(job));
        Job normalized = mapSettings(job, (settings, options) -> {
            for (String key : settings.values().keySet()) {
                if (!hasOption(options, key)) {
                    throw createUnknownOptionException(key, options, optionsBySection);
                }
            }
            return settings.normalizeKeys(options);
        });
        new StoredTextValidator(normalized, listSourceOptions(job), listFormatOptions(job)).validateJob();
        return normalized;
    }

    /// An unknown key is either misspelled or in the wrong section of the statement.
    private static InvalidJobException createUnknownOptionException(
            String key, List<Option<?>> sectionOptions, Map<String, List<Option<?>>> optionsBySection) {
        for (var section : optionsBySection.entrySet()) {
            if (hasOption(section.getValue(), key)) {
                return new InvalidJobException(
                        "%s is an option of the %s. Move it there.".formatted(Wording.quote(key), section.getKey()));
            }
        }
        List<Option<?>> allOptions =
                optionsBySection.values().stream().flatMap(List::stream).toList();
        boolean hasSimilarName = Wording.findClosestName(
                        key, allOptions.stream().map(Option::name).toList())
                .isPresent();
        return Settings.createUnknownOptionError(key, hasSimilarName ? allOptions : sectionOptions);
    }

    /// Returns `job` with the default of every option that it omits.
    public Job applyDefaults(Job job) {
        // A mirror that ignored a new column would differ from its source.
        Settings impliedProperties = job.format().settings().values().containsKey(EnvelopeType.OPTION.name())
                        && job.columns().isEmpty()
                ? Settings.NONE.with(JobOptions.SCHEMA_EVOLUTION.name(), "pause")
                : Settings.NONE;
        return mapSettings(
                job.toBuilder()
                        .properties(impliedProperties.with(job.properties()))
                        .build(),
                (settings, options) -> {
                    var defaults = new HashMap<String, List<String>>();
                    for (Option<?> option : options) {
                        Optional.ofNullable(option.defaultValues())
                                .ifPresent(values -> defaults.put(option.name(), values));
                    }
                    return new Settings(defaults).with(settings);
                });
    }

    /// Returns `job` with [SecretRedactor#MASK] in place of each secret.
    public Job redactSecrets(Job job) {
        return mapSettings(job, JobConfigResolver::redactSecrets);
    }

    /// Returns `settings` with [SecretRedactor#MASK] in place of each secret and each value of an unknown option.
    public static Settings redactSecrets(Settings settings, List<Option<?>> options) {
        return mapValues(settings, options, (option, value) -> option.isSecret(value) ? SecretRedactor.MASK : value);
    }

    /// Moves the literal secrets of `job` to the home, and returns `job` with references to them. They overwrite the
    /// secrets that `previousJob` has for the same options.
    public Job externalizeSecrets(Job job, @Nullable Job previousJob) {
        Job previous = requireNonNullElse(previousJob, job);
        return job.toBuilder()
                .source(externalizeSecrets(job.source(), listSourceOptions(job), previous.source()))
                .format(externalizeSecrets(job.format(), listFormatOptions(job), previous.format()))
                .build();
    }

    private PluginConfig externalizeSecrets(PluginConfig config, List<Option<?>> options, PluginConfig previous) {
        return config.withSettings(mapValues(config.settings(), options, (option, value) -> {
            List<String> previousValues = previous.settings().getValues(option.name());
            return option.isSecret(value)
                    ? secrets.storeSecret(value, previousValues.size() == 1 ? previousValues.getFirst() : "")
                    : value;
        }));
    }

    /// Returns `job` with the reference of `storedJob` in place of each secret whose value is unchanged.
    public Job reuseSecrets(Job job, Job storedJob) {
        return job.toBuilder()
                .source(reuseSecrets(job.source(), storedJob.source()))
                .format(reuseSecrets(job.format(), storedJob.format()))
                .build();
    }

    private PluginConfig reuseSecrets(PluginConfig config, PluginConfig stored) {
        Settings unchanged = stored.settings()
                .filterKeys(key -> config.settings().values().containsKey(key)
                        && stored.settings().getValues(key).stream()
                                .map(secrets::loadLiteral)
                                .toList()
                                .equals(config.settings().getValues(key)));
        return config.withSettings(config.settings().with(unchanged));
    }

    /// Deletes the secrets of `storedJob` from the home, except those that `retainedJob` also references.
    public void deleteSecrets(Job storedJob, Job retainedJob) {
        Function<Job, Set<String>> listValues = job -> Stream.of(job.source(), job.format())
                .flatMap(config -> config.settings().values().values().stream())
                .flatMap(List::stream)
                .collect(toSet());
        Sets.difference(listValues.apply(storedJob), listValues.apply(retainedJob))
                .forEach(secrets::deleteSecret);
    }

    /// Returns whether two jobs are equal after applying defaults, ignoring secrets and stored file content.
    public boolean isEquivalent(Job first, Job second) {
        return redactSecrets(applyDefaults(removeFileRoot(first.withFileContent(null))))
                .equals(redactSecrets(applyDefaults(removeFileRoot(second.withFileContent(null)))));
    }

    /// The server adds `file_root`, but a statement must define the same job wherever it is executed.
    private static Job removeFileRoot(Job job) {
        Settings properties = job.properties().filterKeys(key -> !JobOptions.FILE_ROOT.matchesKey(key));
        return job.toBuilder().properties(properties).build();
    }

    public List<Option<?>> listSourceOptions(Job job) {
        return plugins.find(Source.class, job.source().type()).options();
    }

    /// Returns the options of the format's plugin, followed by those of every format.
    public List<Option<?>> listFormatOptions(Job job) {
        return Stream.concat(
                        plugins.find(Format.class, job.format().type()).options().stream(),
                        COMMON_FORMAT_OPTIONS.stream())
                .toList();
    }

    /// Returns the files that the format's settings name, and whose content is stored with a job.
    public List<Path> listStoredFiles(Job job) {
        List<Option<?>> options = listFormatOptions(job).stream()
                .filter(JobConfigResolver::storesFileContent)
                .toList();
        return secrets.listFiles(job.format().settings().filterKeys(key -> hasOption(options, key)), options);
    }

    /// Returns `job` with `changes`. It keeps the stored file content, unless they specify the option of that file.
    public Job applyChanges(Job job, Job changes) {
        boolean specifiesFile = listFormatOptions(changes).stream()
                .anyMatch(option -> storesFileContent(option)
                        && changes.format().settings().values().containsKey(option.name()));
        return merge(specifiesFile ? job.withFileContent(null) : job, changes);
    }

    static boolean storesFileContent(Option<?> option) {
        return option.traits().contains(Option.Trait.FILE_CONTENT_STORED);
    }

    /// Returns the `formatSettings` that belong to the format's plugin.
    public static Settings removeValueFormatOptions(Settings formatSettings) {
        return formatSettings.filterKeys(key -> !hasOption(COMMON_FORMAT_OPTIONS, key));
    }

    /// Returns `override` with the settings that it omits taken from `base`.
    public static Job merge(Job base, Job override) {
        return override.toBuilder()
                .properties(base.properties().with(override.properties()))
                .source(merge(base.source(), override.source()))
                .format(merge(base.format(), override.format()))
                .build();
    }

    private static PluginConfig merge(PluginConfig base, PluginConfig override) {
        return base.type().equals(override.type())
                ? (override.fileContent() == null ? base : override)
                        .withSettings(base.settings().with(override.settings()))
                : override;
    }

    static boolean hasOption(List<Option<?>> options, String key) {
        return findOption(options, key).isPresent();
    }

    private static Optional<Option<?>> findOption(List<Option<?>> options, String key) {
        return options.stream().filter(option -> option.matchesKey(key)).findFirst();
    }

    /// Applies `mapper` to each value. A key without an option is treated as a secret.
    static Settings mapValues(
            Settings settings, List<Option<?>> options, BiFunction<Option<?>, String, String> mapper) {
        var mapped = new HashMap<String, List<String>>();
        settings.values().forEach((key, values) -> {
            Option<?> option =
                    findOption(options, key).orElseGet(() -> Option.text(key).secret());
            mapped.put(
                    key,
                    values.stream().map(value -> mapper.apply(option, value)).toList());
        });
        return new Settings(mapped);
    }

    private Job mapSettings(Job job, BiFunction<Settings, List<Option<?>>, Settings> mapper) {
        Factory<Source> source = plugins.find(Source.class, job.source().type());
        Factory<Format> format = plugins.find(Format.class, job.format().type());
        return job.toBuilder()
                .properties(mapper.apply(job.properties(), JobOptions.ALL))
                .source(new PluginConfig(
                        source.name(), mapper.apply(job.source().settings(), source.options())))
                .format(new PluginConfig(
                        format.name(),
                        mapper.apply(job.format().settings(), listFormatOptions(job)),
                        job.format().fileContent()))
                .build();
    }
}
