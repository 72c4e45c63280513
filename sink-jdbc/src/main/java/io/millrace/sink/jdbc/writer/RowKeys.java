package io.millrace.sink.jdbc.writer;

import static java.util.Objects.requireNonNull;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.WritePlan;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads a row's key and version in the form that the ledger persists, which does not change when a type is widened.
public final class RowKeys {
    private static final long FNV_OFFSET = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;
    private static final Pattern IGNORABLE = Pattern.compile("[\\p{M}\\p{Cc}\\p{Cf}]");
    private static final Pattern UUID_PUNCTUATION = Pattern.compile("[-{}]");
    private static final BigDecimal MICROS_PER_DAY =
            BigDecimal.valueOf(Duration.ofDays(1).toNanos() / 1000);
    /// Greater than any finite value of a database. NaN sorts above infinity.
    private static final BigDecimal INFINITY = new BigDecimal("1e999999");

    private final List<Integer> keyIndexes;
    private final List<Type> keyTypes;
    private final int versionIndex;
    private final long seed;

    RowKeys(WritePlan plan) {
        keyIndexes = plan.getColumnIndexes(plan.key());
        keyTypes = keyIndexes.stream()
                .map(index -> plan.columns().get(index).type())
                .toList();
        versionIndex = plan.getColumnNames().indexOf(requireNonNull(plan.sequenceColumn()));
        // Versions that were recorded for another table, key or ORDER BY column match no row.
        seed = addToHash(
                FNV_OFFSET,
                String.join("\0", plan.table().name().name(), String.join("\0", plan.key()), plan.sequenceColumn()));
    }

    /// Returns whether the database may consider different strings of `type` equal, by a collation or by parsing them.
    static boolean isCollated(Type type) {
        return type instanceof Type.Text || type instanceof Type.Other;
    }

    /// Returns the key's values as text, or `null` if one is NULL, because such a key equals no other.
    @Nullable
    List<String> readKey(Chunk chunk, int row) {
        var values = new ArrayList<String>(keyIndexes.size());
        for (int index : keyIndexes) {
            ColumnVector vector = chunk.vector(index);
            if (vector.isNull(row)) {
                return null;
            }
            values.add(readValue(vector, row));
        }
        return values;
    }

    @Nullable
    BigDecimal readVersion(Chunk chunk, int row) {
        ColumnVector vector = chunk.vector(versionIndex);
        return vector.isNull(row) ? null : readNumber(vector, row);
    }

    /// Returns a hash that is equal for keys that a collation may equate. It is persisted, so it must never change.
    long hashKey(List<String> key) {
        long hash = seed;
        for (int index = 0; index < key.size(); index++) {
            hash = addToHash(hash, foldValue(keyTypes.get(index), key.get(index)));
        }
        return hash;
    }

    /// Returns a hash of the values of `row` in `columns`, which is equal for values that a collation may equate.
    public static long hashValues(Chunk chunk, int row, List<Integer> columns) {
        long hash = FNV_OFFSET;
        for (int column : columns) {
            ColumnVector vector = chunk.vector(column);
            if (vector.isNull(row)) {
                hash *= FNV_PRIME;
            } else if (vector.type() instanceof Type.Int) {
                hash = (hash ^ vector.getLong(row)) * FNV_PRIME;
            } else {
                hash = addToHash(hash, foldValue(vector.type(), readValue(vector, row)));
            }
        }
        return hash;
    }

    private static String readValue(ColumnVector vector, int row) {
        boolean isText = vector.type().isBytes() && !vector.type().isNumber();
        return isText ? ValueText.of(vector, row) : formatNumber(readNumber(vector, row));
    }

    private static String foldValue(Type type, String value) {
        return switch (type) {
            case Type.Text _ -> foldText(value);
            case Type.Other _ -> foldText(UUID_PUNCTUATION.matcher(value).replaceAll(""));
            default -> value;
        };
    }

    /// Removes the differences of case, accents, width and trailing spaces. Collations equate `ß` with `s` or `ss`.
    private static String foldText(String text) {
        String folded = text.toLowerCase(Locale.ROOT);
        if (!text.chars().allMatch(character -> character >= ' ' && character <= '~')) {
            folded = IGNORABLE
                    .matcher(Normalizer.normalize(folded, Normalizer.Form.NFKD))
                    .replaceAll("")
                    .toUpperCase(Locale.ROOT)
                    .toLowerCase(Locale.ROOT)
                    .replace("æ", "ae")
                    .replace("œ", "oe")
                    .replace('ø', 'o')
                    .replace('đ', 'd')
                    .replace('ł', 'l');
        }
        return (folded.contains("ss") ? folded.replaceAll("s+", "s") : folded).stripTrailing();
    }

    private static long addToHash(long initial, String text) {
        long hash = initial;
        for (int index = 0; index < text.length(); index++) {
            hash = (hash ^ text.charAt(index)) * FNV_PRIME;
        }
        return hash * FNV_PRIME;
    }

    private static BigDecimal readNumber(ColumnVector vector, int row) {
        return switch (vector.type()) {
            case Type.Date _ -> BigDecimal.valueOf(vector.getLong(row)).multiply(MICROS_PER_DAY);
            case Type.Decimal _, Type.WideInt _, Type.Real _ -> parseNumber(ValueText.of(vector, row));
            default -> BigDecimal.valueOf(vector.getLong(row));
        };
    }

    private static BigDecimal parseNumber(String text) {
        return switch (text) {
            case "-Infinity" -> INFINITY.negate();
            case "Infinity" -> INFINITY;
            case "NaN" -> INFINITY.scaleByPowerOfTen(1);
            default -> new BigDecimal(text);
        };
    }

    private static String formatNumber(BigDecimal number) {
        BigDecimal stripped = number.stripTrailingZeros();
        return Math.abs(stripped.scale()) < 40 ? stripped.toPlainString() : stripped.toString();
    }
}
