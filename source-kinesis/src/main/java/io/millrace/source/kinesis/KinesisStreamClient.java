package io.millrace.source.kinesis;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryRequest;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryResponse;
import software.amazon.awssdk.services.kinesis.model.GetRecordsRequest;
import software.amazon.awssdk.services.kinesis.model.GetRecordsResponse;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorRequest;
import software.amazon.awssdk.services.kinesis.model.ListShardsRequest;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;
import software.amazon.awssdk.services.kinesis.model.RecordDistributionStrategy;
import software.amazon.awssdk.services.kinesis.model.ResourceNotFoundException;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;
import software.amazon.awssdk.services.kinesis.model.StreamDescriptionSummary;
import software.amazon.awssdk.services.kinesis.model.StreamStatus;

/// Performs the requests on one stream. It creates the SDK client lazily. Thread-safe.
final class KinesisStreamClient implements AutoCloseable {
    private static final int MAX_STREAM_NAMES = 10_000;

    /// A `GetRecords` response.
    ///
    /// @param nextIterator `null` at the end of a closed shard, and occasionally also for an open shard
    record GetRecordsResult(
            List<KinesisRecord> records, @Nullable String nextIterator, long millisBehind, boolean hasChildShards) {}

    private final StreamId stream;
    private final SnapshotCache snapshotCache;
    private final Supplier<KinesisClientHandle> clientFactory;
    private final KinesisExceptionTranslator exceptionTranslator;
    private final InstantSource clock;
    private @Nullable KinesisClientHandle clientHandle;

    KinesisStreamClient(
            StreamId stream, AwsConfig awsConfig, Supplier<KinesisClientHandle> clientFactory, InstantSource clock) {
        stream.checkRegion(awsConfig.settings().get(AwsConfig.REGION));
        this.stream = stream;
        snapshotCache = new SnapshotCache(this::fetchSnapshot, clock);
        this.clientFactory = clientFactory;
        this.clock = clock;
        exceptionTranslator = new KinesisExceptionTranslator(awsConfig, stream.name());
    }

    String getStreamName() {
        return stream.name();
    }

    KinesisExceptionTranslator getExceptionTranslator() {
        return exceptionTranslator;
    }

    Instant getCurrentTime() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    StreamSnapshot describeStream() {
        return describeStream(Duration.ZERO);
    }

    /// Returns a snapshot that any thread has requested less than `maxAge` ago, or else a new one.
    StreamSnapshot describeStream(Duration maxAge) {
        try {
            return snapshotCache.getSnapshot(maxAge);
        } catch (ExecutionException e) {
            throw exceptionTranslator.translateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("Describing the stream was interrupted.", e);
        }
    }

    private StreamSnapshot fetchSnapshot() {
        try {
            DescribeStreamSummaryResponse response = getClient()
                    .describeStreamSummary(DescribeStreamSummaryRequest.builder()
                            .streamName(stream.name())
                            .streamARN(stream.arn())
                            .build());
            Instant time = estimateServiceTime(response.sdkHttpResponse());
            StreamDescriptionSummary summary = response.streamDescriptionSummary();
            if (summary == null) {
                throw new InvalidJobException("The service %s is not Kinesis. Check aws.endpoint."
                        .formatted(exceptionTranslator.awsConfig().formatLocation()));
            } else if (summary.streamStatus() == StreamStatus.CREATING) {
                throw new OutageException("Stream %s is still being created. Wait until it is active."
                        .formatted(Wording.quote(stream.name())));
            }
            return new StreamSnapshot(
                    time,
                    summary.streamCreationTimestamp(),
                    Duration.ofHours(summary.retentionPeriodHours()),
                    listShards(summary.recordDistributionStrategy() != RecordDistributionStrategy.AUTO));
        } catch (ResourceNotFoundException _) {
            throw exceptionTranslator.createStreamNotFoundError(stream.arn() == null ? listStreamNames() : List.of());
        } catch (SdkException e) {
            throw exceptionTranslator.translateException(e);
        }
    }

    /// Returns an iterator that starts at or shortly before `position`. SDK exceptions are not translated.
    String getShardIterator(String shardId, ShardPosition position) {
        var request = GetShardIteratorRequest.builder()
                .streamName(stream.name())
                .streamARN(stream.arn())
                .shardId(shardId);
        request = switch (position) {
            case ShardPosition.TrimHorizon _ -> request.shardIteratorType(ShardIteratorType.TRIM_HORIZON);
            case ShardPosition.AtTimestamp(Instant time) ->
                request.shardIteratorType(ShardIteratorType.AT_TIMESTAMP)
                        .timestamp(time.minus(ShardCheckpoint.TIME_MARGIN));
            case ShardPosition.AfterRecord(String sequenceNumber) ->
                request.shardIteratorType(ShardIteratorType.AFTER_SEQUENCE_NUMBER)
                        .startingSequenceNumber(sequenceNumber);
            case ShardPosition.WithinAggregate(String sequenceNumber, int _) ->
                request.shardIteratorType(ShardIteratorType.AT_SEQUENCE_NUMBER).startingSequenceNumber(sequenceNumber);
        };
        return getClient().getShardIterator(request.build()).shardIterator();
    }

    /// Returns up to `limit` records. SDK exceptions are not translated.
    GetRecordsResult getRecords(String iterator, int limit) {
        GetRecordsResponse response = getClient()
                .getRecords(GetRecordsRequest.builder()
                        .streamARN(stream.arn())
                        .shardIterator(iterator)
                        .limit(limit)
                        .build());
        List<KinesisRecord> records = response.records().stream()
                .map(record -> new KinesisRecord(
                        record.sequenceNumber(),
                        record.approximateArrivalTimestamp(),
                        record.partitionKey(),
                        ByteBuffer.wrap(record.data().asByteArrayUnsafe())))
                .toList();
        return new GetRecordsResult(
                records,
                response.nextShardIterator(),
                requireNonNullElse(response.millisBehindLatest(), 0L),
                !response.childShards().isEmpty());
    }

    @Override
    public synchronized void close() {
        if (clientHandle != null) {
            clientHandle.close();
        }
    }

    private synchronized KinesisClient getClient() {
        if (clientHandle == null) {
            clientHandle = clientFactory.get();
        }
        return clientHandle.client();
    }

    /// @param isPartitionedByKey whether the partition key, rather than the service, determines a record's shard
    private Map<String, StreamSnapshot.ShardInfo> listShards(boolean isPartitionedByKey) {
        var shards = new TreeMap<String, StreamSnapshot.ShardInfo>();
        String nextToken = null;
        do {
            // A request with a pagination token must specify neither the stream's name nor its ARN.
            ListShardsResponse page = getClient()
                    .listShards(ListShardsRequest.builder()
                            .streamName(nextToken == null ? stream.name() : null)
                            .streamARN(nextToken == null ? stream.arn() : null)
                            .nextToken(nextToken)
                            .build());
            for (Shard shard : page.shards()) {
                List<String> parents = Stream.of(shard.parentShardId(), shard.adjacentParentShardId())
                        .filter(Objects::nonNull)
                        .toList();
                boolean isClosed = shard.sequenceNumberRange().endingSequenceNumber() != null;
                ShardHashRange hashRange =
                        isPartitionedByKey ? ShardHashRange.of(shard.hashKeyRange()) : ShardHashRange.ALL;
                shards.put(
                        shard.shardId(), new StreamSnapshot.ShardInfo(shard.shardId(), parents, isClosed, hashRange));
            }
            nextToken = page.nextToken();
        } while (nextToken != null);
        return shards;
    }

    /// A local clock that is ahead would make `LATEST` skip new records. The `Date` header has a resolution of one
    /// second, so the local time is clamped to that second.
    private Instant estimateServiceTime(@Nullable SdkHttpResponse response) {
        Instant localTime = getCurrentTime();
        try {
            return Optional.ofNullable(response)
                    .flatMap(http -> http.firstMatchingHeader("Date"))
                    .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                    .map(serverTime -> Collections.max(
                            List.of(serverTime, Collections.min(List.of(localTime, serverTime.plusSeconds(1))))))
                    .orElse(localTime);
        } catch (DateTimeParseException _) {
            return localTime;
        }
    }

    private List<String> listStreamNames() {
        try {
            return getClient()
                    .listStreams(request -> request.limit(MAX_STREAM_NAMES))
                    .streamNames();
        } catch (SdkException _) {
            // A job does not require permission to list streams.
            return List.of();
        }
    }
}
