package io.millrace.core.internal.ledger;

import static io.millrace.api.ledger.LedgerRecord.OfProgress.ANCHOR_SEPARATOR;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerRecord.OfProgress;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.source.Split;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Reads and writes the progress and the fencing tokens of one job, in the transaction of `access`.
///
/// Every record of a claim has the claim's id as its token. The record of its first split is the **anchor**, whose
/// token also has a suffix that each transaction replaces. So a batch locks only that record until it saves the splits
/// that have changed. Whoever takes any record of a claim writes its anchor first, which waits for that batch or
/// aborts it, and fences the next.
public record FencingProtocol(LedgerAccess access, long jobId) {
    static final String UNCLAIMED = "";

    /// Sorts partition 10 after partition 9.
    private static final Comparator<Split> SPLIT_ORDER = Comparator.comparing(
            Split::id, Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));

    /// Replaces the anchor's token, and returns the claim with the new one. It is the first write of a batch.
    ///
    /// @throws WriterFencedException if `claim` is stale
    public SplitClaim renewClaim(SplitClaim claim) {
        String token = createAnchorToken(getClaimId(claim.token()));
        findAnchor(claim)
                .ifPresent(anchor -> write(Stream.of(new LedgerWrite.SetToken(getKey(anchor), claim.token(), token))));
        return new SplitClaim(jobId, token, claim.progress());
    }

    /// Writes the rejects and the changed entries of `progress`. They are the last writes of a batch.
    ///
    /// @param claim the result of [#renewClaim] in this transaction
    /// @param replayedRejects the rejects to delete first
    /// @return the claim for the next batch, once this transaction has committed
    /// @throws WriterFencedException if the renewal was rolled back, or one of `replayedRejects` no longer exists
    public SplitClaim saveBatch(
            SplitClaim claim, List<SplitProgress> progress, List<Reject> replayedRejects, List<Reject> rejects) {
        write(replayedRejects.stream()
                .map(reject -> new LedgerWrite.Delete(new LedgerRecord.OfReject(jobId, reject).getKey())));
        write(rejects.stream().map(reject -> new LedgerWrite.Insert(new LedgerRecord.OfReject(jobId, reject))));
        Split anchor = findAnchor(claim).orElse(null);
        String claimId = getClaimId(claim.token());
        List<SplitProgress> changes = claim.findChanges(progress);
        write(changes.stream()
                .map(change -> createUpdate(change, change.split().equals(anchor) ? claim.token() : claimId)));
        // Only the anchor's token proves that the transaction was not rolled back unnoticed after its renewal.
        if (anchor != null
                && changes.stream().noneMatch(change -> change.split().equals(anchor))
                && readSplits(Set.of(anchor)).stream()
                        .noneMatch(stored -> stored.token().equals(claim.token()))) {
            throw new WriterFencedException();
        }
        return new SplitClaim(jobId, claim.token(), progress);
    }

    /// Locks the record of `lockSplit`, and then reads the progress that the previous holders of that lock have
    /// committed.
    public List<SplitProgress> lockAndReadProgress(Split lockSplit) {
        write(Stream.of(new LedgerWrite.Lock(getKey(lockSplit), null)));
        return toProgress(readAll());
    }

    /// Invalidates every claim that has one of `splits`, and claims them. The caller has locked the job, so no
    /// claim's id changes concurrently.
    SplitClaim claimSplits(Set<Split> splits) {
        List<OfProgress> previous = readSplits(splits);
        if (previous.size() != splits.size()) {
            throw new WriterFencedException();
        }
        setTokens(findAnchorsOfClaims(previous).stream(), UNCLAIMED);
        String claimId = UUID.randomUUID().toString();
        String token = createAnchorToken(claimId);
        setTokens(previous.stream().limit(1), token);
        setTokens(previous.stream().skip(1), claimId);
        // The first read may have missed a commit that was in progress.
        return new SplitClaim(jobId, token, toProgress(readSplits(splits)));
    }

    /// Invalidates every claim, applies `change` to the progress, and returns the result. The caller has locked the
    /// job.
    List<SplitProgress> rewriteProgress(UnaryOperator<List<SplitProgress>> change) {
        List<OfProgress> records = readAll();
        List<OfProgress> claimed = records.stream()
                .filter(record -> !record.token().equals(UNCLAIMED))
                .toList();
        // Writing another record first could deadlock with a batch that has yet to save it.
        setTokens(claimed.stream().filter(FencingProtocol::isAnchor), UNCLAIMED);
        setTokens(claimed.stream().filter(record -> !isAnchor(record)), UNCLAIMED);
        List<SplitProgress> stored = toProgress(claimed.isEmpty() ? records : readAll());
        List<SplitProgress> changed = change.apply(stored);

        Map<Split, SplitProgress> storedBySplit = Maps.uniqueIndex(stored, SplitProgress::split);
        Set<Split> keptSplits = SplitProgress.toPositions(changed).keySet();
        write(stored.stream()
                .filter(entry -> !keptSplits.contains(entry.split()))
                .map(entry -> new LedgerWrite.Delete(getKey(entry.split()))));
        write(changed.stream()
                .filter(entry ->
                        storedBySplit.containsKey(entry.split()) && !entry.equals(storedBySplit.get(entry.split())))
                .map(entry -> createUpdate(entry, UNCLAIMED)));
        insertSplits(changed, storedBySplit.keySet());
        return changed;
    }

    /// Inserts the splits that have no record yet. The caller has locked the job, so there are no concurrent
    /// inserts.
    void insertMissingSplits(List<SplitProgress> progress) {
        List<OfProgress> existing =
                readSplits(SplitProgress.toPositions(progress).keySet());
        insertSplits(progress, SplitProgress.toPositions(toProgress(existing)).keySet());
    }

    /// Returns the records of `query`, ordered by split.
    static List<OfProgress> readProgress(Function<LedgerQuery, List<LedgerRecord>> reader, LedgerQuery query) {
        return LedgerOperations.readRecords(reader, query, OfProgress.class)
                .sorted(Comparator.comparing(record -> record.progress().split(), SPLIT_ORDER))
                .toList();
    }

    /// Returns the records of those of `splits` that the job has, ordered by split.
    static List<OfProgress> readProgress(
            Function<LedgerQuery, List<LedgerRecord>> reader, long jobId, Set<Split> splits) {
        Set<String> ids = splits.stream().map(Split::id).collect(toSet());
        return ids.isEmpty()
                ? List.of()
                : readProgress(
                        reader,
                        LedgerQuery.ofJob(LedgerKey.Kind.PROGRESS, jobId).withIds(ids));
    }

    /// Returns the progress of each job in `records`, ordered by split.
    static Map<Long, List<SplitProgress>> groupProgressByJob(List<LedgerRecord> records) {
        return records.stream()
                .map(OfProgress.class::cast)
                .sorted(Comparator.comparing(record -> record.progress().split(), SPLIT_ORDER))
                .collect(Collectors.groupingBy(
                        OfProgress::jobId, Collectors.mapping(OfProgress::progress, Collectors.toList())));
    }

    static List<SplitProgress> toProgress(List<OfProgress> records) {
        return records.stream().map(OfProgress::progress).toList();
    }

    /// Reads the job's other records only if an anchor is not among `records`. A job can have thousands.
    private List<OfProgress> findAnchorsOfClaims(List<OfProgress> records) {
        Set<String> claimIds = records.stream()
                .map(record -> getClaimId(record.token()))
                .filter(claimId -> !claimId.equals(UNCLAIMED))
                .collect(toSet());
        boolean hasAllAnchors =
                records.stream().filter(FencingProtocol::isAnchor).count() == claimIds.size();
        return (hasAllAnchors ? records : readAll())
                .stream()
                        .filter(record -> isAnchor(record) && claimIds.contains(getClaimId(record.token())))
                        .toList();
    }

    private List<OfProgress> readAll() {
        return readProgress(access::readLedger, LedgerQuery.ofJob(LedgerKey.Kind.PROGRESS, jobId));
    }

    private List<OfProgress> readSplits(Set<Split> splits) {
        return readProgress(access::readLedger, jobId, splits);
    }

    private void insertSplits(List<SplitProgress> progress, Set<Split> existingSplits) {
        write(progress.stream()
                .filter(entry -> !existingSplits.contains(entry.split()))
                .map(entry -> new LedgerWrite.Insert(new OfProgress(jobId, entry, UNCLAIMED))));
    }

    /// Has no condition on the tokens, because a busy writer would replace its own before every attempt.
    private void setTokens(Stream<OfProgress> records, String token) {
        write(records.map(record -> new LedgerWrite.SetToken(record.getKey(), null, token)));
    }

    private LedgerWrite createUpdate(SplitProgress progress, String token) {
        return new LedgerWrite.Update(new OfProgress(jobId, progress, token), token);
    }

    private void write(Stream<LedgerWrite> writes) {
        List<LedgerWrite> list = writes.toList();
        if (!list.isEmpty() && !access.writeLedger(list)) {
            throw new WriterFencedException();
        }
    }

    private LedgerKey getKey(Split split) {
        return new LedgerKey(LedgerKey.Kind.PROGRESS, jobId, split.id());
    }

    private static Optional<Split> findAnchor(SplitClaim claim) {
        return claim.progress().stream().map(SplitProgress::split).min(SPLIT_ORDER);
    }

    private static boolean isAnchor(OfProgress record) {
        return record.token().contains(ANCHOR_SEPARATOR);
    }

    private static String getClaimId(String token) {
        int separatorIndex = token.indexOf(ANCHOR_SEPARATOR);
        return separatorIndex < 0 ? token : token.substring(0, separatorIndex);
    }

    private static String createAnchorToken(String claimId) {
        return claimId + ANCHOR_SEPARATOR + UUID.randomUUID();
    }
}
