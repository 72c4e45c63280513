package io.millrace.core.internal.load;

import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;

/// Selects streaming or error isolation for each batch of one worker. The worker owns it, so that the mode outlasts a
/// [BatchLoader]. Not thread-safe.
///
/// Streaming is faster, but an invalid row then costs a whole batch, and invalid rows tend to occur in clusters.
public final class WriteModeSelector {
    /// The number of consecutive valid messages after which batches are streamed again.
    private static final long ISOLATION_MESSAGE_COUNT = 200_000;

    private long remainingIsolatedMessages;
    /// The number of atomic groups to read before a requested commit, or a negative number if none is requested.
    private long groupsBeforeCommit = -1;

    /// Requests a commit after the first `groupCount` atomic groups, which are about to be read again.
    void requestCommitAfter(long groupCount) {
        groupsBeforeCommit = groupCount;
    }

    /// Counts an atomic group, and returns whether a commit before it is requested.
    boolean countGroup() {
        return groupsBeforeCommit-- == 0;
    }

    /// Returns whether the next batch under `claim` requires an [IsolatingBatchWriter].
    boolean requiresIsolation(SplitClaim claim) {
        return remainingIsolatedMessages > 0 || claim.progress().stream().anyMatch(SplitProgress::skipNextError);
    }

    /// Switches to isolation, because a streamed batch of `uncommittedMessageCount` messages met an invalid row.
    void recordInvalidRow(long uncommittedMessageCount) {
        remainingIsolatedMessages = uncommittedMessageCount + ISOLATION_MESSAGE_COUNT;
    }

    void recordCommit(long messageCount, boolean hasRejects) {
        remainingIsolatedMessages =
                Math.max(remainingIsolatedMessages - messageCount, hasRejects ? ISOLATION_MESSAGE_COUNT : 0);
    }
}
