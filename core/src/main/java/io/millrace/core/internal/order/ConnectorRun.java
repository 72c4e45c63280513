package io.millrace.core.internal.order;

import io.millrace.api.source.Message;
import java.nio.ByteBuffer;
import java.time.Instant;

/// Identifies the run of a connector that has sent a message. A run lasts from a start to the next stop or crash.
///
/// @param id a hash of the id that Debezium 3.3 and later generate at each start, or 0 if there is none
/// @param sendMillis the timestamp of the message, or 0 if it has none
record ConnectorRun(long id, long sendMillis) {
    /// A connector does not restart within this time.
    static final long MIN_RESTART_MILLIS = 1000;

    static ConnectorRun of(Message message) {
        return new ConnectorRun(readId(message), readSendMillis(message));
    }

    static long readId(Message message) {
        ByteBuffer header = message.findHeader("__debezium.context.runId");
        return header == null ? 0 : Integer.toUnsignedLong(header.hashCode()) + 1;
    }

    static long readSendMillis(Message message) {
        Instant timestamp = message.envelope().timestamp();
        return timestamp == null ? 0 : timestamp.toEpochMilli();
    }

    static boolean isSimultaneous(long firstMillis, long secondMillis) {
        return firstMillis != 0 && Math.abs(firstMillis - secondMillis) < MIN_RESTART_MILLIS;
    }

    /// Returns whether a restart may be between the messages, whose timestamps then order them.
    boolean isOtherRun(ConnectorRun other) {
        return (id == 0 || id != other.id) && sendMillis != 0 && !isSimultaneous(sendMillis, other.sendMillis);
    }

    /// Returns whether this is another run than `other`, and has sent its message first.
    boolean isEarlierRun(ConnectorRun other) {
        return isOtherRun(other) && sendMillis < other.sendMillis;
    }

    /// Returns whether both messages are known to be of one run.
    boolean isSameRun(ConnectorRun other) {
        return id == other.id && (id != 0 || isSimultaneous(sendMillis, other.sendMillis));
    }
}
