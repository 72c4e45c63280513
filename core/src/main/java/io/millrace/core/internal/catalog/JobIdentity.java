package io.millrace.core.internal.catalog;

import io.millrace.api.ledger.JobRecord;
import java.time.Instant;

/// Identifies a job across revisions, and across datasources that refer to the same ledger.
record JobIdentity(long id, String name, Instant created) {
    JobIdentity(JobRecord record) {
        this(record.id(), record.name(), record.created());
    }
}
