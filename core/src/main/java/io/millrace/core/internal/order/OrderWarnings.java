package io.millrace.core.internal.order;

import io.millrace.api.source.Source;
import io.millrace.core.internal.envelope.EnvelopeOptions;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Tells the user where a job with an envelope does not keep the source's order, or ignores `PARALLEL` to keep it.
public final class OrderWarnings {
    private static final String CONSEQUENCE =
            "so the job keeps only the order of each key, and does not detect repeated events";

    private OrderWarnings() {}

    /// Returns the warnings of a statement that stores `job`.
    public static List<String> listWarnings(Job job, Source source, int splitCount) {
        var warnings = new ArrayList<String>();
        if (!job.preservesSourceOrder()) {
            return warnings;
        }
        if (job.properties().get(JobOptions.PARALLEL) > 1) {
            warnings.add(
                    "PARALLEL has no effect, because a job that keeps the source's order has one worker. For more workers and only the order of each key, set 'preserve_source_order' = 'false'.");
        }
        if (!source.canPauseSplits()) {
            if (splitCount > 1) {
                warnings.add("The splits of this source cannot be merged, %s.".formatted(CONSEQUENCE));
            }
        } else if (lacksPositions(job)) {
            warnings.add("These events have no position in the database's log, %s.".formatted(CONSEQUENCE));
        } else if (job.findEnvelope().orElseThrow() == EnvelopeType.MAXWELL) {
            warnings.add("Unless Maxwell has output_binlog_position=true, its events have no position, %s."
                    .formatted(CONSEQUENCE));
        }
        return warnings;
    }

    /// Returns the warning for an event without a position, unless the statement has warned or the order is kept.
    static Optional<String> describeMissingPosition(Job job, String location, int splitCount) {
        return lacksPositions(job) || splitCount == 1
                ? Optional.empty()
                : Optional.of("The event at %s has no position that Millrace can compare, %s."
                        .formatted(location, CONSEQUENCE));
    }

    private static boolean lacksPositions(Job job) {
        return job.findEnvelope().orElseThrow() == EnvelopeType.CANAL
                || job.format().settings().find(EnvelopeOptions.FLATTENED).orElse(false);
    }
}
