package io.millrace.api.ledger;

import java.util.List;
import java.util.stream.IntStream;

/// The exclusive right to commit the next batch of a set of splits.
///
/// @param token the random fencing token, which each commit replaces
/// @param progress the committed progress of the splits
public record SplitClaim(long jobId, String token, List<SplitProgress> progress) {
    public SplitClaim {
        progress = List.copyOf(progress);
    }

    /// Returns the entries of `nextProgress` that differ from the entry of this claim at the same index.
    public List<SplitProgress> findChanges(List<SplitProgress> nextProgress) {
        return IntStream.range(0, nextProgress.size())
                .filter(index ->
                        index >= progress.size() || !progress.get(index).equals(nextProgress.get(index)))
                .mapToObj(nextProgress::get)
                .toList();
    }
}
