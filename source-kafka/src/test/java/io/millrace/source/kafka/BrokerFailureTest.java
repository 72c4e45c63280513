package io.millrace.source.kafka;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.Ports;
import io.millrace.testkit.RecordingFeed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// Brokers that are unreachable, stop, or restart with a truncated log.
final class BrokerFailureTest {
    /// A malformed IPv6 address is an unknown host that needs no DNS lookup.
    private static final String UNKNOWN_HOST = "[1::2::3]";

    @AutoClose
    private static final KafkaSandbox KAFKA = KafkaSandbox.start();

    private final String topic = KAFKA.newTopic(1);
    private final KafkaSourceFixture fixture = KafkaSourceFixture.of(KAFKA, topic);

    @Test
    void namesAClosedPort() throws IOException {
        String address = reserveClosedAddress();

        assertTransientFailure(KafkaSourceFixture.of(address, topic), "nothing listens at " + address);
        assertTransientFailure(
                KafkaSourceFixture.of(address, topic)
                        .with("security.protocol", "SSL")
                        .withShortTimeout(),
                "nothing listens at");
    }

    @Test
    void namesAnUnknownHost() {
        KafkaSourceFixture unknownHost = KafkaSourceFixture.of(UNKNOWN_HOST + ":9092", topic);

        assertTransientFailure(unknownHost, "the host " + UNKNOWN_HOST + " is unknown");
        assertThatThrownBy(() -> unknownHost.readFrom(fixture.resolveStart()))
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("no such host");
    }

    @Test
    void timesOutOnAnUnresponsiveServer() throws IOException {
        try (ServerSocket unresponsiveServer = openServerSocket()) {
            assertTransientFailure(
                    KafkaSourceFixture.of(formatAddress(unresponsiveServer), topic)
                            .withShortTimeout(),
                    "has not responded");
        }
    }

    @Test
    void lagRequestHasAShorterTimeout() throws IOException {
        try (ServerSocket unresponsiveServer = openServerSocket()) {
            assertThatThrownBy(() -> KafkaSourceFixture.of(formatAddress(unresponsiveServer), topic)
                            .getLag(fixture.resolveStart()))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining("has not responded for 3000 ms");
        }
    }

    @Test
    void timesOutOnABrokerThatServesMetadataButNoFetch() {
        KAFKA.send(topic, 0, "a");
        KafkaSourceFixture stalled = fixture.with("fetch.min.bytes", "1000000")
                .with("fetch.max.wait.ms", "25000")
                .withShortTimeout();

        assertThatThrownBy(() -> stalled.readFrom(fixture.resolveStart()))
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("has unread messages, but has sent none");
    }

    @Test
    void failsOnInterruptAndStillCloses() {
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            var feed = new RecordingFeed().catchUp(reader);
            Thread.currentThread().interrupt();

            assertThatThrownBy(() -> feed.catchUp(reader))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining("Interrupted");
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void needsOnlyOneBootstrapServer() throws IOException {
        KAFKA.send(topic, 0, "a");

        KafkaSourceFixture twoServers =
                KafkaSourceFixture.of(reserveClosedAddress() + ", " + KAFKA.getBootstrapServers(), topic);

        assertThat(twoServers.readAll().getValues()).containsExactly("a");
    }

    @Test
    void reportsAStoppedBrokerAndResumesWhenItIsBack() {
        KAFKA.send(topic, 0, "before");
        var feed = new RecordingFeed();
        try (Source source = fixture.with("default.api.timeout.ms", "4000").createSource()) {
            try (SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
                feed.catchUp(reader);
                KAFKA.stop();

                assertThatThrownBy(() -> feed.catchUp(reader))
                        .isInstanceOf(OutageException.class)
                        .hasMessageContaining(KAFKA.getBootstrapServers());
            } finally {
                KAFKA.restart();
            }
            KAFKA.send(topic, 0, "after");

            assertThat(RecordingFeed.readAll(source, feed.getPositions()).getValues())
                    .containsExactly("after");
        }
    }

    @Test
    void continuesAfterARestartBetweenPolls() {
        KAFKA.send(topic, 0, "before");
        var feed = new RecordingFeed();
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            feed.catchUp(reader);
            KAFKA.restart();
            KAFKA.send(topic, 0, "after");

            assertThat(feed.catchUp(reader).getValues()).containsExactly("before", "after");
        }
    }

    @Test
    void detectsATruncatedLogThatHasRegrown() throws Exception {
        KAFKA.send(topic, 0, "kept", "kept");
        Path segment = findFirstSegment();
        long keptBytes = Files.size(segment);
        KAFKA.send(topic, 0, "cut", "cut", "cut");
        var committedPositions = fixture.readAll().getPositions();
        var adapterFeed = emitThroughAdapter(5);

        KAFKA.stop();
        truncateSegment(segment, keptBytes);
        KAFKA.restart();

        for (int newMessageCount : new int[] {0, 3, 3}) {
            KAFKA.send(topic, 0, nCopies(newMessageCount, "new").toArray(String[]::new));
            assertThatThrownBy(() -> fixture.readFrom(committedPositions))
                    .isExactlyInstanceOf(MillraceException.class)
                    .hasMessageContainingAll(
                            "truncated to offset 2, and the job is at 5",
                            "('kafka_partitions' = '0', 'kafka_offsets' = '2')");
        }
        try (Source source = fixture.createSource()) {
            var beforeLast = Map.of(
                    new Split(topic + "-0"), adapterFeed.getMessages().getLast().position());
            assertThat(List.of(adapterFeed.getPositions(), beforeLast))
                    .allSatisfy(positions -> assertThatThrownBy(() -> ExternalConsumerAdapter.open(source, positions))
                            .hasMessageContaining("truncated to offset 2"));
        }
    }

    /// Emits the first `count` records as Kafka Connect does, without their leader epochs.
    private RecordingFeed emitThroughAdapter(int count) {
        var feed = new RecordingFeed();
        List<ConsumerRecord<ByteBuffer, ByteBuffer>> records = IntStream.range(0, count)
                .mapToObj(offset -> new ConsumerRecord<>(topic, 0, offset, UTF_8.encode("key"), UTF_8.encode("value")))
                .toList();
        try (Source source = fixture.createSource()) {
            ExternalConsumerAdapter.open(source, fixture.resolveStart())
                    .emitRecords(Map.of(new TopicPartition(topic, 0), records), feed);
        }
        return feed;
    }

    private Path findFirstSegment() throws Exception {
        var logDirectories = KAFKA.getAdmin()
                .describeLogDirs(List.of(1))
                .descriptions()
                .get(1)
                .get();
        return Path.of(logDirectories.keySet().iterator().next(), topic + "-0", "0".repeat(20) + ".log");
    }

    /// Simulates a power failure. The broker rebuilds the missing index.
    private static void truncateSegment(Path segment, long sizeBytes) throws IOException {
        try (var file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            file.truncate(sizeBytes);
        }
        Files.delete(Path.of(segment.toString().replace(".log", ".index")));
    }

    private static ServerSocket openServerSocket() throws IOException {
        return new ServerSocket(0, 10, InetAddress.ofLiteral("127.0.0.1"));
    }

    private static String formatAddress(ServerSocket socket) {
        return "127.0.0.1:" + socket.getLocalPort();
    }

    private static String reserveClosedAddress() {
        return "127.0.0.1:" + Ports.reservePort();
    }

    private static void assertTransientFailure(KafkaSourceFixture fixture, String reason) {
        assertThatThrownBy(fixture::resolveStart)
                .isInstanceOf(OutageException.class)
                .hasMessageContaining(reason);
    }
}
