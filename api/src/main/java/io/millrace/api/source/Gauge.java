package io.millrace.api.source;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/// A position and lag reporter, which is an optional capability of a [Source]. Thread-safe.
public interface Gauge {
    /// Formats the position `next` for display, without I/O.
    Mark mark(Split split, Position next);

    /// Returns the amount of data after each of `positions`, in the [#unit]. It times out within a few seconds.
    ///
    /// @throws io.millrace.api.OutageException if the source does not respond
    Map<Split, Long> lag(Map<Split, Position> positions);

    /// Returns the unit of [#lag].
    default Unit unit() {
        return Unit.OTHER;
    }

    /// Returns the age of the oldest message after `positions`, if the source can determine it. It is called only for
    /// splits with a lag, and never if the unit of the lag is a time.
    ///
    /// @throws io.millrace.api.OutageException if the source does not respond
    default Optional<Duration> age(Map<Split, Position> positions) {
        return Optional.empty();
    }

    /// The unit of a lag.
    enum Unit {
        /// Unread messages.
        MESSAGES,
        /// Unread bytes.
        BYTES,
        /// The age of the first unread message.
        MILLISECONDS,
        /// A source-specific unit, for which no metric is exported.
        OTHER
    }

    /// The position of a split, formatted for display.
    ///
    /// @param split the split's short name, such as a partition number
    /// @param last the position of the last message that was read
    /// @param next the position of the next message, in the syntax of the source's options
    record Mark(String split, String last, String next) {}
}
