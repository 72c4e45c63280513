package io.millrace.source.kinesis;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/// Parses aggregated records of the Kinesis Producer Library. It is in the plugin's package because the decoder is
/// package-private.
@NullMarked
public final class AggregateTarget {
    private static final byte[] MAGIC = HexFormat.of().parseHex("F3899AC2");

    private AggregateTarget() {}

    /// Adds the magic number and the digest to a protobuf `message`, because a fuzzer would not find them.
    @SuppressWarnings("deprecation") // The format prescribes MD5.
    public static void checkAggregate(byte[] message) {
        byte[] record =
                Bytes.concat(MAGIC, message, Hashing.md5().hashBytes(message).asBytes());
        // The hash keys of sub-records are read only if the partition key is the library's own.
        var entry = new KinesisRecord("1", Instant.EPOCH, "a", ByteBuffer.wrap(record));
        List<KplDeaggregator.SubRecord> subRecords =
                KplDeaggregator.deaggregate(entry, new ShardHashRange(BigInteger.ZERO, BigInteger.TEN));
        assertThat(subRecords).isNotEmpty();
        assertThat(subRecords.stream()
                        .mapToInt(subRecord -> subRecord.record().data().remaining())
                        .sum())
                .isLessThanOrEqualTo(record.length);
    }
}
