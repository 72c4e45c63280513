package io.millrace.core.internal.catalog;

import static java.util.stream.Collectors.joining;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.runtime.Scheduler;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/// Finds jobs in the ledgers of the target and all datasources, and parses each definition once. Thread-safe.
public final class JobCatalog {
    private static final int MAX_CACHED_DEFINITIONS = 1_000;

    private record DefinitionText(String definition, String original) {}

    private final DatasourceRegistry datasources;
    private final Scheduler scheduler;
    private final JobChangeTracker changeTracker;
    /// The names of the datasources through which each job has been read.
    private final SetMultimap<JobIdentity, String> datasourceNamesByJob = LinkedHashMultimap.create();
    private final Map<String, LedgerReader> readers = new HashMap<>();
    private final Cache<DefinitionText, BoundJob> definitions =
            CacheBuilder.newBuilder().maximumSize(MAX_CACHED_DEFINITIONS).build();

    public JobCatalog(DatasourceRegistry datasources, Scheduler scheduler, JobChangeTracker changeTracker) {
        this.datasources = datasources;
        this.scheduler = scheduler;
        this.changeTracker = changeTracker;
    }

    public JobChangeTracker getChangeTracker() {
        return changeTracker;
    }

    /// Executes `statement`, logs its change to the job `jobName`, and watches that job from now on.
    public <T> T executeLogged(Datasource datasource, String jobName, Supplier<T> statement) {
        changeTracker.watchJob(jobName);
        T result = statement.get();
        try {
            var _ = getReader(datasource).readJobsNamed(jobName);
        } catch (MillraceException _) {
            // The statement has succeeded, and the next read logs its change.
        }
        return result;
    }

    /// Returns the jobs, including stopped ones, of every database that responds within a few seconds.
    ///
    /// @param warningListener receives a message for each datasource that does not respond
    public List<StoredJob> listAllJobs(Consumer<String> warningListener) {
        return collectJobs(
                LedgerReader::readJobs,
                LedgerReader::startRead,
                (name, e) -> warningListener.accept(
                        "The jobs of datasource %s are omitted. %s".formatted(name, e.getReason())));
    }

    /// Returns the target, followed by the datasources that have a ledger.
    ///
    /// @param failureListener receives the name of each datasource that cannot be opened
    public List<Datasource> listDatasources(BiConsumer<String, MillraceException> failureListener) {
        var ledgerDatasources = new ArrayList<>(List.of(datasources.getTarget()));
        for (String name : datasources.listNames()) {
            try {
                datasources.findWithLedger(name).ifPresent(ledgerDatasources::add);
            } catch (MillraceException e) {
                failureListener.accept(name, e);
            }
        }
        return ledgerDatasources;
    }

    /// Returns the [latest][#selectLatest] job with exactly `name` in the databases that respond.
    public Optional<StoredJob> findLatestJob(String name) {
        return selectLatest(
                collectJobs(reader -> reader.readJobsNamed(name), LedgerReader::startRead, (_, _) -> {}), name);
    }

    /// Returns the live job named `rawName`, or else the most recent stopped one.
    ///
    /// @throws InvalidJobException if there is none
    /// @throws OutageException if it may be in a datasource that is unavailable
    public StoredJob getJob(String rawName) {
        return selectLatest(listJobsNamed(datasources.getTarget(), rawName), rawName)
                .filter(job -> job.isLive() && job.getDeclaredDatasourceName().isEmpty())
                .or(() -> findLatestJob(rawName).filter(StoredJob::isLive))
                .orElseGet(() -> searchAllLedgers(rawName));
    }

    public List<StoredJob> listJobs(Datasource datasource) {
        return removeAliases(registerJobs(datasource, getReader(datasource).readJobs()));
    }

    public List<StoredJob> listJobsNamed(Datasource datasource, String name) {
        return removeAliases(registerJobs(datasource, getReader(datasource).readJobsNamed(name)));
    }

    /// Like [#listJobs], but reports every failure as transient. A continuous job must survive any loss of access to
    /// its ledger, such as a password change.
    public List<StoredJob> pollJobs(Datasource datasource) {
        try {
            return listJobs(datasource);
        } catch (MillraceException e) {
            throw e instanceof OutageException ? e : new OutageException(e.getReason(), e);
        }
    }

    /// Returns the live job with exactly `name`, or else the most recent stopped one.
    public static Optional<StoredJob> selectLatest(List<StoredJob> jobs, String name) {
        return jobs.stream()
                .filter(job -> job.getName().equals(name))
                .max(Comparator.comparing(StoredJob::isLive)
                        .thenComparing(job -> job.record().created()));
    }

    /// Also waits for slow datasources, because the others have no live job with exactly that name.
    private StoredJob searchAllLedgers(String rawName) {
        var failures = new LinkedHashMap<String, MillraceException>();
        List<StoredJob> jobs = collectJobs(LedgerReader::readJobs, reader -> reader::readJobs, failures::put);
        List<String> names = jobs.stream().map(StoredJob::getName).distinct().toList();
        // A job that was created as db.job also matches its unqualified name.
        List<String> qualifiedNames =
                names.stream().filter(name -> name.endsWith("." + rawName)).toList();
        String name = Identifiers.findMatch(rawName, names)
                .orElse(qualifiedNames.size() == 1 ? qualifiedNames.getFirst() : rawName);
        return selectLatest(jobs, name).orElseThrow(() -> createNotFoundException(rawName, names, failures));
    }

    private MillraceException createNotFoundException(
            String jobName, List<String> knownNames, Map<String, MillraceException> failuresByDatasource) {
        String suggestion = Wording.formatSuggestion(jobName, knownNames);
        if (failuresByDatasource.isEmpty()) {
            return new InvalidJobException(
                    ErrorCode.JOB_NOT_FOUND,
                    Wording.joinSentences(
                            "There is no job %s in %s"
                                    .formatted(
                                            Wording.quote(jobName),
                                            datasources.getTarget().sink().description()),
                            suggestion));
        }
        String message = Wording.joinSentences(
                "The state of the job %s is unknown".formatted(Wording.quote(jobName)),
                failuresByDatasource.entrySet().stream()
                        .map(failure -> "It may be in the datasource %s, which cannot be read: %s"
                                .formatted(failure.getKey(), failure.getValue().getReason()))
                        .collect(joining(" ")),
                suggestion);
        return failuresByDatasource.values().stream().anyMatch(OutageException.class::isInstance)
                ? new OutageException(message)
                : new MillraceException(message);
    }

    /// Lists the jobs of the target and of all datasources.
    ///
    /// @param targetQuery selects the jobs of the target's ledger
    /// @param readStarter starts to read a datasource, and returns a supplier that waits for its jobs
    /// @param failureListener receives the name of each datasource that cannot be read
    private List<StoredJob> collectJobs(
            Function<LedgerReader, List<JobRecord>> targetQuery,
            Function<LedgerReader, Supplier<List<JobRecord>>> readStarter,
            BiConsumer<String, MillraceException> failureListener) {
        var reads = new LinkedHashMap<Datasource, Supplier<List<JobRecord>>>();
        List<Datasource> ledgerDatasources = listDatasources(failureListener);
        for (Datasource datasource : ledgerDatasources.subList(1, ledgerDatasources.size())) {
            reads.put(datasource, readStarter.apply(getReader(datasource)));
        }
        Datasource target = ledgerDatasources.getFirst();
        var jobs = new ArrayList<>(registerJobs(target, targetQuery.apply(getReader(target))));
        reads.forEach((datasource, read) -> {
            try {
                jobs.addAll(registerJobs(datasource, read.get()));
            } catch (MillraceException e) {
                failureListener.accept(datasource.name(), e);
            }
        });
        return removeAliases(jobs);
    }

    private synchronized LedgerReader getReader(Datasource datasource) {
        return readers.compute(
                datasource.name(),
                (_, reader) -> reader != null && reader.getDatasource().equals(datasource)
                        ? reader
                        : new LedgerReader(datasource, scheduler, changeTracker));
    }

    /// Releases the state that this catalog keeps for the deleted job of `record`.
    synchronized void unregisterJob(JobRecord record) {
        datasourceNamesByJob.removeAll(new JobIdentity(record));
    }

    private synchronized List<StoredJob> registerJobs(Datasource datasource, List<JobRecord> records) {
        records.forEach(record -> datasourceNamesByJob.put(new JobIdentity(record), datasource.name()));
        return records.stream()
                .filter(record -> record.kind() != JobKind.ARCHIVE)
                .map(record -> new StoredJob(datasource, record, this::parseDefinition))
                .toList();
    }

    private BoundJob parseDefinition(JobRecord record) {
        var text = new DefinitionText(record.definition(), record.original());
        return definitions.asMap().computeIfAbsent(text, _ -> BoundJob.of(record));
    }

    /// Two datasources can refer to the same ledger. A job then belongs only to the one that its definition specifies.
    private synchronized List<StoredJob> removeAliases(List<StoredJob> jobs) {
        return jobs.stream()
                .filter(job -> {
                    List<String> names = List.copyOf(datasourceNamesByJob.get(new JobIdentity(job.record())));
                    return names.size() <= 1
                            || Identifiers.findMatch(job.getDeclaredDatasourceName(), names)
                                    .orElse(names.getFirst())
                                    .equals(job.datasource().name());
                })
                .toList();
    }
}
