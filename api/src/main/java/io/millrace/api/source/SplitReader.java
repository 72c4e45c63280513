package io.millrace.api.source;

import java.time.Duration;
import java.util.Map;
import java.util.Set;

/// Reads a set of splits for one worker, on the worker's thread.
public interface SplitReader extends AutoCloseable {
    /// Emits the available messages to `feed`, and waits up to about `timeout` if there are none. An exception from
    /// `feed` must propagate unchanged. After any exception, only [#close] is called.
    ///
    /// A reader never skips a message silently: if a position no longer exists, it throws a
    /// [io.millrace.api.MillraceException] that states which data is lost, with a remediation.
    ///
    /// @return whether every split has been read to its current end
    boolean poll(Feed feed, Duration timeout);

    /// Returns whether `split` had no further message at a time after the previous [#poll] began, given whether that
    /// poll reported that all splits are at their ends. A source overrides it if it knows the end of each split.
    default boolean isAtEnd(Split split, boolean areAllAtEnd) {
        return areAllAtEnd;
    }

    /// Stops emitting the messages of exactly `splits`, so that a caller that merges splits needs bounded memory.
    /// [#poll] then reports only on the other splits. It may also be called from [Feed#accept], and then applies to
    /// the next message. The reader may keep `splits`, so a caller that modifies the set calls this method again.
    /// By default, it has no effect.
    default void setPausedSplits(Set<Split> splits) {}

    /// Notifies the reader of the committed `positions`, for a source that reports them to monitoring tools. It must
    /// neither block nor throw.
    default void committed(Map<Split, Position> positions) {}

    @Override
    default void close() {}
}
