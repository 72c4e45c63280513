package io.millrace.core.internal.envelope;

import io.millrace.api.source.Message;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Reads change events on one thread. Its methods never throw for malformed input, but may throw
/// [io.millrace.api.OutageException] if a schema registry is unavailable.
public interface EnvelopeReader extends AutoCloseable {
    /// Reads everything in `message` but its rows.
    ChangeEvent readEvent(Message message);

    /// Describes the source table of `message`, or returns an empty `Optional` if the message has no complete row.
    Optional<TableDescription> describeTable(Message message);

    /// Returns how the settings of the tool that wrote `message` may lose information. It is too slow for each message
    /// of a running job.
    default List<String> listWarnings(Message message) {
        return List.of();
    }

    /// Returns the text of the fields `names` of the snapshot row `message`, or an empty list if it cannot be read.
    default List<@Nullable String> readSnapshotFields(Message message, List<String> names) {
        return List.of();
    }

    /// Returns a hash of the rows of `message`, which is equal for its repetition, or 0 if the envelope has none.
    default long hashRows(Message message) {
        return 0;
    }

    /// Returns whether the key of `message` does not identify its row, and differs in its repetition.
    default boolean hasRandomKey(Message message) {
        return false;
    }

    /// Creates the decoder of the rows of one table.
    ChangeDecoder openDecoder(ChangeCollector out);

    @Override
    void close();
}
