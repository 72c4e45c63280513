package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.sink.RowError;
import io.millrace.api.source.Split;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.Scheduler;
import java.io.Serial;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Retries the message of a row whose table has no partition for it, until `missing_partition_timeout` expires. One
/// worker owns it, so that the timeout outlasts a [BatchLoader]. Not thread-safe.
///
/// After a timeout, the table's further rows without a partition are invalid immediately, until none has occurred
/// for another timeout. Otherwise each row of a backlog would delay the job by the whole timeout.
public final class MissingPartitionRetrier {
    /// The batch ends before a message that must be read again later.
    static final class RetryException extends MillraceException {
        @Serial
        private static final long serialVersionUID = 1;

        private RetryException(String reason) {
            super(ErrorCode.MISSING_DEPENDENCY, reason, List.of(), null);
        }
    }

    /// @param location the message's location, or an empty string for any message of an atomic split
    /// @param startTime the monotonic time of the first attempt
    /// @param deadline the wall-clock time of the timeout, for display
    private record BlockedMessage(Split split, String location, Duration startTime, Instant deadline) {}

    private final Scheduler scheduler;
    private final Duration timeout;
    private final BackoffRetrier backoff;
    private final Consumer<String> timeoutListener;
    private final Map<Split, BlockedMessage> blockedMessages = new HashMap<>();

    /// For each table whose timeout has expired, the monotonic time of its last row without a partition.
    private final Map<String, Duration> lastExpiryTimes = new HashMap<>();

    /// The message that ends the open batch. It is registered after the messages before it are committed.
    private @Nullable BlockedMessage lastBlockedMessage;

    /// Creates a retrier for one worker of the job of `context`.
    ///
    /// @param errorListener receives the reason for each retry, and an empty string once no message is blocked
    /// @param timeoutListener receives a warning when the retries of a message end because of the timeout
    public MissingPartitionRetrier(
            LoadContext context, Consumer<String> errorListener, Consumer<String> timeoutListener) {
        this.timeoutListener = timeoutListener;
        scheduler = context.scheduler();
        timeout = context.job().properties().get(JobOptions.MISSING_PARTITION_TIMEOUT);
        backoff = new BackoffRetrier(scheduler, BackoffRetrier.Policy.UNLIMITED, errorListener);
    }

    /// Like [BackoffRetrier#poll], for an `attempt` that handles its own transient failures.
    public Duration poll(Supplier<Duration> attempt) {
        return backoff.poll(() -> {
            try {
                return attempt.get();
            } catch (RetryException e) {
                BlockedMessage blocked = requireNonNull(lastBlockedMessage);
                blockedMessages.put(blocked.split(), blocked);
                throw new OutageException(e.getReason(), e);
            }
        });
    }

    /// Returns the exception that makes [#poll] retry `message`, or `null` if its `invalidRows` are final.
    ///
    /// @param isAtomicSplit whether the message's split may be read in another order by the next attempt
    @Nullable
    RetryException checkMessage(BufferedMessage message, List<InvalidRow> invalidRows, boolean isAtomicSplit) {
        for (InvalidRow row : invalidRows) {
            if (row.kind() == RowError.Kind.MISSING_PARTITION) {
                BlockedMessage blocked = getBlockedMessage(message.split(), isAtomicSplit ? "" : message.location());
                String table = requireNonNullElse(row.table(), "");
                Duration lastExpiryTime = lastExpiryTimes.get(table);
                boolean isTableRetried = lastExpiryTime == null || scheduler.hasElapsed(timeout, lastExpiryTime);
                if (isTableRetried && !scheduler.hasElapsed(timeout, blocked.startTime())) {
                    lastBlockedMessage = blocked;
                    return new RetryException(Wording.joinSentences(
                            row.formatLocatedReason(message),
                            "Create the partition. The row is retried until %s (%s = %d), and is then invalid."
                                    .formatted(
                                            blocked.deadline(),
                                            JobOptions.MISSING_PARTITION_TIMEOUT.name(),
                                            timeout.toSeconds())));
                }
                if (isTableRetried && blockedMessages.containsValue(blocked)) {
                    timeoutListener.accept(Wording.joinSentences(
                            row.formatLocatedReason(message),
                            "The partition was not created within %s = %d seconds, so this row and the table's further rows without a partition are invalid."
                                    .formatted(JobOptions.MISSING_PARTITION_TIMEOUT.name(), timeout.toSeconds())));
                }
                lastExpiryTimes.put(table, scheduler.getMonotonicTime());
            }
        }
        return null;
    }

    /// Unblocks each split of which the commit from `previousClaim` to `nextClaim` has rows.
    void recordCommit(SplitClaim previousClaim, SplitClaim nextClaim) {
        if (blockedMessages.keySet().removeIf(split -> countRows(nextClaim, split) > countRows(previousClaim, split))
                && blockedMessages.isEmpty()) {
            backoff.recordSuccess();
        }
    }

    private static long countRows(SplitClaim claim, Split split) {
        return claim.progress().stream()
                .filter(progress -> progress.split().equals(split))
                .mapToLong(progress -> progress.counters().read())
                .sum();
    }

    private BlockedMessage getBlockedMessage(Split split, String location) {
        BlockedMessage blocked = blockedMessages.get(split);
        if (blocked != null && blocked.location().equals(location)) {
            return blocked;
        }
        Instant deadline = scheduler.instant().plus(timeout).truncatedTo(ChronoUnit.SECONDS);
        return new BlockedMessage(split, location, scheduler.getMonotonicTime(), deadline);
    }
}
