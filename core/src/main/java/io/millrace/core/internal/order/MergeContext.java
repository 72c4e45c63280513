package io.millrace.core.internal.order;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.source.Source;
import io.millrace.core.internal.envelope.Envelope;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/// The dependencies and the settings of a merge.
///
/// @param memoryBytes the memory limit of the worker, of which the merge uses a part
/// @param isBounded whether the worker ends once it has read all available messages
/// @param waitListener receives the reason why the merge is blocked, and an empty string when it continues
public record MergeContext(
        Job job,
        Source source,
        Envelope envelope,
        TableReferences references,
        Scheduler scheduler,
        long memoryBytes,
        boolean isBounded,
        Consumer<String> waitListener,
        Consumer<String> warningListener) {
    long getReorderNanos() {
        return job.properties().get(JobOptions.REORDER_TIMEOUT).toNanos();
    }

    boolean pausesOnOrderError() {
        return job.properties().get(JobOptions.ON_ORDER_ERROR);
    }

    /// Creates the exception that pauses the job because it cannot keep the source's order.
    MillraceException createOrderError(String reason, Remediation... otherRemediations) {
        var remediations = new ArrayList<>(List.of(otherRemediations));
        remediations.add(new Remediation(
                Remediation.Action.ALTER,
                "To apply the events as they are, with a warning",
                Job.quoteName(job.name()),
                "PROPERTIES ('%s' = 'continue')".formatted(JobOptions.ON_ORDER_ERROR.name())));
        return new MillraceException(ErrorCode.SOURCE_ORDER_VIOLATION, reason, remediations, null);
    }
}
