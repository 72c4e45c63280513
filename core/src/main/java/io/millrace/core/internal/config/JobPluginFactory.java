package io.millrace.core.internal.config;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.FileAccess;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.format.Format;
import io.millrace.api.source.Source;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.envelope.EnvelopeFactory;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/// Creates a job's source and format from its settings.
///
/// @param datasourceSettings returns the settings of the datasource with a given name
public record JobPluginFactory(JobConfigResolver configResolver, Function<String, Settings> datasourceSettings) {
    public Source createSource(Job job, Consumer<String> warningListener) {
        return createPlugin(Source.class, job.source().type(), collectSourceSettings(job), job, warningListener);
    }

    public Format createFormat(Job job, Consumer<String> warningListener) {
        Settings settings =
                JobConfigResolver.removeValueFormatOptions(job.format().settings());
        return createPlugin(Format.class, job.format().type(), settings, job, warningListener);
    }

    public FunctionRegistry getFunctions() {
        return configResolver.plugins().getFunctions();
    }

    public ValueFormatOptions createValueFormatOptions(Job job) {
        return new ValueFormatOptions(
                configResolver.secrets().resolve(job.format().settings(), configResolver.listFormatOptions(job)),
                job.properties().get(JobOptions.TIMEZONE));
    }

    /// Applies the defaults to `userJob`, validates its settings and creates each of its plugins once. It contacts
    /// no server. If a plugin cannot be created with its secrets, it is created with masks in their place, so that
    /// a job can be shown and altered from a home that does not have them.
    public ResolvedJob resolveJob(Job userJob, Consumer<String> warningListener) {
        Job job = configResolver.applyDefaults(userJob);
        var _ = job.properties().validate(JobOptions.ALL);
        Job redactedJob = configResolver.redactSecrets(job);
        ValueFormatOptions valueFormatOptions = createValueFormatOptions(redactedJob);
        PluginInstance<Format> format =
                PluginInstance.create(job, redactedJob, variant -> createFormat(variant, warningListener));
        try {
            var _ = EnvelopeFactory.createEnvelope(job, format.instance());
            return new ResolvedJob(
                    job,
                    format,
                    valueFormatOptions,
                    PluginInstance.create(job, redactedJob, variant -> createSource(variant, warningListener)));
        } catch (RuntimeException e) {
            try (Format _ = format.instance()) {
                throw e;
            }
        }
    }

    /// Returns the current values of the source's and the format's settings, which change when a secret is rotated.
    public List<Settings> resolvePluginSettings(Job job) {
        SecretResolver secrets = configResolver.secrets();
        return List.of(
                secrets.resolve(collectSourceSettings(job), configResolver.listSourceOptions(job)),
                secrets.resolve(job.format().settings(), configResolver.listFormatOptions(job)));
    }

    /// Returns whether `job` is equivalent to `storedJob`, except that its file exists and has other content.
    public boolean hasChangedFile(Job job, Job storedJob) {
        String storedContent = storedJob.format().fileContent();
        if (storedContent == null
                || !configResolver.isEquivalent(job, storedJob)
                || configResolver.listStoredFiles(job).stream().noneMatch(Files::exists)) {
            return false;
        }
        try (Format format = createFormat(configResolver.applyDefaults(job), _ -> {})) {
            return !format.getFileContent().equals(Optional.of(storedContent));
        } catch (InvalidJobException _) {
            return true;
        }
    }

    /// Returns `message` without the secrets of the job's source and format.
    public String redactMessage(Job job, String message) {
        SecretResolver secrets = configResolver.secrets();
        return secrets.redactMessage(
                collectSourceSettings(job),
                configResolver.listSourceOptions(job),
                secrets.redactMessage(job.format().settings(), configResolver.listFormatOptions(job), message));
    }

    /// Returns the source's settings on top of those that it inherits from its `source_datasource`.
    private Settings collectSourceSettings(Job job) {
        Settings settings = job.source().settings();
        List<Option<?>> options = configResolver.listSourceOptions(job);
        return settings.find(Source.DATASOURCE)
                .map(datasourceSettings)
                .map(inherited -> inherited.filterKeys(key -> JobConfigResolver.hasOption(options, key)))
                .orElse(Settings.NONE)
                .with(settings);
    }

    private <T> T createPlugin(
            Class<T> kind, String type, Settings settings, Job job, Consumer<String> warningListener) {
        SecretResolver secrets = configResolver.secrets();
        Factory<T> factory = configResolver.plugins().find(kind, type);
        FileAccess fileAccess = secrets.getFileAccess();
        String fileContent = kind == Format.class ? job.format().fileContent() : null;
        List<Path> unreadFiles = fileContent == null ? List.of() : configResolver.listStoredFiles(job);
        secrets.listFiles(settings, factory.options()).stream()
                .filter(file -> !unreadFiles.contains(file))
                .forEach(fileAccess::checkPath);
        var context = new Context(
                Job.quoteName(job.name()),
                secrets.resolve(settings, factory.options()),
                warningListener,
                job.properties().get(JobOptions.TIMEZONE),
                job.properties().get(JobOptions.PARALLEL).intValue(),
                job.properties()
                        .find(JobOptions.FILE_ROOT)
                        .map(fileAccess::restrictTo)
                        .orElse(fileAccess),
                secrets.bindReferences(settings, factory.options()),
                fileContent);
        return configResolver
                .plugins()
                .createInstance(
                        factory, context, message -> secrets.redactMessage(settings, factory.options(), message));
    }
}
