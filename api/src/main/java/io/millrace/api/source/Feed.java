package io.millrace.api.source;

import io.millrace.api.format.Cutter;

/// The output collector of a [SplitReader], which receives its messages and positions. Only the reader's thread calls
/// it, and a call may block while rows are written.
///
/// A reader emits consecutive messages of one split in order, and calls [#advance] before it switches to another split
/// or returns.
public interface Feed {
    /// Processes `message` without retaining it, so the reader may reuse the object and its bytes.
    void accept(Split split, Message message);

    /// Reports that all messages of `split` before `next` have been emitted. It may be called without a preceding
    /// message, for example when a reader skips a transaction marker.
    void advance(Split split, Position next);

    /// Reports that reading cannot resume between here and the next [#advance], so those messages are committed
    /// atomically. They may span many polls, and must all belong to `split`.
    default void beginAtomicSplit(Split split) {}

    /// Creates the job's [record framer][Cutter], for a split that is a byte stream without message boundaries.
    default Cutter cutter() {
        return Cutter.lines();
    }

    /// Reserves memory for a message of `sizeBytes` before [#accept]. A reader that decompresses several messages at
    /// once calls it for each as early as possible, so that this method can end the poll by throwing if memory is
    /// insufficient.
    default void reserveMemory(int sizeBytes) {}
}
