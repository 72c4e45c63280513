package io.millrace.source.kinesis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.testkit.RecordingFeed;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.kinesis.model.RecordDistributionStrategy;

/// Records that the Kinesis Producer Library has aggregated.
final class KplDeaggregatorTest {
    private static final String LONG_VALUE = "b".repeat(200);

    private final FakeKinesis fake = new FakeKinesis(1);
    private final KinesisSourceFixture fixture = KinesisSourceFixture.of(fake);

    @Test
    void readingResumesAtAnySubRecord() throws Exception {
        fake.send(0, "key", encodeAggregate(encodeMessage("a", LONG_VALUE, "c")));
        fake.send(0, "plain");
        List<RecordingFeed.ReceivedMessage> all =
                fixture.readFrom(fixture.resolveStart()).getMessages();

        assertThat(all).map(RecordingFeed.ReceivedMessage::value).containsExactly("a", LONG_VALUE, "c", "plain");
        assertThat(all.get(1).location()).isEqualTo("sequence number 98, record 2");
        for (int i = 0; i < all.size(); i++) {
            assertThat(fixture.readFrom(Map.of(fixture.getSplit(0), all.get(i).position()))
                            .getMessages())
                    .isEqualTo(all.subList(i, all.size()));
        }
        String next = fixture.getDisplayPosition(fixture.getSplit(0), all.get(2).position())
                .next();
        assertThat(fixture.readFrom(fixture.with("kinesis_shards_pos", next).resolveStart())
                        .getValues())
                .containsExactly("c", "plain");
    }

    @Test
    void eachSubRecordHasItsOwnPartitionKey() throws Exception {
        fake.send(0, "key", encodeAggregate(encodeMessage("a", "b")));
        fake.send(0, "plain");
        var metadata = new ArrayList<MessageMetadata>();
        var feed = new Feed() {
            @Override
            public void accept(Split split, Message message) {
                metadata.add(message.envelope());
            }

            @Override
            public void advance(Split split, Position next) {}
        };
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(fixture.resolveStart(), RecordingFeed.BUFFER_BYTES)) {
            while (metadata.size() < 3) {
                reader.poll(feed, Duration.ofSeconds(1));
            }
        }

        assertThat(metadata)
                .isEqualTo(Stream.of("even", "odd", "key")
                        .map(key -> new MessageMetadata(
                                "s", null, null, fake.getClientTime(), UTF_8.encode(key), Map.of(), false))
                        .toList());
    }

    /// The shard has the lower half of the hash keys. The MD5 of `a` is in it, and that of `b` is not.
    @ParameterizedTest
    @CsvSource({"a, USER_PARTITION_KEY, 0 3", "first key, USER_PARTITION_KEY, 0 1 2 3", "a, AUTO, 0 1 2 3"})
    void subRecordThatKplResendsToAnotherShardIsSkipped(
            String key, RecordDistributionStrategy distribution, String expected) throws Exception {
        var message = new ByteArrayOutputStream();
        Stream.of("a", "b").forEach(text -> message.writeBytes(encodeField(1, text.getBytes(UTF_8))));
        Stream.of(ShardHashRange.ALL.last().toString(), "5")
                .forEach(text -> message.writeBytes(encodeField(2, text.getBytes(UTF_8))));
        message.writeBytes(encodeField(3, new byte[] {8, 0, 26, 1, '0'}));
        message.writeBytes(encodeField(3, new byte[] {8, 1, 26, 1, '1'}));
        message.writeBytes(encodeField(3, new byte[] {8, 0, 16, 0, 26, 1, '2'}));
        message.writeBytes(encodeField(3, new byte[] {8, 1, 16, 1, 26, 1, '3'}));
        fake.distribution = distribution;
        fake.send(0, key, encodeAggregate(message.toByteArray()));

        RecordingFeed feed = fixture.readFrom(fixture.resolveStart());

        assertThat(feed.getValues()).containsExactly(expected.split(" ", -1));
        assertThat(fixture.readFrom(Map.of(
                                fixture.getSplit(0),
                                feed.getMessages().getLast().position()))
                        .getValues())
                .containsExactly("3");
    }

    @Test
    void invalidAggregateIsReturnedUnchanged() throws Exception {
        byte[] message = encodeMessage("a", "b");
        byte[] wrongDigest = encodeAggregate(message);
        wrongDigest[wrongDigest.length - 1] ^= 1;
        byte[] truncated = encodeAggregate(Arrays.copyOf(message, message.length - 1));
        byte[] withoutKeys = encodeAggregate(encodeField(3, new byte[] {8, 5, 26, 0}));

        assertThat(List.of(
                        wrongDigest,
                        truncated,
                        withoutKeys,
                        encodeAggregate(encodeMessage()),
                        encodeAggregate(new byte[0])))
                .map(data -> new KinesisRecord("1", Instant.EPOCH, "key", ByteBuffer.wrap(data)))
                .allSatisfy(record -> assertThat(KplDeaggregator.deaggregate(record, ShardHashRange.ALL))
                        .containsExactly(new KplDeaggregator.SubRecord(record, false)));
    }

    private static byte[] encodeMessage(String... values) {
        var message = new ByteArrayOutputStream();
        message.writeBytes(encodeField(1, "even".getBytes(UTF_8)));
        message.writeBytes(encodeField(1, "odd".getBytes(UTF_8)));
        message.writeBytes(encodeField(2, "12345".getBytes(UTF_8)));
        for (int i = 0; i < values.length; i++) {
            var record = new ByteArrayOutputStream();
            record.writeBytes(new byte[] {8, (byte) (i % 2), 16, 0});
            record.writeBytes(encodeField(3, values[i].getBytes(UTF_8)));
            record.writeBytes(encodeField(4, encodeField(1, "tag".getBytes(UTF_8))));
            message.writeBytes(encodeField(3, record.toByteArray()));
        }
        return message.toByteArray();
    }

    private static byte[] encodeField(int number, byte[] bytes) {
        var field = new ByteArrayOutputStream();
        field.write(number << 3 | 2);
        if (bytes.length > 127) {
            field.write(bytes.length | 0x80);
        }
        field.write(bytes.length > 127 ? bytes.length >> 7 : bytes.length);
        field.writeBytes(bytes);
        return field.toByteArray();
    }

    private static byte[] encodeAggregate(byte[] message) throws NoSuchAlgorithmException {
        return ByteBuffer.allocate(message.length + 20)
                .putInt(0xF3899AC2)
                .put(message)
                .put(MessageDigest.getInstance("MD5").digest(message))
                .array();
    }
}
