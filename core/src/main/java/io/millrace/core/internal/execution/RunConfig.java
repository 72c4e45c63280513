package io.millrace.core.internal.execution;

import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.runtime.JobEvent;
import java.util.Map;
import java.util.function.Consumer;

/// Which jobs a [JobRunner] runs, and how.
///
/// @param owner the name of this process in leases
/// @param datasourcesByJob the ledger of each job to run, or an empty map for all routine loads
/// @param initializer runs before the first poll of a ledger, and is repeated after a transient failure
record RunConfig(
        String owner,
        ExecutionMode mode,
        Map<String, Datasource> datasourcesByJob,
        Runnable initializer,
        Consumer<JobEvent> listener) {
    boolean runsAllJobs() {
        return datasourcesByJob.isEmpty();
    }

    boolean selects(JobRecord job) {
        return runsAllJobs() ? job.kind() == JobKind.ROUTINE_LOAD : datasourcesByJob.containsKey(job.name());
    }
}
