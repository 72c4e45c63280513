package io.millrace.schema;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.Projection;
import io.millrace.api.sink.Column;
import io.millrace.schema.registry.FrameResolver;
import io.millrace.schema.registry.RegistryOptions;
import io.millrace.schema.registry.SchemaRegistry;
import io.millrace.schema.registry.SchemaType;
import io.millrace.schema.registry.SchemaTypeDetector;
import io.millrace.schema.registry.WriterSchema;
import io.millrace.schema.row.FieldSelection;
import io.millrace.schema.row.RowWriter;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.JsonWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A binary format in which each message is one value, whose schema is in a registry or in `schema_file`.
public class SchemaFormat implements Format, Guesser {
    public static final Option<String> SCHEMA_FILE = Option.text("schema_file")
            .namesFile()
            .withTrait(Option.Trait.FILE_CONTENT_STORED)
            .withNormalizer(RegistryOptions::toAbsolutePath)
            .help("The schema of messages that have no registry framing. Its content is stored with the job.");
    public static final Option<String> MESSAGE_TYPE =
            Option.text("message_type").help("The name of the messages' type in schema_file.");

    public static final Option<Boolean> TEXT_KEYS = Option.flag("text_keys")
            .orElse("FALSE")
            .help("With schema_file, reads a tombstone's key as the plain text of the single key column.");

    private final SchemaLanguage language;
    private final FieldSelection selection;
    private final @Nullable SchemaRegistry registry;
    private final @Nullable WriterSchema fileSchema;
    /// A producer that does not frame values may not frame keys, and a binary key can resemble text.
    private final boolean acceptsTextKeys;
    /// The resolvers of [#renderAsJson] for keys and for values, so that it compiles each schema once.
    private final Map<Boolean, SchemaDecoder.ReaderResolver> renderingResolvers = new HashMap<>();

    public SchemaFormat(Context context, SchemaLanguage language) {
        this.language = language;
        selection = FieldSelection.of(context.settings());
        registry = SchemaRegistry.create(context).orElse(null);
        Settings settings = RegistryOptions.removeEmptyValues(context.settings());
        Optional<String> path = settings.find(SCHEMA_FILE);
        Optional<String> messageType = settings.find(MESSAGE_TYPE);
        if (path.isPresent() && registry != null) {
            throw new InvalidJobException(
                    "Specify either schema_registry_url or schema_file, not both. To remove one from a job, set it to ''.");
        } else if (path.isEmpty() && messageType.isPresent()) {
            throw new InvalidJobException(
                    "message_type applies only to schema_file, because a framed message identifies its type. Remove the option.");
        }
        acceptsTextKeys = path.isEmpty() || settings.get(TEXT_KEYS);
        String storedContent = context.fileContent();
        fileSchema = path.map(name -> storedContent == null
                        ? language.readFile(new SchemaFile(Path.of(name), context.files()))
                        : WriterSchema.parseContent(storedContent))
                .map(schema -> schema.withMessageType(List.of(), messageType.orElse(null)))
                .orElse(null);
    }

    /// Returns the options of a format for schemas of `type`.
    public static List<Option<?>> listOptions(SchemaType type) {
        return Stream.concat(
                        Stream.of(SCHEMA_FILE, MESSAGE_TYPE, TEXT_KEYS, FieldSelection.PATHS, FieldSelection.ROOT),
                        RegistryOptions.OPTIONS.stream())
                .toList();
    }

    @Override
    public Decoder open(Fields out) {
        return new SchemaDecoder(out, createRowWriter(out), createResolver(false), false, false);
    }

    @Override
    public Decoder openKeys(Fields out) {
        return new SchemaDecoder(out, RowWriter.forKeys(out), createResolver(true), true, acceptsTextKeys);
    }

    @Override
    public boolean supportsProjections() {
        return true;
    }

    @Override
    public Decoder openProjection(Projection projection, Fields out) {
        RowWriter rowWriter = RowWriter.forValues(out, FieldSelection.of(projection));
        return new SchemaDecoder(out, rowWriter, createResolver(false), false, false);
    }

    @Override
    public boolean hasTypedFields() {
        return true;
    }

    @Override
    public boolean findsFieldsByName() {
        return selection.paths().isEmpty();
    }

    @Override
    public Optional<String> getFileContent() {
        return Optional.ofNullable(fileSchema).map(WriterSchema::formatContent);
    }

    @Override
    public void check(List<String> names) {
        selection.check(names);
        var _ = createResolver(false);
    }

    @Override
    public void checkConnection() {
        if (registry != null) {
            registry.checkConnection();
        }
    }

    @Override
    public boolean isBinary() {
        return true;
    }

    @Override
    public Optional<String> renderAsJson(byte[] raw, byte @Nullable [] header, MessageContext context, boolean isKey) {
        var in = new BinaryInput();
        in.reset(raw, 0, raw.length);
        var json = new JsonWriter();
        try {
            synchronized (renderingResolvers) {
                renderingResolvers
                        .computeIfAbsent(isKey, this::createResolver)
                        .resolve(in, context)
                        .read(in, json);
            }
            return in.getRemaining() == 0 ? Optional.of(json.toString()) : Optional.empty();
        } catch (InvalidMessageException _) {
            return Optional.empty();
        }
    }

    @Override
    public Optional<DetectedFormat> guess(DetectionInput input, List<Column> columns, Settings userSettings) {
        return matchesInput(input)
                ? Optional.of(ColumnNameDetector.detectColumns(this, input, columns, userSettings))
                : Optional.empty();
    }

    @Override
    public boolean hasTypedNumbers() {
        return true;
    }

    /// Returns whether `input` is in this format. Messages without framing are assumed to match `schema_file`.
    protected boolean matchesInput(DetectionInput input) {
        return !input.isFile()
                && (fileSchema != null
                        || SchemaTypeDetector.detectType(input, registry).equals(Optional.of(language.getType())));
    }

    /// Creates the writer that selects the job's fields, for a decoder that finds its values itself.
    protected final RowWriter createRowWriter(Fields out) {
        return RowWriter.forValues(out, selection);
    }

    /// `schema_file` describes only the values.
    private SchemaDecoder.ReaderResolver createResolver(boolean isKey) {
        if (fileSchema == null || isKey) {
            return new FrameResolver<>(registry, language.getType(), isKey, language::compile)::resolve;
        }
        try {
            MessageReader reader = language.compile(fileSchema);
            return (_, _) -> reader;
        } catch (InvalidMessageException e) {
            throw new InvalidJobException(
                    "The schema in schema_file cannot be used. " + e.getReason(), e.getRemediations());
        }
    }
}
