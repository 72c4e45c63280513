package io.millrace.core.internal.order;

/// The last snapshot of a source table of which a split has had a row.
///
/// @param snapshotId the [EventStamp#snapshotId], or 0 if the mark only records that the table has been loaded
/// @param runId the [ConnectorRun#id]
/// @param timeMillis the source time at which the connector started to read the table
record SnapshotMark(
        String connector, String sourceTable, String targetTable, long snapshotId, long runId, long timeMillis) {}
