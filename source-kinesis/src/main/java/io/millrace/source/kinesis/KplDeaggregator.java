package io.millrace.source.kinesis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;

/// Deaggregates records of the Kinesis Producer Library (KPL), which consist of a magic number, a protobuf message, and
/// that message's MD5.
final class KplDeaggregator {
    private static final int MAGIC = 0xF3899AC2;
    private static final int DIGEST_BYTES = 16;
    /// KPL's partition key for every aggregate. Other producers of this format mix the keys of several shards, and do
    /// not resend records.
    private static final String KPL_PARTITION_KEY = "a";

    // A protobuf tag is a field's number times eight, plus its wire type.
    private static final int VARINT = 0;
    private static final int BYTES = 2;
    private static final int KEY_TABLE = 1 << 3 | BYTES;
    private static final int HASH_TABLE = 2 << 3 | BYTES;
    private static final int RECORD = 3 << 3 | BYTES;
    private static final int KEY_INDEX = 1 << 3 | VARINT;
    private static final int HASH_INDEX = 2 << 3 | VARINT;
    private static final int DATA = 3 << 3 | BYTES;

    /// A user record within an aggregate.
    ///
    /// @param isResent whether it reached the wrong shard, as happens during resharding, so that KPL sent it again
    record SubRecord(KinesisRecord record, boolean isResent) {}

    private KplDeaggregator() {}

    /// Returns the sub-records. A record that is not a valid aggregate is returned unchanged, for the format to
    /// validate.
    static List<SubRecord> deaggregate(KinesisRecord record, ShardHashRange hashRange) {
        List<SubRecord> unaggregated = List.of(new SubRecord(record, false));
        ByteBuffer data = record.data();
        int length = data.remaining() - Integer.BYTES - DIGEST_BYTES;
        if (length <= 0 || data.getInt(data.position()) != MAGIC) {
            return unaggregated;
        }
        ByteBuffer message = data.slice(data.position() + Integer.BYTES, length);
        if (!computeMd5(message).equals(data.slice(data.limit() - DIGEST_BYTES, DIGEST_BYTES))) {
            return unaggregated;
        }
        try {
            List<SubRecord> subRecords = parseAggregate(
                    record, message, KPL_PARTITION_KEY.equals(record.partitionKey()) ? hashRange : ShardHashRange.ALL);
            return subRecords.isEmpty() ? unaggregated : subRecords;
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException _) {
            return unaggregated;
        }
    }

    private static List<SubRecord> parseAggregate(
            KinesisRecord aggregate, ByteBuffer message, ShardHashRange hashRange) {
        var keys = new ArrayList<String>();
        var hashKeys = new ArrayList<String>();
        var records = new ArrayList<ByteBuffer>();
        while (message.hasRemaining()) {
            int tag = readVarint(message);
            switch (tag) {
                case KEY_TABLE -> keys.add(UTF_8.decode(readBytes(message)).toString());
                case HASH_TABLE -> hashKeys.add(UTF_8.decode(readBytes(message)).toString());
                case RECORD -> records.add(readBytes(message));
                default -> skipField(tag, message);
            }
        }
        return records.stream()
                .map(record -> parseSubRecord(aggregate, keys, hashKeys, record, hashRange))
                .toList();
    }

    private static SubRecord parseSubRecord(
            KinesisRecord aggregate,
            List<String> keys,
            List<String> hashKeys,
            ByteBuffer record,
            ShardHashRange hashRange) {
        int keyIndex = 0;
        String hash = null;
        ByteBuffer data = null;
        while (record.hasRemaining()) {
            int tag = readVarint(record);
            switch (tag) {
                case KEY_INDEX -> keyIndex = readVarint(record);
                case HASH_INDEX -> hash = hashKeys.get(readVarint(record));
                case DATA -> data = readBytes(record);
                default -> skipField(tag, record);
            }
        }
        if (data == null) {
            throw new IllegalArgumentException("a sub-record has no data field");
        }
        String key = keys.get(keyIndex);
        boolean isInShard = hashRange.equals(ShardHashRange.ALL)
                || hashRange.containsHash(
                        hash == null
                                ? new BigInteger(
                                        1, computeMd5(UTF_8.encode(key)).array())
                                : new BigInteger(hash));
        return new SubRecord(
                new KinesisRecord(aggregate.sequenceNumber(), aggregate.arrivalTime(), key, data), !isInShard);
    }

    private static void skipField(int tag, ByteBuffer buffer) {
        switch (tag & 7) {
            case VARINT -> readVarint(buffer);
            case BYTES -> readBytes(buffer);
            default -> throw new IllegalArgumentException("unsupported protobuf wire type");
        }
    }

    private static ByteBuffer readBytes(ByteBuffer buffer) {
        int length = readVarint(buffer);
        ByteBuffer bytes = buffer.slice(buffer.position(), length);
        buffer.position(buffer.position() + length);
        return bytes;
    }

    /// Reads at most four bytes, because tags, lengths and indexes need far fewer than 28 bits.
    private static int readVarint(ByteBuffer buffer) {
        int value = 0;
        for (int shift = 0; shift < 28; shift += 7) {
            byte next = buffer.get();
            value |= (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalArgumentException("varint exceeds 28 bits");
    }

    private static ByteBuffer computeMd5(ByteBuffer message) {
        try {
            var digest = MessageDigest.getInstance("MD5");
            digest.update(message.duplicate());
            return ByteBuffer.wrap(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
