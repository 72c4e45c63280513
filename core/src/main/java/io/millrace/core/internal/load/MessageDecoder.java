package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Wording;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Split;
import io.millrace.core.internal.envelope.AmbiguousValueException;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.ChangeMessage;
import io.millrace.core.internal.envelope.EnvelopeReader;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Routes a worker's messages to their tables, and decodes them into a [RowCollector]. Not thread-safe.
final class MessageDecoder implements AutoCloseable {
    private static final int MAX_MESSAGE_BYTES = 32 << 20;

    private final LoadContext context;
    private final TableResolver tables;
    private final RowCollector collector;
    private final @Nullable EnvelopeReader envelope;
    private final MessageRouter router;
    private final IdentityHashMap<BoundTable, TableDecoder> decodersByTable = new IdentityHashMap<>();
    /// The decoder of all messages, if the job has one table and no envelope.
    private final @Nullable TableDecoder onlyDecoder;
    private long rowCount;

    MessageDecoder(LoadContext context, TableResolver tables) {
        this.context = context;
        this.tables = tables;
        collector = new RowCollector(context.job().isMultiTable());
        envelope = context.envelope() == null ? null : context.envelope().openReader();
        router = new MessageRouter(context, collector);
        onlyDecoder = context.needsMultiTableWrites()
                ? null
                : tables.findDeclaredTable().map(this::getDecoder).orElse(null);
        collector.selectTable(onlyDecoder == null ? null : onlyDecoder.getRows(), 0);
    }

    RowCollector getCollector() {
        return collector;
    }

    /// Returns the names of a row's fields, as far as they are the same for all rows.
    List<String> getFieldNames() {
        return onlyDecoder == null
                ? context.job().columns()
                : onlyDecoder.getRowFields().names();
    }

    /// See [EnvelopeReader#listWarnings].
    List<String> listWarnings(Message message) {
        return envelope == null ? List.of() : envelope.listWarnings(message);
    }

    /// Returns a row of the message with `rowMetadata` as text for users.
    String renderRow(RawRowSnapshot row, MessageMetadata rowMetadata) {
        return row.renderText(new RowRenderer(context.job(), context.format()), rowMetadata);
    }

    /// Adds the valid rows of `message` to the collector. A message that exceeds a limit becomes a single invalid row,
    /// so that it can be rejected as a unit. If it throws, it has added no row.
    ///
    /// @param rawRowCollector receives a snapshot of each added row, or is `null` to avoid that cost
    /// @throws SchemaChangeException if the message requires a schema change
    /// @throws UnboundTableException if the message has a row of a new table
    void decodeMessage(Split split, Message message, @Nullable List<RawRowSnapshot> rawRowCollector) {
        collector.beginMessage(message, rawRowCollector);
        ByteBuffer value = message.value();
        try {
            if (value != null && value.remaining() > MAX_MESSAGE_BYTES) {
                collector.rejectMessage(
                        MessageOrigin.of(message),
                        "The message is larger than %d MiB. Configure the producer to send smaller messages."
                                .formatted(MAX_MESSAGE_BYTES >> 20));
            } else if (onlyDecoder != null) {
                onlyDecoder.decodeRows(message, null);
            } else {
                routeMessage(message);
            }
        } catch (SchemaChangeException e) {
            collector.discardMessage();
            throw e.withLocation(formatLocation(split, message));
        } catch (AmbiguousValueException e) {
            collector.discardMessage();
            throw e.withLocation(formatLocation(split, message));
        } catch (UnboundTableException e) {
            collector.discardMessage();
            throw e;
        }
        if (collector.getInvalidRows().size() > RowCollector.MAX_INVALID_ROWS) {
            collector.rejectMessage(
                    MessageOrigin.of(message),
                    "The message has more than %s, so none of its rows is loaded. First error:"
                            .formatted(Wording.formatCount(RowCollector.MAX_INVALID_ROWS, "invalid row")));
        }
        rowCount += collector.getMessageRowCount();
    }

    /// Discards the collected rows, and resets [#getRowCount].
    void reset() {
        clearRows();
        rowCount = 0;
    }

    /// Discards the collected rows. The buffers of all tables share one budget, so it also releases large ones.
    void clearRows() {
        long budgetBytes = context.getIsolationBufferBytes();
        boolean exceedsBudget = onlyDecoder == null
                && decodersByTable.values().stream()
                                .mapToLong(TableDecoder::updatePeakBytes)
                                .sum()
                        > 2 * budgetBytes;
        collector.truncateRows(0);
        if (exceedsBudget) {
            long maxTableBytes = budgetBytes / decodersByTable.size();
            List<TableDecoder> largeDecoders = decodersByTable.values().stream()
                    .filter(decoder -> decoder.updatePeakBytes() > maxTableBytes)
                    .toList();
            largeDecoders.forEach(decodersByTable.values()::remove);
            largeDecoders.forEach(TableDecoder::close);
        }
    }

    /// Returns the number of tables that have had rows, and whose buffers have not been released since.
    int getTableCount() {
        return decodersByTable.size();
    }

    /// Returns the number of rows decoded since [#reset], including filtered and invalid rows.
    long getRowCount() {
        return rowCount;
    }

    @Override
    public void close() {
        try (router;
                EnvelopeReader _ = envelope) {
            decodersByTable.values().forEach(TableDecoder::close);
        }
    }

    private static String formatLocation(Split split, Message message) {
        return message.location() + " of " + Wording.quote(split.id());
    }

    private void routeMessage(Message message) {
        ChangeEvent event = envelope == null ? null : readEvent(envelope, message);
        collector.setEvent(event);
        try {
            switch (event == null ? ChangeEvent.Kind.ROWS : event.kind()) {
                case ROWS, TRUNCATE ->
                    router.routeMessage(message, event).forEach(part -> decodePart(message, part, event));
                case NO_ROWS -> collector.onRowFiltered(MessageOrigin.of(message));
                case REPEATED -> collector.addIgnoredRow();
                case INVALID ->
                    collector.onRowInvalid(new InvalidRow(
                            RawRowSnapshot.of(MessageOrigin.of(message)),
                            null,
                            requireNonNull(event).reason(),
                            event.remediations()));
            }
        } finally {
            collector.selectTable(null, 0);
        }
    }

    /// An event that has not been merged loses its order, so that the halves of its key change are not paired.
    private static ChangeEvent readEvent(EnvelopeReader reader, Message message) {
        return switch (message) {
            case ChangeMessage merged -> merged.getEvent();
            case RejectedRowReplayer.ReplayedMessage _ -> reader.readEvent(message);
            default -> reader.readEvent(message).withoutOrder();
        };
    }

    private void decodePart(Message message, MessageRouter.RoutedMessage part, @Nullable ChangeEvent event) {
        try {
            decodeRoutedRows(part, event);
        } catch (UnroutableException e) {
            // A replay routes the row again, so the row keeps its prefix.
            Message rejected = context.job().routeBy() == null ? message : part.message();
            collector.selectTable(null, part.lineOffset());
            if (e.getHandling() == UnroutableException.Handling.FILTER) {
                collector.onRowFiltered(MessageOrigin.of(rejected));
            } else {
                collector.onRowInvalid(InvalidRow.of(RawRowSnapshot.of(MessageOrigin.of(rejected)), e));
            }
        }
    }

    private void decodeRoutedRows(MessageRouter.RoutedMessage part, @Nullable ChangeEvent event) {
        BoundTable table = tables.findTable(part.route(), part.message());
        if (table == null) {
            throw new UnboundTableException(() -> tables.bindTable(part.route(), part.message()));
        }
        TableDecoder decoder = getDecoder(table);
        collector.selectTable(decoder.getRows(), part.lineOffset());
        if (event == null || event.kind() != ChangeEvent.Kind.TRUNCATE) {
            decoder.decodeRows(part.message(), event);
        } else if (decoder.passesTruncationFilters()) {
            checkTruncationOrder(part.message(), event);
            tables.checkTruncation(table);
            collector.addTruncation(MessageOrigin.of(part.message()));
        } else {
            collector.onRowFiltered(MessageOrigin.of(part.message()));
        }
    }

    /// A truncation that is replayed, or is not ordered against the other partitions of its topic, could delete later
    /// rows.
    private void checkTruncationOrder(Message message, ChangeEvent event) {
        if (message instanceof RejectedRowReplayer.ReplayedMessage) {
            throw new UnroutableException(
                    UnroutableException.Handling.REJECT,
                    "A truncation is not replayed, because it would delete the rows that were loaded after it. Delete the earlier rows yourself.");
        }
        Set<String> unorderedTopics = context.unorderedTopics();
        if (event.order().position() == null
                && (unorderedTopics.contains("")
                        || unorderedTopics.contains(Objects.requireNonNullElse(message.getTopic(), "")))) {
            throw new UnroutableException(
                    UnroutableException.Handling.PAUSE,
                    "The source table was truncated, but the job does not keep the order across partitions, so deleting all rows could delete later ones. Delete the rows from before the truncation, and then skip this message.");
        }
    }

    private TableDecoder getDecoder(BoundTable table) {
        return decodersByTable.computeIfAbsent(table, _ -> new TableDecoder(context, table, collector, envelope));
    }
}
