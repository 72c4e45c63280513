package io.millrace.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.schema.value.InvalidMessageException;
import io.millrace.toolkit.ByteWords;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Recognizes the wrapper of Connect's `JsonConverter`: an object with exactly the keys `schema` and `payload`, in
/// either order. Each distinct schema is compiled once, and afterwards only compared. Not thread-safe.
final class WrapperReader {
    static final String SCHEMA_KEY = "schema";
    static final String PAYLOAD_KEY = "payload";

    private static final String SCHEMA_PREFIX = "{\"schema\":";
    private static final String PAYLOAD_PREFIX = ",\"payload\":";

    private static final byte[] SCHEMA_PREFIX_BYTES = SCHEMA_PREFIX.getBytes(UTF_8);
    private static final byte[] OBJECT_PAYLOAD_BYTES = (PAYLOAD_PREFIX + "{").getBytes(UTF_8);
    private static final long SCHEMA_WORD = ByteWords.readWord("\"schema\"".getBytes(UTF_8), 0);
    private static final long PAYLOAD_WORD = ByteWords.readWord("\"payload".getBytes(UTF_8), 0);

    private final WrapperPolicy policy;
    private final Function<ValueSchema, RowPlan> planner;
    private final JsonScanner scanner;
    private final WrapperCache cache = new WrapperCache();
    private final KeyReader<String> keyReader = new KeyReader<>(2, key -> key);
    private int payloadStart;
    private int payloadEnd;

    /// A compiled schema. It has either a plan or an error, or neither if the job does not unwrap its payloads.
    ///
    /// @param header the text before the payload in a wrapper with this schema
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Wrapper(
            byte[] header, @Nullable RowPlan plan, @Nullable InvalidMessageException error) {
        /// The index of the schema in `header`.
        static final int SCHEMA_START = SCHEMA_PREFIX.length();

        int getSchemaLength() {
            return header.length - SCHEMA_START - PAYLOAD_PREFIX.length();
        }
    }

    WrapperReader(WrapperPolicy policy, Function<ValueSchema, RowPlan> planner, JsonScanner scanner) {
        this.policy = policy;
        this.planner = planner;
        this.scanner = scanner;
    }

    /// Consumes the document at the scanner's position if it is a valid wrapper whose payload the job reads. Otherwise
    /// returns `null`, and the scanner must be reset.
    @Nullable
    Wrapper readWrapper() {
        try {
            return startsLikeWrapper() && policy.mayUnwrap() ? readMembers() : null;
        } catch (MalformedJsonException _) {
            // The decoder reports it as for any other document.
            return null;
        }
    }

    /// Consumes the text before the payload if that is exactly the header of a known wrapper that has a plan, and if
    /// the payload is an object. Otherwise returns `null`, and the scanner must be reset.
    @Nullable
    Wrapper readKnownHeader() {
        int start = scanner.getPosition();
        if (!hasText(SCHEMA_PREFIX_BYTES)) {
            return null;
        }
        scanner.setPosition(start + Wrapper.SCHEMA_START);
        Wrapper wrapper = cache.readSchema(scanner);
        if (wrapper == null || wrapper.plan == null || !hasText(OBJECT_PAYLOAD_BYTES)) {
            return null;
        }
        scanner.setPosition(start + wrapper.header.length);
        return wrapper;
    }

    int getPayloadStart() {
        return payloadStart;
    }

    int getPayloadEnd() {
        return payloadEnd;
    }

    private boolean hasText(byte[] text) {
        int start = scanner.getPosition();
        int end = Math.min(scanner.getEnd(), start + text.length);
        return Arrays.equals(scanner.getBytes(), start, end, text, 0, text.length);
    }

    private boolean startsLikeWrapper() {
        if (scanner.peekToken() != '{' || !scanner.enterContainer('}')) {
            return false;
        }
        long word = ByteWords.readWord(scanner.getBytes(), scanner.getPosition());
        return word == SCHEMA_WORD || word == PAYLOAD_WORD;
    }

    private @Nullable Wrapper readMembers() {
        Wrapper wrapper = null;
        int schemaStart = -1;
        int schemaEnd = -1;
        payloadStart = -1;
        do {
            String key = keyReader.readKey(scanner);
            byte first = scanner.peekToken();
            if (payloadStart < 0 && key.equals(PAYLOAD_KEY)) {
                payloadStart = scanner.skipValue();
                payloadEnd = scanner.getPosition();
            } else if (schemaStart < 0 && key.equals(SCHEMA_KEY) && (first == '{' || first == 'n')) {
                schemaStart = scanner.getPosition();
                wrapper = cache.readSchema(scanner);
                if (wrapper == null) {
                    scanner.skipValue();
                }
                schemaEnd = scanner.getPosition();
            } else {
                return null;
            }
        } while (scanner.advanceToNextItem('}'));
        if (schemaStart < 0 || payloadStart < 0) {
            return null;
        }
        if (wrapper == null) {
            wrapper = compileSchema(new String(scanner.getBytes(), schemaStart, schemaEnd - schemaStart, UTF_8));
            cache.addWrapper(wrapper);
        }
        return wrapper.plan == null && wrapper.error == null ? null : wrapper;
    }

    private Wrapper compileSchema(String text) {
        byte[] header = (SCHEMA_PREFIX + text + PAYLOAD_PREFIX).getBytes(UTF_8);
        try {
            ValueSchema schema = ConnectSchemaParser.parseSchema(SchemaTrees.parseSchema(text));
            boolean shouldUnwrap =
                    policy.shouldUnwrap(schema.children().fields().keySet());
            return new Wrapper(header, shouldUnwrap ? planner.apply(schema) : null, null);
        } catch (InvalidMessageException e) {
            return new Wrapper(header, null, policy.shouldUnwrap(List.of()) ? e : null);
        }
    }
}
