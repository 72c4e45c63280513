package io.millrace.core.internal.load;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.source.Message;
import io.millrace.api.source.Split;
import io.millrace.core.internal.load.RowErrorTracker.MessageResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Buffers messages with their rows, and writes them so that each invalid row is found, checked against the error
/// limits and stored as a reject.
final class IsolatingBatchWriter extends BatchWriter {
    /// What happens when a message exceeds an error limit.
    enum ErrorLimitPolicy {
        /// The messages before it are committed. The batch is limited to one buffer, so that it can be written
        /// again.
        COMMIT_PREFIX,
        /// The batch is rolled back. An atomic split needs this, and writes any number of buffers in one
        /// transaction.
        ROLL_BACK,
        /// Like [#ROLL_BACK], for a source transaction, whose invalid rows `SKIP ERROR` can reject.
        ROLL_BACK_TRANSACTION,
        /// No limit applies. A replay needs this, because its rows have already been counted as errors.
        IGNORE_LIMITS
    }

    /// Where a buffered message starts.
    ///
    /// @param continuesGroup whether it is in one atomic group with the preceding message
    /// @param orderState the uncommitted order state of its split before it, if there is one
    private record MessageStart(
            boolean continuesGroup, @Nullable Supplier<String> orderState) {}

    /// Rejects are held in memory until the commit.
    private static final int MAX_ATOMIC_SPLIT_REJECTS = 100_000;

    private final ErrorLimitPolicy policy;
    private final @Nullable MissingPartitionRetrier partitionRetrier;
    private final RowErrorTracker errorTracker;
    private final long maxBufferBytes;
    private final List<Reject> rejects = new ArrayList<>();
    private final List<Reject> replayedRejects = new ArrayList<>();
    /// The splits whose next message is exempt from the limits after `SKIP ERROR`, as is the rest of its atomic
    /// group.
    private final Set<Split> exemptSplits = new HashSet<>();
    private final List<MessageStart> messageStarts = new ArrayList<>();
    private boolean isInGroup;
    private boolean hasGroupMessage;
    private boolean isGroupExempt;
    private @Nullable RejectedRowIdGenerator idGenerator;
    private @Nullable MillraceException truncationCause;

    /// @param partitionRetrier `null` if a row without a partition is not retried
    IsolatingBatchWriter(
            LoadContext context,
            SplitClaim claim,
            MessageDecoder decoder,
            Supplier<BatchTransaction> transactionFactory,
            ErrorLimitPolicy policy,
            @Nullable MissingPartitionRetrier partitionRetrier) {
        super(context, claim, decoder, RedoTransaction.wrapIfNeeded(context, transactionFactory));
        this.policy = policy;
        this.partitionRetrier = partitionRetrier;
        errorTracker = new RowErrorTracker(decoder);
        maxBufferBytes = context.sink().supportsRowErrors()
                ? context.getIsolationBufferBytes()
                : Math.min(context.getIsolationBufferBytes(), RedoTransaction.MAX_BATCH_BYTES);
        resetExemptSplits();
    }

    @Override
    boolean tryAddMessage(Split split, Message message) {
        errorTracker.addMessage(split, message);
        messageStarts.add(new MessageStart(hasGroupMessage, progress.findOrderState(split)));
        hasGroupMessage = isInGroup;
        if (rollsBack() && errorTracker.getBufferedBytes() > maxBufferBytes) {
            writeBuffer();
        }
        return true;
    }

    @Override
    void writeTruncations(MultiTableChunk truncations) {
        getTransaction().tryWrite(truncations, 0, truncations.size()).ifPresent(error -> {
            throw new MillraceException(
                    "The target rejected the deletion of the rows that a new snapshot replaces: " + error.reason());
        });
    }

    @Override
    void setInAtomicGroup(boolean newIsInGroup) {
        isInGroup = newIsInGroup;
        hasGroupMessage = false;
    }

    @Override
    boolean isFull() {
        return errorTracker.getBufferedBytes() > maxBufferBytes;
    }

    @Override
    CommitResult commit() {
        writeBuffer();
        BatchTransaction transaction = getTransaction();
        List<SplitProgress> nextProgress = flushProgress();

        return new CommitResult(transaction.commit(nextProgress, replayedRejects, rejects), rejects, truncationCause);
    }

    private void writeBuffer() {
        while (!tryWriteBuffer()) {
            // The transaction may already contain rows of the truncated messages, so the prefix is written again.
            close();
            context.errorBudget().resetToCommitted(claim.progress());
            progress.resetCounts();
            rejects.clear();
            resetExemptSplits();
        }
        errorTracker.clear();
        messageStarts.clear();
    }

    private boolean rollsBack() {
        return policy == ErrorLimitPolicy.ROLL_BACK || policy == ErrorLimitPolicy.ROLL_BACK_TRANSACTION;
    }

    /// Writes all buffered messages, or truncates the buffer at the first that ends the batch and returns `false`.
    private boolean tryWriteBuffer() {
        Iterator<MessageResult> results = errorTracker.writeMessages(getTransaction());
        for (int index = 0; results.hasNext(); index++) {
            MessageResult result = results.next();
            isGroupExempt &= messageStarts.get(index).continuesGroup();
            isGroupExempt |= exemptSplits.remove(result.message().split());
            MillraceException error = checkMessage(result);
            if (error == null) {
                recordResult(result);
            } else if (rollsBack()) {
                throw error;
            } else {
                truncationCause = error;
                truncateBuffer(index);
                return false;
            }
        }
        return true;
    }

    /// Returns the error that prevents the message from being committed, if there is one.
    private @Nullable MillraceException checkMessage(MessageResult result) {
        boolean isAtomicSplit = policy == ErrorLimitPolicy.ROLL_BACK;
        MillraceException retry = partitionRetrier == null || isGroupExempt
                ? null
                : partitionRetrier.checkMessage(result.message(), result.invalidRows(), isAtomicSplit);
        if (retry != null) {
            return retry;
        }
        String jobName = context.job().name();
        return checkLimits(result)
                .map(violation -> isAtomicSplit
                        ? ErrorLimitExceededException.forAtomicSplit(
                                jobName, result.message(), result.invalidRows(), violation)
                        : ErrorLimitExceededException.forMessage(
                                jobName, result.message(), result.invalidRows(), violation))
                .orElse(null);
    }

    /// Removes the message `failedIndex`, the earlier messages of its atomic group, and all later messages.
    private void truncateBuffer(int failedIndex) {
        int keptCount = failedIndex;
        while (messageStarts.get(keptCount).continuesGroup()) {
            keptCount--;
        }
        for (BufferedMessage removed : errorTracker.truncate(keptCount).reversed()) {
            var _ = progress.setPosition(removed.split(), removed.position());
            progress.setOrderState(removed.split(), messageStarts.removeLast().orderState());
        }
    }

    /// Counts the message in the error budget, or returns the description of the limit that it exceeds.
    private Optional<String> checkLimits(MessageResult result) {
        Split split = result.message().split();
        int invalidCount = result.invalidRows().size();
        if (rollsBack() && rejects.size() + invalidCount > MAX_ATOMIC_SPLIT_REJECTS) {
            String limit = Wording.formatCount(MAX_ATOMIC_SPLIT_REJECTS, "row");
            return Optional.of(
                    policy == ErrorLimitPolicy.ROLL_BACK
                            ? "An atomic split can reject at most %s. Split the table into key ranges.".formatted(limit)
                            : "A source transaction can reject at most %s.".formatted(limit));
        }
        if (policy == ErrorLimitPolicy.IGNORE_LIMITS || isGroupExempt) {
            return Optional.empty();
        }
        return invalidCount > 0 && result.invalidRows().stream().anyMatch(row -> row.pauseCode() != null)
                ? Optional.of("")
                : context.errorBudget().tryAddCounts(split, result.getRowCount(), invalidCount);
    }

    private void recordResult(MessageResult result) {
        BufferedMessage message = result.message();
        List<InvalidRow> invalidRows = result.invalidRows();
        Reject replayed = message.replayedReject();
        LoadCounters counters = result.getCounters(replayed == null ? message.sizeBytes() : 0);
        progress.addTableCounts(message.split(), result.tableCounts());
        if (replayed != null) {
            // The reject is already counted as one rejected row. If the format now skips it, it counts as filtered.
            LoadCounters correction = LoadCounters.ofRows(0, counters.read() == 0 ? 1 : 0, 0, -1);
            counters = counters.plus(correction);
            if (replayed.table() != null) {
                progress.addTableCounts(message.split(), List.of(new TableCounts(replayed.table(), correction)));
            }
            replayedRejects.add(replayed);
        }
        progress.addCounts(message.split(), counters);
        progress.addUnmappedFields(message.split(), result.unmappedFields());
        for (int index = 0; index < invalidRows.size(); index++) {
            if (idGenerator == null) {
                idGenerator = new RejectedRowIdGenerator(
                        context.scheduler().instant(), context.scheduler().getRandom());
            }
            rejects.add(message.createReject(invalidRows.get(index), index, idGenerator));
        }
    }

    private void resetExemptSplits() {
        claim.progress().stream()
                .filter(SplitProgress::skipNextError)
                .map(SplitProgress::split)
                .forEach(exemptSplits::add);
    }
}
