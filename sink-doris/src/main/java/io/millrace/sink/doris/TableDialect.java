package io.millrace.sink.doris;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.Outlet;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.WritePlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/// What differs between Doris and StarRocks in loading one table.
sealed interface TableDialect permits DorisDialect, StarRocksDialect {
    /// Creates the staged batch for a complete body.
    interface BatchFactory {
        Outlet.Parcel createBatch(long rowCount, Map<String, String> bodyHeaders);
    }

    Table table();

    /// Throws [io.millrace.api.InvalidJobException] if the cluster would accept the loads of `plan`, but not apply
    /// them correctly.
    void checkPlan(WritePlan plan);

    /// Implements [Outlet#findRowError].
    Optional<RowError> findRowError(WritePlan plan, Chunk chunk, int start, int end);

    /// Returns the headers that describe a CSV body with all of the job's columns.
    Map<String, String> getCsvHeaders(WritePlan plan);

    /// Returns `bodyHeaders` with the sequence column and the update mode that `plan` specifies.
    default Map<String, String> updateMergeHeaders(WritePlan plan, Map<String, String> bodyHeaders) {
        return bodyHeaders;
    }

    Outlet.Packer createPacker(WritePlan plan, Path file, BatchFactory batchFactory) throws IOException;
}
