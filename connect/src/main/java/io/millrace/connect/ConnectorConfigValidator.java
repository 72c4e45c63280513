package io.millrace.connect;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Checks a connector's configuration against the [RequiredSetting]s of its job.
final class ConnectorConfigValidator {
    private ConnectorConfigValidator() {}

    /// Returns the errors in the connector's `config` for `job`, by key.
    ///
    /// @throws InvalidJobException if no configuration can run `job`
    static Map<String, String> findErrors(Job job, Map<String, String> config) {
        var errors = new LinkedHashMap<String, String>();
        for (RequiredSetting setting : RequiredSetting.listForJob(job)) {
            setting.findError(config).ifPresent(error -> errors.put(setting.key(), error));
        }
        return errors;
    }

    /// Throws [InvalidJobException] with all errors that [#findErrors] returns.
    static void validateConfig(Job job, Map<String, String> config) {
        Map<String, String> errors = findErrors(job, config);
        if (!errors.isEmpty()) {
            throw new InvalidJobException("The connector's configuration is not compatible with the job. "
                    + String.join(" ", errors.values()));
        }
    }

    /// Returns whether `job`, whose option names may have any case, must have one task.
    static boolean preservesSourceOrder(Job job) {
        return job.toBuilder()
                .format(job.format().withSettings(selectOption(job.format().settings(), EnvelopeType.OPTION)))
                .properties(selectOption(job.properties(), JobOptions.PRESERVE_SOURCE_ORDER))
                .build()
                .preservesSourceOrder();
    }

    private static Settings selectOption(Settings settings, Option<?> option) {
        return settings.filterKeys(option::matchesKey).normalizeKeys(List.of(option));
    }
}
