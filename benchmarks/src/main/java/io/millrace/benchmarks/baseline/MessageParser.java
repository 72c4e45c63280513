package io.millrace.benchmarks.baseline;

import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.TableSchema;
import java.io.IOException;
import java.sql.SQLException;

/// Converts messages to typed values on one thread.
public interface MessageParser {
    void parseMessage(byte[] message, RowWriter out) throws IOException, SQLException;

    static MessageParser create(TableSchema schema, MessageEncoding encoding, boolean isMultiRow) {
        return switch (encoding) {
            case CSV, GBK -> new CsvMessageParser(schema, encoding.getCharset(), isMultiRow);
            case JSON, SPARSE_JSON, CONNECT_JSON -> new JsonMessageParser(schema);
            case AVRO -> new AvroMessageParser();
            case CONNECT_AVRO -> throw new IllegalArgumentException("Only Debezium's sink reads CONNECT_AVRO");
            case PROTOBUF -> new ProtobufMessageParser();
        };
    }
}
