package io.millrace.core.monitoring;

import io.millrace.api.ledger.LoadCounters;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/// The status and lag of a job that is not stopped, for metrics and health checks.
///
/// @param tableCounters in a job that loads many tables, the counters of each table without replays, sorted by name
public record JobHealth(String job, Status status, Lag lag, Map<String, LoadCounters> tableCounters) {
    /// The status of a job, regardless of which process runs it.
    public enum Status {
        RUNNING,
        /// Its process is retrying after a transient failure.
        RETRYING,
        /// It is in the running state, but no process has an active lease.
        UNATTENDED,
        /// A user paused it.
        PAUSED,
        /// It failed, and is paused until a user resumes it.
        HALTED
    }

    /// How far a job is behind its source, in each unit that is known for all of its splits.
    ///
    /// @param age the age of the oldest unread message
    public record Lag(OptionalLong messageCount, OptionalLong sizeBytes, Optional<Duration> age) {
        static final Lag UNKNOWN = new Lag(OptionalLong.empty(), OptionalLong.empty(), Optional.empty());
    }
}
