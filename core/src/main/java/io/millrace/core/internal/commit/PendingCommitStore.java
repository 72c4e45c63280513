package io.millrace.core.internal.commit;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.Outlet;
import io.millrace.api.source.Split;
import io.millrace.core.internal.ledger.Ledger;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/// Writes each change of one [PendingCommit] to the ledger and the spool directory, and tracks the current claim.
final class PendingCommitStore {
    private final Ledger ledger;
    private final SpoolDirectory spool;
    private SplitClaim claim;
    private PendingCommit commit;
    private boolean isDiscarded;

    PendingCommitStore(Ledger ledger, SpoolDirectory spool, SplitClaim claim, PendingCommit commit) {
        this.ledger = ledger;
        this.spool = spool;
        this.claim = claim;
        this.commit = commit;
    }

    SplitClaim getClaim() {
        return claim;
    }

    PendingCommit getCommit() {
        return commit;
    }

    boolean hasBatches() {
        return !isDiscarded && !commit.files().isEmpty();
    }

    Outlet.Parcel getFirstBatch() {
        return commit.files().getFirst().batch();
    }

    Path getFirstFile() {
        return spool.resolveFile(commit.files().getFirst().fileName());
    }

    /// Stores a new commit, atomically with its changes to the rejects.
    void insert(List<Reject> replayedRejects, List<Reject> rejects) {
        claim = ledger.commit(claim, computeProgress(), replayedRejects, rejects);
    }

    void update(PendingCommit newCommit) {
        commit = newCommit;
        claim = ledger.commit(claim, computeProgress(), List.of(), List.of());
    }

    /// Records that the first batch is loaded, except for `invalidRowCount` of its rows.
    void completeFirstBatch(long invalidRowCount) {
        String fileName = commit.files().getFirst().fileName();
        update(commit.completeFirstFile(invalidRowCount));
        spool.deleteFile(fileName);
    }

    /// Removes the commit without advancing any position, so that its messages are read again.
    void discard() {
        claim = ledger.commit(claim, withEncodedCommit(""), List.of(), List.of());
        isDiscarded = true;
        commit.files().forEach(stagedFile -> spool.deleteFile(stagedFile.fileName()));
    }

    /// Returns the progress of all splits of the job as it will be once all batches are loaded.
    List<SplitProgress> readProgressAfterCommit() {
        return withNextProgress(ledger.readProgress(claim.jobId()));
    }

    /// Describes the positions that the commit covers.
    String formatRanges() {
        Map<Split, SplitProgress> committedProgress = Maps.uniqueIndex(claim.progress(), SplitProgress::split);
        String ranges = commit.nextProgress().stream()
                .map(end -> List.of(
                        end.split().id(),
                        committedProgress
                                .getOrDefault(end.split(), end)
                                .nextPosition()
                                .token(),
                        end.nextPosition().token()))
                .filter(range -> !range.get(1).equals(range.get(2)))
                .map(range -> "%s from [%s] to [%s]".formatted(range.toArray()))
                .collect(joining(", "));
        return ranges.isEmpty() ? "a replay" : ranges;
    }

    /// The positions advance only after all batches are loaded.
    private List<SplitProgress> computeProgress() {
        return commit.files().isEmpty() ? withNextProgress(claim.progress()) : withEncodedCommit(commit.encode());
    }

    private List<SplitProgress> withEncodedCommit(String encodedCommit) {
        return claim.progress().stream()
                .map(split ->
                        split.split().equals(commit.getOwningSplit()) ? split.withPendingCommit(encodedCommit) : split)
                .toList();
    }

    private List<SplitProgress> withNextProgress(List<SplitProgress> progress) {
        Map<Split, SplitProgress> updates = Maps.uniqueIndex(commit.nextProgress(), SplitProgress::split);
        return progress.stream()
                .map(split -> updates.getOrDefault(split.split(), split))
                .toList();
    }
}
