package io.millrace.core.inference;

import io.millrace.core.job.Job;
import java.util.Set;

/// A job that was inferred from its messages.
///
/// @param sourceTables if the job has an envelope, the names of the tables that the sampled events change
public record InferredJob(Job job, Set<String> sourceTables) {
    public InferredJob {
        sourceTables = Set.copyOf(sourceTables);
    }
}
