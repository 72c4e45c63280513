package io.millrace.core.monitoring;

import io.millrace.api.Settings;
import io.millrace.api.ledger.Reject;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.JobCodec;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/// Reads the definition and the rejected rows of one revision of a job.
public final class JobInspector {
    /// The number of rejects that are read at a time. Each can have megabytes.
    private static final int SCAN_PAGE_SIZE = 50;

    private final JobPluginFactory pluginFactory;
    private final StoredJob job;
    private final RejectDescriber describer;

    JobInspector(JobPluginFactory pluginFactory, StoredJob job) {
        this.pluginFactory = pluginFactory;
        this.job = job;
        describer = new RejectDescriber(pluginFactory, job);
    }

    /// Returns the current definition with all defaults. Its secrets are references.
    public Job getDefinition() {
        return job.getDefinition().job();
    }

    /// Returns the current definition with only the settings that `CREATE` specified, or that differ from the default.
    public Job getUserDefinition() {
        Job current = getDefinition();
        Job original = JobCodec.decodeJob(job.record().original());
        Job specified = combineSettings(
                current, original, (settings, other) -> settings.filterKeys(other.values()::containsKey));
        Job changed = combineSettings(
                current,
                pluginFactory.configResolver().applyDefaults(specified),
                (settings, defaults) ->
                        settings.filterKeys(key -> !settings.getValues(key).equals(defaults.getValues(key))));
        return JobConfigResolver.merge(specified, changed);
    }

    /// Returns the number of rejected rows that the ledger stores.
    public long countRejects() {
        return job.getLedger().countRejects(job.record().id());
    }

    /// Returns up to `limit` rejected rows, newest first.
    ///
    /// @param table the table of the rows, ignoring case, or `null` for all tables
    /// @param maxId the greatest [Reject#id] to return, or `null` to start with the newest row
    public List<RejectedRowDetail> listNewestRejects(@Nullable String table, @Nullable String maxId, int limit) {
        int pageSize = table == null ? limit : SCAN_PAGE_SIZE;
        var matches = new LinkedHashMap<String, Reject>();
        String pageMaxId = maxId;
        while (true) {
            // Consecutive pages share one reject, because `maxId` is inclusive.
            List<Reject> page =
                    job.getLedger().listRejectsDescending(job.record().id(), pageMaxId, pageSize);
            page.stream()
                    .filter(reject -> table == null || table.equalsIgnoreCase(describer.findTable(reject)))
                    .forEach(reject -> matches.put(reject.id(), reject));
            if (matches.size() >= limit || page.size() < pageSize) {
                return describer.describeRejects(
                        matches.values().stream().limit(limit).toList());
            }
            pageMaxId = page.getLast().id();
        }
    }

    private static Job combineSettings(Job first, Job second, BinaryOperator<Settings> combiner) {
        PluginConfig source = first.source();
        PluginConfig format = first.format();
        return first.toBuilder()
                .properties(combiner.apply(first.properties(), second.properties()))
                .source(source.withSettings(
                        combiner.apply(source.settings(), second.source().settings())))
                .format(format.withSettings(
                        combiner.apply(format.settings(), second.format().settings())))
                .build();
    }
}
