package io.millrace.source.kinesis;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.model.ExpiredIteratorException;
import software.amazon.awssdk.services.kinesis.model.InvalidArgumentException;
import software.amazon.awssdk.services.kinesis.model.KmsThrottlingException;
import software.amazon.awssdk.services.kinesis.model.LimitExceededException;
import software.amazon.awssdk.services.kinesis.model.ProvisionedThroughputExceededException;

/// Reads one shard, a page at a time. Not thread-safe.
final class ShardReader {
    /// How often the checkpoint of an idle shard is refreshed. Each refresh costs a commit.
    private static final Duration IDLE_CHECKPOINT_INTERVAL = Duration.ofHours(1);

    private final KinesisStreamClient client;
    private final String shardId;
    private final FetchRateController rateController;
    private ShardCheckpoint checkpoint;
    private @Nullable String iterator;
    private boolean hasAdvanced;

    /// Whether the iterator starts at the trim horizon, and this reader drops the records before the position.
    private boolean isScanningFromHorizon;

    /// Whether the next record must be the checkpoint's record, which verifies that no later record has expired.
    private boolean needsVerification;

    /// A shard's oldest records expire continuously, so a reader that starts with them keeps its iterator until this
    /// time.
    /// A reader that has not left the trim horizon by then is losing records.
    private Instant horizonGraceEnd = Instant.MIN;

    ShardReader(
            KinesisStreamClient client,
            String shardId,
            ShardCheckpoint startCheckpoint,
            FetchRateController rateController) {
        this.client = client;
        this.shardId = shardId;
        this.rateController = rateController;
        checkpoint = startCheckpoint;
        // kinesalite hangs on a timestamp that has no record yet, so a timestamp iterator is requested only if the
        // shard reports that its trim horizon is behind.
        isScanningFromHorizon = startCheckpoint.position() instanceof ShardPosition.AtTimestamp;
    }

    String getShardId() {
        return shardId;
    }

    /// The [System#nanoTime] before which it must not fetch again.
    long getNextFetchNanos() {
        return rateController.getNextFetchNanos();
    }

    /// Makes one attempt to fetch the next page. SDK exceptions that it cannot recover from are not translated.
    FetchResult fetchPage(StreamSnapshot snapshot) {
        Instant now = client.getCurrentTime();
        boolean mayHaveExpired = checkpoint.mayHaveExpired(now, snapshot.retention());
        int limit = rateController.getRecordLimit();
        try {
            // An iterator silently skips records that expire, so near the trim horizon each page gets a new, verified
            // one.
            if (iterator == null || (mayHaveExpired && hasAdvanced && now.isAfter(horizonGraceEnd))) {
                iterator = null;
                hasAdvanced = false;
                needsVerification = mayHaveExpired || checkpoint.position() instanceof ShardPosition.WithinAggregate;
                if (needsVerification && !(checkpoint.position() instanceof ShardPosition.SequenceBased)) {
                    return createEmptyResult(FetchResult.State.EXPIRED);
                }
                iterator = client.getShardIterator(shardId, getIteratorPosition());
                // The first page of a scan may only reveal that the position is far from the trim horizon.
                limit = isScanningFromHorizon ? FetchRateController.MIN_RECORD_LIMIT : limit;
            }
            return readPage(iterator, limit, snapshot, now);
        } catch (ProvisionedThroughputExceededException | KmsThrottlingException | LimitExceededException e) {
            rateController.onThrottled(System.nanoTime());
        } catch (ExpiredIteratorException _) {
            resetIterator();
        } catch (InvalidArgumentException e) {
            if (isScanningFromHorizon || !(checkpoint.position() instanceof ShardPosition.SequenceBased)) {
                throw e;
            } else if (needsVerification) {
                return createEmptyResult(FetchResult.State.EXPIRED);
            }
            // The last record of an idle shard may have expired, which invalidates its sequence number.
            isScanningFromHorizon = true;
            resetIterator();
        }
        return createEmptyResult(needsVerification ? FetchResult.State.UNVERIFIED : FetchResult.State.BEHIND);
    }

    private ShardPosition getIteratorPosition() {
        return switch (checkpoint.position()) {
            case ShardPosition.SequenceBased position
            when needsVerification -> new ShardPosition.WithinAggregate(position.sequenceNumber(), 0);
            case ShardPosition _ when isScanningFromHorizon -> new ShardPosition.TrimHorizon();
            case ShardPosition.AtTimestamp _ -> new ShardPosition.AtTimestamp(checkpoint.unreadSince());
            case ShardPosition position -> position;
        };
    }

    private FetchResult readPage(String currentIterator, int limit, StreamSnapshot snapshot, Instant now) {
        long requestNanos = System.nanoTime();
        KinesisStreamClient.GetRecordsResult response = client.getRecords(currentIterator, limit);
        List<KinesisRecord> records = response.records();
        // Later records would be lost if an open shard were treated as finished.
        boolean isFinished = response.nextIterator() == null
                && (response.hasChildShards() || !client.describeStream().isOpen(shardId));
        boolean isDrained = response.millisBehind() == 0 && records.size() < limit;
        // A closed shard is finished only when there is no next iterator, and its children wait for that.
        boolean isAtEnd = isDrained && !isFinished && snapshot.isOpen(shardId);
        rateController.onResponse(requestNanos, records, isAtEnd);
        iterator = response.nextIterator();

        if (needsVerification && checkpoint.position() instanceof ShardPosition.SequenceBased position) {
            if (records.isEmpty()) {
                return createEmptyResult(
                        isDrained || isFinished ? FetchResult.State.EXPIRED : FetchResult.State.UNVERIFIED);
            } else if (!records.getFirst().sequenceNumber().equals(position.sequenceNumber())) {
                return createEmptyResult(FetchResult.State.EXPIRED);
            }
            needsVerification = false;
            // The shard may end here, in which case its children inherit this timestamp.
            checkpoint = snapshot.createCheckpoint(
                    position,
                    Collections.max(
                            List.of(checkpoint.unreadSince(), records.getFirst().arrivalTime())));
        }
        ShardPosition startPosition = checkpoint.position();
        List<KinesisRecord> unreadRecords =
                records.stream().dropWhile(startPosition::isAfter).toList();
        hasAdvanced = !unreadRecords.isEmpty();
        if (hasAdvanced) {
            checkpoint = snapshot.createCheckpoint(
                    new ShardPosition.AfterRecord(unreadRecords.getLast().sequenceNumber()),
                    unreadRecords.getLast().arrivalTime());
            isScanningFromHorizon = false;
            if (startPosition instanceof ShardPosition.TrimHorizon) {
                horizonGraceEnd = now.plus(ShardCheckpoint.TIME_MARGIN);
            }
        } else if (isScanningFromHorizon
                && startPosition instanceof ShardPosition.AtTimestamp
                && response.millisBehind() > 0) {
            isScanningFromHorizon = false;
            iterator = null;
        }
        if (isFinished) {
            checkpoint = checkpoint.toFinished();
        } else if (isAtEnd
                && checkpoint.unreadSince().plus(IDLE_CHECKPOINT_INTERVAL).isBefore(now)) {
            checkpoint = snapshot.createCheckpoint(checkpoint.position(), now);
        }
        return new FetchResult(
                this,
                isAtEnd ? FetchResult.State.AT_END : FetchResult.State.BEHIND,
                startPosition,
                unreadRecords,
                checkpoint,
                response.millisBehind());
    }

    private void resetIterator() {
        iterator = null;
        rateController.onIteratorRejected(System.nanoTime());
    }

    private FetchResult createEmptyResult(FetchResult.State state) {
        return new FetchResult(this, state, checkpoint.position(), List.of(), checkpoint, 0);
    }
}
