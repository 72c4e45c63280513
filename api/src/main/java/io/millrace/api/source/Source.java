package io.millrace.api.source;

import io.millrace.api.Option;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;

/// Discovers a job's splits and opens readers for them. Thread-safe.
///
/// Its methods block for a bounded time, and throw [io.millrace.api.OutageException] for a transient failure.
public interface Source extends AutoCloseable {
    /// The option that names a datasource. A source that declares it inherits the datasource's settings for the other
    /// options that it declares.
    Option<String> DATASOURCE = Option.text("source_datasource").help("The named database to read.");

    /// Returns whether the source has an end, at which its job finishes.
    default boolean isBounded() {
        return false;
    }

    /// Returns the number of fields in a row, if the source knows it. It may query a server.
    default OptionalInt width() {
        return OptionalInt.empty();
    }

    /// Passes the positions of all splits of an existing job, before [#discover] and [#start] are called for an
    /// `ALTER`. A source overrides it if a split's id is not enough to identify its data.
    default void restorePositions(Map<Split, Position> committed) {}

    /// Validates that the source is readable with its settings, and returns the start position of each split that is
    /// not in `known`. It is called when a job is created or altered, and the result is stored.
    ///
    /// @throws io.millrace.api.InvalidJobException if the settings name an object that is invalid or does not exist
    Map<Split, Position> start(Set<Split> known);

    /// Resolves the end positions that the settings specify, for a source that stores a split's end in its position.
    /// It is called after [#start], when a job is created or altered.
    ///
    /// @param positions the position at which each selected split will continue
    /// @param previous the positions before the statement, whose ends are kept if their settings are unchanged
    /// @return a function without I/O that returns a position of one of these splits with the split's end
    default BiFunction<Split, Position, Position> resolveEndPositions(
            Map<Split, Position> positions, Map<Split, Position> previous) {
        return (_, position) -> position;
    }

    /// Like [#start], for a dry run: a split that would start at its end starts earlier, so that about `messageCount`
    /// messages are available.
    default Map<Split, Position> preview(int messageCount) {
        return start(Set.of());
    }

    /// Returns the positions from which about the last `messageCount` messages of all splits are read. The map is empty
    /// if the source cannot seek backwards from its end.
    default Map<Split, Position> findTailPositions(int messageCount) {
        return Map.of();
    }

    /// Returns whether the settings select `split`, without I/O. A job keeps the progress of splits that only an
    /// earlier definition selected, and does not read them.
    default boolean covers(Split split) {
        return true;
    }

    /// Returns those of `known` that [#start] would move if they still existed. An `ALTER` that moves the splits that
    /// it selects removes the progress of these.
    default Set<Split> findDeletedSplits(Set<Split> known) {
        return Set.of();
    }

    /// Returns the topic of which `split` is a partition, without I/O, if the source has topics.
    default Optional<String> findTopic(Split split) {
        return Optional.empty();
    }

    /// Returns whether the readers implement [SplitReader#setPausedSplits].
    default boolean canPauseSplits() {
        return false;
    }

    /// Returns the splits that are not in `committed`, each with its beginning. It is called periodically while a job
    /// runs. A child split, as after resharding, is returned only after its parents have been read to their ends.
    ///
    /// @param committed the committed positions of the job's splits
    default Map<Split, Position> discover(Map<Split, Position> committed) {
        return Map.of();
    }

    /// Opens a reader at `positions`. To rewind, close the reader and open another.
    ///
    /// @param bufferBytes the approximate memory limit of the reader; a single message may always exceed it
    SplitReader open(Map<Split, Position> positions, long bufferBytes);

    @Override
    default void close() {}
}
