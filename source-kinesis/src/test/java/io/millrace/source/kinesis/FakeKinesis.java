package io.millrace.source.kinesis;

import static io.millrace.sandbox.KinesisSandbox.formatShardId;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryRequest;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryResponse;
import software.amazon.awssdk.services.kinesis.model.GetRecordsRequest;
import software.amazon.awssdk.services.kinesis.model.GetRecordsResponse;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorRequest;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorResponse;
import software.amazon.awssdk.services.kinesis.model.InvalidArgumentException;
import software.amazon.awssdk.services.kinesis.model.ListShardsRequest;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;
import software.amazon.awssdk.services.kinesis.model.ProvisionedThroughputExceededException;
import software.amazon.awssdk.services.kinesis.model.RecordDistributionStrategy;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;
import software.amazon.awssdk.services.kinesis.model.StreamStatus;

/// The stream `s`, with features that kinesalite does not have: a manual clock, retention, shard pagination and fault
/// injection.
final class FakeKinesis implements KinesisClient {
    static final Instant CREATED = Instant.parse("2024-01-01T00:00:00Z");

    /// The shards whose `GetRecords` requests are throttled.
    final Set<String> throttledShardIds = ConcurrentHashMap.newKeySet();

    /// The exceptions that the next `GetRecords` requests throw.
    final Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();

    final List<ShardIteratorType> iteratorTypes = new CopyOnWriteArrayList<>();
    final List<Integer> pageSizes = new CopyOnWriteArrayList<>();
    final AtomicInteger emptyPageCount = new AtomicInteger();
    /// The number of upcoming pages that have no next iterator, as if their shard had ended.
    final AtomicInteger missingIteratorCount = new AtomicInteger();

    volatile RecordDistributionStrategy distribution = RecordDistributionStrategy.USER_PARTITION_KEY;
    final AtomicInteger describeCount = new AtomicInteger();

    /// The ARN that each request must have, as for a stream of another account.
    volatile String requiredArn;

    /// How far each `GetRecords` request advances the clock.
    volatile Duration requestDuration = Duration.ZERO;

    volatile boolean rejectsExpiredSequenceNumbers;
    volatile Duration clientClockSkew = Duration.ZERO;

    private final Map<String, Shard> shards = new TreeMap<>();
    private final Map<String, List<KinesisRecord>> recordsByShard = new HashMap<>();
    private Instant time = CREATED.plus(Duration.ofDays(30));
    private int retentionHours = 24;
    private long lastSequenceNumber = 95;

    FakeKinesis(int shardCount) {
        IntStream.range(0, shardCount).forEach(_ -> addShard(null));
    }

    synchronized Instant getClientTime() {
        return time.plus(clientClockSkew);
    }

    synchronized void advanceClock(Duration duration) {
        time = time.plus(duration);
        Instant horizon = time.minus(Duration.ofHours(retentionHours));
        recordsByShard
                .values()
                .forEach(retainedRecords ->
                        retainedRecords.removeIf(record -> record.arrivalTime().isBefore(horizon)));
    }

    synchronized void setRetentionHours(int hours) {
        retentionHours = hours;
    }

    void send(int shard, String... values) {
        Stream.of(values).forEach(value -> send(shard, "key", value.getBytes(UTF_8)));
    }

    synchronized void send(int shard, String key, byte[] data) {
        lastSequenceNumber += 3;
        recordsByShard
                .get(formatShardId(shard))
                .add(new KinesisRecord(String.valueOf(lastSequenceNumber), time, key, ByteBuffer.wrap(data)));
    }

    /// Closes a shard, and opens one child.
    synchronized void replaceWithChild(int shard) {
        shards.compute(
                formatShardId(shard),
                (_, openShard) -> openShard.toBuilder()
                        .sequenceNumberRange(range -> range.endingSequenceNumber(String.valueOf(lastSequenceNumber)))
                        .build());
        addShard(formatShardId(shard));
    }

    synchronized void expireShard(int shard) {
        shards.remove(formatShardId(shard));
    }

    private void addShard(String parent) {
        String id = formatShardId(recordsByShard.size());
        recordsByShard.put(id, new ArrayList<>());
        shards.put(
                id,
                Shard.builder()
                        .shardId(id)
                        .parentShardId(parent)
                        .hashKeyRange(lowerHalf -> lowerHalf
                                .startingHashKey("0")
                                .endingHashKey(BigInteger.TWO.pow(127).toString()))
                        .sequenceNumberRange(_ -> {})
                        .build());
    }

    @Override
    public synchronized DescribeStreamSummaryResponse describeStreamSummary(DescribeStreamSummaryRequest request) {
        assertThat(request.streamARN()).isEqualTo(requiredArn);
        describeCount.incrementAndGet();
        var response = DescribeStreamSummaryResponse.builder()
                .streamDescriptionSummary(summary -> summary.streamStatus(StreamStatus.ACTIVE)
                        .streamCreationTimestamp(CREATED)
                        .recordDistributionStrategy(distribution)
                        .retentionPeriodHours(retentionHours));
        response.sdkHttpResponse(SdkHttpResponse.builder()
                .putHeader("Date", DateTimeFormatter.RFC_1123_DATE_TIME.format(time.atZone(ZoneOffset.UTC)))
                .build());
        return response.build();
    }

    @Override
    public synchronized ListShardsResponse listShards(ListShardsRequest request) {
        assertThat(request.streamName() == null).isEqualTo(request.nextToken() != null);
        assertThat(request.streamARN()).isEqualTo(request.nextToken() == null ? requiredArn : null);
        int startIndex = request.nextToken() == null ? 0 : Integer.parseInt(request.nextToken());
        return ListShardsResponse.builder()
                .shards(shards.values().stream().skip(startIndex).limit(2).toList())
                .nextToken(startIndex + 2 < shards.size() ? String.valueOf(startIndex + 2) : null)
                .build();
    }

    @Override
    public synchronized GetShardIteratorResponse getShardIterator(GetShardIteratorRequest request) {
        assertThat(request.streamARN()).isEqualTo(requiredArn);
        iteratorTypes.add(request.shardIteratorType());
        List<KinesisRecord> retainedRecords = recordsByShard.get(request.shardId());
        String sequenceNumber = request.startingSequenceNumber();
        if (sequenceNumber != null
                && rejectsExpiredSequenceNumbers
                && retainedRecords.stream()
                        .noneMatch(record -> record.sequenceNumber().equals(sequenceNumber))) {
            throw InvalidArgumentException.builder().build();
        }
        long first = switch (request.shardIteratorType()) {
            case AT_SEQUENCE_NUMBER -> Long.parseLong(sequenceNumber);
            case AFTER_SEQUENCE_NUMBER -> Long.parseLong(sequenceNumber) + 1;
            case AT_TIMESTAMP ->
                retainedRecords.stream()
                        .filter(record -> !record.arrivalTime().isBefore(request.timestamp()))
                        .mapToLong(FakeKinesis::getSequenceNumber)
                        .findFirst()
                        .orElse(lastSequenceNumber + 1);
            default -> 0;
        };
        return GetShardIteratorResponse.builder()
                .shardIterator(request.shardId() + " " + first)
                .build();
    }

    @Override
    public synchronized GetRecordsResponse getRecords(GetRecordsRequest request) {
        assertThat(request.streamARN()).isEqualTo(requiredArn);
        advanceClock(requestDuration);
        String[] iterator = request.shardIterator().split(" ", 2);
        String shard = iterator[0];
        if (throttledShardIds.contains(shard)) {
            throw ProvisionedThroughputExceededException.builder().build();
        } else if (!failures.isEmpty()) {
            throw failures.remove();
        } else if (tryDecrement(emptyPageCount)) {
            return GetRecordsResponse.builder()
                    .nextShardIterator(request.shardIterator())
                    .millisBehindLatest(7_000L)
                    .build();
        }
        List<KinesisRecord> remainingRecords = recordsByShard.get(shard).stream()
                .filter(record -> getSequenceNumber(record) >= Long.parseLong(iterator[1]))
                .toList();
        List<KinesisRecord> page =
                remainingRecords.stream().limit(request.limit()).toList();
        pageSizes.add(page.size());
        boolean hasAll = page.size() == remainingRecords.size();
        boolean isClosed = shards.get(shard).sequenceNumberRange().endingSequenceNumber() != null;
        String next = page.isEmpty() ? request.shardIterator() : shard + " " + (getSequenceNumber(page.getLast()) + 1);
        return GetRecordsResponse.builder()
                .records(page.stream()
                        .map(record -> software.amazon.awssdk.services.kinesis.model.Record.builder()
                                .sequenceNumber(record.sequenceNumber())
                                .approximateArrivalTimestamp(record.arrivalTime())
                                .partitionKey(record.partitionKey())
                                .data(SdkBytes.fromByteBuffer(record.data()))
                                .build())
                        .toList())
                .nextShardIterator((hasAll && isClosed) || tryDecrement(missingIteratorCount) ? null : next)
                .millisBehindLatest(
                        hasAll
                                ? 0
                                : Duration.between(page.getLast().arrivalTime(), time)
                                        .toMillis())
                .build();
    }

    @Override
    public String serviceName() {
        return SERVICE_NAME;
    }

    @Override
    public void close() {}

    private static boolean tryDecrement(AtomicInteger counter) {
        return counter.getAndUpdate(remaining -> Math.max(0, remaining - 1)) > 0;
    }

    private static long getSequenceNumber(KinesisRecord record) {
        return Long.parseLong(record.sequenceNumber());
    }
}
