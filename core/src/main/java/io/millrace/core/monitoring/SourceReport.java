package io.millrace.core.monitoring;

import com.google.common.collect.Maps;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.internal.config.ResolvedJob;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.job.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/// The part of a [JobReport] that requires the job's plugins.
///
/// @param redactedJob the definition with its secrets masked, or `null` if it is corrupt
/// @param error the reason why the report is incomplete, or an empty string
record SourceReport(
        @Nullable Job redactedJob, List<JobReport.SplitReport> splits, OptionalLong totalLag, String error) {

    /// The lag of each split, in the gauge's unit.
    ///
    /// @param error the reason why the lag is unknown, or an empty string
    record SplitLags(Map<Split, Long> values, String error) {
        static final SplitLags UNKNOWN = new SplitLags(Map.of(), "");

        /// Queries the source of `job`, which may take seconds.
        static SplitLags measure(ResolvedJob job, Map<Split, Position> positions) {
            return job.source() instanceof Gauge
                    ? new SplitLags(
                            ((Gauge) job.getAuthenticatedSource())
                                    .lag(InternalSplits.filterSourceSplits(job.source(), positions)),
                            "")
                    : UNKNOWN;
        }

        static SplitLags ofFailure(MillraceException failure) {
            return new SplitLags(Map.of(), Remediation.formatMessage(failure.getReason(), failure.getRemediations()));
        }
    }

    /// Creates a report without I/O. Formatting positions needs no secret, so it does not depend on `lags`.
    static SourceReport of(Job redactedJob, Source source, Map<Split, Position> positions, SplitLags lags) {
        Gauge gauge = source instanceof Gauge sourceGauge ? sourceGauge : null;
        List<JobReport.SplitReport> splits =
                createSplitReports(InternalSplits.filterSourceSplits(source, positions), gauge, lags.values());
        return new SourceReport(
                redactedJob,
                splits,
                gauge == null ? OptionalLong.empty() : combineLags(splits, gauge.unit()),
                lags.error());
    }

    /// Returns the report on a job whose plugins cannot be created.
    static SourceReport ofFailure(Map<Split, Position> positions, MillraceException failure) {
        return new SourceReport(
                null,
                createSplitReports(
                        Maps.filterKeys(positions, split -> !InternalSplits.isInternal(split)), null, Map.of()),
                OptionalLong.empty(),
                SplitLags.ofFailure(failure).error());
    }

    private static OptionalLong combineLags(List<JobReport.SplitReport> splits, Gauge.Unit unit) {
        if (splits.stream().anyMatch(split -> split.lag().isEmpty())) {
            return OptionalLong.empty();
        }
        return splits.stream()
                .mapToLong(split -> split.lag().orElseThrow())
                .reduce(unit == Gauge.Unit.MILLISECONDS ? Math::max : Long::sum);
    }

    private static List<JobReport.SplitReport> createSplitReports(
            Map<Split, Position> positions, @Nullable Gauge gauge, Map<Split, Long> lagBySplit) {
        var splits = new ArrayList<JobReport.SplitReport>();
        positions.forEach((split, position) -> {
            Long lag = lagBySplit.get(split);
            splits.add(new JobReport.SplitReport(
                    split,
                    gauge == null
                            ? new Gauge.Mark(split.id(), position.token(), position.token())
                            : gauge.mark(split, position),
                    lag == null ? OptionalLong.empty() : OptionalLong.of(lag)));
        });
        return splits;
    }
}
