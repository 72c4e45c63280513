package io.millrace.format.avro;

import io.millrace.api.Context;
import io.millrace.api.data.Type;
import io.millrace.api.format.Cutter;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Fields;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.MessageReader;
import io.millrace.schema.SchemaFormat;
import io.millrace.schema.SchemaLanguage;
import io.millrace.schema.registry.RegistryOptions;
import io.millrace.schema.registry.SchemaType;
import io.millrace.schema.registry.WriterSchema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The Avro format: a message is one value, and a file is a container file. It loads no class of Apache Avro until it
/// compiles a schema, because format detection creates every format.
final class AvroFormat extends SchemaFormat {
    AvroFormat(Context context) {
        super(context, new Language(context.settings().find(RegistryOptions.URL).isPresent()));
    }

    @Override
    public Decoder open(Fields out) {
        return new DispatchingDecoder(super.open(out), new ContainerDecoder(out, createRowWriter(out)));
    }

    @Override
    public Cutter cutter(List<String> names) {
        return new ContainerCutter();
    }

    @Override
    public Optional<String> renderAsJson(byte[] raw, byte @Nullable [] header, MessageContext context, boolean isKey) {
        return header == null
                ? super.renderAsJson(raw, null, context, isKey)
                : ContainerDecoder.renderAsJson(raw, header);
    }

    @Override
    protected boolean matchesInput(DetectionInput input) {
        return input.isFile()
                ? input.getSamples().stream().anyMatch(ContainerHeader::hasMagicNumber)
                : super.matchesInput(input);
    }

    private record Language(boolean hasRegistry) implements SchemaLanguage {
        @Override
        public SchemaType getType() {
            return SchemaType.AVRO;
        }

        @Override
        public MessageReader compile(WriterSchema schema) {
            return hasRegistry ? SchemaCompiler.compileRegisteredSchema(schema) : SchemaCompiler.compileSchema(schema);
        }
    }

    /// Decodes messages, or the blocks of a container file once it has a header.
    private static final class DispatchingDecoder implements Decoder {
        private final Decoder messageDecoder;
        private final ContainerDecoder containerDecoder;
        private Decoder currentDecoder;

        DispatchingDecoder(Decoder messageDecoder, ContainerDecoder containerDecoder) {
            this.messageDecoder = messageDecoder;
            this.containerDecoder = containerDecoder;
            currentDecoder = messageDecoder;
        }

        @Override
        public void decode(byte[] bytes, int start, int end) {
            currentDecoder.decode(bytes, start, end);
        }

        @Override
        public void decode(byte[] bytes, int start, int end, MessageContext context) {
            currentDecoder.decode(bytes, start, end, context);
        }

        @Override
        public Optional<RowSchema> getSchema() {
            return currentDecoder.getSchema();
        }

        @Override
        public Optional<Type> findDeclaredType(int fieldIndex) {
            return currentDecoder.findDeclaredType(fieldIndex);
        }

        @Override
        public void follow(byte[] header) {
            containerDecoder.follow(header);
            currentDecoder = containerDecoder;
        }

        @Override
        public void close() {
            messageDecoder.close();
        }
    }
}
