package io.millrace.spring;

import io.millrace.core.runtime.CreateMode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/// The `millrace` properties. An unknown key is an error, because a misspelled `where` would load every row.
///
/// @param enabled Whether to configure Millrace.
/// @param autoStartup Whether to create and run the jobs when the application starts.
/// @param targetUrl URL of the target, for which Millrace opens its own connections. By default, the target is the
///     application's DataSource.
/// @param targetOptions Options of the target URL, such as user and password.
/// @param ledgerSchema Schema of the ledger's tables. By default, the connection's default schema.
/// @param home Directory for literal secrets, datasources and staged batches. By default, they are not persisted.
/// @param scripts Locations of scripts to execute at startup, such as classpath:jobs.sql.
/// @param createMode What happens if a job of the properties or a Job bean is stored with another definition.
/// @param runAllJobs Whether to run every current and future job of the ledger, instead of only the declared jobs.
/// @param jobs Jobs by name.
@ConfigurationProperties(prefix = MillraceProperties.PREFIX, ignoreUnknownFields = false)
public record MillraceProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("true") boolean autoStartup,
        @Nullable String targetUrl,
        @DefaultValue Map<String, String> targetOptions,
        @Nullable String ledgerSchema,
        @Nullable String home,
        @DefaultValue List<String> scripts,
        @DefaultValue("replace") CreateMode createMode,
        @DefaultValue("false") boolean runAllJobs,
        @DefaultValue Map<String, JobProperties> jobs) {
    static final String PREFIX = "millrace";

    /// Treats an empty value as unset, so that a profile can remove one. An empty `home` would otherwise be the
    /// working directory.
    public MillraceProperties {
        targetUrl = convertEmptyToNull(targetUrl);
        ledgerSchema = convertEmptyToNull(ledgerSchema);
        home = convertEmptyToNull(home);
    }

    /// Omits the target, which may contain a password.
    @Override
    public String toString() {
        return "MillraceProperties[scripts=%s, jobs=%s]".formatted(scripts, jobs.keySet());
    }

    private static @Nullable String convertEmptyToNull(@Nullable String value) {
        return StringUtils.hasLength(value) ? value : null;
    }
}
