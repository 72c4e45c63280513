package io.millrace.api.sink;

import java.util.Map;

/// Writes the changes of several tables. The result equals that of applying the changes one at a time, in order,
/// including the effects of foreign keys. A row index, as in a [RowError], is the index of a change.
@FunctionalInterface
public interface MultiTableSinkWriter extends SinkWriter<MultiTableChunk> {
    /// Returns by table the rows that the last [#flush] has counted.
    default Map<TableName, Long> getIgnoredCounts() {
        return Map.of();
    }
}
