package io.millrace.sink.jdbc.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.source.MessageMetadata;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashMap;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Serializes a rejected row's metadata as a URL query: `topic=orders&offset=7&key=%00a&header.trace=1`.
final class MessageMetadataCodec {
    private static final String HEADER_PREFIX = "header.";

    private MessageMetadataCodec() {}

    static String encodeMetadata(MessageMetadata metadata) {
        var text = new StringJoiner("&");
        addParameter(text, "topic", metadata.topic());
        addParameter(text, "partition", metadata.partition());
        addParameter(text, "offset", metadata.offset());
        addParameter(text, "timestamp", metadata.timestamp());
        addParameter(text, "key", metadata.key());
        addParameter(text, "tombstone", metadata.isTombstone() ? "" : null);
        metadata.headers()
                .forEach((name, value) -> addParameter(text, HEADER_PREFIX + URLEncoder.encode(name, UTF_8), value));
        return text.toString();
    }

    static MessageMetadata decodeMetadata(String text) {
        var parameters = new HashMap<String, String>();
        var headers = new HashMap<String, ByteBuffer>();
        for (String pair : text.split("&", -1)) {
            String name = pair.substring(0, Math.max(0, pair.indexOf('=')));
            String value = pair.substring(pair.indexOf('=') + 1);
            parameters.put(name, value);
            if (name.startsWith(HEADER_PREFIX)) {
                headers.put(decodeText(name.substring(HEADER_PREFIX.length())), decodeBytes(value));
            }
        }
        return new MessageMetadata(
                decodeNullable(parameters.get("topic"), MessageMetadataCodec::decodeText),
                decodeNullable(parameters.get("partition"), Long::valueOf),
                decodeNullable(parameters.get("offset"), Long::valueOf),
                decodeNullable(parameters.get("timestamp"), value -> Instant.parse(decodeText(value))),
                decodeNullable(parameters.get("key"), MessageMetadataCodec::decodeBytes),
                headers,
                parameters.containsKey("tombstone"));
    }

    private static <T> @Nullable T decodeNullable(@Nullable String value, Function<String, T> decoder) {
        return value == null ? null : decoder.apply(value);
    }

    private static void addParameter(StringJoiner text, String name, @Nullable Object value) {
        if (value instanceof ByteBuffer bytes) {
            text.add(name + "="
                    + URLEncoder.encode(new String(MessageMetadata.copyBytes(bytes), ISO_8859_1), ISO_8859_1));
        } else if (value != null) {
            text.add(name + "=" + URLEncoder.encode(value.toString(), UTF_8));
        }
    }

    private static String decodeText(String text) {
        return URLDecoder.decode(text, UTF_8);
    }

    private static ByteBuffer decodeBytes(String text) {
        return ByteBuffer.wrap(URLDecoder.decode(text, ISO_8859_1).getBytes(ISO_8859_1));
    }
}
