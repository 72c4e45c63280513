package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNull;

import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.Origin;
import io.millrace.api.format.Projection;
import io.millrace.api.source.Message;
import io.millrace.core.job.EnvelopeType;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Decodes the rows of the events of Canal or Maxwell for one table.
final class MySqlEventDecoder implements ChangeDecoder {
    static final Projection DATA = new Projection("$.data", List.of(), true);
    private static final Projection OLD = new Projection("$.old", List.of(), true);

    private final ChangeCollector out;
    private final AdaptedFields rowFields;
    private final Decoder rowDecoder;
    private final @Nullable KeyDecoders key;

    /// @param previousValues has a valid row for each element of `old` that has a field of the key
    private record KeyDecoders(AdaptedFields fields, Decoder decoder, TextFields previousValues) {}

    MySqlEventDecoder(Format format, EnvelopeType envelope, ChangeCollector out) {
        this.out = out;
        rowFields = adaptFields(out.getRowFields(), envelope, true);
        rowDecoder = format.openProjection(DATA, rowFields);
        key = Optional.ofNullable(out.findKeyFields())
                .map(fields -> adaptFields(fields, envelope, false))
                .map(fields -> new KeyDecoders(
                        fields, format.openProjection(DATA, fields), new TextFields(format, OLD, fields.names())))
                .orElse(null);
    }

    @Override
    public void decodeRows(Message message, ChangeEvent event, Origin origin) {
        var rows = new MySqlEventRows(origin);
        ByteBuffer value = requireNonNull(message.value());
        RowChange change = event.change();
        if (change == RowChange.INSERT) {
            decodeBuffer(rowDecoder, rowFields, value, rows::getOrigin);
        } else if (key == null) {
            String reason = DebeziumDecoder.NO_KEY_REASON.formatted(change == RowChange.UPDATE ? "updates" : "deletes");
            IntStream.range(0, rows.getRowCount())
                    .forEach(index -> out.getRowFields().badRow(rows.getOrigin(index), reason));
        } else if (change == RowChange.DELETE) {
            decodeBuffer(key.decoder, key.fields, value, rows::getOrigin);
        } else {
            var _ = key.previousValues.readMessage(message);
            if (key.previousValues.getRowCount() == 0) {
                decodeBuffer(rowDecoder, rowFields, value, rows::getOrigin);
            } else if (rows.isParsable()) {
                IntStream.range(0, rows.getRowCount()).forEach(index -> decodeUpdate(rows, index, key.fields));
            } else {
                out.getRowFields()
                        .badRow(origin, "The event changes a key, but is too large or too deeply nested to be parsed.");
            }
        }
    }

    @Override
    public void close() {
        try (rowDecoder;
                TextFields _ = key == null ? null : key.previousValues) {
            if (key != null) {
                key.decoder.close();
            }
        }
    }

    private static AdaptedFields adaptFields(Fields fields, EnvelopeType envelope, boolean reportsUnmappedFields) {
        return new AdaptedFields(
                fields, index -> MySqlFieldAdapter.create(fields, index, envelope), _ -> reportsUnmappedFields);
    }

    private void decodeUpdate(MySqlEventRows rows, int rowIndex, AdaptedFields keyFields) {
        Origin origin = rows.getOrigin(rowIndex);
        rows.findPreviousKey(rowIndex, keyFields.names()).ifPresent(values -> {
            out.beginKeyChange();
            var _ = keyFields.emitRows(_ -> origin, () -> {
                for (int index = 0; index < values.size(); index++) {
                    JsonValues.setField(values.get(index), keyFields, index);
                }
                keyFields.endRow(origin);
            });
        });
        decodeBuffer(rowDecoder, rowFields, ByteBuffer.wrap(origin.raw()), _ -> origin);
    }

    private static void decodeBuffer(
            Decoder decoder, AdaptedFields fields, ByteBuffer buffer, IntFunction<Origin> origins) {
        var _ = fields.emitRows(origins, () -> ByteBuffers.decodeBuffer(decoder, buffer, MessageContext.NONE));
    }
}
