package io.millrace.api.ledger;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Accesses the ledger outside of batches. Thread-safe.
///
/// A sink has a default implementation, which begins a transaction for each call. It provides its own only to manage
/// these transactions differently, or to answer the optional queries.
public interface LedgerStore {
    /// Like [LedgerAccess#readLedger], for committed records. It does not create the ledger.
    List<LedgerRecord> readLedger(LedgerQuery query);

    /// Runs `action` in a transaction, and commits unless it throws. It may roll back and run `action` again.
    ///
    /// @throws io.millrace.api.OutageException after a transient failure, or if the outcome is unknown
    <T> T runTransaction(TransactionScope scope, Function<LedgerAccess, T> action);

    /// Returns the committed progress records of `jobIds`, in any order. With one request, `SHOW` is faster.
    default List<LedgerRecord> readProgressOfJobs(List<Long> jobIds) {
        return jobIds.stream()
                .flatMap(jobId -> readLedger(LedgerQuery.ofJob(LedgerKey.Kind.PROGRESS, jobId)).stream())
                .toList();
    }

    /// Returns the greatest job id, or 0 if there are no jobs.
    default long getMaxJobId() {
        return readLedger(LedgerQuery.ofKind(LedgerKey.Kind.JOB)).stream()
                .mapToLong(record -> record.getKey().jobId())
                .max()
                .orElse(0);
    }

    /// Returns the number of the job's rejects.
    default long countRejects(long jobId) {
        return streamRejects(jobId).count();
    }

    /// Returns the job's last `limit` rejects with an id of at most `maxId`, in descending order of id.
    ///
    /// @param maxId `null` to start with the newest reject
    default List<Reject> readRejectsDescending(long jobId, @Nullable String maxId, int limit) {
        var latest = new ArrayDeque<Reject>();
        streamRejects(jobId)
                .takeWhile(reject -> maxId == null || reject.id().compareTo(maxId) <= 0)
                .forEach(reject -> {
                    latest.addFirst(reject);
                    if (latest.size() > limit) {
                        latest.removeLast();
                    }
                });
        return List.copyOf(latest);
    }

    private Stream<Reject> streamRejects(long jobId) {
        Function<String, List<LedgerRecord>> pageReader = afterId ->
                readLedger(LedgerQuery.ofJob(LedgerKey.Kind.REJECT, jobId).withPage(afterId, 100));
        return Stream.iterate(
                        pageReader.apply(""),
                        page -> !page.isEmpty(),
                        page -> pageReader.apply(page.getLast().getKey().id()))
                .flatMap(List::stream)
                .map(record -> ((LedgerRecord.OfReject) record).reject());
    }

    /// Returns whether the user is known to have no privilege to load any table, as the user of a source may have
    /// none. Some databases do not tell such a user whether a ledger exists, so [#readLedger] fails.
    default boolean isReadOnlyUser() {
        return false;
    }

    /// Returns whether the target currently rejects all writes, so that no process can renew a lease or store an
    /// error.
    default boolean isReadOnly() {
        return false;
    }

    /// Returns why a crash could undo the commit of a [staged batch][TransactionScope.Purpose#STAGED_BATCH], and
    /// what to change.
    default Optional<String> findDurabilityRisk() {
        return Optional.empty();
    }
}
