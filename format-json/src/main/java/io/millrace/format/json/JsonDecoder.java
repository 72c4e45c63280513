package io.millrace.format.json;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.data.Type;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.MessageContext;
import io.millrace.api.format.RowSchema;
import io.millrace.format.json.RowOrigin.Scope;
import io.millrace.schema.row.RowErrors;
import io.millrace.schema.value.InvalidMessageException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Decodes the rows of a message's documents. After a malformed document, it continues with the next line.
final class JsonDecoder implements Decoder {
    private static final byte[] NO_BYTES = {};

    private final JsonFormat format;
    private final Fields out;
    private final boolean isKey;
    private final RowPlan untypedPlan;
    private final JsonScanner scanner = new JsonScanner();
    private final FrameReader frameReader;
    private final WrapperReader wrapperReader;
    private final RootLocator rootLocator;
    private final JsonRowReader rowReader;
    private final RowOrigin origin;
    private byte[] header = NO_BYTES;
    private RowPlan plan;
    private boolean isTombstone;

    /// @param isKey whether the messages are the keys of tombstones
    JsonDecoder(JsonFormat format, WrapperPolicy wrapperPolicy, Fields out, boolean isKey) {
        this.format = format;
        this.out = out;
        this.isKey = isKey;
        Function<ValueSchema, RowPlan> planner =
                schema -> isKey ? RowPlan.forKeys(schema, out) : RowPlan.forValues(format, schema, out);
        untypedPlan = planner.apply(ValueSchema.UNKNOWN);
        plan = untypedPlan;
        frameReader = new FrameReader(format, isKey, planner);
        wrapperReader = new WrapperReader(wrapperPolicy, planner, scanner);
        rootLocator = new RootLocator(format.selection(), scanner, this::readRows);
        rowReader = new JsonRowReader(format, scanner, out);
        origin = new RowOrigin(format.selection().root());
    }

    @Override
    public void follow(byte[] streamHeader) {
        header = streamHeader;
    }

    @Override
    public void decode(byte[] bytes, int start, int end) {
        decode(bytes, start, end, MessageContext.NONE);
    }

    @Override
    public void decode(byte[] bytes, int start, int end, MessageContext context) {
        plan = untypedPlan;
        isTombstone = false;
        origin.beginMessage(bytes, start, start, 1);
        if (header.length > 0) {
            readRecord(bytes, start, end);
        } else if (frameReader.isFramed(bytes, start, end, context)) {
            readFramedMessage(bytes, start, end, context);
        } else if (isKey && isTextKey(bytes, start, end)) {
            origin.beginRange(Scope.DOCUMENT, start);
            out.text(0, bytes, start, end);
            out.endRow(origin.endRange(end, false));
        } else if (!(format.selection().isProjection() && tryReadWrappedEvent(bytes, start, end))) {
            readDocuments(bytes, start, end, true);
        }
        origin.endMessage();
        scanner.release();
    }

    @Override
    public boolean isTombstone() {
        return isTombstone;
    }

    @Override
    public Optional<RowSchema> getSchema() {
        return plan.schema();
    }

    @Override
    public Optional<Type> findDeclaredType(int fieldIndex) {
        return plan.pathTypes().isEmpty() ? Optional.empty() : plan.pathTypes().get(fieldIndex);
    }

    /// Reads a record that continues the header: an array's element with its comma, or the rest of a document.
    private void readRecord(byte[] bytes, int start, int end) {
        if (start < end && bytes[end - 1] == ',') {
            readElement(bytes, start, end - 1);
            return;
        }
        byte[] document = ByteBuffer.allocate(header.length + end - start)
                .put(header)
                .put(bytes, start, end - start)
                .array();
        origin.beginMessage(document, 0, 0, 1 - JsonText.countLines(header, 0, header.length));
        readDocuments(document, 0, document.length, true);
    }

    private void readFramedMessage(byte[] bytes, int start, int end, MessageContext context) {
        try {
            plan = frameReader.readFrame(bytes, start, end, context);
        } catch (InvalidMessageException e) {
            origin.beginRange(Scope.DOCUMENT, start);
            emitRow(origin.endRange(end, true), e);
            return;
        }
        origin.beginMessage(bytes, start, frameReader.getPayloadStart(), 1);
        readDocuments(bytes, frameReader.getPayloadStart(), end, false);
    }

    /// The value of a single key column need not be JSON.
    private boolean isTextKey(byte[] bytes, int start, int end) {
        int index = JsonText.skipWhitespace(bytes, start, end);
        return out.names().size() == 1 && index < end && "{[\"\0".indexOf(bytes[index]) < 0;
    }

    /// Reads a change event in a known wrapper in one pass. [WrapperReader#readWrapper] would first scan the payload,
    /// to rule out a plain document with further keys, which is no valid event either.
    private boolean tryReadWrappedEvent(byte[] bytes, int start, int end) {
        scanner.reset(bytes, start, end);
        WrapperReader.Wrapper wrapper = wrapperReader.readKnownHeader();
        if (wrapper == null || bytes[end - 1] != '}') {
            return false;
        }
        plan = requireNonNull(wrapper.plan());
        try {
            readDocument(bytes, scanner.getPosition(), end - 1);
            if (scanner.hasToken()) {
                out.badRow(origin.endRange(end, true), "The message has further keys or documents after its payload.");
            }
        } catch (MalformedJsonException e) {
            out.badRow(origin.endRange(end, true), SyntaxErrors.describeError(e, bytes, start, end));
        }
        return true;
    }

    private void readDocuments(byte[] bytes, int start, int end, boolean mayHaveWrappers) {
        int firstStart = JsonText.skipWhitespace(bytes, start, end);
        int index = firstStart;
        while (index < end) {
            origin.beginRange(Scope.DOCUMENT, index);
            scanner.reset(bytes, index, end);
            WrapperReader.Wrapper wrapper = mayHaveWrappers ? wrapperReader.readWrapper() : null;
            int documentEnd;
            if (wrapper != null) {
                documentEnd = scanner.getPosition();
                readPayload(wrapper, bytes, documentEnd, index == firstStart && !scanner.hasToken());
            } else {
                plan = mayHaveWrappers ? untypedPlan : plan;
                documentEnd = readPlainDocument(bytes, index, end);
            }
            index = JsonText.skipWhitespace(bytes, documentEnd, end);
        }
    }

    private void readPayload(WrapperReader.Wrapper wrapper, byte[] bytes, int documentEnd, boolean isEntireMessage) {
        int payloadStart = wrapperReader.getPayloadStart();
        plan = requireNonNullElse(wrapper.plan(), untypedPlan);
        if (wrapper.error() != null) {
            emitRow(origin.endRange(documentEnd, true), wrapper.error());
        } else if (bytes[payloadStart] == 'n' && isEntireMessage && !isKey) {
            isTombstone = true;
        } else if (bytes[payloadStart] == 'n') {
            out.badRow(origin.endRange(documentEnd, true), "The wrapper's payload is null.");
        } else {
            origin.setWrapperHeader(wrapper.header());
            readDocument(bytes, payloadStart, wrapperReader.getPayloadEnd());
            origin.setWrapperHeader(null);
        }
    }

    /// Returns the index at which decoding continues.
    private int readPlainDocument(byte[] bytes, int start, int end) {
        if (JsonText.isUtf16(bytes, start, end)) {
            out.badRow(origin.endRange(end, true), "The text appears to be UTF-16, but JSON must be encoded as UTF-8.");
            return end;
        }
        try {
            readDocument(bytes, start, end);
            return scanner.getPosition();
        } catch (MalformedJsonException e) {
            int lineEnd = JsonBoundaryScanner.findDocumentEnd(bytes, start, end);
            int rowEnd = lineEnd == JsonBoundaryScanner.NOT_FOUND ? end : Math.max(origin.getStart(), lineEnd);
            out.badRow(origin.endRange(rowEnd, true), SyntaxErrors.describeError(e, bytes, start, end));
            return rowEnd;
        }
    }

    private void readDocument(byte[] bytes, int start, int end) {
        origin.beginRange(Scope.DOCUMENT, start);
        scanner.reset(bytes, start, end);
        if (!rootLocator.scanDocument()) {
            emitRow(origin.endRange(scanner.getPosition(), true), RowErrors.createMissingRootError(format.selection()));
        }
    }

    /// Consumes the value at `json_root`. A syntax error rejects the text from the start of the last range.
    private void readRows() {
        if (format.stripsArray() && scanner.peekToken() == '[') {
            byte[] bytes = scanner.getBytes();
            origin.beginRange(Scope.ROOT_ELEMENT, scanner.getPosition() + 1);
            for (boolean hasRow = scanner.enterContainer(']'); hasRow; hasRow = scanner.advanceToNextItem(']')) {
                readRow(Scope.ROOT_ELEMENT);
                boolean hasComma = scanner.hasToken() && bytes[scanner.getPosition()] == ',';
                origin.beginRange(Scope.ROOT_ELEMENT, scanner.getPosition() + (hasComma ? 1 : 0));
            }
        } else {
            readRow(Scope.ROOT);
        }
        origin.beginRange(Scope.AFTER_ROOT, scanner.getPosition());
    }

    private void readElement(byte[] bytes, int start, int end) {
        scanner.reset(bytes, JsonText.skipWhitespace(bytes, start, end), end);
        try {
            while (scanner.hasToken()) {
                readRow(Scope.ROOT_ELEMENT);
            }
        } catch (MalformedJsonException e) {
            out.badRow(origin.endRange(end, false), SyntaxErrors.describeError(e, bytes, origin.getStart(), end));
        }
    }

    private void readRow(Scope scope) {
        byte first = scanner.peekToken();
        origin.beginRange(scope, scanner.getPosition());
        InvalidMessageException error =
                rowReader.readRow(first == '{' || first == '[' ? plan.containerNode() : plan.scalarNode());
        emitRow(origin.endRange(scanner.getPosition(), false), error);
    }

    private void emitRow(RowOrigin row, @Nullable InvalidMessageException error) {
        if (error == null) {
            out.endRow(row);
        } else {
            out.badRow(row, error.getReason(), error.getRemediations());
        }
    }
}
