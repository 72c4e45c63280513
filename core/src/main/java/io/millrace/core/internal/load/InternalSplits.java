package io.millrace.core.internal.load;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import java.util.Map;
import java.util.regex.Pattern;

/// The progress entries of a job that do not correspond to a split of its source.
public final class InternalSplits {
    /// Holds the counters of replays, separately from the splits that a running job writes.
    public static final Split REPLAYED = new Split("(replayed)");
    /// Its position is the progress of a batch run through its `preSql` and `postSql` statements.
    public static final Split STEPS = new Split("(steps)");

    /// The lock that orders the commits with invalid rows of a job that several processes share.
    public static final Split ERROR_LIMIT_LOCK = new Split("(error limit lock)");

    private static final String TABLE_PREFIX = "(table ";
    private static final Pattern TABLE_SPLIT_ID = Pattern.compile("\\(table [a-z ]+\\) \\p{XDigit}{64}");

    private InternalSplits() {}

    /// Returns the split whose position stores the information of `kind` about one table.
    public static Split createTableSplit(String kind, String tableHash) {
        return new Split(TABLE_PREFIX + kind + ") " + tableHash);
    }

    /// Returns whether `split` was [created][#createTableSplit] with `kind`.
    public static boolean isTableSplit(Split split, String kind) {
        return split.id().startsWith(TABLE_PREFIX + kind + ") ");
    }

    /// Returns whether `split` was [created][#createTableSplit] with any kind.
    public static boolean isTableSplit(Split split) {
        return split.id().startsWith(TABLE_PREFIX)
                && TABLE_SPLIT_ID.matcher(split.id()).matches();
    }

    /// Returns the entries of `positions` whose splits `source` reads.
    public static Map<Split, Position> filterSourceSplits(Source source, Map<Split, Position> positions) {
        return ImmutableMap.copyOf(Maps.filterKeys(positions, split -> !isInternal(split) && source.covers(split)));
    }

    public static boolean isInternal(Split split) {
        return split.equals(REPLAYED) || split.equals(STEPS) || split.equals(ERROR_LIMIT_LOCK) || isTableSplit(split);
    }
}
