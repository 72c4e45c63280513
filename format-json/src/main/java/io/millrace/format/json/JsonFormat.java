package io.millrace.format.json;

import io.millrace.api.Context;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.Cutter;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.Projection;
import io.millrace.api.sink.Column;
import io.millrace.schema.registry.RegistryOptions;
import io.millrace.schema.registry.SchemaRegistry;
import io.millrace.schema.row.FieldSelection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The JSON format with its resolved options.
///
/// @param ignoredSchemaListener is called for a message whose schema id is in a header, if there is no `registry`
record JsonFormat(
        FieldSelection selection,
        boolean stripsArray,
        List<String> unexpectedKeys,
        @Nullable SchemaRegistry registry,
        Runnable ignoredSchemaListener)
        implements Format, Guesser {
    static final Option<Boolean> STRIP_OUTER_ARRAY =
            Option.flag("strip_outer_array").orElse("TRUE").help("Loads each element of an array as a row.");
    static final Option<List<String>> UNEXPECTED_KEYS = Option.list("unexpected_keys")
            .orElse()
            .help("Keys that make a row invalid. Any other key that matches no column is ignored.");
    static final List<Option<?>> OPTIONS = Stream.concat(
                    Stream.of(FieldSelection.PATHS, FieldSelection.ROOT, STRIP_OUTER_ARRAY, UNEXPECTED_KEYS),
                    RegistryOptions.OPTIONS.stream())
            .toList();

    static JsonFormat of(Context context) {
        Settings settings = context.settings();
        var hasWarned = new AtomicBoolean();
        return new JsonFormat(
                FieldSelection.of(settings),
                settings.get(STRIP_OUTER_ARRAY),
                settings.get(UNEXPECTED_KEYS),
                SchemaRegistry.create(context).orElse(null),
                () -> {
                    if (!hasWarned.getAndSet(true)) {
                        context.warningListener()
                                .accept(
                                        "Messages have a schema id in a header, but load as plain JSON, so a field that their schema encrypts or encodes is stored as it is. To apply the schema, set schema_registry_url.");
                    }
                });
    }

    /// Returns a copy that selects other rows and fields, and has no unexpected keys.
    JsonFormat withSelection(FieldSelection newSelection, boolean newStripsArray) {
        return new JsonFormat(newSelection, newStripsArray, List.of(), registry, ignoredSchemaListener);
    }

    @Override
    public void check(List<String> names) {
        selection.check(names);
    }

    @Override
    public void checkConnection() {
        if (registry != null) {
            registry.checkConnection();
        }
    }

    @Override
    public Decoder open(Fields out) {
        check(out.names());
        return new JsonDecoder(this, WrapperPolicy.of(selection, out.names()), out, false);
    }

    /// `json_root` and `jsonpaths` apply only to values. If they read a wrapper as plain JSON, keys get no types
    /// either, so that they equal the stored keys.
    @Override
    public Decoder openKeys(Fields out) {
        WrapperPolicy policy = WrapperPolicy.of(selection, List.of()).mayUnwrap()
                ? WrapperPolicy.of(FieldSelection.BY_NAME, out.names())
                : WrapperPolicy.NEVER_UNWRAP;
        return new JsonDecoder(withSelection(FieldSelection.BY_NAME, false), policy, out, true);
    }

    @Override
    public boolean supportsProjections() {
        return true;
    }

    @Override
    public Decoder openProjection(Projection projection, Fields out) {
        return withSelection(FieldSelection.of(projection), projection.splitsArray())
                .open(out);
    }

    @Override
    public boolean findsFieldsByName() {
        return selection.paths().isEmpty();
    }

    @Override
    public Optional<String> renderAsJson(byte[] raw, byte @Nullable [] header, MessageContext context, boolean isKey) {
        int start = FrameReader.skipPrefix(raw, 0, raw.length);
        return start == 0 ? Optional.empty() : Optional.of(Wording.decodeUtf8(raw, start, raw.length));
    }

    @Override
    public Cutter cutter(List<String> names) {
        return new JsonCutter(this);
    }

    @Override
    public Optional<DetectedFormat> guess(DetectionInput input, List<Column> columns, Settings userSettings) {
        return new JsonDetector(this, input, columns.stream().map(Column::name).toList(), userSettings).detectFormat();
    }

    @Override
    public boolean hasTypedNumbers() {
        return true;
    }
}
