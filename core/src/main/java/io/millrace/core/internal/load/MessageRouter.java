package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Wording;
import io.millrace.api.ledger.Reject;
import io.millrace.api.source.Message;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.load.TableResolver.Route;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Determines the table of a message: by `ON`, `ROUTE BY`, the envelope, a prefix or the topic, in that order of
/// precedence. Not thread-safe.
final class MessageRouter implements AutoCloseable {
    private static final byte PREFIX_DELIMITER = '|';
    private static final int MAX_PREFIX_BYTES = 1024;

    /// A message, or a part of one, whose rows all have the same route.
    ///
    /// @param lineOffset the number of lines before the part
    record RoutedMessage(Route route, Message message, int lineOffset) {}

    private final RowCollector collector;
    private final boolean isMultiTable;
    private final boolean hasPrefix;
    private final boolean skipsTombstones;
    private final @Nullable RouteEvaluator evaluator;

    MessageRouter(LoadContext context, RowCollector collector) {
        this.collector = collector;
        Job job = context.job();
        isMultiTable = job.isMultiTable();
        hasPrefix = job.properties().get(JobOptions.TABLE_PREFIX);
        skipsTombstones = !job.properties().get(JobOptions.TOMBSTONES);
        evaluator = job.routeBy() == null ? null : new RouteEvaluator(context, job.routeBy(), collector);
    }

    /// Returns the parts of `message` that have a table, and reports its other rows to the collector.
    List<RoutedMessage> routeMessage(Message message, @Nullable ChangeEvent event) {
        ChangeEvent.SourceTable sourceTable = event == null ? null : event.table();
        String source = sourceTable == null ? requireNonNullElse(message.getTopic(), "") : sourceTable.qualifiedName();
        if (message instanceof RejectedRowReplayer.ReplayedMessage(Reject reject) && reject.table() != null) {
            return toParts(new Route(reject.table(), ""), message);
        } else if (!isMultiTable) {
            return toParts(new Route("", source), message);
        } else if (event == null && skipsTombstones && message.value() == null) {
            collector.onRowFiltered(MessageOrigin.TOMBSTONE);
            return List.of();
        } else if (evaluator != null) {
            return evaluator.routeRows(message, source);
        } else if (sourceTable != null) {
            return toParts(new Route(sourceTable.name(), source), message);
        } else if (hasPrefix) {
            return routeByPrefix(message);
        }
        return source.isEmpty()
                ? rejectMessage(message, "The message has no topic that could name its table. Specify ON or ROUTE BY.")
                : toParts(new Route(source, source), message);
    }

    @Override
    public void close() {
        if (evaluator != null) {
            evaluator.close();
        }
    }

    private List<RoutedMessage> routeByPrefix(Message message) {
        ByteBuffer value = requireNonNullElse(message.value(), ByteBuffer.allocate(0));
        int length = 0;
        int maxLength = Math.min(value.remaining(), MAX_PREFIX_BYTES);
        while (length < maxLength && value.get(value.position() + length) != PREFIX_DELIMITER) {
            length++;
        }
        if (length == 0 || length >= maxLength || length + 1 == value.remaining()) {
            return rejectMessage(
                    message,
                    "The message is not a table name, '|' and rows. If its topic names the table, set 'table_prefix' = 'false'.");
        }
        int start = value.arrayOffset() + value.position();
        String table = Wording.decodeUtf8(value.array(), start, start + length);
        ByteBuffer payload = value.slice(value.position() + length + 1, value.remaining() - length - 1);
        return toParts(new Route(table, table), new MessagePart(message, payload, message.head()));
    }

    private List<RoutedMessage> rejectMessage(Message message, String reason) {
        collector.rejectMessage(MessageOrigin.of(message), reason);
        return List.of();
    }

    private static List<RoutedMessage> toParts(Route route, Message message) {
        return List.of(new RoutedMessage(route, message, 0));
    }
}
