package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Wording;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Origin;
import io.millrace.api.format.Projection;
import io.millrace.api.format.RowSchema;
import io.millrace.api.source.Message;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/// Decodes the rows of Debezium's events for one table. It opens each of the format's decoders when it is first needed.
final class DebeziumDecoder implements ChangeDecoder {
    static final String NO_KEY_REASON =
            "The event %s a row, but the target table has no primary or unique key whose columns the job loads. Add such a key.";

    static final String BEFORE = "$.before";
    static final String AFTER = "$.after";
    private static final String MESSAGE_KEY = "key";

    private final Format format;
    private final DebeziumSettings settings;
    private final DebeziumTableDescriber describer;
    private final ChangeCollector out;
    private final DebeziumValueContext valueContext;
    private final AdaptedFields rowFields;
    private final @Nullable AdaptedFields keyFields;
    private final Map<String, Decoder> keyDecodersByRoot = new HashMap<>();
    private final TargetKeyInspector keyInspector;
    private @Nullable Decoder rowDecoder;

    DebeziumDecoder(Format format, DebeziumSettings settings, DebeziumTableDescriber describer, ChangeCollector out) {
        this.format = format;
        this.settings = settings;
        this.describer = describer;
        this.out = out;
        valueContext = new DebeziumValueContext(settings, out.getTableName());
        rowFields = adaptFields(
                out.getRowFields(), name -> !(settings.isFlattened() && name.equals(DebeziumReader.DELETED_FIELD)));
        Fields key = out.findKeyFields();
        keyFields = key == null ? null : adaptFields(key, _ -> false);
        keyInspector = new TargetKeyInspector(format, describer, rowFields, key == null ? List.of() : key.names());
    }

    @Override
    public void decodeRows(Message message, ChangeEvent event, Origin origin) {
        valueContext.setFromMySql(event.isFromMySql());
        RowChange change = event.change();
        if (keyFields == null && change != RowChange.INSERT && change != RowChange.UPSERT) {
            out.getRowFields()
                    .badRow(origin, NO_KEY_REASON.formatted(change == RowChange.UPDATE ? "updates" : "deletes"));
        } else if (change == RowChange.DELETE_BY_MESSAGE_KEY) {
            decodeMessageKey(message, origin);
        } else if (change == RowChange.DELETE) {
            decodeDeletion(message, event, origin);
        } else if (change == RowChange.INSERT) {
            findChangedKey(message, event, KeyHeader.OLD_KEY)
                    .ifPresent(key -> beginKeyChange(key, message, event, origin));
            decodeRow(message, origin);
        } else {
            decodeUpdate(message, event, origin);
        }
    }

    @Override
    public void close() {
        try (keyInspector;
                Decoder _ = rowDecoder) {
            keyDecodersByRoot.values().forEach(Decoder::close);
        }
    }

    private AdaptedFields adaptFields(Fields fields, Predicate<String> isReportedField) {
        return new AdaptedFields(
                fields, index -> DebeziumFieldAdapter.create(fields, index, valueContext), isReportedField);
    }

    private void decodeUpdate(Message message, ChangeEvent event, Origin origin) {
        switch (keyInspector.inspectUpdate(message, event)) {
            case UNCHANGED -> decodeRow(message, origin);
            case CHANGED -> {
                out.beginKeyChange();
                decodeKey(BEFORE, requireNonNull(message.value()), message, origin);
                decodeRow(message, origin);
            }
            case UNKNOWN -> rejectMissingKey(origin);
        }
    }

    private void decodeRow(Message message, Origin origin) {
        if (rowDecoder == null) {
            rowDecoder = format.openProjection(Projection.ofRoot(settings.isFlattened() ? "$" : AFTER), rowFields);
        }
        decodeBuffer(rowDecoder, rowFields, requireNonNull(message.value()), message, origin);
    }

    private void rejectMissingKey(Origin origin) {
        String reason =
                "The event identifies its row only by the key of the source table, but the target's key needs the previous values of %s. Use the source's key, or set REPLICA IDENTITY FULL on the source table%s."
                        .formatted(
                                Wording.quote(String.join(
                                        ", ", requireNonNull(keyFields).names())),
                                settings.isFlattened() ? " and remove ExtractNewRecordState from the connector" : "");
        out.getRowFields().badRow(origin, reason);
    }

    private void decodeDeletion(Message message, ChangeEvent event, Origin origin) {
        String root = settings.isFlattened() ? "$" : BEFORE;
        if (findChangedKey(message, event, KeyHeader.NEW_KEY).isPresent()) {
            out.filterRow(origin);
        } else if (keyInspector.lacksKey(message, event, root)) {
            rejectMissingKey(origin);
        } else {
            decodeKey(root, requireNonNull(message.value()), message, origin);
        }
    }

    private void decodeMessageKey(Message message, Origin origin) {
        ByteBuffer key = message.envelope().key();
        if (key == null) {
            out.getRowFields().badRow(origin, "The tombstone has no key.");
        } else {
            decodeKey(MESSAGE_KEY, key, message, origin);
        }
    }

    /// Returns the other key of an event that is one half of a key change, if the halves are applied as one update.
    /// That requires their order, because they are in different partitions.
    private Optional<KeyHeader> findChangedKey(Message message, ChangeEvent event, String headerName) {
        if (keyFields == null || !settings.preservesOrder() || event.order().position() == null) {
            return Optional.empty();
        }
        ByteBuffer header = message.findHeader(headerName);
        return header == null ? Optional.empty() : KeyHeader.parse(header, keyFields.names());
    }

    private void beginKeyChange(KeyHeader oldKey, Message message, ChangeEvent event, Origin origin) {
        AdaptedFields fields = requireNonNull(keyFields);
        Optional<RowSchema> schema = describer
                .describeTable(message, event)
                .filter(TableDescription::hasDeclaredTypes)
                .map(TableDescription::schema);
        valueContext.setSchemaSupplier(() -> schema);
        out.beginKeyChange();
        var _ = fields.emitRows(_ -> origin, () -> oldKey.emitKey(schema, fields, origin));
    }

    private void decodeKey(String root, ByteBuffer buffer, Message message, Origin origin) {
        AdaptedFields fields = requireNonNull(keyFields);
        if (fields.names().isEmpty()) {
            requireNonNull(out.findKeyFields()).endRow(origin);
            return;
        }
        Decoder decoder = keyDecodersByRoot.computeIfAbsent(
                root,
                _ -> root.equals(MESSAGE_KEY)
                        ? format.openKeys(fields)
                        : format.openProjection(Projection.ofRoot(root), fields));
        decodeBuffer(decoder, fields, buffer, message, origin);
    }

    private void decodeBuffer(
            Decoder decoder, AdaptedFields fields, ByteBuffer buffer, Message message, Origin origin) {
        valueContext.setSchemaSupplier(decoder::getSchema);
        if (fields.emitRows(_ -> origin, () -> ByteBuffers.decodeBuffer(decoder, buffer, message)) == 0) {
            out.getRowFields().badRow(origin, "The tombstone's key is empty.");
        }
    }
}
