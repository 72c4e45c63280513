package io.millrace.format.avro;

import io.millrace.schema.registry.WriterSchema;
import io.millrace.schema.semantic.SemanticType;
import io.millrace.schema.value.InvalidMessageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;

/// Compiles a writer schema into a graph of readers. A named type is compiled once, so the graph is no larger than the
/// schema.
final class SchemaCompiler {
    /// Bounds the stack for a chain of named types, which the JSON text does not have to nest.
    private static final int MAX_DEPTH = 1_000;

    private final IdentityHashMap<Schema, ValueReader> readers = new IdentityHashMap<>();
    private final int bytesSize;
    private int depth;

    private SchemaCompiler(int bytesSize) {
        this.bytesSize = bytesSize;
    }

    /// @throws InvalidMessageException if `schema` is invalid
    static ValueReader compileSchema(WriterSchema schema) {
        return new SchemaCompiler(PrimitiveReaders.LENGTH_PREFIXED)
                .compileType(SchemaParser.parseSchema(schema, schema.messageType()));
    }

    /// Like [#compileSchema], for a schema from a registry. Confluent's serializer writes top-level `bytes` without
    /// their length.
    static ValueReader compileRegisteredSchema(WriterSchema schema) {
        Schema root = SchemaParser.parseSchema(schema, null);
        boolean isBytes = root.getType() == Schema.Type.BYTES;
        return new SchemaCompiler(isBytes ? PrimitiveReaders.UNPREFIXED : PrimitiveReaders.LENGTH_PREFIXED)
                .compileType(root);
    }

    private ValueReader compileType(Schema schema) {
        ValueReader reader = readers.get(schema);
        if (reader != null) {
            return reader;
        } else if (++depth > MAX_DEPTH) {
            throw new InvalidMessageException("The Avro schema is more than %d levels deep.".formatted(MAX_DEPTH));
        }
        ValueReader baseReader = createBaseReader(schema);
        reader = findSemanticReader(schema, baseReader)
                .or(() -> LogicalReaders.findReader(schema, getSize(schema)))
                .orElse(baseReader);
        readers.put(schema, reader);
        if (baseReader instanceof RecordReader recordReader) {
            var fieldReaders = new LinkedHashMap<String, ValueReader>();
            for (Schema.Field field : schema.getFields()) {
                fieldReaders.put(field.name(), compileType(field.schema()));
            }
            recordReader.setFields(fieldReaders);
        }
        depth--;
        return reader;
    }

    private ValueReader createBaseReader(Schema schema) {
        return switch (schema.getType()) {
            case NULL -> PrimitiveReaders.NULL;
            case BOOLEAN -> PrimitiveReaders.BOOLEAN;
            case INT -> PrimitiveReaders.INT;
            case LONG -> PrimitiveReaders.LONG;
            case FLOAT -> PrimitiveReaders.FLOAT;
            case DOUBLE -> PrimitiveReaders.DOUBLE;
            case STRING -> PrimitiveReaders.STRING;
            case BYTES, FIXED -> PrimitiveReaders.createBytesReader(getSize(schema));
            case ENUM -> PrimitiveReaders.createEnumReader(schema.getEnumSymbols());
            case ARRAY -> new ArrayReader(compileType(schema.getElementType()));
            case MAP -> new MapReader(compileType(schema.getValueType()));
            case RECORD -> new RecordReader(schema.getFullName());
            case UNION -> {
                var branches = new ArrayList<ValueReader>();
                for (Schema branch : schema.getTypes()) {
                    branches.add(compileType(branch));
                }
                yield new UnionReader(branches);
            }
        };
    }

    private int getSize(Schema schema) {
        return schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : bytesSize;
    }

    /// Without the converter's option `connect.meta.data`, a struct has its semantic name only as the record's name.
    private static Optional<ValueReader> findSemanticReader(Schema schema, ValueReader baseReader) {
        String name = schema.getProp("connect.name");
        if (name == null && schema.getType() == Schema.Type.RECORD) {
            name = schema.getFullName();
        }
        if (name == null || baseReader.isNullable()) {
            return Optional.empty();
        }
        var parameters = new HashMap<String, String>();
        if (schema.getObjectProp("connect.parameters") instanceof Map<?, ?> properties) {
            properties.forEach((key, value) -> parameters.put(String.valueOf(key), String.valueOf(value)));
        }
        String logicalType = name;
        return SemanticType.find(logicalType, baseReader.getType(), parameters)
                .map(semanticType -> new SemanticReader(baseReader, logicalType, semanticType));
    }
}
