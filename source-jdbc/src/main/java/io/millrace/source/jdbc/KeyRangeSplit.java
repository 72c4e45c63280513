package io.millrace.source.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.source.Position;
import io.millrace.jdbc.IdentifierQuoter;
import java.math.BigInteger;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The unread part of a split. It is stored as the split's position, so the positions are also the stored plan.
///
/// @param startKey the inclusive lower bound, or `null` if there is none
/// @param endKey the exclusive upper bound, or `null` if there is none
/// @param keyColumn the name of the key column, or an empty string
/// @param databaseAddress the database for which the split was planned; an empty string until the split is stored
record KeyRangeSplit(
        Kind kind,
        @Nullable BigInteger startKey,
        @Nullable BigInteger endKey,
        long estimatedKeyCount,
        String keyColumn,
        String databaseAddress) {
    static final KeyRangeSplit ALL = new KeyRangeSplit(Kind.WHOLE, null, null, 1, "");
    static final KeyRangeSplit DONE = new KeyRangeSplit(Kind.DONE, null, null, 0, "");

    /// The constants are persisted by name.
    enum Kind {
        /// A range of a unique key, which is read in order and can be resumed at any row.
        ORDERED,
        /// A range of a non-unique key, or all rows if there is no key. It is loaded atomically.
        WHOLE,
        /// The rows whose key is NULL.
        NULLS,
        DONE
    }

    KeyRangeSplit(
            Kind kind,
            @Nullable BigInteger startKey,
            @Nullable BigInteger endKey,
            long estimatedKeyCount,
            String keyColumn) {
        this(kind, startKey, endKey, estimatedKeyCount, keyColumn, "");
    }

    static KeyRangeSplit of(Position position) {
        String[] parts = position.token().split(" ", 6);
        try {
            return new KeyRangeSplit(
                    Kind.valueOf(parts[0]),
                    parseBound(parts[1]),
                    parseBound(parts[2]),
                    Long.parseLong(parts[3]),
                    parts[5],
                    URLDecoder.decode(parts[4], UTF_8));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new InvalidJobException(
                    "The stored position %s is corrupt.".formatted(Wording.quote(position.token())), e);
        }
    }

    Position toPosition() {
        return toPosition(databaseAddress);
    }

    /// Returns the position of this range in the database at `address`.
    Position toPosition(String address) {
        return new Position(String.join(
                " ",
                kind.name(),
                Objects.toString(startKey, "*"),
                Objects.toString(endKey, "*"),
                Long.toString(estimatedKeyCount),
                URLEncoder.encode(address, UTF_8),
                keyColumn));
    }

    /// Returns the part of this range that starts at `nextKey`. `firstKey` is the key of this range's first row.
    KeyRangeSplit advanceTo(BigInteger nextKey, BigInteger firstKey) {
        long remainingKeyCount = BigInteger.valueOf(estimatedKeyCount)
                .subtract(nextKey.subtract(firstKey))
                .max(BigInteger.ONE)
                .longValue();
        return new KeyRangeSplit(kind, nextKey, endKey, remainingKeyCount, keyColumn, databaseAddress);
    }

    /// Returns the SQL conditions that select the rows of this range.
    Stream<String> formatConditions(IdentifierQuoter quoter) {
        String column = quoter.quote(keyColumn);
        if (keyColumn.isEmpty() || kind == Kind.NULLS) {
            return keyColumn.isEmpty() ? Stream.empty() : Stream.of(column + " IS NULL");
        }
        return Stream.concat(
                Stream.of(startKey == null ? column + " IS NOT NULL" : column + " >= " + startKey),
                Stream.ofNullable(endKey).map(end -> column + " < " + end));
    }

    private static @Nullable BigInteger parseBound(String text) {
        return text.equals("*") ? null : new BigInteger(text);
    }
}
