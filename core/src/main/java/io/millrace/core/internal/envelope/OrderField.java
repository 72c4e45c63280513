package io.millrace.core.internal.envelope;

import io.millrace.core.job.EnvelopeType;
import java.util.List;

/// A field of an envelope from which [EventOrderParser] determines the order of an event.
public enum OrderField {
    OPERATION(EnvelopeType.DEBEZIUM, "op"),
    CONNECTOR_NAME(EnvelopeType.DEBEZIUM, "source", "name"),
    SNAPSHOT(EnvelopeType.DEBEZIUM, "source", "snapshot"),
    SOURCE_TIME(EnvelopeType.DEBEZIUM, "source", "ts_ms"),
    DATABASE(EnvelopeType.DEBEZIUM, "source", "db"),
    SCHEMA(EnvelopeType.DEBEZIUM, "source", "schema"),
    TABLE(EnvelopeType.DEBEZIUM, "source", "table"),
    SEQUENCE(EnvelopeType.DEBEZIUM, "source", "sequence"),
    POSTGRES_TRANSACTION_ID(EnvelopeType.DEBEZIUM, "source", "txId"),
    BINLOG_FILE(EnvelopeType.DEBEZIUM, "source", "file"),
    BINLOG_OFFSET(EnvelopeType.DEBEZIUM, "source", "pos"),
    BINLOG_ROW(EnvelopeType.DEBEZIUM, "source", "row"),
    BINLOG_SERVER_ID(EnvelopeType.DEBEZIUM, "source", "server_id"),
    PROCESSING_TIME(EnvelopeType.DEBEZIUM, "ts_ns"),
    TRANSACTION_ID(EnvelopeType.DEBEZIUM, "transaction", "id"),
    TOTAL_ORDER(EnvelopeType.DEBEZIUM, "transaction", "total_order"),
    MARKER_STATUS(EnvelopeType.DEBEZIUM, "status"),
    MARKER_ID(EnvelopeType.DEBEZIUM, "id"),
    MARKER_TIME(EnvelopeType.DEBEZIUM, "ts_ms"),
    /// An array, whose text is JSON.
    MARKER_COUNTS(EnvelopeType.DEBEZIUM, "data_collections"),
    MAXWELL_TYPE(EnvelopeType.MAXWELL, "type"),
    MAXWELL_POSITION(EnvelopeType.MAXWELL, "position"),
    MAXWELL_TIME(EnvelopeType.MAXWELL, "ts"),
    MAXWELL_ROW(EnvelopeType.MAXWELL, "xoffset");

    private final EnvelopeType envelope;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> path;

    OrderField(EnvelopeType envelope, String... path) {
        this.envelope = envelope;
        this.path = List.of(path);
    }

    /// Returns the envelope that has this field.
    public EnvelopeType getEnvelope() {
        return envelope;
    }

    /// Returns the member names that lead from the root of the envelope to this field.
    public List<String> getPath() {
        return path;
    }
}
