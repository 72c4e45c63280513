package io.millrace.core.internal.load;

import com.google.common.collect.Comparators;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Settings;
import io.millrace.api.format.Cutter;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.load.AtomicGroupTracker.GroupKind;
import io.millrace.core.job.JobOptions;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Groups the messages of one claim's splits into batches, and commits them. The reader's thread calls it.
///
/// After any exception, including [BatchRestartException], it must only be closed. A new loader then reads the
/// uncommitted messages again from the positions in the ledger.
public final class BatchLoader implements ChangeFeed, AutoCloseable {
    /// Is notified after each commit.
    public interface Listener {
        void onCommit(SplitClaim nextClaim, LoadCounters batchCounters, List<Reject> rejects);
    }

    private final LoadContext context;
    private final TableResolver tables;
    private final MessageDecoder decoder;
    private final BatchWriterFactory writers;
    private final AtomicGroupTracker groups;
    private final HeapReservation heap;
    private final MissingPartitionRetrier partitionRetrier;
    private final Listener listener;
    private final long maxBatchRows;
    private final long maxBatchBytes;
    private final long minBatchNanos;
    private final long maxBatchNanos;

    private SplitClaim claim;
    private BatchWriter writer;
    private @Nullable TableLocator tableLocator;
    private boolean hasAdvanced;
    private long batchMessageCount;
    private long batchBytes;
    private long batchRowLimit;
    private long batchStartNanos;

    /// Creates a loader that starts at the positions of `claim`. The worker passes the same `modeSelector`,
    /// `sizer`, `heap` and `partitionRetrier` to each of its successive loaders.
    public BatchLoader(
            LoadContext context,
            TableResolver tables,
            SplitClaim claim,
            WriteModeSelector modeSelector,
            BatchSizer sizer,
            HeapReservation heap,
            MissingPartitionRetrier partitionRetrier,
            Listener listener) {
        this.context = context;
        this.tables = tables;
        this.claim = claim;
        this.heap = heap;
        this.partitionRetrier = partitionRetrier;
        this.listener = listener;
        Settings properties = context.job().properties();
        maxBatchRows = properties.get(JobOptions.MAX_BATCH_ROWS);
        maxBatchBytes = properties.get(JobOptions.MAX_BATCH_SIZE);
        Sink.CommitInterval commitInterval = context.sink().getCommitInterval();
        minBatchNanos = commitInterval.min().toNanos();
        maxBatchNanos = Comparators.min(commitInterval.max(), properties.get(JobOptions.MAX_BATCH_INTERVAL))
                .toNanos();
        decoder = new MessageDecoder(context, tables);
        writers = new BatchWriterFactory(context, tables, decoder, modeSelector, sizer, partitionRetrier);
        groups = new AtomicGroupTracker(modeSelector);
        context.errorBudget().resetToCommitted(claim.progress());
        writer = startBatch();
    }

    @Override
    public void accept(Split split, Message message) {
        ByteBuffer value = message.value();
        int sizeBytes = value == null ? 0 : value.remaining();
        heap.reserve(sizeBytes);
        // A rate-limited poll can last much longer than the batch interval.
        boolean isOverdue =
                context.rateLimiter().acquirePermits(sizeBytes) && getNanosSince(batchStartNanos) > maxBatchNanos;
        boolean isFull =
                decoder.getRowCount() >= batchRowLimit || batchBytes + sizeBytes > maxBatchBytes || writer.isFull();
        if (batchMessageCount > 0 && groups.canCommitBeforeMessage() && (isFull || isOverdue)) {
            commitBefore(split, message);
        }
        while (!tryAddMessage(split, message)) {
            writers.recordInvalidRow(batchMessageCount);
            if (!groups.canCommitBeforeMessage()) {
                throw new BatchRestartException("An atomic group has an invalid row.");
            }
            commitBefore(split, message);
        }
        batchMessageCount++;
        groups.countMessage();
        batchBytes += sizeBytes;
    }

    @Override
    public void advance(Split split, Position next) {
        hasAdvanced |= writer.progress.setPosition(split, next);
        if (groups.getKind() == GroupKind.ATOMIC_SPLIT) {
            endAtomicGroup();
        }
    }

    @Override
    public void setOrderState(Split split, Supplier<String> encoder) {
        writer.progress.setOrderState(split, encoder);
        hasAdvanced = true;
    }

    @Override
    public void beginAtomicSplit(Split split) {
        beginGroup(GroupKind.ATOMIC_SPLIT);
    }

    @Override
    public void beginAtomicGroup(boolean isUnbounded) {
        beginGroup(isUnbounded ? GroupKind.UNBOUNDED : GroupKind.BOUNDED);
    }

    @Override
    public void endAtomicGroup() {
        boolean isWholeBatch = groups.getKind() != GroupKind.BOUNDED;
        groups.endGroup();
        writer.setInAtomicGroup(false);
        if (isWholeBatch) {
            commit();
        }
    }

    @Override
    public void truncateTables(List<BoundTable> truncatedTables) {
        writer.truncateTables(truncatedTables);
        hasAdvanced = true;
    }

    @Override
    public TableLocator getTableLocator() {
        if (tableLocator == null) {
            tableLocator = new TableLocator(context, tables);
        }
        return tableLocator;
    }

    @Override
    public void reserveMemory(int sizeBytes) {
        heap.reserve(sizeBytes);
    }

    @Override
    public Cutter cutter() {
        return context.format().cutter(decoder.getFieldNames());
    }

    /// Returns whether there are uncommitted messages or positions.
    public boolean isPending() {
        return hasAdvanced || batchMessageCount > 0;
    }

    /// Commits if the batch interval has elapsed. It must be called after each poll.
    public void commitIfDue(boolean isCaughtUp) {
        if (getNanosSince(batchStartNanos) >= (isCaughtUp ? minBatchNanos : maxBatchNanos)) {
            commit();
        }
    }

    /// Commits all messages that have been read, unless an atomic group is incomplete.
    ///
    /// @throws ErrorLimitExceededException after committing the messages before the one that exceeds a limit
    @Override
    public void commit() {
        if (!groups.isInGroup()) {
            commitAndStartBatch();
        }
    }

    @Override
    public void close() {
        try (decoder;
                TableLocator _ = tableLocator) {
            writer.close();
        }
    }

    private void beginGroup(GroupKind kind) {
        if (groups.requiresCommitBefore(kind)) {
            commit();
        }
        groups.beginGroup(kind);
        if (kind != GroupKind.BOUNDED) {
            writer = startBatch();
        }
        writer.setInAtomicGroup(true);
    }

    private void commitAndStartBatch() {
        if (isPending()) {
            commitBatch();
        }
        context.errorBudget().checkLimits(context.job().name(), false);
        context.errorBudget().rollWindowIfFull();
        writer = startBatch();
    }

    private void commitBefore(Split split, Message message) {
        advance(split, message.position());
        commitAndStartBatch();
        writer.setInAtomicGroup(groups.isInGroup());
    }

    /// Commits what precedes `message` and its atomic group, because the message is about to end the job's execution.
    private void commitBeforeFailure(Split split, Message message) {
        if (groups.canCommitBeforeMessage()) {
            commitBefore(split, message);
        } else {
            groups.restartIfBatchIsShared(batchMessageCount);
        }
    }

    private void commitBatch() {
        BatchWriter.CommitResult result;
        try (BatchWriter committingWriter = writer) {
            result = committingWriter.commit();
        } catch (MillraceException e) {
            throw writers.handleFailure(e, batchMessageCount);
        }
        LoadCounters batchCounters =
                LoadCounters.total(result.claim().progress()).minus(LoadCounters.total(claim.progress()));
        // An outlet may have rejected further rows.
        context.errorBudget().resetToCommitted(claim.findChanges(result.claim().progress()));
        partitionRetrier.recordCommit(claim, result.claim());
        claim = result.claim();
        writers.recordCommit(batchMessageCount, batchCounters.rejected() > 0);
        listener.onCommit(claim, batchCounters, result.rejects());
        if (result.truncationCause() != null) {
            throw result.truncationCause();
        }
    }

    private boolean tryAddMessage(Split split, Message message) {
        try {
            return writer.tryAddMessage(split, message);
        } catch (UnboundTableException e) {
            bindTable(split, message, e);
            return tryAddMessage(split, message);
        } catch (SchemaChangeException e) {
            commitBeforeFailure(split, message);
            throw e;
        } catch (MillraceException e) {
            throw writers.handleFailure(e, batchMessageCount);
        }
    }

    /// Binding reads the catalog and may run DDL, so no transaction may be open: the target may have one connection.
    private void bindTable(Split split, Message message, UnboundTableException request) {
        boolean mustRollBack = writer.hasTransaction() && !groups.canCommitBeforeMessage();
        if (mustRollBack) {
            writer.close();
        } else if (writer.hasTransaction()) {
            commitBefore(split, message);
        }
        try {
            request.bindTable();
        } catch (OutageException | WriterFencedException e) {
            throw e;
        } catch (MillraceException e) {
            commitBeforeFailure(split, message);
            throw e;
        }
        if (mustRollBack) {
            throw new BatchRestartException("An atomic group has a row of a new table.");
        }
    }

    private BatchWriter startBatch() {
        hasAdvanced = false;
        batchMessageCount = 0;
        groups.startBatch();
        batchBytes = 0;
        batchRowLimit = Math.min(maxBatchRows, writers.getRowLimit());
        batchStartNanos = context.scheduler().getNanoTime();
        return writers.createWriter(claim, groups.getKind().getErrorLimitPolicy());
    }

    private long getNanosSince(long startNanos) {
        return context.scheduler().getNanoTime() - startNanos;
    }
}
