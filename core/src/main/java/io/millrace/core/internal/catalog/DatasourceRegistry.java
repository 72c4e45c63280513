package io.millrace.core.internal.catalog;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.Sink;
import io.millrace.core.internal.catalog.TargetFactory.OpenTarget;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.commit.SingleTransactionProtocol;
import io.millrace.core.internal.commit.StagedCommitProtocol;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobCodec;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.Datasources;
import io.millrace.core.runtime.Scheduler;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The target and the named datasources, each of which is opened once. Thread-safe.
public final class DatasourceRegistry implements Datasources, AutoCloseable {
    private static final String HOME_DIRECTORY = "datasources";
    private static final Pattern NAME_PATTERN = Pattern.compile("[\\w-]{1,64}");

    /// The value of the property `ledger` that refers to the target.
    private static final String TARGET_NAME = "target";

    private record CacheEntry(String encodedSettings, OpenTarget target) {}

    private final TargetFactory targetFactory;
    private final Home home;
    private final Scheduler scheduler;
    private final Datasource target;
    private final Settings targetSettings;
    private final Map<String, String> attachedSettings = new ConcurrentHashMap<>();
    private final Map<String, CacheEntry> cache = new HashMap<>();

    /// Creates a registry that closes `targetSink`.
    ///
    /// @param targetSettings the settings from which `targetSink` was created, if they are known
    public DatasourceRegistry(
            TargetFactory targetFactory, Home home, Scheduler scheduler, Sink targetSink, Settings targetSettings) {
        this.targetFactory = targetFactory;
        this.home = home;
        this.scheduler = scheduler;
        this.targetSettings = targetSettings;
        target = new Datasource("", targetSink);
    }

    public Datasource getTarget() {
        return target;
    }

    @Override
    public Sink getTargetSink() {
        return target.sink();
    }

    @Override
    public List<String> listNames() {
        return home.listNames(HOME_DIRECTORY);
    }

    /// Returns the datasource named `rawName`, or the target for an empty string.
    ///
    /// @throws InvalidJobException if it does not exist, cannot be opened or is an outlet
    public Datasource getDatasource(String rawName) {
        return findWithLedger(rawName)
                .orElseThrow(() -> new InvalidJobException(
                        "Datasource %s has no transactions, so the job requires another database for its ledger. Set the property 'ledger' to a datasource, or to '%s'."
                                .formatted(Wording.quote(rawName), TARGET_NAME)));
    }

    /// Like [#getDatasource], but returns an empty `Optional` for an outlet.
    public Optional<Datasource> findWithLedger(String rawName) {
        return Optional.ofNullable(
                rawName.isEmpty() ? target : getOrOpen(rawName).datasource());
    }

    /// Returns the database that stores the ledger of `job`.
    public Datasource getLedgerDatasource(Job job) {
        return getDatasource(getLedgerDatasourceName(job));
    }

    static String getLedgerDatasourceName(Job job) {
        return job.properties()
                .find(JobOptions.LEDGER)
                .map(name -> name.equalsIgnoreCase(TARGET_NAME) ? "" : name)
                .orElse(getTableDatasourceName(job));
    }

    private static String getTableDatasourceName(Job job) {
        return job.properties().find(JobOptions.DATASOURCE).orElse("");
    }

    @Override
    public Sink getSink(Job job) {
        return getCommitProtocol(job, JobKind.ROUTINE_LOAD).getSink();
    }

    /// Returns the commit protocol for the table of `job`, with the retry policy of `kind`.
    public CommitProtocol getCommitProtocol(Job job, JobKind kind) {
        String name = getTableDatasourceName(job);
        Datasource ledgerDatasource = getLedgerDatasource(job);
        Outlet outlet = name.isEmpty() ? null : getOrOpen(name).outlet();
        if (outlet != null) {
            return new StagedCommitProtocol(
                    outlet,
                    ledgerDatasource.sink(),
                    home,
                    scheduler,
                    Job.quoteName(job.name()),
                    kind == JobKind.BATCH_RUN);
        } else if (!getDatasource(name).equals(ledgerDatasource)) {
            throw new InvalidJobException(
                    "The ledger must be in the same database as the table, so that they commit together. Remove the property 'ledger'.");
        }
        return new SingleTransactionProtocol(ledgerDatasource.sink());
    }

    /// Deletes the files of the staged batches of `job` from the home.
    void deleteSpoolFiles(StoredJob job) {
        CommitProtocol.deleteSpoolFiles(
                home, job.datasource().sink(), job.record().id());
    }

    /// Returns `message` without the secrets of the databases that store the table and the ledger of `job`.
    public String redactMessage(Job job, String message) {
        return redactMessage(getLedgerDatasourceName(job), redactMessage(getTableDatasourceName(job), message));
    }

    /// Returns `message` without the secrets of a datasource or, if `name` is empty, of the target.
    public String redactMessage(String name, String message) {
        return targetFactory.redactMessage(name.isEmpty() ? targetSettings : getSettings(name), message);
    }

    @Override
    public void attachDatasource(String name, Settings settings) {
        attachedSettings.put(name, JobCodec.encode(settings.normalizeKeys(targetFactory.listOptions(settings))));
    }

    @Override
    public boolean isOutlet(String name) {
        return findWithLedger(name).isEmpty();
    }

    /// Returns the settings of a datasource, with their references unresolved.
    public Settings getSettings(String rawName) {
        return JobCodec.decodeSettings(readEncodedSettings(resolveName(rawName)));
    }

    @Override
    public Settings getRedactedSettings(String name) {
        Settings settings = getSettings(name);
        return JobConfigResolver.redactSecrets(settings, targetFactory.listOptions(settings));
    }

    @Override
    public String describeDatasource(String name) {
        try {
            return getOrOpen(name).getDescription();
        } catch (InvalidJobException e) {
            return e.getReason();
        }
    }

    @Override
    public String createDatasource(String name, Settings userSettings, CreateMode mode) {
        if (!NAME_PATTERN.matcher(name).matches()) {
            throw new InvalidJobException(
                    "Invalid datasource name %s. Use 1 to 64 letters, digits, - and _.".formatted(Wording.quote(name)));
        }
        List<Option<?>> options = targetFactory.listOptions(userSettings);
        Settings settings = userSettings.normalizeKeys(options);
        Optional<String> existingName = Identifiers.findMatch(name, listNames());
        try (OpenTarget newTarget = targetFactory.openTarget(name, settings)) {
            if (existingName.isPresent()
                    && mode != CreateMode.REPLACE
                    && !(getRedactedSettings(name).equals(JobConfigResolver.redactSecrets(settings, options))
                            && getOrOpen(name).getDescription().equals(newTarget.getDescription()))) {
                if (mode == CreateMode.IF_NOT_EXISTS) {
                    return "Datasource %s already exists and is unchanged.".formatted(name);
                }
                throw new InvalidJobException(
                        "Datasource %s exists with other settings.".formatted(name),
                        List.of(new Remediation(
                                Remediation.Action.CREATE_OR_REPLACE, "To change it", name, "DATASOURCE")));
            }
            List<String> orphanedJobs =
                    new ArrayList<>(existingName.map(this::listLiveJobs).orElse(List.of()));
            Stream.ofNullable(newTarget.datasource())
                    .flatMap(datasource -> datasource.readJobs(Ledger::listJobs).stream())
                    .forEach(job -> orphanedJobs.remove(job.name()));
            if (!orphanedJobs.isEmpty()) {
                throw new InvalidJobException("Datasource %s has jobs that do not exist in %s. First stop them: %s."
                        .formatted(name, newTarget.getDescription(), String.join(", ", orphanedJobs)));
            }
            home.put(getHomeKey(existingName.orElse(name)), JobCodec.encode(settings));
            return "The datasource %s is %s.".formatted(name, newTarget.getDescription());
        }
    }

    @Override
    public synchronized void dropDatasource(String rawName) {
        String name = resolveName(rawName);
        List<String> liveJobs = listLiveJobs(name);
        if (!liveJobs.isEmpty()) {
            throw new InvalidJobException(
                    "Datasource %s still has jobs. First stop them: %s.".formatted(name, String.join(", ", liveJobs)));
        }
        home.remove(getHomeKey(name));
        closeCachedTarget(name);
    }

    @Override
    public synchronized void close() {
        List.copyOf(cache.keySet()).forEach(this::closeCachedTarget);
        target.sink().close();
    }

    /// Opens the datasource again if another process has changed its settings.
    private synchronized OpenTarget getOrOpen(String rawName) {
        String name = resolveName(rawName);
        String encodedSettings = readEncodedSettings(name);
        CacheEntry entry = cache.get(name);
        if (entry == null || !entry.encodedSettings().equals(encodedSettings)) {
            entry = new CacheEntry(
                    encodedSettings, targetFactory.openTarget(name, JobCodec.decodeSettings(encodedSettings)));
            closeCachedTarget(name);
            cache.put(name, entry);
        }
        return entry.target();
    }

    private List<String> listLiveJobs(String name) {
        try {
            Datasource datasource = getDatasource(name);
            return datasource.getLedger().listJobs().stream()
                    .map(record -> new StoredJob(datasource, record, BoundJob::of))
                    .filter(job -> job.isLive() && name.equalsIgnoreCase(job.getDeclaredDatasourceName()))
                    .map(StoredJob::getName)
                    .toList();
        } catch (MillraceException _) {
            // An unreachable database must not block its name permanently. Its ledger is left unchanged.
            return List.of();
        }
    }

    private String readEncodedSettings(String name) {
        return Optional.ofNullable(attachedSettings.get(name))
                .or(() -> home.get(getHomeKey(name)))
                .orElse("");
    }

    private void closeCachedTarget(String name) {
        Optional.ofNullable(cache.remove(name))
                .ifPresent(entry -> entry.target().close());
    }

    private String resolveName(String rawName) {
        return attachedSettings.containsKey(rawName)
                ? rawName
                : Identifiers.resolveName(rawName, listNames(), "datasource", "this home");
    }

    private static String getHomeKey(String name) {
        return HOME_DIRECTORY + "/" + name;
    }
}
