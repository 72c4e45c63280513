package io.millrace.format.avro;

import io.millrace.api.format.RowSchema;
import io.millrace.schema.semantic.SemanticType;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ValueWriter;

/// Reads a type that Kafka Connect or Debezium has annotated with `connect.name`.
final class SemanticReader extends ValueReader {
    private final ValueReader baseReader;
    private final String logicalType;
    private final SemanticType semanticType;

    SemanticReader(ValueReader baseReader, String logicalType, SemanticType semanticType) {
        super(semanticType.getType());
        this.baseReader = baseReader;
        this.logicalType = logicalType;
        this.semanticType = semanticType;
    }

    @Override
    RowSchema.Field describeField(String name) {
        return new RowSchema.Field(name, getType(), false, logicalType, null, false);
    }

    @Override
    public void read(BinaryInput in, ValueWriter out) {
        baseReader.read(in, semanticType.wrap(out));
    }

    @Override
    void skip(BinaryInput in) {
        baseReader.skip(in);
    }

    @Override
    boolean isZeroSized() {
        return baseReader.isZeroSized();
    }
}
