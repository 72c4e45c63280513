package io.millrace.core.internal.envelope;

import io.millrace.api.format.Origin;
import io.millrace.api.source.Message;

/// Decodes the rows of one table's change events, on one thread.
public interface ChangeDecoder extends AutoCloseable {
    /// Emits the rows of `message`, whose `event` has the kind [ChangeEvent.Kind#ROWS].
    ///
    /// @param origin the origin of a row that is the entire message
    /// @throws io.millrace.api.MillraceException if a value has an encoding that only an option can state
    void decodeRows(Message message, ChangeEvent event, Origin origin);

    @Override
    void close();
}
