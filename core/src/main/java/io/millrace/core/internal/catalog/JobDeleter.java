package io.millrace.core.internal.catalog;

import io.millrace.api.ledger.JobRecord;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.job.JobOptions;
import java.util.List;
import java.util.stream.Stream;

/// Deletes a job from its ledger, and its secrets and staged files from the home.
public record JobDeleter(JobCatalog catalog, DatasourceRegistry datasources, SecretResolver secrets) {
    /// Deletes `job`, and returns `false` if it was changed concurrently.
    public boolean deleteJob(StoredJob job) {
        // Only a job that loads a datasource stages files. The text is searched, because it may be corrupt.
        boolean mayHaveSpoolFiles = job.record().definition().contains(JobOptions.DATASOURCE.name());
        if (!job.getLedger().deleteJob(job.record())) {
            return false;
        }
        catalog.unregisterJob(job.record());
        deleteUnusedSecrets(job.record());
        if (mayHaveSpoolFiles) {
            datasources.deleteSpoolFiles(job);
        }
        return true;
    }

    /// Deletes the secrets of `record` that no stored job references.
    public void deleteUnusedSecrets(JobRecord record) {
        secrets.deleteSecrets(
                List.of(record.definition(), record.original()),
                () -> catalog.listAllJobs(_ -> {}).stream()
                        .flatMap(job -> Stream.of(
                                job.record().definition(), job.record().original()))
                        .toList());
    }
}
