package io.millrace.core.internal.load;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.api.format.Cutter;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.runtime.Scheduler;
import java.io.Serial;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/// Reads the first messages of a source without committing a position.
public final class SourceSampler {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(20);
    private static final Duration SAMPLE_TIMEOUT = Duration.ofSeconds(30);
    private static final long BUFFER_BYTES = 4 << 20;
    /// Opening a reader is expensive, so more splits than this share one if they can be paused.
    private static final int MAX_READER_COUNT = 8;

    /// Aborts a poll, which could otherwise read an entire file.
    private static final class SampleLimitReachedException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1;
    }

    /// A number of messages and their total size.
    private record Amount(long messageCount, long byteCount) {
        static final Amount ZERO = new Amount(0, 0);

        Amount plus(Amount other) {
            return new Amount(messageCount + other.messageCount, byteCount + other.byteCount);
        }

        /// Returns one of `shareCount` equal shares of the difference to `limit`.
        Amount getRemainingShare(Amount limit, int shareCount) {
            return new Amount(
                    Math.ceilDiv(limit.messageCount - messageCount, shareCount),
                    (limit.byteCount - byteCount) / shareCount);
        }

        boolean hasReached(Amount limit) {
            return messageCount >= limit.messageCount || byteCount >= limit.byteCount;
        }
    }

    private final Supplier<Cutter> cutterFactory;
    private final BiConsumer<Split, Message> messageConsumer;
    private final Scheduler scheduler;
    private Amount total = Amount.ZERO;

    /// Creates a sampler.
    ///
    /// @param messageConsumer receives each message, and must not retain it
    public SourceSampler(
            Supplier<Cutter> cutterFactory, BiConsumer<Split, Message> messageConsumer, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.cutterFactory = cutterFactory;
        this.messageConsumer = messageConsumer;
    }

    /// Reads up to about `maxMessages` and `maxBytes`, and returns whether it read the entire source. Each split gets
    /// an equal quota, because splits may have different producers.
    public boolean read(Source source, int maxMessages, long maxBytes) {
        return read(source, source.preview(maxMessages), maxMessages, maxBytes);
    }

    /// Like [#read(Source, int, long)], starting at `positions`.
    public boolean read(Source source, Map<Split, Position> positions, int maxMessages, long maxBytes) {
        Duration startTime = scheduler.getMonotonicTime();
        var limit = new Amount(maxMessages, maxBytes);
        List<Split> splits = positions.keySet().stream()
                .sorted(Comparator.comparing(Split::id))
                .toList();
        List<List<Split>> groups = Lists.partition(
                splits, source.canPauseSplits() && splits.size() > MAX_READER_COUNT ? splits.size() : 1);
        boolean isComplete = true;
        for (int i = 0; i < groups.size(); i++) {
            if (total.messageCount() >= maxMessages || scheduler.hasElapsed(SAMPLE_TIMEOUT, startTime)) {
                return false;
            }
            Map<Split, Position> groupPositions =
                    Maps.toMap(groups.get(i), split -> Objects.requireNonNull(positions.get(split)));
            try (SplitReader reader = source.open(groupPositions, BUFFER_BYTES)) {
                var feed = new QuotaFeed(reader, total.plus(total.getRemainingShare(limit, groups.size() - i)));
                isComplete &= feed.readSplits(groupPositions.size(), startTime);
            } catch (SampleLimitReachedException _) {
                isComplete = false;
            }
        }
        return isComplete;
    }

    /// Samples the splits of one reader in rounds. A split is paused when it has used its quota, and the next round
    /// divides what the other splits have left among the paused ones.
    private final class QuotaFeed implements Feed {
        private final SplitReader reader;
        private final Amount totalLimit;
        private final Map<Split, Amount> amountsBySplit = new HashMap<>();
        private final Set<Split> pausedSplits = new HashSet<>();
        private Amount splitQuota = Amount.ZERO;

        QuotaFeed(SplitReader reader, Amount totalLimit) {
            this.reader = reader;
            this.totalLimit = totalLimit;
        }

        /// Returns whether all splits were read to their ends.
        boolean readSplits(int splitCount, Duration startTime) {
            beginRound(splitCount);
            while (!scheduler.hasElapsed(SAMPLE_TIMEOUT, startTime)) {
                if (reader.poll(this, POLL_TIMEOUT)) {
                    if (pausedSplits.isEmpty()) {
                        return true;
                    }
                    beginRound(pausedSplits.size());
                }
            }
            return false;
        }

        private void beginRound(int splitCount) {
            splitQuota = total.getRemainingShare(totalLimit, splitCount);
            amountsBySplit.clear();
            pausedSplits.clear();
            reader.setPausedSplits(pausedSplits);
        }

        @Override
        public void accept(Split split, Message message) {
            ByteBuffer value = message.value();
            var amount = new Amount(1, value == null ? 0 : value.remaining());
            messageConsumer.accept(split, message);
            total = total.plus(amount);
            if (total.hasReached(totalLimit)) {
                throw new SampleLimitReachedException();
            } else if (amountsBySplit.merge(split, amount, Amount::plus).hasReached(splitQuota)) {
                pausedSplits.add(split);
                reader.setPausedSplits(pausedSplits);
            }
        }

        @Override
        public void advance(Split split, Position next) {}

        @Override
        public Cutter cutter() {
            return cutterFactory.get();
        }
    }
}
