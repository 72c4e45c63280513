package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A Kinesis emulator on loopback that accepts any credentials. Shards are identified by index.
///
/// A JVM that reaches it through the AWS SDK needs `CBOR_ENABLED=false` in its environment.
public final class KinesisSandbox implements AutoCloseable {
    private static final int RECORDS_PER_CALL = 500;

    private static @Nullable KinesisSandbox shared;

    private final KinesaliteProcess server = new KinesaliteProcess();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final AtomicInteger streamCount = new AtomicInteger();

    private KinesisSandbox() {}

    /// Starts a dedicated server.
    ///
    /// @throws SandboxException if Node.js is missing
    public static KinesisSandbox start() {
        return new KinesisSandbox();
    }

    /// Returns the server that all tests in this JVM share. It exits with the JVM; do not close it.
    public static synchronized KinesisSandbox getShared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    public static String formatShardId(int shardIndex) {
        return "shardId-%012d".formatted(shardIndex);
    }

    public String getEndpoint() {
        return "http://%s:%d".formatted(SystemUtils.LOOPBACK, server.getPort());
    }

    /// Returns the source settings of a job that reads `stream`.
    public Map<String, String> getSourceSettings(String stream) {
        return Map.of(
                "kinesis_stream", stream,
                "aws.endpoint", getEndpoint(),
                "aws.region", "us-east-1",
                "aws.access_key", "dummy-access",
                "aws.secret_key", "dummy-secret");
    }

    /// Creates an empty stream, and returns its name.
    public String newStream(int shardCount) {
        String stream = "stream" + streamCount.incrementAndGet();
        createStream(stream, shardCount);
        return stream;
    }

    /// Deletes a stream, and creates an empty one of the same name.
    public void recreateStream(String stream, int shardCount) {
        // Only the creation time distinguishes the two streams, and its resolution is one second.
        long second = System.currentTimeMillis() / 1000;
        callApi("DeleteStream", stream, "");
        waitUntil(() -> System.currentTimeMillis() / 1000 > second
                && !callApi("ListStreams", stream, ",\"Limit\":10000").contains('"' + stream + '"'));
        createStream(stream, shardCount);
    }

    /// Adds a record for each of `values` to an open shard, with the partition key `key`.
    public void send(String stream, int shardIndex, String... values) {
        String hashKeyField = ",\"ExplicitHashKey\":\"%s\"".formatted(getHashKey(stream, shardIndex, "Starting"));
        putRecords(stream, Stream.of(values).map(value -> formatRecord("key", value, hashKeyField)));
    }

    /// Adds a record for each value, to the shard that its first comma-separated field hashes to.
    public void sendByKey(String stream, String... values) {
        putRecords(stream, Stream.of(values).map(value -> formatRecord(value.split(",", 2)[0], value, "")));
    }

    /// Closes a shard and opens two child shards with the next indexes.
    public void splitShard(String stream, int shardIndex) {
        BigInteger middle = getHashKey(stream, shardIndex, "Starting")
                .add(getHashKey(stream, shardIndex, "Ending"))
                .shiftRight(1);
        updateStream(
                "SplitShard",
                stream,
                ",\"ShardToSplit\":\"%s\",\"NewStartingHashKey\":\"%s\"".formatted(formatShardId(shardIndex), middle));
    }

    /// Closes two adjacent shards and opens a child shard with the next index.
    public void mergeShards(String stream, int lower, int upper) {
        updateStream(
                "MergeShards",
                stream,
                ",\"ShardToMerge\":\"%s\",\"AdjacentShardToMerge\":\"%s\""
                        .formatted(formatShardId(lower), formatShardId(upper)));
    }

    @Override
    public void close() {
        http.close();
        server.close();
    }

    private void createStream(String stream, int shardCount) {
        updateStream("CreateStream", stream, ",\"ShardCount\":" + shardCount);
    }

    private void updateStream(String action, String stream, String extraFields) {
        callApi(action, stream, extraFields);
        waitUntil(() -> callApi("DescribeStreamSummary", stream, "").contains("\"ACTIVE\""));
    }

    private void putRecords(String stream, Stream<String> records) {
        records.gather(Gatherers.windowFixed(RECORDS_PER_CALL))
                .forEach(batch ->
                        callApi("PutRecords", stream, batch.stream().collect(joining(",", ",\"Records\":[", "]"))));
    }

    private static String formatRecord(String key, String value, String hashKeyField) {
        return "{\"PartitionKey\":\"%s\",\"Data\":\"%s\"%s}"
                .formatted(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8)), hashKeyField);
    }

    private BigInteger getHashKey(String stream, int shardIndex, String bound) {
        List<BigInteger> keys = Pattern.compile(bound + "HashKey\":\"(\\d+)")
                .matcher(callApi("ListShards", stream, ""))
                .results()
                .map(match -> new BigInteger(match.group(1)))
                .toList();
        return keys.get(shardIndex);
    }

    private String callApi(String action, String stream, String extraFields) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(getEndpoint()))
                .header("Content-Type", "application/x-amz-json-1.1")
                .header("X-Amz-Target", "Kinesis_20131202." + action)
                .header("X-Amz-Date", "20240101T000000Z")
                .header("Authorization", "AWS4-HMAC-SHA256 Credential=dummy, SignedHeaders=host, Signature=dummy")
                .POST(HttpRequest.BodyPublishers.ofString("{\"StreamName\":\"%s\"%s}".formatted(stream, extraFields)))
                .build();
        return callUnchecked("call %s on %s".formatted(action, stream), () -> {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200) {
                throw new IOException(response.body());
            }
            return response.body();
        });
    }

    private static void waitUntil(BooleanSupplier condition) {
        callUnchecked("wait for kinesalite", () -> {
            for (int attemptCount = 1; !condition.getAsBoolean(); attemptCount++) {
                if (attemptCount == 3000) {
                    throw new IOException("timed out waiting for the stream's status to change");
                }
                Thread.sleep(10);
            }
            return null;
        });
    }
}
