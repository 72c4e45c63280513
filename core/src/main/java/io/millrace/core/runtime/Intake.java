package io.millrace.core.runtime;

import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.job.Job;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/// An externally driven worker: it loads the splits that a framework, such as Kafka Connect, has assigned to one of its
/// threads. It has no thread and never sleeps: the framework calls [#poll] repeatedly. Not thread-safe.
public interface Intake extends AutoCloseable {
    /// The framework's side of an intake, which reads the messages.
    interface ReaderProvider {
        /// Throws [io.millrace.api.InvalidJobException] if the framework does not read what `job` specifies.
        void validateJob(Job job);

        /// Like [Source#open]. The reader is polled once for each [Intake#poll], and must not block.
        SplitReader openReader(Source source, Map<Split, Position> positions);
    }

    /// Commits what has been read from the previous splits, if possible, and assigns `splits` instead.
    void assignSplits(Set<Split> splits);

    /// Polls the framework's reader once, and commits if a commit is due. No reader is open while the job is paused,
    /// is leased to another owner or is backing off after a transient failure.
    ///
    /// @return the maximum delay before the next call, even if there are no messages
    /// @throws io.millrace.api.MillraceException if this call failed the job
    Duration poll();

    /// Commits what has been read, if possible. Otherwise the next reader of the splits reads it again.
    @Override
    void close();
}
