package io.millrace.core.internal.catalog;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.sink.Sink;
import io.millrace.core.internal.ledger.Ledger;
import java.util.List;
import java.util.function.Function;

/// A database that stores jobs and their tables.
///
/// @param name the name of the datasource, or an empty string for the target
public record Datasource(String name, Sink sink) {
    public Ledger getLedger() {
        return new Ledger(sink);
    }

    /// Applies `query` to the ledger. A datasource whose user can only read tables is a source, and has no jobs.
    List<JobRecord> readJobs(Function<Ledger, List<JobRecord>> query) {
        try {
            return query.apply(getLedger());
        } catch (InvalidJobException e) {
            if (!name.isEmpty() && sink.getLedgerStore().isReadOnlyUser()) {
                return List.of();
            }
            throw e;
        }
    }
}
