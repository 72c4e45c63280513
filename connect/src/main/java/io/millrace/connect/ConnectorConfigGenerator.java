package io.millrace.connect;

import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.internal.SecretRedactor;
import io.millrace.api.sink.Sink;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.catalog.TargetFactory;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.CreateMode;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import io.millrace.sql.StatementFormatter;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/// Generates the configuration of a connector for a statement, without connecting to any server. It replaces each
/// literal secret with a reference to an environment variable of the workers.
public final class ConnectorConfigGenerator {
    /// A generated configuration.
    ///
    /// @param notices what the user must provide on the workers
    public record Result(Map<String, String> config, List<String> notices) {}

    private static final String CONNECTOR_CLASS = "io.millrace.connect.MillraceSinkConnector";

    private final PluginRegistry plugins = new PluginRegistry();
    private final SecretResolver secrets = new SecretResolver(Home.inMemory());
    private final JobConfigResolver configResolver = new JobConfigResolver(plugins, secrets);
    private final Set<String> notices = new LinkedHashSet<>();
    private final Job job;

    private ConnectorConfigGenerator(Job userJob) {
        job = configResolver.normalize(userJob);
    }

    /// Returns the configuration that runs `create` on the database at the URL `target`.
    ///
    /// @param targetOptions further options of the target, none of which is a secret
    /// @throws io.millrace.api.InvalidJobException if an option is invalid, or a connector cannot run the job
    public static Result generateConfig(Statement.Create create, String target, Map<String, String> targetOptions) {
        var generator = new ConnectorConfigGenerator(create.job());
        Job job = generator.job;
        generator.validateScheme(target);
        generator.addFunctionNotices();
        List<RequiredSetting> requiredSettings = RequiredSetting.listForJob(job);
        Settings properties = job.properties().validate(JobOptions.ALL);
        long taskCount = job.preservesSourceOrder() ? 1 : properties.get(JobOptions.PARALLEL);
        var config = new LinkedHashMap<String, String>();
        config.put("connector.class", CONNECTOR_CLASS);
        config.put("tasks.max", String.valueOf(taskCount));
        config.put(ConnectorSettings.STATEMENT, generator.formatStatement(create.createMode()));
        config.put(ConnectorSettings.TARGET, generator.externalizeTarget(target));
        targetOptions.forEach((key, value) -> config.put(ConnectorSettings.TARGET_PREFIX + key, value));
        // The default of errors.tolerance cannot be changed in a worker's configuration, so it needs no entry.
        requiredSettings.stream()
                .filter(setting -> !setting.isDefault() && !setting.value().isEmpty())
                .forEach(setting -> config.put(setting.key(), setting.value()));
        return new Result(config, List.copyOf(generator.notices));
    }

    /// The rest of the URL may have references, which only a worker can resolve.
    private void validateScheme(String url) {
        String scheme = url.substring(0, Math.max(0, url.indexOf(':'))) + ":";
        if (!SecretResolver.containsReference(scheme)) {
            var _ = new TargetFactory(plugins, secrets).listOptions(Settings.NONE.with(Sink.URL.name(), scheme));
        }
    }

    private void addFunctionNotices() {
        job.streamExpressions()
                .flatMap(Expression::getCalledFunctionNames)
                .filter(name -> !FunctionRegistry.isReserved(name))
                .forEach(name -> notices.add("The function %s is not built in, so each worker needs its plugin."
                        .formatted(Wording.quote(name))));
    }

    private void addReferenceNotices(String value) {
        SecretResolver.describeReferences(value)
                .forEach(resource -> notices.add("Each worker needs %s.".formatted(resource)));
    }

    private String formatStatement(CreateMode mode) {
        Job portableJob = job.toBuilder()
                .source(externalizeSecrets(job.source(), configResolver.listSourceOptions(job)))
                .format(externalizeSecrets(job.format(), configResolver.listFormatOptions(job)))
                .build();
        String prefix = switch (mode) {
            case FAIL -> "CREATE ROUTINE LOAD";
            case IF_NOT_EXISTS -> "CREATE ROUTINE LOAD IF NOT EXISTS";
            case REPLACE -> "CREATE OR REPLACE ROUTINE LOAD";
        };
        String statement = StatementFormatter.formatCreate(portableJob).replaceFirst("CREATE ROUTINE LOAD", prefix);
        String singleLine = statement.replaceAll("(?<=\\()\n *", "").replaceAll("\n *", " ");
        // A quoted name may contain a line break.
        return Script.parse(singleLine).equals(Script.parse(statement)) ? singleLine : statement;
    }

    /// Validates the literal values of `plugin`, and returns it with references in place of its secrets.
    private PluginConfig externalizeSecrets(PluginConfig plugin, List<Option<?>> options) {
        Settings settings = plugin.settings();
        for (Option<?> option : options) {
            List<String> values = settings.getValues(option.name());
            if (values.stream().noneMatch(SecretResolver::containsReference)) {
                var _ = option.isRequired() ? settings.get(option) : settings.find(option);
                values.stream()
                        .flatMap(value -> option.fileFinder().apply(value).stream())
                        .forEach(path -> notices.add("Each worker needs the file %s, which %s names."
                                .formatted(path, Wording.quote(option.name()))));
            }
            if (values.stream().anyMatch(value -> option.isSecret(value) && !isPortableReference(value))) {
                String variable = ("MILLRACE_" + job.name() + "_" + option.name())
                        .toUpperCase(Locale.ROOT)
                        .replaceAll("\\W", "_");
                settings = settings.with(
                        option.name(), createReference(variable, "the value of " + Wording.quote(option.name())));
            } else {
                values.forEach(this::addReferenceNotices);
            }
        }
        return plugin.withSettings(settings);
    }

    /// Every driver has its own syntax and escaping for a password, so the entire URL is replaced.
    private String externalizeTarget(String url) {
        boolean hasSecret = !SecretRedactor.redactSuffix(url).equals(url) || SecretRedactor.isSecretValue(url);
        if (hasSecret && !isPortableReference(url)) {
            return createReference("MILLRACE_TARGET", "the target's URL");
        }
        addReferenceNotices(url);
        return url;
    }

    /// Returns whether `value` refers to a variable or a file for its secret. A worker has no home for
    /// `${secret:ID}`.
    private static boolean isPortableReference(String value) {
        return SecretResolver.containsReference(value)
                && !value.contains("${secret:")
                && !SecretRedactor.assignsPassword(value)
                && !SecretRedactor.containsCredential(value);
    }

    private String createReference(String variable, String description) {
        notices.add("A secret was replaced with a reference. Set the environment variable %s of each worker to %s."
                .formatted(variable, description));
        return "${env:" + variable + "}";
    }
}
