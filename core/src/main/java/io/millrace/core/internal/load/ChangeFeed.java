package io.millrace.core.internal.load;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Split;
import java.util.List;
import java.util.function.Supplier;

/// A [Feed] for a reader that merges change events.
public interface ChangeFeed extends Feed {
    /// Starts a group of messages, of any splits, that are committed together.
    ///
    /// @param isUnbounded whether the group may exceed the memory limit or span polls. It is then a batch of its
    ///     own
    void beginAtomicGroup(boolean isUnbounded);

    /// Ends the current group.
    void endAtomicGroup();

    /// Sets the [state][SplitProgress#orderState] that is committed with the current position of `split`.
    ///
    /// @param encoder returns the same text whenever it is called
    void setOrderState(Split split, Supplier<String> encoder);

    /// Deletes all rows of `tables`, as the first change of an unbounded group. It counts as no row.
    void truncateTables(List<BoundTable> tables);

    /// Commits all messages, unless a group is incomplete.
    void commit();

    /// Returns the locator of the tables of this feed's messages, which the feed closes.
    TableLocator getTableLocator();
}
