package io.millrace.core.internal.command;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.internal.order.MergingReader;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/// Stores the ends of a source's splits in their positions.
final class EndPositions {
    private EndPositions() {}

    /// Like [Source#resolveEndPositions], if `job` may have ends.
    static BiFunction<Split, Position, Position> resolveEnds(
            Job job, Source source, Map<Split, Position> positions, Map<Split, Position> previous) {
        if (source.isBounded() && MergingReader.isUsedBy(job, source)) {
            throw new InvalidJobException(
                    "A job that preserves the source's order cannot have end offsets, because they could divide a source transaction. Remove them.",
                    List.of(Remediation.setOption(
                            "To keep only the order of each key", JobOptions.PRESERVE_SOURCE_ORDER.name(), "'false'")));
        }
        return source.resolveEndPositions(positions, previous);
    }

    /// Returns a function that applies `change` to a job's progress, and then sets the ends that `source` specifies.
    ///
    /// @param progress the job's progress before the statement
    static UnaryOperator<List<SplitProgress>> addEndPositions(
            Job job, Source source, List<SplitProgress> progress, UnaryOperator<List<SplitProgress>> change) {
        BiFunction<Split, Position, Position> setEnd = resolveEnds(
                job,
                source,
                InternalSplits.filterSourceSplits(source, SplitProgress.toPositions(change.apply(progress))),
                InternalSplits.filterSourceSplits(source, SplitProgress.toPositions(progress)));
        return lockedProgress -> change.apply(lockedProgress).stream()
                .map(entry -> InternalSplits.isInternal(entry.split()) || !source.covers(entry.split())
                        ? entry
                        : entry.withNextPosition(setEnd.apply(entry.split(), entry.nextPosition())))
                .toList();
    }
}
