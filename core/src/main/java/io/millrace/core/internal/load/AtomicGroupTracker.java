package io.millrace.core.internal.load;

import io.millrace.core.internal.load.IsolatingBatchWriter.ErrorLimitPolicy;

/// Tracks the atomic group that a [BatchLoader] is reading, inside which nothing is committed. Not thread-safe.
final class AtomicGroupTracker {
    enum GroupKind {
        NONE(ErrorLimitPolicy.COMMIT_PREFIX),
        /// It fits in memory, and shares its batch with other messages.
        BOUNDED(ErrorLimitPolicy.COMMIT_PREFIX),
        /// It is a batch of its own.
        UNBOUNDED(ErrorLimitPolicy.ROLL_BACK_TRANSACTION),
        /// An unbounded group that ends with the next position of its split.
        ATOMIC_SPLIT(ErrorLimitPolicy.ROLL_BACK);

        private final ErrorLimitPolicy policy;

        GroupKind(ErrorLimitPolicy policy) {
            this.policy = policy;
        }

        ErrorLimitPolicy getErrorLimitPolicy() {
            return policy;
        }
    }

    private final WriteModeSelector modeSelector;
    private GroupKind kind = GroupKind.NONE;
    private long groupMessageCount;
    /// The number of groups that have ended in the current batch.
    private long batchGroupCount;

    AtomicGroupTracker(WriteModeSelector modeSelector) {
        this.modeSelector = modeSelector;
    }

    GroupKind getKind() {
        return kind;
    }

    boolean isInGroup() {
        return kind != GroupKind.NONE;
    }

    /// Returns whether a commit before the next message would divide no group.
    boolean canCommitBeforeMessage() {
        return kind == GroupKind.NONE || (kind == GroupKind.BOUNDED && groupMessageCount == 0);
    }

    /// Returns whether a group of `nextKind` must start a batch. It must be called once before each group.
    boolean requiresCommitBefore(GroupKind nextKind) {
        return modeSelector.countGroup() || nextKind != GroupKind.BOUNDED;
    }

    void startBatch() {
        batchGroupCount = 0;
    }

    void beginGroup(GroupKind newKind) {
        kind = newKind;
        groupMessageCount = 0;
    }

    void countMessage() {
        groupMessageCount++;
    }

    void endGroup() {
        kind = GroupKind.NONE;
        batchGroupCount++;
    }

    /// If some of the `batchMessageCount` messages precede the open group, which has failed, restarts the batch so
    /// that the next loader commits them.
    void restartIfBatchIsShared(long batchMessageCount) {
        if (batchMessageCount > groupMessageCount) {
            modeSelector.requestCommitAfter(batchGroupCount);
            throw new BatchRestartException("An atomic group has failed after other messages.");
        }
    }
}
