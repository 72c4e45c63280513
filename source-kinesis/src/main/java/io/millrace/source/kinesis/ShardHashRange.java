package io.millrace.source.kinesis;

import java.math.BigInteger;
import software.amazon.awssdk.services.kinesis.model.HashKeyRange;

/// The inclusive range of a shard's hash keys.
record ShardHashRange(BigInteger first, BigInteger last) {
    static final ShardHashRange ALL =
            new ShardHashRange(BigInteger.ZERO, BigInteger.ONE.shiftLeft(128).subtract(BigInteger.ONE));

    static ShardHashRange of(HashKeyRange range) {
        return new ShardHashRange(new BigInteger(range.startingHashKey()), new BigInteger(range.endingHashKey()));
    }

    boolean containsHash(BigInteger hash) {
        return first.compareTo(hash) <= 0 && hash.compareTo(last) <= 0;
    }
}
